"""`annotbot rename`."""

from __future__ import annotations

import click

from annotbot.cli.options import Invocation, editing_command


@click.command()
@editing_command
@click.option("--only", multiple=True, metavar="NAME", help="Rename just this member; repeat it for more.")
def rename(invocation: Invocation, only: tuple[str, ...]) -> None:
    """Rename private camelCase members to snake_case, in Python and C++, with all their uses.

    A name is left, with the reason, unless every use of it is accounted for.
    """
    from annotbot.codemods.rename.codemod import Rename

    invocation.execute(Rename(), rename_only=only or None)
