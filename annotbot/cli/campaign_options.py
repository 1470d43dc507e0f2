"""What `plan`, `status`, `sync` and `submit` share. Light to import, for the sake of `status`."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotbot.campaign.session import Access, Paused, Session
from annotbot.campaign.settings import load_settings
from annotbot.campaign.store import repository_root
from annotbot.codemods.errors import AnnotbotError
from annotbot.codemods.project.discovery import find_root
from annotbot.tracking.markdown import one_line

if TYPE_CHECKING:
    from annotbot.campaign.receipt import Receipt

optional_paths = click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
_OPTIONS = (
    click.option("--codemod", metavar="NAME", help="The command whose campaign it is. Default: annotate."),
    click.option("--file", metavar="PATH", help="The task list, from the repository's root. Default: ANNOTBOT.md."),
    click.option("--issue", metavar="N|auto", help="Keep the list in this tracking issue; `auto` finds or opens it."),
    click.option("--repo", "repository", metavar="OWNER/NAME", help="Default: the one that the git remote names."),
    click.option("--api-url", metavar="URL", help="For Enterprise. Default: $GITHUB_API_URL, or github.com's."),
)
#: Options that override the setting of the same name, where a command has them.
_SETTINGS = ("codemod", "file", "public_only", "base", "fork", "draft", "max_files", "max_lines", "max_open", "max_new")


def campaign_command(function: Callable[..., None]) -> Callable[..., None]:
    """Adds the shared options and passes the session first. `paths` arrive relative to the repository's root."""

    @functools.wraps(function)
    def command(issue: str | None, **values: Any) -> None:
        if issue and values["file"]:
            raise click.UsageError("The task list is in a file or in an issue, so give --file or --issue.")
        paths = [path.resolve() for path in values.get("paths", ())]
        root = _root(paths)
        overrides = {name: values.pop(name, None) for name in _SETTINGS}
        settings = load_settings(root, issue=False if overrides["file"] else _issue(issue), **overrides)
        access = Access(**{name: values.pop(name) for name in Access.__dataclass_fields__ if name in values})
        with Session(root, settings, access, _say) as session:
            if "paths" in values:
                values["paths"] = tuple(path.relative_to(session.top).as_posix() for path in paths)
            try:
                function(session, **values)
            except AnnotbotError as error:
                # A line break in a file's name could start a workflow command.
                raise AnnotbotError(one_line(str(error))) from error
            except Paused as pause:
                from annotbot.campaign.receipt import Receipt

                print_receipt(Receipt(session.store.name, reason=str(pause)), values["output_format"])

    decorated: Callable[..., None] = command
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def _say(line: str) -> None:
    # Not click.echo, which writes past a progress bar's hold on stderr.
    print(one_line(line), file=sys.stderr)


def _issue(typed: str | None) -> bool | int | None:
    if typed is None or typed.lower() == "auto":
        return True if typed else None
    if not typed.removeprefix("#").isdecimal() or not int(typed.removeprefix("#")):
        raise click.BadParameter("expected an issue's number, or auto.", param_hint="--issue")
    return int(typed.removeprefix("#"))


def _root(paths: Sequence[Path]) -> Path:
    """The project that the command is run in, so that every command of a campaign sees the same one."""
    cwd = Path.cwd().resolve()
    here = find_root([cwd], cwd)
    theirs = find_root(paths, cwd) if paths else here
    if theirs.is_relative_to(here) and repository_root(theirs) == repository_root(here):
        return here
    if theirs == Path(theirs.anchor):
        raise AnnotbotError("the paths are not in one project; give each project its own run")
    return theirs


def print_receipt(receipt: Receipt, output_format: str) -> None:
    click.echo(receipt.json() if output_format == "json" else "\n".join(receipt.text()))
    if output_format == "github":
        receipt.tell_runner()
