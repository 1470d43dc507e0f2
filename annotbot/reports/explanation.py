"""What `explain` prints."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

import click
import msgspec

from annotbot.explanation import Explanation
from annotbot.outcome import Mode
from annotbot.reports.json import VERSION
from annotbot.reports.report import Report, printable

_COLOURS = {"write": "green", "held": "yellow", "guarded": "yellow"}
_PLACES_SHOWN = 3


def as_json(report: Report, slots: Sequence[Explanation]) -> str:
    document = {"version": VERSION, "command": report.command, "verification": report.mode, "slots": slots}
    return json.dumps(msgspec.to_builtins(document, enc_hook=report.name), indent=2)


def as_text(report: Report, slots: Sequence[Explanation]) -> Iterator[str]:
    if not slots:
        yield "There is no slot to annotate here."
    for slot in slots:
        yield f"{report.place(slot.path, slot.line)}: {click.style(printable(slot.subject), bold=True)}"
        confidence = "" if slot.confidence is None else f" (confidence {slot.confidence:.0%})"
        candidate = "best guess: " if slot.type and slot.verdict in ("blank", "guarded", "manual") else ""
        unchecked = ", not checked with pyright" if slot.verdict == "write" and report.mode is Mode.UNVERIFIED else ""
        verdict = click.style(f"{slot.verdict:<10}", _COLOURS.get(slot.verdict))
        yield f"  {verdict}{candidate}{printable(slot.type or '')}{confidence}{unchecked}".rstrip()
        if problem := slot.diagnostic:
            yield f"  because   {report.place(problem.path, problem.line)}: {printable(problem.headline)}"
        elif slot.reason:
            yield f"  because   {printable(slot.reason)}"
        if slot.fallbacks:
            yield f"  fallback  {printable('; '.join(slot.fallbacks))}"
        places: dict[tuple[str, str], list[str]] = defaultdict(list)
        for clue in slot.evidence:
            places[clue.source, clue.type] += [report.place(clue.path, clue.line)] if clue.path else []
        for (source, type_), found in places.items():
            more = f" and {len(found) - _PLACES_SHOWN} more" if len(found) > _PLACES_SHOWN else ""
            at = f" at {', '.join(found[:_PLACES_SHOWN])}" if found else ""
            yield f"  evidence  {source}: {printable(type_)}{at}{more}"
