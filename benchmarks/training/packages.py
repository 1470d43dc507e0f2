"""The typed packages that are learned from, as projects."""

from __future__ import annotations

import sysconfig
import tomllib
import zlib
from pathlib import Path

from annotbot.codemods.project.environment import Environment
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Module
from benchmarks.accuracy import corpus

LIST = Path(__file__).with_name("packages.toml")
_SPECS = tomllib.loads(LIST.read_text())
NAMES = list(_SPECS)
#: Those whose input is a release from before they were annotated, which is what annotbot meets in real use.
UNANNOTATED = [name for name in NAMES if "before" in _SPECS[name]]
CORPORA = [name for name, spec in tomllib.loads(corpus.LIST.read_text()).items() if not spec.get("unstudied")]
FOLDS = 5


def fold_of(name: str) -> int:
    return zlib.crc32(name.encode()) % FOLDS


def folder_of(name: str) -> Path:
    return corpus.build(name, LIST if name in NAMES else corpus.LIST)


def project_of(name: str, side: str) -> Project:
    """Training packages find numpy and torch in the running interpreter's environment."""
    folder = folder_of(name)
    paths = [Path(sysconfig.get_path("purelib"))] if name in NAMES else sorted(folder.glob("venv/lib/*/site-packages"))
    return Project(folder / side, environment=Environment(tuple(paths)))


def modules_of(project: Project) -> list[Module]:
    paths = [path for path in project.files if path.suffix == ".py" and not project.off_limits(path)]
    return [module for path in paths if (module := project.module_at(path))]
