"""`annotbot explain`."""

from __future__ import annotations

import re
from pathlib import Path

import click

from annotbot.cli import options
from annotbot.codemods.errors import AnnotbotError


@click.command()
@click.argument("target", metavar="FILE[:LINE]")
@click.option("--no-verify", is_flag=True, help="Skip pyright, and show what would be proposed.")
@options.public_only_option
@options.min_confidence_option
@options.python_option
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text", help="Default: text.")
@options.jobs_option
@options.no_cache_option
def explain(
    target: str,
    no_verify: bool,
    python: str | None,
    output_format: str,
    jobs: int | None,
    no_cache: bool,
    **overrides: object,
) -> None:
    """Show the evidence, confidence and verdict for each slot.

    With a line, only the function around it is shown. The verdict is that of `annotbot annotate FILE`.
    """
    from annotbot.explanation import explain_file
    from annotbot.outcome import Mode
    from annotbot.reports import explanation
    from annotbot.reports.progress import progress_bars
    from annotbot.reports.report import Report
    from annotbot.selection import locate
    from annotbot.workspace import Workspace

    # A column, as editors and pyright print it, is accepted and ignored.
    placed = None if Path(target).exists() else re.fullmatch(r"(.+?):(\d{1,9})(:\d+)?:?", target)
    root, (path,) = locate([Path(placed[1] if placed else target)])
    if path.is_dir():
        raise AnnotbotError(f"{target} is a directory; explain takes one file")
    mode = Mode.UNVERIFIED if no_verify else Mode.HOLD
    workspace = Workspace(root, python=python, jobs=jobs, cache=not no_cache, overrides=overrides)
    with workspace, progress_bars() as progress:
        outcome, slots = explain_file(workspace, path, int(placed[2]) if placed else None, mode, progress)
    report = Report("explain", outcome, mode, False, Path.cwd().resolve())
    lines = [explanation.as_json(report, slots)] if output_format == "json" else explanation.as_text(report, slots)
    for line in lines:
        click.echo(line)
