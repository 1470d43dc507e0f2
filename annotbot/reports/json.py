"""The report that programs read."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import msgspec

from annotbot.reports.diff import patch
from annotbot.reports.report import Report

VERSION = 1


def render(report: Report, with_diff: bool) -> str:
    outcome = report.outcome
    total, before, after = report.coverage
    names: dict[Path, str] = {}
    document: dict[str, Any] = {
        "version": VERSION,
        "command": report.command,
        "verification": report.mode,
        "wrote": report.wrote,
        "changed": [change.path for change in outcome.changes],
        "written": outcome.written,
        "held": [{**vars(held.edit), "held_because": held.reason, "diagnostic": held.problem} for held in outcome.held],
        "left": outcome.left,
        "skipped": outcome.skipped,
        "exposed": outcome.exposed,
        "unresolved_imports": outcome.unresolved,
        "coverage": {"total": total, "before": before, "after": after, "files": outcome.coverage},
    }
    if with_diff:
        document["diff"] = patch(report).decode("utf-8", "surrogateescape")
    plain = msgspec.to_builtins(document, enc_hook=lambda p: names.get(p) or names.setdefault(p, report.name(p)))
    return json.dumps(plain, indent=2)
