"""What a task list records about its campaign as a whole."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from datetime import date

from annotbot.tracking.markdown import hidden_json
from annotbot.tracking.tasks import TaskListError

FORMAT_VERSION = 1
_MAX_POINTS = 40


@dataclass(frozen=True)
class Point:
    """One day of the burn-up chart, in files."""

    day: date
    total: int
    done: int
    bot_finished: int


@dataclass(frozen=True)
class Campaign:
    codemod: str
    started: date
    paths: tuple[str, ...] = ()
    """New files under these become tasks."""
    public_only: bool = True
    history: tuple[Point, ...] = ()

    def recording(self, point: Point) -> Campaign:
        """With `point` in the history, unless nothing has moved."""
        if self.history and replace(self.history[-1], day=point.day) == point:
            return self
        history = [*(old for old in self.history if old.day < point.day), point]
        if len(history) > _MAX_POINTS:
            densest = min(range(1, len(history) - 1), key=lambda i: history[i + 1].day - history[i - 1].day)
            del history[densest]
        return replace(self, history=tuple(history))


def write_campaign(campaign: Campaign) -> str:
    return hidden_json(
        {
            "version": FORMAT_VERSION,
            "codemod": campaign.codemod,
            "started": campaign.started.isoformat(),
            "paths": campaign.paths,
            "public_only": campaign.public_only,
            "history": [[p.day.isoformat(), p.total, p.done, p.bot_finished] for p in campaign.history],
        }
    )


def read_campaign(text: str) -> Campaign:
    try:
        stored = json.loads(text)
        if stored["version"] > FORMAT_VERSION:
            raise TaskListError(f"it has format version {stored['version']}, from a later annotbot; upgrade")
        return Campaign(
            codemod=str(stored["codemod"]),
            started=date.fromisoformat(stored["started"]),
            paths=tuple(map(str, stored["paths"])),
            public_only=bool(stored["public_only"]),
            history=tuple(
                Point(date.fromisoformat(day), int(total), int(done), int(finished))
                for day, total, done, finished in stored["history"]
            ),
        )
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise TaskListError("its annotbot:campaign marker is damaged; restore that line from the history") from error
