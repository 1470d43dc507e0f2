"""`annotbot plan` and `annotbot sync`, which both refresh the task list."""

from __future__ import annotations

import json

import click

from annotbot.campaign.backsliding import Slip, slips
from annotbot.campaign.ledger import Ledger, open_campaign
from annotbot.campaign.receipt import Receipt, append_for_runner
from annotbot.campaign.session import Session
from annotbot.campaign.survey import open_tree
from annotbot.cli.campaign_options import campaign_command, optional_paths, print_receipt
from annotbot.cli.options import format_option, no_cache_option, public_only_option, python_option
from annotbot.codemods.errors import AnnotbotError
from annotbot.reports.github import workflow_command
from annotbot.tracking.markdown import code, inert, one_line
from annotbot.tracking.tasks import is_under

_base_option = click.option(
    "--base", metavar="BRANCH", help="The branch that the campaign is for. Default: the default branch."
)


@click.command()
@optional_paths
@public_only_option
@click.option("--check", is_flag=True, help="Write nothing; exit with 1 if the working tree adds work to --since.")
@click.option("--since", metavar="COMMIT", help="What --check compares with. Default: HEAD.")
@_base_option
@python_option
@format_option
@no_cache_option
@campaign_command
def plan(session: Session, paths: tuple[str, ...], check: bool, since: str | None, output_format: str) -> None:
    """Make or refresh the task list: one task for each file under PATHS.

    It keeps to the public API unless told otherwise, and adopts a table that is already there.
    """
    if since and not check:
        raise click.UsageError("--since goes with --check.")
    if check:
        _check(session, paths, since or "HEAD", output_format)
    else:
        _update(session, paths, is_plan=True, output_format=output_format)


@click.command()
@_base_option
@python_option
@format_option
@no_cache_option
@campaign_command
def sync(session: Session, output_format: str) -> None:
    """Bring the task list up to date with the code, pull requests and claims."""
    _update(session, (), is_plan=False, output_format=output_format)


def _update(session: Session, paths: tuple[str, ...], is_plan: bool, output_format: str) -> None:
    if session.settings.issue:
        session.github(to_write=True)
    listed, campaign = open_campaign(session, is_plan, paths)
    session.stop_if_paused()
    # An issue speaks for the base branch, whatever is checked out. A file goes with the tree that it is in.
    commit = session.remote_base() if session.settings.issue else None
    tree, _ = open_tree(session, commit, campaign.public_only)
    for path in paths:
        if not tree.has(path):
            raise AnnotbotError(f"{inert(path)}: no such file or directory" + " on the base branch" * bool(commit))
    ledger = Ledger(session, listed, campaign, tree, commit, online=not is_plan)
    if not listed.tasks and not ledger.standing().tasks:
        hint = "; only the public API counts unless you pass --no-public-only" * campaign.public_only
        raise AnnotbotError(f"there is no work for `{campaign.codemod}` in {inert(', '.join(campaign.paths))}{hint}")
    standing = ledger.save()
    receipt = Receipt(session.store.name, standing.tasks)
    before = {task.id: task for task in standing.listed.tasks}
    changes = {
        "added": sum(task.id not in before for task in standing.tasks),
        "moved": sum(task.id in before and task.path != before[task.id].path for task in standing.tasks),
        "struck through": sum(task.id in before and task.dropped > before[task.id].dropped for task in standing.tasks),
    }
    if any(changes.values()):
        receipt.notes.append("Tasks: " + ", ".join(f"{count} {what}" for what, count in changes.items() if count) + ".")
    print_receipt(receipt, output_format)


def _check(session: Session, paths: tuple[str, ...], since: str, output_format: str) -> None:
    commit = session.clone.resolve(since)
    if commit is None:
        raise AnnotbotError(f"{since} is not a commit of this repository; fetch it first")
    _, campaign = open_campaign(session, may_be_new=True)
    before, after = (open_tree(session, version, campaign.public_only)[0] for version in (commit, None))
    scope = paths or campaign.paths or (".",)
    found = slips(before, after, lambda name: any(is_under(name, path) for path in scope))
    _print_slips(found, campaign.codemod, output_format)
    click.get_current_context().exit(1 if found else 0)


def _print_slips(found: list[Slip], codemod: str, output_format: str) -> None:
    if output_format == "json":
        click.echo(json.dumps({"new_work": [vars(slip) for slip in found]}, indent=2))
        return
    advice = f"`annotbot {codemod}` may do it for you"
    for slip in found:
        if output_format == "github":
            click.echo(
                workflow_command("error", slip.path, slip.line, "annotbot: new work", f"{slip.subject}: {advice}")
            )
        else:
            click.echo(f"{inert(slip.path)}:{slip.line}: {one_line(slip.subject)}")
    summary = f"This change adds to the campaign's work in {len(found)} places; {advice}." if found else "No new work."
    click.echo(summary)
    if output_format == "github":
        append_for_runner(
            "GITHUB_STEP_SUMMARY", [summary, "", *(f"- {code(f'{s.path}:{s.line}: {s.subject}')}" for s in found[:500])]
        )
