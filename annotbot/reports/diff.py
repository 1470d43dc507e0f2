"""The changes as a patch that `git apply` accepts. It is bytes, since each file keeps its own encoding."""

from __future__ import annotations

import difflib
import io
import os
import sys
from collections.abc import Iterator

import click

from annotbot.outcome import Change
from annotbot.reports.report import Report

_COLOURS = {b"+": "green", b"-": "red", b"@": "cyan"}


def patch(report: Report) -> bytes:
    return b"".join(line for c in report.outcome.changes for line in _lines(c, report.repository_name(c.path)))


def print_diff(report: Report) -> None:
    data = patch(report)
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        click.echo(data, nl=False)
        return
    for line in io.BytesIO(data):
        header = line.startswith((b"+++ ", b"--- "))
        text = line.decode("utf-8", "replace").rstrip("\r\n").replace("\x1b", "\\x1b")
        click.secho(text, bold=header, fg=None if header else _COLOURS.get(line[:1]))


def _lines(change: Change, name: str) -> Iterator[bytes]:
    # Like git, and unlike `splitlines`, this ends lines at LF only.
    before, after = io.BytesIO(change.before or b"").readlines(), io.BytesIO(change.after).readlines()
    old = b"/dev/null" if change.before is None else _quoted(f"a/{name}")
    for line in difflib.diff_bytes(difflib.unified_diff, before, after, old, _quoted(f"b/{name}")):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(name: str) -> bytes:
    raw = os.fsencode(name)
    special = {byte for byte in raw if byte < 32 or byte in b'"\\'}
    if special:
        return b'"%s"' % b"".join(b"\\%03o" % byte if byte in special else bytes([byte]) for byte in raw)
    return raw + b"\t" if b" " in raw else raw
