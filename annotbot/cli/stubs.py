"""`annotbot stubs`."""

from __future__ import annotations

from pathlib import Path

import click

from annotbot.cli.options import Invocation, editing_command


@click.command()
@editing_command
@click.option(
    "--sources",
    multiple=True,
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="A C++ file or directory; repeat it for more. Default: the whole project.",
)
def stubs(invocation: Invocation, sources: tuple[Path, ...]) -> None:
    """Add to .pyi files the enum members and fields that their C++ sources bind.

    Missing functions, near-miss spellings and stale entries are reported. Nothing is deleted.
    """
    from annotbot.codemods.stubs.codemod import Stubs

    invocation.execute(Stubs(), stub_sources=tuple(map(str, sources)) or None)
