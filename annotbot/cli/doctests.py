"""`annotbot doctests`."""

from __future__ import annotations

from pathlib import Path

import click

from annotbot.cli.options import Invocation, editing_command


@click.command()
@editing_command
@click.option(
    "--typecheck", is_flag=True, help="Convert nothing: check the examples with pyright, and exit with 1 on errors."
)
def doctests(invocation: Invocation, typecheck: bool) -> None:
    """Turn docstring examples into >>> style that doctest and xdoctest both parse.

    Statements stay the same, and output comes only from the example's own comments.
    """
    from annotbot.codemods.doctests.codemod import Doctests

    if not typecheck:
        invocation.execute(Doctests())
    elif invocation.diff or invocation.no_verify or invocation.keep_exposed:
        raise click.UsageError("--typecheck edits nothing, so it takes none of --diff, --no-verify and --keep-exposed.")
    elif not _typecheck(invocation):
        click.get_current_context().exit(1)


def _typecheck(invocation: Invocation) -> bool:
    from annotbot.outcome import Mode
    from annotbot.reports import github, json
    from annotbot.reports.progress import progress_bars
    from annotbot.reports.report import Report, printable
    from annotbot.selection import locate
    from annotbot.verify.examples import check_examples
    from annotbot.workspace import Workspace

    root, paths = locate(invocation.paths)
    workspace = Workspace(root, python=invocation.python, jobs=invocation.jobs, cache=not invocation.no_cache)
    with workspace, progress_bars() as progress:
        outcome = check_examples(workspace, paths, progress)
    report = Report("doctests", outcome, Mode.EXPOSE, False, Path.cwd().resolve())
    if invocation.output_format == "json":
        click.echo(json.render(report, False))
        return not outcome.exposed
    lines = [
        *(f"{report.place(p.path, p.line)}: error {printable(p.headline)}" for p in outcome.exposed),
        *(f"{report.place(s.path)}: skipped ({printable(s.reason)})" for s in outcome.skipped),
    ]
    for line in github.render(report) if invocation.output_format == "github" else lines:
        click.echo(line)
    total, _, passed = report.coverage
    click.echo(f"The examples of {passed:,} of {total:,} docstrings pass pyright.")
    return not outcome.exposed
