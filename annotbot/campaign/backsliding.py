"""Work that a change adds to the campaign: a new bare slot, or an annotation taken away."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from annotbot.campaign.survey import Tree
from annotbot.codemods.proposal import Item


@dataclass(frozen=True)
class Slip:
    path: str
    line: int
    subject: str


def slips(before: Tree, after: Tree, in_scope: Callable[[str], bool]) -> list[Slip]:
    """What is open in the changed files and was not open before. Code that only moved is not new."""
    old, new = _changed(before, after), _changed(after, before)
    present = {(after.name(path), item.subject) for path, items in new.items() for item in items}
    # An open slot excuses its own successor or, if it is gone from its file, a namesake anywhere.
    excuses: Counter[tuple[str | None, str]] = Counter()
    for path, items in old.items():
        name = before.name(path)
        for item in before.open_items(path, items):
            excuses[name if (name, item.subject) in present else None, item.subject] += 1
    found: list[Slip] = []
    for path, items in new.items():
        name = after.name(path)
        for item in after.open_items(path, items) if in_scope(name) else ():
            excuse = next((key for key in ((name, item.subject), (None, item.subject)) if excuses[key]), None)
            if excuse:
                excuses[excuse] -= 1
            else:
                found.append(Slip(name, item.line, item.subject))
    return found


def _changed(tree: Tree, other: Tree) -> dict[Path, list[Item]]:
    def text(where: Tree, name: str) -> list[bytes]:
        # By lines, since a checkout may have other line ends than the commit.
        return where.project.data(where.top / name).splitlines()

    names = [tree.name(path) for path in tree.project.all_files if path.name.endswith(tree.codemod.suffixes)]
    files = tree.select(name for name in names if text(tree, name) != text(other, name)).files
    return {path: list(tree.codemod.survey(tree.project, path)) for path in files}
