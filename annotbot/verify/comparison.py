"""Which errors are new. They are matched by rule and by place, since messages change with the types."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import Fault
from annotbot.verify.checker import Errors, text_of
from annotbot.verify.revision import Revision
from annotbot.verify.server import Reported

#: Tells an error from others through all rounds.
Place = tuple[Path, int, int, str, str]


def place_of(fault: Fault) -> Place:
    return fault.path, fault.start, fault.end, fault.rule, _topic(fault.rule, fault.message)


def _topic(rule: str, message: str) -> str:
    """All conflicts between a class's bases lie at its name. Their first lines name the member, and no type."""
    return message.partition("\n")[0] if "Override" in rule else ""


def new_faults(path: Path, revision: Revision, old: Sequence[Reported], new: Sequence[Reported]) -> Iterator[Fault]:
    """One for each place and rule with more errors than before. pyright reports one for each member of a union."""
    original = Revision(revision.before)
    known: dict[tuple[int, int, str], list[str]] = defaultdict(list)
    for error in old:
        # Through the edits and back, so that an old error within replaced text gets the place that it now has.
        start, end = original.offset(error.start), original.offset(error.end)
        now = revision.forward(start), revision.forward(end - 1) + 1 if end > start else revision.forward(start)
        known[*revision.span_back(*now), error.rule].append(error.message)
    found: dict[tuple[int, int, str], list[Reported]] = defaultdict(list)
    for error in new:
        found[*revision.span_back(revision.offset(error.start), revision.offset(error.end)), error.rule].append(error)
    for place, errors in found.items():
        if len(errors) > len(known[place]):
            unknown = [error for error in errors if error.message not in known[place]] or errors
            topics = {_topic(place[2], message) for message in known[place]}
            fresh = {topic: e for e in reversed(unknown) if (topic := _topic(e.rule, e.message)) not in topics}
            for error in list(fresh.values()) or unknown[:1]:
                yield Fault(path, *place, error.message, revision.line(error.start[0]).strip())


def faults_between(project: Project, revisions: Mapping[Path, Revision], old: Errors, new: Errors) -> list[Fault]:
    return [
        fault
        for path, errors in sorted(new.items())
        if errors and (path in revisions or errors != old.get(path))
        for fault in new_faults(
            path, revisions.get(path) or Revision(text_of(project, path)), old.get(path, ()), errors
        )
    ]
