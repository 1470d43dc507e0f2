"""The tasks that a pull request's title names."""

from __future__ import annotations

import re

from annotbot.tracking.ids import Roster, Span, TaskId, fold

_GROUP = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]|\(([^()]*)\)")
_DRAFT_TAGS = frozenset({"wip", "draft"})
# Outside brackets a number needs a word before it, or has to end the title.
_PROSE = re.compile(
    r"\b(?:no\b\.?|tasks?(?: [a-z]+)?) ?(?=[0-9])|\bin (?=[0-9][-0-9,~ ]*$)|\b(?=[a-z]+-[0-9\[])",
    re.I,
)


def ids_in_title(title: str, tag: str, roster: Roster) -> list[TaskId]:
    """The tasks in `[Typing][C-25/26, C-[40-44]] ...`, where `tag` is `Typing`.

    Campaigns in one repository share ids, so a title that starts with another tag names none.
    With no tag at all, only full ids in brackets count.
    """
    title = re.sub("`[^`]*`", " ", fold(title)).replace("【", "[").replace("】", "]").strip()
    if title.casefold().startswith("revert"):
        return []
    groups = [(match[1] or match[2] or "").strip() for match in _GROUP.finditer(title)]
    tagged = any(group.casefold() in (tag.casefold(), f"{tag} all".casefold()) for group in groups)
    if not tagged and title.startswith("["):
        first = next((group for group in groups if group.casefold() not in _DRAFT_TAGS), "")
        if not _whole_list(first, roster):
            return []
    spans = [span for group in groups for span in _whole_list(group, roster)]
    if tagged and not spans:
        for start in _PROSE.finditer(title):
            spans += roster.read(title[start.end() :])[0]
    bare_numbers_count = tagged and "" in roster.series
    return roster.resolve(span for span in spans if span.series or bare_numbers_count)


def _whole_list(group: str, roster: Roster) -> list[Span]:
    spans, rest = roster.read(group)
    return [] if rest.strip(" ],") else spans
