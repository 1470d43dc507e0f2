"""What a pull request says: the values for the title's and the body's templates."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template

from annotbot.codemods.proposal import Why
from annotbot.outcome import Edit, Held, Outcome
from annotbot.tracking.ids import TaskId, spell_ids
from annotbot.tracking.markdown import code, name_span, one_line

MAX_TITLE = 256
#: GitHub's limit is 65,536, and the marker needs its share.
MAX_BODY = 60_000
_SECTION_SIZE = 12_000
#: Below this confidence, a reviewer is asked to look.
_DOUBTFUL = 0.8


@dataclass(frozen=True)
class Description:
    outcome: Outcome
    name: Callable[[Path], str]
    ids: Mapping[str, TaskId]
    #: `codemod`, `tag`, `action` and `tracker`.
    campaign: Mapping[str, str]
    #: The project's command, if it was run.
    command: str = ""

    @property
    def paths(self) -> list[str]:
        return [self.name(change.path) for change in self.outcome.changes]

    def _values(self, paths: str) -> dict[str, str]:
        ids = sorted(self.ids[path] for path in self.paths if path in self.ids)
        first = str(ids[0]) if ids else "edits"
        return {**self.campaign, "ids": spell_ids(ids), "first_id": first, "paths": paths}

    def branch(self, template: str) -> str:
        return Template(template).substitute(self._values(""))

    def title(self, template: str) -> str:
        titles = [one_line(Template(template).substitute(self._values(paths))) for paths in _spellings(self.paths)]
        return next((title for title in titles if len(title) <= MAX_TITLE), titles[-1][: MAX_TITLE - 1] + "…")

    def body(self, template: str) -> str:
        outcome, paths = self.outcome, self.paths
        changed = {change.path for change in outcome.changes}
        doubtful = sorted((edit for edit in outcome.written if edit.confidence < _DOUBTFUL), key=lambda e: e.confidence)
        left = [left for left in outcome.left if left.path in changed]
        left.sort(key=lambda left: left.why is Why.BLANK)
        held = [
            _folded(
                "Held back",
                self._by_file((held.edit.path, self._held(held)) for held in outcome.held),
                len(outcome.held),
            ),
            _folded(
                "Left for people",
                self._by_file((x.path, f"{code(x.subject)}: {code(x.reason)}") for x in left),
                len(left),
            ),
        ]
        values = self._values(_spellings(paths)[0]) | {
            "files": _capped([f"- {f'{self.ids[p]} ' if p in self.ids else ''}{name_span(p)}" for p in paths]),
            "review": "**Worth a look**: the least certain edits.\n\n"
            + _capped(self._by_file(map(_entry, doubtful[:15])))
            if doubtful
            else "",
            "written": _folded(
                "Written, with the evidence", self._by_file(map(_entry, outcome.written)), len(outcome.written)
            ),
            "held": "\n\n".join(filter(None, held)),
            "checks": self._checks(),
        }
        body = Template(template).substitute(values)
        while "\n\n\n" in body:
            body = body.replace("\n\n\n", "\n\n")
        # Cut between lines, since half a code span would turn its text into markup.
        return body if len(body) <= MAX_BODY else body[:MAX_BODY].rpartition("\n")[0]

    def _held(self, held: Held) -> str:
        problem = held.problem
        why = f"{self.name(problem.path)}:{problem.line}: {problem.headline}" if problem else held.reason
        return f"{code(held.edit.subject)}: {code(held.edit.summary)}, because of {code(why)}"

    def _by_file(self, entries: Iterable[tuple[Path, str]]) -> list[str]:
        files: dict[Path, list[str]] = {}
        for path, entry in entries:
            files.setdefault(path, []).append(f"  - {entry}")
        return [line for path, lines in files.items() for line in (f"- {name_span(self.name(path))}", *lines)]

    def _checks(self) -> str:
        text = "**pyright** reports no new error, with this change alone and together with the bot's other open ones."
        if unresolved := self.outcome.unresolved:
            text += f" It could not find {code(', '.join(unresolved))}, so it proves nothing about their use."
        return text + (f" {code(self.command)} passed." if self.command else "")


def _entry(edit: Edit) -> tuple[Path, str]:
    sure = f" ({edit.confidence:.0%})" if edit.confidence < 1 else ""
    return edit.path, f"{code(edit.subject)}: {code(edit.summary)}{sure}, from {code(edit.reason, 200)}"


def _spellings(paths: Sequence[str]) -> list[str]:
    """Ways to name the files, the fullest first."""
    count = f"{len(paths)} file{'s' * (len(paths) != 1)}"
    folders = {path[: path.rfind("/") + 1] for path in paths}
    if len(paths) == 1:
        return [name_span(paths[0]), name_span(paths[0].rpartition("/")[2]), count]
    if len(folders) > 1:
        return [count]
    folder = folders.pop()
    listed = name_span(f"{folder}{{{','.join(path.removeprefix(folder) for path in paths)}}}")
    return [listed] * (len(paths) <= 3) + [f"{count} in {name_span(folder)}"] * bool(folder) + [count]


def _capped(lines: Sequence[str]) -> str:
    size = 0
    for number, line in enumerate(lines):
        size += len(line) + 1
        if size > _SECTION_SIZE:
            return "\n".join([*lines[:number], f"- and {len(lines) - number} more lines"])
    return "\n".join(lines)


def _folded(title: str, lines: Sequence[str], count: int) -> str:
    return f"<details><summary>{title} ({count})</summary>\n\n{_capped(lines)}\n\n</details>" if lines else ""
