"""The command as a user runs it."""

import json
import os
import subprocess
import sys

import pytest

from tests.application.projects import annotbot, lay_out

SOURCE = "class Café:\n    def __init__(self):\n        pass\n"
SETTINGS = '[tool.annotbot]\nmin-confidence = 0.1\nreplace-types = {float = "bytes"}'
CONFLICT = '''
def area(side):
    """The area of a square.

    Args:
        side (float): Its side.
    """
    print(side * side)
'''


def test_help_imports_no_command(tmp_path):
    result = subprocess.run([sys.executable, "-X", "importtime", "-m", "annotbot", "--help"], capture_output=True)
    assert b"annotate" in result.stdout
    assert not any(name in result.stderr for name in (b"annotbot.pipeline", b"libcst", b"rich", b"numpy"))


def test_check_diff_and_write_agree_on_files_as_they_are_saved(tmp_path):
    files = {
        "sub/crlf.py": SOURCE.replace("\n", "\r\n").encode("utf-8-sig"),
        "sub/latin 1.py": f"# coding: latin-1\n{SOURCE}".encode("latin-1"),
        'sub/"no newline" é.py': SOURCE.rstrip().encode(),
    }
    patched, written = lay_out(tmp_path / "patched", files), lay_out(tmp_path / "written", files)
    subprocess.run(["git", "init", "-q"], cwd=patched, check=True)
    assert annotbot(patched, "annotate", ".", "--check", "--no-verify").returncode == 1
    diff = annotbot(patched / "sub", "annotate", ".", "--diff", "--no-verify")
    assert diff.returncode == 0 and b"Would write 3 edits in 3 files" in diff.stderr
    assert all((patched / name).read_bytes() == data for name, data in files.items())
    subprocess.run(["git", "apply", "-"], cwd=patched / "sub", input=diff.stdout, check=True, capture_output=True)
    assert b"Coverage: 0.0% -> 100.0% (3 of 3)" in annotbot(written, "annotate", ".", "--no-verify").stdout
    assert all((patched / name).read_bytes() == (written / name).read_bytes() != files[name] for name in files)
    assert annotbot(patched, "annotate", ".", "--check", "--no-verify").returncode == 0
    assert b"annotbot" not in subprocess.run(["git", "status", "-s"], cwd=patched, capture_output=True).stdout


def test_bad_files_are_named_and_the_run_goes_on(tmp_path):
    outside = lay_out(tmp_path / "outside", {"target.py": SOURCE})
    files = {
        "good.py": SOURCE,
        "syntax.py": "def f(:\n",
        "binary.py": b"\xff\xfe\x00",
        "nul.py": b"x = 1\x00",
        "deep.py": "x = " + "1 + " * 5000 + "1",
        "large.py": b"#" * (5 << 20),
        "made.py": f"# @generated\n{SOURCE}",
        "notes.txt": "",
    }
    root = lay_out(tmp_path / "project", files)
    (root / "link.py").symlink_to(outside / "target.py")
    (root / "linked").symlink_to(outside)
    os.mkfifo(root / "pipe.py")
    result = annotbot(root, "annotate", ".", "link.py", "notes.txt", "pipe.py", "--format", "json")
    report = json.loads(result.stdout)
    assert result.returncode == 0 and report["changed"] == ["good.py"]
    causes = {
        "binary.py": "cannot be decoded",
        "deep.py": "nested deeper",
        "large.py": "larger than",
        "link.py": "symbolic link",
        "made.py": "generated",
        "notes.txt": "not a .py file",
        "nul.py": "does not parse",
        "pipe.py": "not a regular file",
        "syntax.py": "does not parse",
    }
    assert [(s["path"], causes[s["path"]] in s["reason"]) for s in report["skipped"]] == [(n, True) for n in causes]
    assert (outside / "target.py").read_text("utf-8") == SOURCE


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["annotate", "absent.py"], "absent.py: no such file or directory"),
        (["annotate", ".", "--python", "absent-python"], "--python absent-python: no such interpreter"),
        (["annotate", ".", "--python", "./a.py"], "is not a working Python 3 interpreter"),
        (["explain", "a.py:1"], "line 1 of a.py is not in a function"),
        (["explain", "."], "explain takes one file"),
    ],
)
def test_a_failure_is_one_line_and_exit_2(tmp_path, arguments, message):
    result = annotbot(lay_out(tmp_path, {"a.py": SOURCE}), *arguments, text=True)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1) and message in result.stderr


def test_a_held_annotation_is_reported_with_its_diagnostic(tmp_path):
    root = lay_out(tmp_path, {"::a,b.py": CONFLICT, "pyproject.toml": SETTINGS})
    text = annotbot(root, "annotate", ".", "--check", text=True).stdout
    assert (
        "./::a,b.py:1: held area(side): bytes" in text and "::a,b.py:7: Operator" in text and "\n::" not in f"\n{text}"
    )
    commands = annotbot(root, "annotate", ".", "--check", "--format", "github", text=True).stdout
    assert (
        "::notice file=%3A%3Aa%2Cb.py,line=1,title=annotbot annotate%3A held::area(side): bytes%0Abecause" in commands
    )
    slot = json.loads(annotbot(root, "explain", "::a,b.py:7", "--format", "json").stdout)["slots"][0]
    assert (slot["verdict"], slot["type"], slot["diagnostic"]["line"]) == ("held", "bytes", 7)
    assert "docstring" in {clue["source"] for clue in slot["evidence"]}
    assert "evidence  docstring: float at" in annotbot(root, "explain", "::a,b.py", text=True).stdout
    assert (root / "::a,b.py").read_text() == CONFLICT.lstrip("\n")
