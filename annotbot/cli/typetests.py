"""`annotbot typetests`."""

from __future__ import annotations

from pathlib import Path

import click

from annotbot.cli.options import Invocation, editing_command


@click.command()
@editing_command
@click.option(
    "--output",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="The directory for the tests. Default: typetests, in the project's root.",
)
def typetests(invocation: Invocation, output: Path | None) -> None:
    """Generate an assert_type file for each module's annotated public functions.

    Run it with pyright: it fails once a parameter is narrowed or a return type changes.
    """
    from annotbot.codemods.typetests.codemod import Typetests

    invocation.execute(Typetests(), typetests_output=output and str(output))
