"""Workflow commands, which GitHub shows beside the lines of a pull request."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from annotbot.codemods.proposal import Why
from annotbot.reports.report import Report


def render(report: Report) -> Iterator[str]:
    outcome = report.outcome

    def command(level: str, path: Path, line: int, title: str, message: str) -> str:
        name = report.repository_name(path)
        return workflow_command(level, name, line, f"annotbot {report.command}: {title}", message)

    for edit in outcome.written:
        level, title = ("notice", "written") if report.wrote else ("warning", "suggested")
        yield command(level, edit.path, edit.line, title, f"{edit.subject}: {edit.summary}")
    for held in outcome.held:
        message = f"{held.edit.subject}: {held.edit.summary}\nbecause {report.why_held(held)}"
        yield command("notice", held.edit.path, held.edit.line, "held", message)
    for left in outcome.left:
        if left.why is Why.MANUAL:
            yield command("notice", left.path, left.line, "left to a person", f"{left.subject}: {left.reason}")
    for problem in outcome.exposed:
        yield command("warning", problem.path, problem.line, "exposed", problem.message)
    for skipped in outcome.skipped:
        yield command("notice", skipped.path, 1, "skipped", skipped.reason)


def workflow_command(level: str, file: str, line: int, title: str, message: str) -> str:
    return f"::{level} file={_property(file)},line={line},title={_property(title)}::{_data(message)}"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
