"""The report that people read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from annotbot.codemods.proposal import Why
from annotbot.outcome import Mode
from annotbot.reports.report import Report, printable

#: Longer lists are cut, unless the report is verbose.
_LISTED = 20
_LEFT = {Why.BLANK: "left blank", Why.GUARDED: "guarded", Why.MANUAL: "left to a person"}


def details(report: Report, verbose: bool) -> Iterator[str]:
    outcome = report.outcome

    def line(path: Path, number: int | None, label: str, colour: str | None, text: str) -> str:
        return f"{report.place(path, number)}: {click.style(label, colour)} {printable(text)}"

    def cut(lines: list[str], what: str) -> list[str]:
        if verbose or len(lines) <= _LISTED + 1:
            return lines
        return [*lines[:_LISTED], f"... and {len(lines) - _LISTED:,} more {what}; --verbose lists them all."]

    verb = "wrote" if report.wrote else "would write"
    if verbose:
        yield from (line(e.path, e.line, verb, "green", f"{e.subject}: {e.summary}") for e in outcome.written)
    elif not report.wrote:
        counts = Counter(edit.path for edit in outcome.written)
        yield from cut([line(path, None, verb, "green", _count(n, "edit")) for path, n in counts.items()], "files")
    left = [left for left in outcome.left if verbose or left.why is Why.MANUAL]
    yield from cut(
        [line(i.path, i.line, "left" if i.tally else _LEFT[i.why], None, f"{i.subject}: {i.reason}") for i in left],
        "left",
    )
    for heading in sorted({left.tally for left in outcome.left} - {""}):
        names = Counter(left.subject for left in outcome.left if left.tally == heading)
        ranked = sorted(names.items(), key=lambda pair: (-pair[1], pair[0]))
        yield from [f"{heading}:", *cut([f"{count:7,}  {printable(name)}" for name, count in ranked], "names")]
    held = [
        line(h.edit.path, h.edit.line, "held", "yellow", f"{h.edit.subject}: {h.edit.summary}")
        + f"\n    because {printable(report.why_held(h))}"
        for h in outcome.held
    ]
    yield from cut(held, "held")
    yield from (line(p.path, p.line, "exposed", "red", p.headline) for p in outcome.exposed)
    expected = [skipped for skipped in outcome.skipped if skipped.reason.startswith(("excluded", "generated"))]
    yield from cut([line(s.path, None, "skipped", None, f"({s.reason})") for s in expected], "skipped")
    yield from (line(s.path, None, "skipped", "red", f"({s.reason})") for s in outcome.skipped if s not in expected)


def summary(report: Report) -> Iterator[str]:
    outcome = report.outcome
    if outcome.unresolved:
        names = ", ".join(outcome.unresolved[:8]) + (", ..." if len(outcome.unresolved) > 8 else "")
        yield (
            f"pyright cannot find {printable(names)}, so it proves nothing about code that uses "
            f"{'it' if len(outcome.unresolved) == 1 else 'them'}. Is --python the project's environment?"
        )
    if outcome.changes:
        verb = "Wrote" if report.wrote else "Would write"
        head = f"{verb} {_count(len(outcome.written), 'edit')} in {_count(len(outcome.changes), 'file')}"
        proof = {
            Mode.HOLD: "no new pyright error",
            Mode.EXPOSE: f"{_count(len(outcome.exposed), 'pyright error')} exposed",
            Mode.UNVERIFIED: "not checked with pyright",
        }
        yield f"{click.style(head, bold=True)}; {proof[report.mode]}."
    else:
        yield click.style(f"Nothing to change in {_count(len(outcome.coverage), 'file')}.", bold=True)
    whys = Counter(left.why for left in outcome.left if not left.tally)
    counts = [(len(outcome.held), "held"), *((whys[why], label) for why, label in _LEFT.items())]
    counts.append((len(outcome.left) - whys.total(), "with no replacement"))
    parts = [f"{count:,} {label}" for count, label in counts if count]
    if outcome.skipped:
        parts.append(f"{_count(len(outcome.skipped), 'file')} skipped")
    if parts:
        yield f"{', '.join(parts)}."
    total, before, after = report.coverage
    if total:
        yield f"Coverage: {_percent(before, total)} -> {_percent(after, total)} ({after:,} of {total:,})."


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _percent(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{part * 1000 // whole / 10:.1f}%"
