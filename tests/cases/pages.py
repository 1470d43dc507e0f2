"""Reads the case pages. README.md describes their format."""

import re
from dataclasses import dataclass
from pathlib import Path

_FILE = re.compile(r"^`([^`\n]+)`\n\n```\w*\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_STATEMENT = re.compile(r"^- (.*(?:\n  .*)*)", re.MULTILINE)


@dataclass(frozen=True)
class Case:
    #: The number of its kind of fault, if it has one.
    kind: int | None
    title: str
    files: dict[str, str]
    statements: list[str]

    def said(self, pattern):
        return [match for statement in self.statements if (match := re.fullmatch(pattern, statement))]


def quoted(text):
    return re.findall(r"`([^`]*)`", text)


def _statements(text):
    return [statement.replace("\n  ", " ") for statement in _STATEMENT.findall(_FILE.sub("", text))]


def read_cases():
    for page in sorted(Path(__file__).parent.glob("[a-z]*.md")):
        opening, *kinds = re.split(r"^## ", page.read_text("utf-8"), flags=re.MULTILINE)
        for kind in kinds:
            number = re.match(r"\d+", kind)
            for case in re.split(r"^### ", kind, flags=re.MULTILINE)[1:]:
                title = case.partition("\n")[0]
                statements = _statements(opening) + _statements(case)
                yield Case(number and int(number[0]), title, dict(_FILE.findall(case)), statements)
