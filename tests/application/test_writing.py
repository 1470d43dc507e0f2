"""Writing, and the cache."""

import os
import resource
import signal
from pathlib import Path

import pytest

from annotbot.cache import DIRECTORY
from annotbot.codemods.annotate.codemod import Annotate
from annotbot.codemods.errors import AnnotbotError
from annotbot.outcome import Change, Mode
from annotbot.writing import write_changes
from tests.application.projects import lay_out, run


@pytest.fixture
def changes(tmp_path):
    lay_out(tmp_path, {"a.py": "a", "b.py": "b"})
    return [Change(tmp_path / "a.py", b"a", b"A"), Change(tmp_path / "b.py", b"b", b"B" * 5000)]


def contents(root):
    return {path.name: path.read_bytes()[:1] for path in root.iterdir()}


def test_the_mode_stays(tmp_path, changes):
    (tmp_path / "a.py").chmod(0o750)
    write_changes(changes)
    assert contents(tmp_path) == {"a.py": b"A", "b.py": b"B"} and (tmp_path / "a.py").stat().st_mode & 0o777 == 0o750


def test_an_edit_during_the_run_is_not_overwritten(tmp_path, changes):
    (tmp_path / "b.py").write_text("mine")
    with pytest.raises(AnnotbotError, match=r"b\.py was edited during the run"):
        write_changes(changes)
    assert contents(tmp_path) == {"a.py": b"a", "b.py": b"m"}


def test_a_full_disk_changes_nothing(tmp_path, changes):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(AnnotbotError, match=r"cannot write .*b\.py"):
            write_changes(changes)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == {"a.py": b"a", "b.py": b"b"}


def test_ctrl_c_waits_for_the_last_file(tmp_path, changes, monkeypatch):
    def interrupted(source, target):
        signal.raise_signal(signal.SIGINT)
        os.replace(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_changes(changes)
    assert contents(tmp_path) == {"a.py": b"A", "b.py": b"B"}


@pytest.fixture
def proposals(monkeypatch):
    """Counts the times that inference runs."""
    calls, propose = [], Annotate.propose
    monkeypatch.delenv("ANNOTBOT_CACHE_DIR", raising=False)
    monkeypatch.setattr(Annotate, "propose", lambda *arguments: calls.append(1) or propose(*arguments))
    return calls


def test_the_cache_gives_what_a_run_would(tmp_path, proposals):
    root = lay_out(tmp_path, {"a.py": "class A:\n    def __init__(self, unknowable):\n        pass\n", "b.py": ""})

    def cached():
        proposals.clear()
        return run(root, Annotate(), mode=Mode.UNVERIFIED, cache=True), bool(proposals)

    first, _ = cached()
    assert first.changes and cached() == (first, False)
    write_changes(first.changes)
    settled = run(root, Annotate(), mode=Mode.UNVERIFIED)
    assert cached() == (settled, False)
    for entry in (root / DIRECTORY).glob("*.z"):
        entry.write_bytes(entry.read_bytes()[:-3])
    assert cached() == (settled, True)
    for name, text in {"b.py": "x = 1", "pyproject.toml": "[tool.annotbot]\nline-length = 50"}.items():
        (root / name).write_text(text)
        assert cached()[1]
    assert (root / DIRECTORY / ".gitignore").read_text() == "*\n"
