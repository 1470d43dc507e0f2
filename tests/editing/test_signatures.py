"""The layout of an annotated signature."""

import random
import subprocess
import sys

import pytest

from tests.editing.edits import after, annotated, project_of

HEAD = "from __future__ import annotations\n"
LONG = "dict[str, list[int]]"


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("def f(b=(1)) : ...", "def f(b: T = (1)) -> int : ..."),
        ("async def f(*b): ...", "async def f(*b: T) -> int: ..."),
        ("def f(b = 1, /): ...", "def f(b: T = 1, /) -> int: ..."),
        ("def f(aaaaaaaa, *, b=1):  # why\n  pass", "def f(\n  aaaaaaaa, *, b: T = 1\n) -> int:  # why\n  pass"),
        ("def f(aaaaaaaaaaaa,\n      b=':)'):\n\tpass", "def f(aaaaaaaaaaaa,\n      b: T = ':)') -> int:\n\tpass"),
        (
            "def f(aaaaaaaaaaaaaaaaaaaaaa, b):\n\tpass",
            "def f(\n\taaaaaaaaaaaaaaaaaaaaaa,\n\tb: T,\n) -> int:\n\tpass",
        ),
        (
            "def f(a,  # one):\n      # two\n      b=12345678901234):\n    pass",
            "def f(\n    a,  # one):\n    # two\n    b: T = 12345678901234,\n) -> int:\n    pass",
        ),
        ("def f(aaaaaaaaaaaaaaaaa, b):  # noqa\n    pass", "def f(aaaaaaaaaaaaaaaaa, b: T) -> int:  # noqa\n    pass"),
        (
            "def f(aaaaaaaaaaaaaaaaa, b=1,  # type: ignore\n      c=2):\n    pass",
            "def f(aaaaaaaaaaaaaaaaa, b: T = 1,  # type: ignore\n      c=2) -> int:\n    pass",
        ),
        ("# fmt: off\ndef f(aaaaaaaaaaaaaaaaaaa, b): ...", "# fmt: off\ndef f(aaaaaaaaaaaaaaaaaaa, b: T) -> int: ..."),
    ],
)
def test_layout(tmp_path, before, expected):
    project = project_of(tmp_path, {"main.py": (HEAD + before).encode()}, line_length=50)
    assert annotated(project, {"f(b)": LONG, "f()": "int"}) == HEAD + expected.replace("T", LONG)


def random_type(chance, depth=0):
    inner = [random_type(chance, depth + 1) for _ in range(3)] if depth < 3 and chance.random() < 0.55 else None
    if inner is None:
        return chance.choice(["int", "str", "pathlib.Path", "main.AVeryLongNameForOneClass", "'nearest' | 'linear'"])
    forms = ["list[{}]", "dict[{}, {}]", "typing.Callable[[{}, {}], {}]", "{} | None", "{} | {} | None"]
    return chance.choice(forms).format(*inner)


def random_file(chance):
    code, types = "class AVeryLongNameForOneClass:\n    pass\n", {}
    for number in range(120):
        name, parameters = f"f{number}" + "_long" * chance.randrange(6), []
        for index in range(chance.choice([0, 1, 1, 2, 3, 5])):
            parameter = f"p{index}" + "_long" * chance.randrange(4)
            parameters.append(parameter + (chance.choice(["=None", "=(1, 2)", "=dict(a=1)"]) if index else ""))
            types[f"{name}({parameter})"] = random_type(chance)
        types[f"{name}()"] = random_type(chance)
        code += f"def {name}({', '.join(parameters)}):\n    pass\n"
    return code, types


def ruff(text, *command):
    arguments = [sys.executable, "-m", "ruff", *command, "--isolated", "--line-length", "80", "-"]
    return subprocess.run(arguments, input=text, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("seed", range(3))
def test_ruff_has_nothing_to_change_after_one_edit_or_two(tmp_path, seed):
    chance = random.Random(seed)
    code, types = random_file(chance)
    project = project_of(tmp_path, {"main.py": ruff(code, "format")}, line_length=80)
    text = annotated(project, types)
    assert ruff(text, "format") == text
    ruff(text, "check", "--select", "I,F")
    first = {subject: type_ for subject, type_ in types.items() if chance.random() < 0.5}
    rest = {subject: type_ for subject, type_ in types.items() if subject not in first}
    assert annotated(after(project, annotated(project, first)), rest) == text


def test_a_project_that_uses_black_gets_its_parentheses(tmp_path):
    files = {"main.py": f"{HEAD}def f(b=None):\n    pass\n", "pyproject.toml": "[tool.black]\n"}
    text = annotated(project_of(tmp_path, files, line_length=40), {"f(b)": f"{LONG} | None"})
    assert text == f"{HEAD}def f(\n    b: (\n        {LONG} | None\n    ) = None,\n):\n    pass\n"
