"""Splitting the verifying over several jobs. Shards publish nothing: one last job does, so the caps hold."""

from __future__ import annotations

import json
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import msgspec

from annotbot.codemods.errors import AnnotbotError
from annotbot.publish.outlets import Draft
from annotbot.writing import write_atomically

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Shard:
    number: int
    count: int


class ShardReport(msgspec.Struct, frozen=True, kw_only=True):
    version: int = FORMAT_VERSION
    codemod: str
    drafts: list[Draft]
    #: The shape of each file for which the bot has nothing.
    finished: dict[str, str]


def write_report(folder: Path, shard: Shard, report: ShardReport) -> Path:
    path = folder / f"shard-{report.codemod}-{shard.number}.json"
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(path, json.dumps(msgspec.to_builtins(report)).encode())
    return path


def collect_reports(folder: Path, codemod: str) -> ShardReport:
    """All shards' reports as one, with their drafts in turns, which is the order of the task list."""
    reports: list[ShardReport] = []
    for path in sorted(folder.rglob(f"shard-{codemod}-*.json"), key=lambda path: (len(path.name), path.name)):
        try:
            report = msgspec.convert(json.loads(path.read_bytes()), ShardReport)
        except ValueError:
            report = None
        if report is None or report.version != FORMAT_VERSION:
            raise AnnotbotError(f"{path} is not a shard's report from this version of annotbot")
        reports.append(report)
    if not reports:
        raise AnnotbotError(f"{folder} holds no shard's report; run `annotbot submit --shard I/N` first")
    drafts = [draft for turn in zip_longest(*(report.drafts for report in reports)) for draft in turn if draft]
    finished = {path: shape for report in reports for path, shape in report.finished.items()}
    return ShardReport(codemod=codemod, drafts=drafts, finished=finished)
