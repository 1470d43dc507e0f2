"""What every command that edits does once its options are read."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import click

from annotbot import pipeline
from annotbot.cli.options import Invocation
from annotbot.codemods.proposal import AnyCodemod
from annotbot.outcome import Mode
from annotbot.reports import github, json, text
from annotbot.reports.diff import print_diff
from annotbot.reports.progress import progress_bars
from annotbot.reports.report import Report
from annotbot.selection import locate
from annotbot.workspace import Workspace
from annotbot.writing import write_changes


def execute(invocation: Invocation, codemod: AnyCodemod, overrides: Mapping[str, object]) -> None:
    root, paths = locate(invocation.paths)
    mode = Mode.UNVERIFIED if invocation.no_verify else Mode.EXPOSE if invocation.keep_exposed else Mode.HOLD
    workspace = Workspace(
        root, python=invocation.python, jobs=invocation.jobs, cache=not invocation.no_cache, overrides=overrides
    )
    with workspace, progress_bars() as progress:
        outcome = pipeline.run(workspace, codemod, paths, mode, progress)
    writes = not (invocation.diff or invocation.check)
    if writes:
        write_changes(outcome.changes)
        outcome = outcome.after_writing()
    report = Report(codemod.name, outcome, mode, writes, Path.cwd().resolve())
    if invocation.output_format == "json":
        click.echo(json.render(report, invocation.diff))
    else:
        if invocation.diff:
            print_diff(report)
        # With --diff, stdout is the patch alone.
        if invocation.output_format == "github":
            for line in github.render(report):
                click.echo(line, err=invocation.diff)
        else:
            for line in text.details(report, invocation.verbose):
                click.echo(line, err=invocation.diff)
        for line in text.summary(report):
            click.echo(line, err=invocation.diff)
    if invocation.check and outcome.changes:
        click.get_current_context().exit(1)
