"""The task list, rebuilt from the code, the comments and the pull requests. It is the list's only writer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from annotbot.campaign.memory import Memory
from annotbot.campaign.session import Session
from annotbot.campaign.store import existing_list, naming
from annotbot.campaign.survey import Tree
from annotbot.codemods.errors import AnnotbotError
from annotbot.tracking.activity import Activity
from annotbot.tracking.campaign import Campaign
from annotbot.tracking.holders import ClaimRules, Holders, Notice
from annotbot.tracking.markdown import inert, one_line
from annotbot.tracking.planning import FileWork, Inventory, refresh
from annotbot.tracking.standing import with_activity, with_code, without_activity
from annotbot.tracking.tasklist import TaskList
from annotbot.tracking.tasks import Task, is_under

if TYPE_CHECKING:
    from annotbot.campaign.history import History

_WELCOME = """\
# Task list

annotbot works through these files in small, verified pull requests, and keeps this list up to date.
To take a task, {how}. Put its id in your pull request's title: `[{tag}][{id}] ...`.
"""
_BY_COMMENT = "comment `/claim {id}` (and `/unclaim {id}` to give it up)"


@dataclass(frozen=True)
class Standing:
    listed: TaskList
    tasks: list[Task]
    notices: list[Notice]

    @property
    def has_new_tasks(self) -> bool:
        return len(self.tasks) > len(self.listed.tasks)


def open_campaign(session: Session, may_be_new: bool, new_paths: Sequence[str] = ()) -> tuple[TaskList, Campaign]:
    """The stored list, and its campaign with `new_paths` added."""
    store, settings = session.store, session.settings
    with naming(store):
        listed = TaskList(store.read()) if may_be_new else existing_list(store)
    campaign = listed.campaign or Campaign(settings.codemod, store.created or datetime.now(UTC).date())
    if campaign.codemod != settings.codemod:
        raise AnnotbotError(f"{store.name} is the task list of `{campaign.codemod}`, not of `{settings.codemod}`")
    paths = {*campaign.paths, *new_paths}
    if not paths and not listed.tasks:
        paths = {session.root.relative_to(session.top).as_posix()}
    widest = sorted(path for path in paths if not any(is_under(path, other) for other in paths - {path}))
    public_only = campaign.public_only if settings.public_only is None else settings.public_only
    return listed, replace(campaign, paths=tuple(widest), public_only=public_only)


class Ledger:
    def __init__(
        self, session: Session, listed: TaskList, campaign: Campaign, tree: Tree, commit: str | None, online: bool
    ) -> None:
        """`commit` is what `tree` shows, or None for the working tree. An issue is online in any case."""
        self._online = online or bool(session.settings.issue)
        self._session, self._listed, self.campaign = session, listed, campaign
        self.history: History | None = None
        self.memory = Memory.read(self._memory_path if session.has_git else None)
        names = [*campaign.paths, *(task.path for task in listed.tasks if not task.dropped or task.missing)]
        renamed: Mapping[str, str] = {}
        if any(not task.dropped and not tree.has(task.path) for task in listed.tasks):
            # The file may have moved anywhere.
            names.append(tree.name(tree.project.root))
            if session.has_git:
                renamed = session.clone.renames(commit or "HEAD", str(campaign.started - timedelta(days=1)))
        selection = tree.select(names)
        excluded = {tree.name(skipped.path) for skipped in selection.skipped if tree.project.off_limits(skipped.path)}
        for skipped in selection.skipped:
            if tree.name(skipped.path) not in excluded:
                session.say(f"Skipped {inert(tree.name(skipped.path))}: {one_line(skipped.reason)}")
        self.work: dict[str, FileWork] = {
            tree.name(path): tree.work(path) for path in tree.in_dependency_order(selection.files)
        }
        self._inventory = Inventory(self.work, lambda name: tree.has(name) and name not in excluded, renamed)
        self.read_pulls()

    def read_pulls(self) -> None:
        if self._online and (connection := self._session.connection):
            from annotbot.campaign.history import History

            self.history = History(connection.hub, self._session.settings, self.campaign.started)
            self.memory.finished = self.history.finished() | self.memory.finished

    def standing(self) -> Standing:
        session, settings, listed = self._session, self._session.settings, self._listed
        with naming(session.store):
            tasks = refresh(listed.tasks, self._inventory, self.campaign.paths, listed.next_id(settings.series))
        tasks = [self.memory.applied_to(task) for task in tasks]
        notices: list[Notice] = []
        if self.history and session.connection:
            activity = Activity(
                session.connection.hub.name, session.store.comments(), self.history.contributions(tasks)
            )
            rules = ClaimRules(timedelta(days=settings.claim_days), settings.max_claims)
            holders = Holders(tasks, activity, rules, datetime.now(UTC))
            tasks, notices = with_activity(tasks, activity, holders), holders.notices
        else:
            tasks = [without_activity(task) for task in tasks]
        return Standing(listed, [with_code(task, self.work.get(task.path)) for task in tasks], notices)

    def has_news(self, tasks: Sequence[Task]) -> bool:
        """Whether the bot has finished with one of them since they were read."""
        return any(not task.bot_finished and self.memory.applied_to(task).bot_finished for task in tasks)

    def reread(self) -> Standing:
        with naming(self._session.store):
            self._listed = TaskList(self._session.store.read())
        return self.standing()

    def save(self) -> Standing:
        """Neither an issue nor a file can be locked, so it is read again just before it is written."""
        store, now = self._session.store, datetime.now(UTC)
        standing = self.reread()
        listed = standing.listed if standing.listed.texts else TaskList([self._welcome(standing)])
        with naming(store):
            store.write(listed.writes(self.campaign, standing.tasks, now.date(), store.page_limit))
        store.reply(standing.notices, now)
        return standing

    def _welcome(self, standing: Standing) -> str:
        settings = self._session.settings
        text = _WELCOME.replace("{how}", _BY_COMMENT if settings.issue else "put your name in its Claimant cell")
        return text.format(tag=settings.title_tag, id=standing.listed.next_id(settings.series))

    def remember(self) -> None:
        self.memory.write(self._memory_path)

    @property
    def _memory_path(self) -> Path:
        scope = "public" if self.campaign.public_only else "all"
        return self._session.private_folder / f"memory-{self.campaign.codemod}-{scope}.json"
