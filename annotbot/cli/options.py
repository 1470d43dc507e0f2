"""Options that commands share. Light to import: the work itself is in `execution`.

A command that edits is written as:

    @click.command()
    @editing_command
    def doctests(invocation: Invocation) -> None:
        invocation.execute(Doctests())
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from annotbot.codemods.proposal import AnyCodemod

paths_argument = click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
python_option = click.option(
    "--python", metavar="EXE", help="The project's interpreter or venv. Default: the active venv, or the project's."
)
jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(min=1), metavar="N", help="Most pyright processes at once. Default: 2."
)
format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json", "github"]),
    default="text",
    help="How results are printed. Default: text.",
)
no_cache_option = click.option("--no-cache", is_flag=True, help="Neither read nor write .annotbot_cache.")
public_only_option = click.option(
    "--public-only/--no-public-only", default=None, help="Keep to the public API, or override that setting."
)
min_confidence_option = click.option(
    "--min-confidence", type=click.FloatRange(0, 1), metavar="P", help="Write only types at least this likely."
)

_EDITING_OPTIONS = (
    paths_argument,
    click.option("--diff", is_flag=True, help="Print the changes as a patch, and write nothing."),
    click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if there is work to do."),
    click.option("--no-verify", is_flag=True, help="Skip pyright, for a quick preview."),
    click.option("--keep-exposed", is_flag=True, help="Keep edits that expose pyright errors, and list the errors."),
    python_option,
    format_option,
    jobs_option,
    no_cache_option,
    click.option("--verbose", "-v", is_flag=True, help="List everything that is written, held and left alone."),
)


@dataclass(frozen=True)
class Invocation:
    """The shared options of a command that edits."""

    paths: tuple[Path, ...]
    diff: bool
    check: bool
    no_verify: bool
    keep_exposed: bool
    python: str | None
    output_format: str
    jobs: int | None
    no_cache: bool
    verbose: bool

    def execute(self, codemod: AnyCodemod, **overrides: object) -> None:
        """Run, write, report and exit. `overrides` replace fields of `Options`, unless they are None."""
        from annotbot.cli.execution import execute

        execute(self, codemod, overrides)


def editing_command(function: Callable[..., None]) -> Callable[..., None]:
    """Adds the shared options, and passes them as the first argument."""

    @functools.wraps(function)
    def command(**values: Any) -> None:
        invocation = Invocation(**{name: values.pop(name) for name in Invocation.__dataclass_fields__})
        if invocation.no_verify and invocation.keep_exposed:
            raise click.UsageError("--keep-exposed needs pyright, which --no-verify skips.")
        function(invocation, **values)

    decorated: Callable[..., None] = command
    for option in reversed(_EDITING_OPTIONS):
        decorated = option(decorated)
    return decorated
