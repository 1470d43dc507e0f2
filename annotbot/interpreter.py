"""The Python that the target project runs on. It is asked for its search path; it never imports the project."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from annotbot.codemods.errors import AnnotbotError

_PROBE = """
import json, os, sys
standard = os.path.dirname(os.__file__)
paths = [p for p in sys.path if os.path.isdir(p) and standard not in (p, os.path.dirname(p)) or p.endswith("-packages")]
print(json.dumps([sys.version, [os.path.realpath(p) for p in paths if os.path.isdir(p)]]))
"""
_PROJECT_ENVIRONMENTS = (".venv", "venv", "env", ".env")


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    version: str
    search_paths: tuple[Path, ...]


def find_interpreter(root: Path, requested: str | None = None) -> Interpreter:
    executable = _default(root) if requested is None else _requested(requested)
    try:
        # Isolated mode keeps the project's own files, such as a json.py, from being imported.
        probe = subprocess.run([executable, "-I", "-c", _PROBE], capture_output=True, timeout=60, input=b"")
        version, paths = json.loads(probe.stdout.splitlines()[-1])
    except (OSError, ValueError, TypeError, IndexError, subprocess.TimeoutExpired) as error:
        raise AnnotbotError(f"{executable} is not a working Python 3 interpreter; choose one with --python") from error
    extra = [Path(entry).resolve() for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    return Interpreter(executable, version, tuple(dict.fromkeys([*filter(Path.is_dir, extra), *map(Path, paths)])))


def _requested(name: str) -> Path:
    path = Path(name).expanduser()
    found = _inside(path) if path.is_dir() else shutil.which(path if path.name != name else name)
    if found is None and path.is_file():
        found = path
    if found is None:
        raise AnnotbotError(f"--python {name}: no such interpreter")
    # Not resolved: a venv's python is a link to an interpreter that knows nothing of the venv.
    return Path(os.path.abspath(found))


def _default(root: Path) -> Path:
    active = [Path(value) for name in ("VIRTUAL_ENV",) if (value := os.environ.get(name))]
    # Conda's base environment is active in every shell, so it ranks below the project's own.
    conda = [Path(value)] if (value := os.environ.get("CONDA_PREFIX")) else []
    own = [root / name for name in _PROJECT_ENVIRONMENTS if (root / name / "pyvenv.cfg").is_file()]
    order = [*active, *own, *conda] if os.environ.get("CONDA_DEFAULT_ENV") == "base" else [*active, *conda, *own]
    return next(filter(None, map(_inside, order)), Path(sys.executable))


def _inside(environment: Path) -> Path | None:
    places = (environment / place for place in ("bin/python", "bin/python3", "Scripts/python.exe", "python.exe"))
    return next(filter(Path.is_file, places), None)
