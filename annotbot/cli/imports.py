"""`annotbot imports`."""

from __future__ import annotations

import click

from annotbot.cli.options import Invocation, editing_command


@click.command()
@editing_command
def imports(invocation: Invocation) -> None:
    """Rewrite private import paths to public ones.

    An import that runs is rewritten only if it provably gives the same object. Names that have no public path are
    listed with their counts.
    """
    from annotbot.codemods.public_imports.codemod import PublicImports

    invocation.execute(PublicImports())
