"""`annotbot imports`, with real pyright."""

import subprocess
import sys

from tests.editing.edits import write

FILES = {
    "pyproject.toml": "",
    "kit/__init__.py": "from kit._parts import Cog as Cog\n",
    "kit/_parts.py": "class Cog: ...\nTEETH = 8\n",
    "a.py": "from kit._parts import TEETH, Cog\n",
    "b.py": "from kit._parts import TEETH\n",
}


def run(root, *arguments):
    command = [sys.executable, "-m", "annotbot", "imports", ".", "--no-cache", "--python", sys.executable, *arguments]
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


def test_check_is_a_lint_and_private_apis_are_counted(tmp_path):
    write(tmp_path, FILES)
    assert run(tmp_path, "--check", "--no-verify").returncode == 1
    assert (tmp_path / "a.py").read_text() == FILES["a.py"]
    result = run(tmp_path)
    assert result.returncode == 0, result.stderr
    assert "Private APIs with no public path:\n      2  kit._parts.TEETH\n" in result.stdout
    assert (tmp_path / "a.py").read_text() == "from kit import Cog\nfrom kit._parts import TEETH\n"
    assert run(tmp_path, "--check", "--no-verify").returncode == 0


def test_a_rewrite_that_pyright_refuses_is_held_alone(tmp_path):
    guarded = "import typing\nif typing.TYPE_CHECKING:\n    from kit import Cog\n    from kit._parts import TEETH\n"
    settings = '[tool.annotbot.public-paths]\n"kit._parts.TEETH" = "kit.gone.TEETH"\n'
    write(tmp_path, {**FILES, "pyproject.toml": settings, "b.py": guarded})
    result = run(tmp_path)
    assert "held" in result.stdout, result.stdout + result.stderr
    assert (tmp_path / "b.py").read_text() == guarded
    assert "from kit import Cog" in (tmp_path / "a.py").read_text()


def test_a_wrong_setting_is_one_line(tmp_path):
    write(tmp_path, {**FILES, "pyproject.toml": '[tool.annotbot.public-paths]\n"kit.Cog" = "kit._parts.TEETH"\n'})
    result = run(tmp_path, "--no-verify")
    assert result.returncode == 2
    assert result.stderr.count("\n") == 1
    assert "not the same definition" in result.stderr
