"""`annotbot annotate`."""

from __future__ import annotations

import click

from annotbot.cli.options import Invocation, editing_command, min_confidence_option, public_only_option


@click.command()
@editing_command
@public_only_option
@min_confidence_option
def annotate(invocation: Invocation, public_only: bool | None, min_confidence: float | None) -> None:
    """Infer, verify and write type annotations.

    An annotation is written only if the program behaves as before and pyright reports no new error.
    """
    from annotbot.codemods.annotate.codemod import Annotate

    invocation.execute(Annotate(), public_only=public_only, min_confidence=min_confidence)
