"""Who holds which task, by playing the comments and pull requests back in order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import chain

from annotbot.tracking.activity import Activity, Comment, Contribution
from annotbot.tracking.claims import Request, Verb, read_requests
from annotbot.tracking.ids import Roster, TaskId, spell_ids
from annotbot.tracking.tasks import Task


@dataclass(frozen=True)
class ClaimRules:
    lifetime: timedelta = timedelta(days=14)
    most: int = 30
    """Tasks that someone who is no maintainer can hold at once."""


@dataclass(frozen=True)
class Notice:
    """Why a comment did not get all that it asked for."""

    comment: Comment
    text: str


class Holders:
    """The claims that stand at `now`. People are keyed by their login in lower case."""

    def __init__(self, tasks: Sequence[Task], activity: Activity, rules: ClaimRules, now: datetime) -> None:
        self.notices: list[Notice] = []
        self.retried: dict[TaskId, datetime] = {}
        self.heard: dict[TaskId, set[str]] = defaultdict(set)
        """Everyone who ever claimed or gave up a task by comment."""
        self._rules, self._now = rules, now
        self._roster = Roster(task.id for task in tasks if not task.dropped)
        self._queues: dict[TaskId, dict[str, Comment]] = defaultdict(dict)
        self._held: dict[str, set[TaskId]] = defaultdict(set)
        self._typed: dict[str, set[TaskId]] = defaultdict(set)
        for listed in tasks:
            for claimant in listed.claimants:
                self._typed[claimant.name[1:].casefold()].add(listed.id)
        self._pulls: dict[TaskId, list[Contribution]] = defaultdict(list)
        for pull in activity.contributions:
            for task in pull.tasks:
                self._pulls[task].append(pull)
        for comment in sorted(activity.comments, key=lambda comment: (comment.created, comment.id)):
            problems = [
                problem
                for request in read_requests(comment.text, self._roster)
                for problem in self._apply(request, comment)
            ]
            if problems:
                self.notices.append(Notice(comment, " ".join(problems[:10])))

    def of(self, task: TaskId) -> list[str]:
        """The logins that claim `task`, first come first."""
        return self._standing(task, self._now)

    def _standing(self, task: TaskId, at: datetime) -> list[str]:
        queue = self._queues.get(task, {})
        for person, claim in list(queue.items()):
            # A pull request takes the claim's place: when it ends, the task is free again.
            ended = any(
                pull.author.casefold() == person and pull.closed and claim.edited <= pull.closed <= at
                for pull in self._pulls[task]
            )
            if ended or at - claim.edited > self._rules.lifetime:
                self._release(task, person)
        return [claim.author for claim in queue.values()]

    def _release(self, task: TaskId, person: str) -> None:
        self._queues[task].pop(person, None)
        self._held[person].discard(task)

    def _apply(self, request: Request, comment: Comment) -> list[str]:
        unknown = [span for span in request.spans if not self._roster.within(span)]
        problems = [f"There is no task {', '.join(map(str, unknown[:10]))}."] if unknown else []
        # A stranger's ranges are never spelled out in full: each can be as long as the table.
        tasks = chain.from_iterable(map(self._roster.within, request.spans))
        person = comment.author.casefold()
        if request.verb is Verb.CLAIM:
            return problems + self._claim(tasks, comment)
        if request.verb is Verb.RELEASE:
            for task in self._held[person] | self._typed[person]:
                if any(self._roster.covers(span, task) for span in request.spans):
                    self.heard[task].add(person)
                    self._release(task, person)
        elif comment.by_maintainer:
            self.retried.update(dict.fromkeys(tasks, comment.created))
        else:
            problems.append("Only a maintainer can ask the bot to try again.")
        return problems

    def _claim(self, tasks: Iterable[TaskId], comment: Comment) -> list[str]:
        person, at = comment.author.casefold(), comment.created
        held = self._held[person]
        for task in list(held):
            self._standing(task, at)
        taken: list[TaskId] = []
        problems: list[str] = []
        for task in tasks:
            if task not in held and len(held) >= self._rules.most and not comment.by_maintainer:
                problems.append(f"You can hold {self._rules.most} tasks at a time, so the claim ends before {task}.")
                break
            self.heard[task].add(person)
            if task not in held and self._is_taken(task, person, at):
                taken.append(task)
            self._queues[task][person] = comment
            held.add(task)
        if taken:
            problems.append(f"Already claimed or in review: {spell_ids(taken[:30])}. You are next in line.")
        return problems

    def _is_taken(self, task: TaskId, person: str, at: datetime) -> bool:
        return bool(self._standing(task, at)) or any(
            pull.opened <= at and pull.is_open and pull.author.casefold() != person for pull in self._pulls[task]
        )
