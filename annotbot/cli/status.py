"""`annotbot status`. It reads the stored list and nothing else, so it imports nothing heavy."""

from __future__ import annotations

import click

from annotbot.campaign import table_view
from annotbot.campaign.session import Session
from annotbot.campaign.store import existing_list
from annotbot.cli.campaign_options import campaign_command, optional_paths
from annotbot.tracking.tasks import Status

_STATUSES = {status.value.replace(" ", "-"): status for status in Status}


@click.command()
@optional_paths
@click.option(
    "--status",
    "statuses",
    multiple=True,
    type=click.Choice(list(_STATUSES), case_sensitive=False),
    help="Only tasks with this status. Can be repeated.",
)
@click.option("--left", is_flag=True, help="Only tasks that the bot has left to people, with their open slots.")
@click.option(
    "--format", "output_format", type=click.Choice(["text", "markdown", "json"]), default="text", help="Default: text."
)
@campaign_command
def status(session: Session, paths: tuple[str, ...], statuses: tuple[str, ...], left: bool, output_format: str) -> None:
    """Print the progress table, as of the last `plan` or `sync`."""
    wanted = [_STATUSES[name] for name in statuses] or list(Status)
    tasks = [
        task
        for task in existing_list(session.store).tasks
        if not task.dropped
        and task.status in wanted
        and (task.left or not left)
        and any(map(task.is_under, paths or ["."]))
    ]
    if output_format == "text":
        click.echo(table_view.as_text(tasks, with_left=left))
    else:
        click.echo(table_view.as_json(tasks) if output_format == "json" else table_view.as_markdown(tasks))
