"""`annotbot submit`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import click

from annotbot.campaign.session import Session
from annotbot.campaign.shards import Shard
from annotbot.campaign.submission import Orders, Submission
from annotbot.cli.campaign_options import campaign_command, optional_paths, print_receipt
from annotbot.cli.options import format_option, jobs_option, no_cache_option, python_option
from annotbot.reports.progress import progress_bars


def _shard(_context: click.Context, _option: click.Parameter, typed: str | None) -> Shard | None:
    match = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", typed or "")
    if typed is not None and not (match and 1 <= int(match[1]) <= int(match[2])):
        raise click.BadParameter("expected I/N, with I from 1 to N, such as 2/4.")
    return Shard(int(match[1]), int(match[2])) if match else None


@click.command()
@optional_paths
@click.option("--dry-run", is_flag=True, help="Show the pull requests, and change nothing. Needs no token.")
@click.option("--local", is_flag=True, help="Make local branches from HEAD or --base. Needs no token.")
@click.option("--base", metavar="BRANCH", help="The branch that pull requests go to. Default: the default branch.")
@click.option("--fork", metavar="OWNER/NAME", help="Push the branches to this fork.")
@click.option("--draft/--no-draft", default=None, help="Open the pull requests as drafts.")
@click.option("--max-files", type=click.IntRange(1, 100_000), metavar="N", help="In one pull request. Default: 10.")
@click.option(
    "--max-lines",
    type=click.IntRange(1, 100_000),
    metavar="N",
    help="Added plus removed, in one pull request. Default: 600.",
)
@click.option("--max-open", type=click.IntRange(min=0), metavar="N", help="Pull requests open at once. Default: 5.")
@click.option(
    "--max-new", type=click.IntRange(min=0), metavar="N", help="Pull requests opened in this run. Default: 5."
)
@click.option("--retry", metavar="IDS", multiple=True, help="Propose these declined or finished tasks again.")
@click.option("--revisit", is_flag=True, help="Look again at every file where the bot had finished.")
@click.option("--shard", metavar="I/N", callback=_shard, help="Verify this share of the batches, for --collect.")
@click.option("--collect", is_flag=True, help="Publish what the shards have verified.")
@click.option(
    "--shard-dir",
    "shard_folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where shards' reports are. Default: .git/annotbot/shards.",
)
@python_option
@format_option
@jobs_option
@no_cache_option
@campaign_command
def submit(session: Session, output_format: str, **values: Any) -> None:
    """Open the next batches of the task list, or those under PATHS, as pull requests.

    Each is verified by itself and with the other open ones. Your working tree, index and branch stay as they are.
    """
    orders = Orders(**values)
    if orders.shard and orders.collect:
        raise click.UsageError("--collect runs once, after the shards, so it takes no --shard.")
    with progress_bars() as progress:
        receipt = Submission(session, orders, progress).run()
    print_receipt(receipt, output_format)
