import json
import sys

import pytest
from click.testing import CliRunner

from annotbot.cli.main import cli
from tests.chores.runs import save

EXAMPLES = '''
    def area(side: int) -> int:
        """Area.

        Examples:
            .. code-block:: python

                >>> if area(1):
                ...     text = "a\\n"
                >>> else:
                ...     area("two")
                >>> area(None)
                Traceback (most recent call last):
                TypeError
                >>> # type: ignore
                >>> area([])
        """

    def old():
        """
        Example:
            from shapes import area
            area(1, 2)
        """

    def right():
        """
        >>> area(2)
        4
        """
'''


@pytest.fixture
def annotbot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path, {"pyproject.toml": ""})
    return lambda *arguments: CliRunner().invoke(cli, [*arguments, "--python", sys.executable, "--format", "json"])


def test_examples_are_checked_at_their_true_lines(tmp_path, annotbot):
    save(tmp_path, {"shapes.py": EXAMPLES})
    result = annotbot("doctests", ".", "--typecheck")
    found = [(error["path"], error["line"], error["rule"]) for error in json.loads(result.stdout)["exposed"]]
    assert (result.exit_code, found) == (
        1,
        [("shapes.py", 10, "reportArgumentType"), ("shapes.py", 22, "reportCallIssue")],
    )
    assert [path.name for path in tmp_path.glob("*.py")] == ["shapes.py"]


def test_stubs_sees_a_change_in_the_sources_despite_the_cache(tmp_path, annotbot):
    save(tmp_path, {"e.pyi": "class E:\n    A = ...\n", "c/e.h": "enum class E { A };"})
    assert annotbot("stubs", "e.pyi", "--sources", "c", "--check", "--no-verify").exit_code == 0
    save(tmp_path, {"c/e.h": "enum class E { A, B };"})
    assert annotbot("stubs", "e.pyi", "--sources", "c", "--check", "--no-verify").exit_code == 1


def test_rename_takes_one_name_and_refuses_an_unknown_one(tmp_path, annotbot):
    save(tmp_path, {"a.py": "class A:\n    _oneName = _twoNames = 1\n"})
    assert annotbot("rename", ".", "--only", "_oneName").exit_code == 0
    assert (tmp_path / "a.py").read_text() == "class A:\n    _one_name = _twoNames = 1\n"
    assert annotbot("rename", ".", "--only", "_oneName").exit_code == 0
    result = annotbot("rename", ".", "--only", "_twoName")
    assert result.exit_code == 2 and "did you mean _twoNames?" in result.stderr


def test_typetests_writes_under_output(tmp_path, annotbot):
    save(tmp_path, {"m.py": "def f() -> int: ...\n"})
    result = annotbot("typetests", "m.py", "--output", "tests/types", "--no-verify")
    assert json.loads(result.stdout)["changed"] == ["tests/types/check_m.py"]
