"""Bytes kept between runs. Any entry may vanish or be damaged, and no result depends on one being there."""

from __future__ import annotations

import hashlib
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from annotbot.writing import write_atomically

ValueT = TypeVar("ValueT")

DIRECTORY = ".annotbot_cache"
#: Past this, the entries that were used longest ago go.
MAX_BYTES = 256 * 1024 * 1024


def digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


def stamps(directory: str, suffixes: tuple[str, ...]) -> Iterator[tuple[str, int, int]]:
    """The path, size and time of each such file below the directory. Hidden folders and venvs are left out."""
    with suppress(OSError):
        entries = sorted(os.scandir(directory), key=lambda entry: entry.name)
        if any(entry.name in ("pyvenv.cfg", "conda-meta") for entry in entries):
            return
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if not entry.name.startswith(".") and entry.name not in ("__pycache__", "node_modules"):
                    yield from stamps(entry.path, suffixes)
            elif entry.name.endswith(suffixes) and entry.is_file():
                yield entry.path, entry.stat().st_size, entry.stat().st_mtime_ns


@cache
def _build() -> str:
    """Changes with annotbot's own code, also between two releases."""
    package = Path(__file__).parent
    folders = (package, package / "codemods")
    return digest(sys.version, [list(stamps(str(folder), (".py", ".json"))) for folder in folders])


class DiskStore:
    """A `FactStore`. Entries are replaced atomically, so runs can share it. zlib's checksum detects damage."""

    def __init__(self, root: Path) -> None:
        elsewhere = os.environ.get("ANNOTBOT_CACHE_DIR")
        self._directory = Path(elsewhere, digest(str(root))) if elsewhere else root / DIRECTORY
        self._prepared = False
        _build()

    def read(self, name: str) -> bytes | None:
        path = self._path(name)
        try:
            data = zlib.decompress(path.read_bytes())
        except (OSError, zlib.error):
            return None
        with suppress(OSError):
            path.touch()
        return data

    def write(self, name: str, data: bytes) -> None:
        # A cache that is a link could lead the writes, and the pruning, out of the project.
        if self._directory.is_symlink():
            return
        with suppress(OSError):
            if not self._prepared:
                self._prepare()
            write_atomically(self._path(name), zlib.compress(data, 1))

    def _path(self, name: str) -> Path:
        return self._directory / f"{digest(_build(), name)}.z"

    def _prepare(self) -> None:
        self._directory.mkdir(parents=True, exist_ok=True)
        write_atomically(self._directory / ".gitignore", b"*\n")
        write_atomically(self._directory / "CACHEDIR.TAG", b"Signature: 8a477f597d28d172789f06886806bc55\n")
        self._prepared = True
        size = 0
        for path, length, _ in sorted(stamps(str(self._directory), (".z",)), key=lambda stamp: -stamp[2]):
            size += length
            if size > MAX_BYTES:
                os.unlink(path)


def encode(value: object) -> bytes | None:
    """None for text that has no UTF-8 form, such as an undecodable file name."""
    try:
        return msgspec.msgpack.encode(value, enc_hook=str)
    except UnicodeError:
        return None


def decode(data: bytes | None, shape: type[ValueT]) -> ValueT | None:
    paths: dict[str, Path] = {}

    def as_path(_: type, text: Any) -> Path:
        return paths.get(text) or paths.setdefault(text, Path(text))

    try:
        return None if data is None else msgspec.msgpack.decode(data, type=shape, dec_hook=as_path)
    except msgspec.MsgspecError:
        return None
