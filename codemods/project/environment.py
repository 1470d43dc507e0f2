"""Where the target's dependencies are. The application asks the interpreter; the index only reads files."""

from __future__ import annotations

from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path


def bundled_typeshed() -> Path:
    spec = find_spec("pyright")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / "dist" / "dist" / "typeshed-fallback"


@dataclass(frozen=True)
class Environment:
    #: site-packages and the like, without the standard library, which is read from typeshed.
    search_paths: tuple[Path, ...] = ()
    typeshed: Path = field(default_factory=bundled_typeshed)
