"""The typed packages that are learned from, as projects."""

from __future__ import annotations

import os
import sysconfig
import tomllib
import zlib
from pathlib import Path

from annotbot.codemods.project.environment import Environment
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Module
from benchmarks.accuracy.corpus import CACHE, build

LIST = Path(__file__).with_name("packages.toml")
NAMES = list(tomllib.loads(LIST.read_text()))
#: Where intermediate results are kept between the steps.
WORK = Path(os.environ.get("TRAINING_CACHE", CACHE / "training"))
FOLDS = 5


def fold_of(name: str) -> int:
    return zlib.crc32(name.encode()) % FOLDS


def folder_of(name: str) -> Path:
    return build(name, LIST) if name in NAMES else build(name)


def project_of(name: str, side: str) -> Project:
    """Training packages find numpy and torch in the running interpreter's environment."""
    folder = folder_of(name)
    paths = [Path(sysconfig.get_path("purelib"))] if name in NAMES else sorted(folder.glob("venv/lib/*/site-packages"))
    return Project(folder / side, environment=Environment(tuple(paths)))


def modules_of(project: Project) -> list[Module]:
    paths = [path for path in project.files if path.suffix == ".py" and not project.off_limits(path)]
    return [module for path in paths if (module := project.module_at(path))]
