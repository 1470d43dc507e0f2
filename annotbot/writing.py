"""Writes that happen whole or not at all."""

from __future__ import annotations

import os
import secrets
import signal
import stat
import threading
from collections.abc import Generator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from annotbot.codemods.errors import AnnotbotError
from annotbot.outcome import Change


def write_atomically(path: Path, data: bytes) -> None:
    staged = _stage(path, data)
    try:
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def write_changes(changes: Sequence[Change]) -> None:
    """All or none: the changes were verified together, and one may need another.

    Every file is first written beside its target, so a full disk is met before anything is replaced.
    """
    staged: dict[Path, Path] = {}
    try:
        for change in changes:
            try:
                change.path.parent.mkdir(parents=True, exist_ok=True)
                staged[change.path] = _stage(change.path, change.after)
            except OSError as error:
                raise AnnotbotError(f"cannot write {change.path}: {error.strerror}; no file was changed") from error
        for change in changes:
            if _is_stale(change):
                raise AnnotbotError(f"{change.path} was edited during the run, so no file was changed; run again")
        with _uninterrupted():
            for path, temporary in staged.items():
                temporary.replace(path)
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)


def _is_stale(change: Change) -> bool:
    if change.path.is_symlink():
        return True
    return (change.path.read_bytes() if change.path.exists() else None) != change.before


def _stage(path: Path, data: bytes) -> Path:
    staged = path.with_name(f".annotbot-{secrets.token_hex(8)}.tmp")
    try:
        with staged.open("xb") as file:
            if path.exists():
                status = path.stat()
                if hasattr(os, "chown"):
                    with suppress(PermissionError):
                        os.chown(staged, status.st_uid, status.st_gid)
                staged.chmod(stat.S_IMODE(status.st_mode))
            file.write(data)
    except BaseException:
        staged.unlink(missing_ok=True)
        raise
    return staged


@contextmanager
def _uninterrupted() -> Generator[None]:
    """Ctrl-C takes effect when the block has ended."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    signals = (signal.SIGINT, signal.SIGTERM)
    previous = {number: signal.signal(number, lambda got, _: received.append(got)) for number in signals}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
    if received:
        signal.raise_signal(received[0])
