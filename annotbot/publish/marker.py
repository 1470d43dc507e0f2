"""The hidden line by which the bot knows its pull requests again."""

from __future__ import annotations

import re

import msgspec

from annotbot.codemods.errors import AnnotbotError
from annotbot.tracking.markdown import hidden_json

FORMAT_VERSION = 1
_MARKER = re.compile(r"(?m)^<!-- annotbot:pull (\{.*\}) -->[ \t]*(?=\r?$)")


class MarkedFile(msgspec.Struct, frozen=True):
    id: str
    path: str
    shape: str


class _Versioned(msgspec.Struct, frozen=True, kw_only=True):
    version: int = FORMAT_VERSION


class Marker(_Versioned, frozen=True, kw_only=True):
    codemod: str
    branch: str
    #: The seal of the commit that the description is about.
    seal: str
    files: tuple[MarkedFile, ...]
    #: Files of the same batch in which every edit was held back.
    unchanged: tuple[MarkedFile, ...] = ()
    #: The bot closed it because nothing was left of it, so nobody declined it.
    withdrawn: bool = False


def has_marker(body: str) -> bool:
    return _MARKER.search(body) is not None


def read_marker(body: str) -> Marker | None:
    found = _MARKER.findall(body)
    try:
        version = msgspec.json.decode(found[-1], type=_Versioned).version if found else 0
        if version > FORMAT_VERSION:
            raise AnnotbotError(f"a pull request has marker version {version}, from a later annotbot; upgrade")
        return msgspec.json.decode(found[-1], type=Marker) if found else None
    except (msgspec.DecodeError, UnicodeError):
        return None


def with_marker(body: str, marker: Marker) -> str:
    """At the end, since some projects check how a body begins."""
    return f"{_MARKER.sub('', body).rstrip()}\n\n<!-- annotbot:pull {hidden_json(msgspec.to_builtins(marker))} -->\n"
