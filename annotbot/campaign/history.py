"""The repository's pull requests, matched to tasks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta

from annotbot.campaign.settings import CampaignSettings
from annotbot.publish.hub import Hub
from annotbot.publish.marker import Marker, has_marker, read_marker
from annotbot.publish.records import Pull
from annotbot.tracking.activity import Contribution, PullState
from annotbot.tracking.ids import Roster, parse_id
from annotbot.tracking.tasks import Task
from annotbot.tracking.titles import ids_in_title


class History:
    def __init__(self, hub: Hub, settings: CampaignSettings, started: date) -> None:
        self._hub, self._settings = hub, settings
        self.pulls = hub.pulls(since=datetime.combine(started - timedelta(days=1), time(), UTC))
        self._markers = {pull.number: marker for pull in self.pulls if (marker := self._marker(pull))}
        self._approved: dict[int, bool] = {}

    def _marker(self, pull: Pull) -> Marker | None:
        """A copy of the marker counts for nothing: the author, the repository and the branch must fit."""
        if not has_marker(pull.text) or not self._is_from_push_repository(pull):
            return None
        marker = read_marker(pull.text) if self._hub.could_be_the_bot(pull) else None
        return marker if marker and marker.branch == pull.head.ref else None

    @property
    def open_by_bot(self) -> list[tuple[Pull, Marker]]:
        marked = ((pull, self._markers.get(pull.number)) for pull in self.pulls if pull.state == "open")
        return [(pull, marker) for pull, marker in marked if marker and marker.codemod == self._settings.codemod]

    @property
    def used_branches(self) -> set[str]:
        return {pull.head.ref for pull in self.pulls if self._is_from_push_repository(pull)}

    def _is_from_push_repository(self, pull: Pull) -> bool:
        return pull.head.repo is not None and pull.head.repo.full_name.lower() == self._hub.push_repository.lower()

    def finished(self) -> dict[str, str]:
        """The shape of each file that went into a batch and came out unchanged."""
        markers = (marker for marker in self._markers.values() if marker.codemod == self._settings.codemod)
        return {file.path: file.shape for marker in markers for file in marker.unchanged}

    def _is_active(self, pull: Pull) -> bool:
        return pull.state == "open" and datetime.now(UTC) - pull.updated_at <= timedelta(days=self._settings.idle_days)

    def busy_files(self) -> set[str]:
        """The files in everyone else's open pull requests, but for those that are long idle."""
        own = {pull.number for pull, _ in self.open_by_bot}
        active = (pull for pull in self.pulls if self._is_active(pull) and pull.number not in own)
        return {path for pull in active for path in self._hub.changed_files(pull)}

    def contributions(self, tasks: Sequence[Task]) -> tuple[Contribution, ...]:
        roster = Roster(task.id for task in tasks)
        by_path = {task.path: task.id for task in reversed(tasks) if not task.dropped}
        held: Counter[str] = Counter()
        found: list[Contribution] = []
        for pull in self.pulls:
            marker = self._markers.get(pull.number)
            if marker and marker.codemod != self._settings.codemod:
                continue
            # The path comes first, since a list that was made anew has other ids. The id finds a file that moved.
            named = [(by_path.get(f.path) or parse_id(f.id), f.shape) for f in (marker.files if marker else ())]
            shapes = {task: shape for task, shape in named if task}
            ids = list(shapes) if marker else ids_in_title(pull.title, self._settings.title_tag, roster)
            # An app's pull request is the bot's even after someone has edited the marker away.
            by_bot = (pull.state == "open" or not marker.withdrawn) if marker else pull.author.type == "Bot"
            if not (by_bot or pull.merged_at or pull.by_insider):
                # A title is a claim, with a claim's limit.
                ids = ids[: self._settings.max_claims - held[pull.author.login]]
                held[pull.author.login] += len(ids) * self._is_active(pull)
            if ids:
                closed = None if pull.state == "open" else pull.closed_at
                state = self._state(pull, by_bot)
                found.append(
                    Contribution(
                        pull.number, pull.author.login, (*ids,), state, pull.created_at, closed, by_bot, shapes
                    )
                )
        return tuple(found)

    def _state(self, pull: Pull, by_bot: bool) -> PullState:
        if pull.state != "open" or not (by_bot or self._is_active(pull)):
            return PullState.MERGED if pull.merged_at else PullState.CLOSED
        if pull.number not in self._approved:
            self._approved[pull.number] = self._hub.is_approved(pull)
        return PullState.APPROVED if self._approved[pull.number] else PullState.OPEN
