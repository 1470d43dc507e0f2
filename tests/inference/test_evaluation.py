import pytest

from annotbot.codemods.evaluation.evaluator import Evaluator
from annotbot.codemods.types.spelling import spell
from annotbot.codemods.types.tidy import Tidy
from tests.editing.edits import project_of

PRELUDE = """\
import os, re
from typing import NamedTuple, NewType, TypeVar
T = TypeVar("T")
Id = NewType("Id", int)
def same(x: T) -> T: ...
class Point(NamedTuple):
    x: int
    name: str
class Box:
    def __init__(self, size: int):
        self.size = size
        self.tags = []
    def tag(self, text: str):
        self.tags.append(text)
    @property
    def half(self):
        return self.size / 2
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return text.split()", "list[str]"),
        ("return {word: len(word) for word in text.split()}", "dict[str, int]"),
        ("return sorted(numbers)[0]", "int"),
        ("return list(enumerate(text))", "list[tuple[int, str]]"),
        ("return {'a': 1}.get(text)", "int | None"),
        ("return {'a': 1}.keys()", "KeysView[str]"),
        ("return os.path.join(text, text)", "str"),
        ("return re.match(text, text)", "Match[str] | None"),
        ("return open(text, 'rb').read()", "bytes"),
        ("return same(numbers)", "list[int]"),
        ("return Id(3)", "Id"),
        ("_, name = Point(1, 'a')\nreturn name", "str"),
        ("return Box(1).half", "float"),
        ("return Box(1).tags", "list[str]"),
        ("found = []\nfor n in numbers:\n    found.append(n / 2)\nreturn found", "list[float]"),
        ("total = 0\nfor n in numbers:\n    total += n * 0.5\nreturn total", "float"),
        ("if maybe is None:\n    maybe = 0\nreturn maybe", "int"),
        ("return maybe or 0", "int"),
        ("if isinstance(unknown, bytes):\n    return unknown\nraise TypeError", "bytes"),
        ("try:\n    return int(text)\nexcept ValueError:\n    pass", "int | None"),
        ("while True:\n    if numbers:\n        return text", "str"),
        ("yield from numbers", "Generator[int, None, None]"),
        ("return lambda: 1", "Callable[[], int]"),
        ("return unknown.anything()", "Any"),
    ],
)
def test_result_of_a_body(tmp_path, body, expected):
    header = "def f(text: str, numbers: list[int], maybe: int | None, unknown):\n    "
    project = project_of(tmp_path, {"main.py": PRELUDE + header + body.replace("\n", "\n    ")})
    calls = Evaluator(project).calls
    result = calls.exported(calls.returns(project.load(project.root / "main.py").binding("f")))
    assert spell(project.view(Tidy)(result)) == expected
