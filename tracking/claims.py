"""What a comment on the tracking issue asks for."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum

from annotbot.tracking.ids import MAX_SPANS, Roster, Span, fold
from annotbot.tracking.markdown import with_fencing


class Verb(Enum):
    CLAIM = "claim"
    RELEASE = "release"
    RETRY = "retry"


@dataclass(frozen=True)
class Request:
    verb: Verb
    spans: tuple[Span, ...]


_RELEASE = r"取消报名|取消认领|放弃认领|放弃"
_WORDS = re.compile(
    rf"(?P<release>/(?:unclaim|release|drop|give[ -]?up)(?![a-z])|[\[【]?(?:{_RELEASE})[\]】]?)"
    r"|(?P<claim>/claim(?![a-z])|[\[【]?(?:报名|(?:意向)?认领)[\]】]?)"
    r"|(?P<retry>/retry(?![a-z]))",
    re.I,
)
# What may stand before a request. Anything else makes it talk about one: "谁认领 3?"
_OPENING = re.compile(r"(?:[\s*+,.;、。-]|@[\w-]+|我[要想来]?)*")
_BRACKETED = re.compile(r"[\[【](?:取消)?报名[\]】]")
_RELEASE_LAST = re.compile(rf"[\s\],:]*(?:{_RELEASE})")
_WITHDRAWN = re.compile(r"~~.*?~~|<(del|s)>.*?(?:</\1>|$)|<!--.*?(?:-->|$)", re.S)


def read_requests(comment: str, roster: Roster) -> list[Request]:
    """The requests in a comment. Quotes, code blocks and struck text ask for nothing."""
    requests: list[Request] = []
    for line, fenced in with_fencing(_WITHDRAWN.sub(" ", fold(comment)).splitlines()):
        line = line.strip().lstrip("\ufeff")
        if not fenced and not line.startswith(">"):
            requests += _read_line(_without_examples(line), roster)
        if sum(len(request.spans) for request in requests) >= MAX_SPANS:
            break
    return requests


def _without_examples(line: str) -> str:
    """Drop requests that a sentence quotes in code spans; a line of just one is meant."""
    if re.fullmatch("`[^`]*`", line):
        return line[1:-1]
    return re.sub("`[^`]*`", lambda span: "" if _WORDS.search(span[0]) else span[0], line)


def _read_line(line: str, roster: Roster) -> list[Request]:
    requests: list[Request] = []
    while len(requests) < 10:
        opening = _OPENING.match(line)
        line = line[opening.end() if opening else 0 :]
        word = _WORDS.match(line)
        if word is None:
            spans, rest = roster.read(line)
            if spans and (last := _RELEASE_LAST.match(rest)):
                requests.append(Request(Verb.RELEASE, tuple(spans)))
                line = rest[last.end() :]
                continue
            bracketed = _BRACKETED.search(line)
            word = bracketed and _WORDS.match(line, bracketed.start())
        if word is None:
            break
        spans, line = roster.read(line[word.end() :].lstrip(" :*"))
        if not spans:
            break
        requests.append(Request(Verb(word.lastgroup), tuple(spans)))
    return requests
