"""The figures above the table: statuses, packages, contributors and the burn-up chart."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from annotbot.tracking.campaign import Campaign, Point
from annotbot.tracking.markdown import name_span, split_row, table
from annotbot.tracking.tasks import Coverage, Status, Task, marked_status

_MAX_PACKAGES = 30
_MAX_CONTRIBUTORS = 100
_PADDLE_HEADER = ("📊任务数量", "🔵可认领", "🚧迁移中", "🟢待合入", "✅完成", "🟡下阶段推进", "🏁完成率")


@dataclass(frozen=True)
class Progress:
    """Totals over the tasks that are not struck through."""

    files: int
    statuses: Counter[Status]
    bot_finished: int
    """Files that are done, or where only work for people is left."""
    coverage: Coverage

    @classmethod
    def of(cls, tasks: Iterable[Task]) -> Progress:
        live = [task for task in tasks if not task.dropped]
        return cls(
            files=len(live),
            statuses=Counter(task.status for task in live),
            bot_finished=sum(task.bot_finished or task.status is Status.DONE for task in live),
            coverage=sum((task.coverage for task in live if task.coverage), Coverage()),
        )

    def on(self, day: date) -> Point:
        return Point(day, self.files, self.statuses[Status.DONE], self.bot_finished)

    def shares(self) -> dict[str, str]:
        return {
            "Files done": _share(self.statuses[Status.DONE], self.files),
            "Slots filled": _share(self.coverage.filled, self.coverage.total),
            "Files where the bot has finished": _share(self.bot_finished, self.files),
        }


def _share(part: int, whole: int) -> str:
    # Rounded down, so that 100% means all.
    return f"{part}/{whole} ({part * 1000 // whole / 10}%)" if whole else "0/0"


def summary(campaign: Campaign, tasks: Sequence[Task], with_statuses: bool, with_contributors: bool) -> list[str]:
    progress = Progress.of(tasks)
    shares = progress.shares()
    blocks = [table(list(shares), [list(shares.values())])]
    if with_statuses:
        header = [f"{status.mark} {status.value}" for status in Status]
        blocks.append(table(header, [[progress.statuses[status] for status in Status]]))
    blocks.append(_packages(tasks))
    if with_contributors and (names := _contributors(tasks)):
        blocks.append([f"Contributors, by tasks: {names}"])
    blocks.append(_chart(campaign))
    return [line for block in blocks for line in ("", *block)] + [""]


def _packages(tasks: Sequence[Task]) -> list[str]:
    """Progress by folder, as deep as still makes a short table."""
    live = [task for task in tasks if not task.dropped]
    groups = _by_folder(live, 1)
    for depth in range(2, 12):
        deeper = _by_folder(live, depth)
        if len(deeper) > _MAX_PACKAGES and len(groups) > 1:
            break
        groups = deeper
    largest = sorted(groups, key=lambda folder: (-len(groups[folder]), folder))
    rows = [
        [name_span(folder), *Progress.of(groups[folder]).shares().values()]
        for folder in sorted(largest[:_MAX_PACKAGES])
    ]
    if rest := [task for folder in largest[_MAX_PACKAGES:] for task in groups[folder]]:
        rows.append(["others", *Progress.of(rest).shares().values()])
    header = ["Package", "Files done", "Slots filled", "Bot finished"]
    opening = "<details><summary>Progress by package</summary>"
    return [opening, "", *table(header, rows), "", "</details>"]


def _by_folder(tasks: Sequence[Task], depth: int) -> dict[str, list[Task]]:
    groups: dict[str, list[Task]] = defaultdict(list)
    for task in tasks:
        groups["/".join(task.path.split("/")[:-1][:depth]) or "."].append(task)
    return groups


def _contributors(tasks: Sequence[Task]) -> str:
    counts = Counter(
        claimant.name
        for task in tasks
        for claimant in task.claimants
        if claimant.status in (Status.DONE, Status.PARTLY_DONE)
    )
    ranked = sorted(counts, key=lambda name: (-counts[name], name.casefold()))
    return " ".join(f"{name}({counts[name]})" for name in ranked[:_MAX_CONTRIBUTORS])


def _chart(campaign: Campaign) -> list[str]:
    points = campaign.history

    def listed(values: Iterable[object]) -> str:
        return "[" + ", ".join(map(str, values)) + "]"

    return [
        "```mermaid",
        "xychart-beta",
        '    title "Files: in scope (top line), bot finished (lower line), done (bars)"',
        "    x-axis " + listed(f'"{point.day}"' for point in points),
        f'    y-axis "Files" 0 --> {max([1, *(point.total for point in points)])}',
        "    bar " + listed(point.done for point in points),
        "    line " + listed(point.bot_finished for point in points),
        "    line " + listed(point.total for point in points),
        "```",
    ]


def paddle_board(tasks: Sequence[Task], old: Sequence[str]) -> list[str]:
    """An adopted board, with its own columns and arithmetic: struck rows count in the total."""
    header = next((split_row(line) for line in old if "|" in line), list(_PADDLE_HEADER))
    statuses = Progress.of(tasks).statuses

    def value(title: str) -> object:
        if status := marked_status(title):
            return statuses[status]
        if "🏁" in title:
            return f"{100 * statuses[Status.DONE] / max(1, len(tasks)):.1f}%"
        return len(tasks) if "📊" in title else ""

    return table(header, [[value(title) for title in header]])


def paddle_contributors(tasks: Sequence[Task]) -> list[str]:
    return [f"> 排名不分先后 {_contributors(tasks)}".rstrip()]
