"""How a type is spelled where it stands."""

import pytest

from annotbot.codemods.editing.annotations import can_spell
from tests.editing.edits import annotated, project_of, slots_of, type_of

INK = {"ink.py": "class Style:\n    class Part: ...\n", "pen/__init__.py": "", "pen/nib.py": "class Style: ...\n"}
#: An existing annotation rules out the future import.
TYPED = "LIMIT: int = 1\n"


@pytest.mark.parametrize(
    ("opening", "type_", "spelled", "imported"),
    [
        ("from ink import Style\n", "ink.Style", "Style", None),
        ("from ink import Style as S\n", "ink.Style__Part", "S.Part", None),
        ("import ink as i\n", "ink.Style", "i.Style", None),
        ("import pen.nib\n", "pen.nib.Style", "pen.nib.Style", None),
        ("from pen import nib\n", "pen.nib.Style", "nib.Style", None),
        ("from ink import *\n", "ink.Style", "Style", None),
        ("from typing import Sequence\n", "typing.Sequence[int]", "Sequence[int]", None),
        ("from typing_extensions import Self\n", "typing.Self", "Self", None),
        ("Style = 1\n", "ink.Style", "ink.Style", "import ink"),
        ("Style = ink = 1\n", "ink.Style", "InkStyle", "from ink import Style as InkStyle"),
        ("from ink import *\n", "pen.nib.Style", "NibStyle", "from pen.nib import Style as NibStyle"),
        ("from missing import *\nStyle()\n", "ink.Style", "ink.Style", "import ink"),
        ("def g():\n    global Style\n", "ink.Style", "ink.Style", "import ink"),
        (
            "try:\n    from ink import Style\nexcept ImportError:\n    Style = None\n",
            "ink.Style",
            "ink.Style",
            "import ink",
        ),
        ("def g():\n    from ink import Style\n", "ink.Style", "Style", "from ink import Style"),
        ("list = []\n", "list[int]", "builtins.list[int]", "import builtins"),
        ("", "ink.Style | pen.nib.Style", "Style | NibStyle", "from pen.nib import Style as NibStyle"),
        ("", "typing.List[types.NoneType]", "list[None]", None),
        ("", "_collections_abc.dict_values[str, int]", "ValuesView[int]", "from collections.abc import ValuesView"),
        ("", "list[typing.Any]", "list[Any]", "from typing import Any"),
        ("x = ['a', 'b']\n", "'up' | None", "Literal['up'] | None", "from typing import Literal"),
    ],
)
def test_names(tmp_path, opening, type_, spelled, imported):
    text = annotated(project_of(tmp_path, {"main.py": f"{opening}def f(x): ...\n"}, INK), {"f(x)": type_})
    assert text.endswith(f"def f(x: {spelled}): ...\n")
    assert f"    {imported}\n" in text.partition("if TYPE_CHECKING:")[2] if imported else "TYPE_CHECKING" not in text


@pytest.mark.parametrize(
    ("version", "opening", "type_", "spelled"),
    [
        ((3, 8), "", "list[int]", '"list[int]"'),
        ((3, 9), "", "list[int]", "list[int]"),
        ((3, 9), "", "int | None", '"int | None"'),
        ((3, 10), "", "int | None", "int | None"),
        ((3, 11), "", "pathlib.Path | None", '"Path | None"'),
        ((3, 11), "from pathlib import Path\n", "pathlib.Path | None", "Path | None"),
        ((3, 11), "from threading import Lock\n", "_thread.LockType | None", '"Lock | None"'),
        ((3, 11), "import itertools\n", "itertools.count[int]", '"itertools.count[int]"'),
        ((3, 11), "class Early: ...\n", "list[main.Early]", "list[Early]"),
        ((3, 11), "", "list[main.Late]", '"list[Late]"'),
        ((3, 11), "", "'1' | 1", "\"Literal['1', 1]\""),
        ((3, 11), "", '"it\'s"', None),
    ],
)
def test_only_what_cannot_be_evaluated_is_quoted(tmp_path, version, opening, type_, spelled):
    code = f"{opening}{TYPED}def f(x): ...\nclass Late: ...\n"
    project = project_of(tmp_path, {"main.py": code}, python_version=version)
    if spelled is None:
        assert not can_spell(project, slots_of(project, "main.py")["f(x)"], type_of(type_))
    else:
        text = annotated(project, {"f(x)": type_})
        assert f"def f(x: {spelled}):" in text
        exec(text, {})


def test_self_comes_from_typing_where_it_is_there(tmp_path):
    project = project_of(tmp_path, {"main.py": "def f(x): ...\n"}, python_version=(3, 11))
    assert "    from typing import Self\n" in annotated(project, {"f(x)": "typing.Self"})


def test_members_shadow_in_a_signature_and_parameters_in_an_attribute(tmp_path):
    code = "class C:\n    def list(self): ...\n    def __init__(self, dict):\n        self.a=1\n        (self.b) = 2\n"
    types = {"C.list()": "list[dict]", "C.a": "list[dict]", "C.b": "int"}
    text = annotated(project_of(tmp_path, {"main.py": code}), types)
    assert "def list(self) -> builtins.list[dict]:" in text
    assert text.endswith("self.a: list[builtins.dict] = 1\n        (self.b): int = 2\n")


def test_a_star_importer_keeps_its_own_name(tmp_path):
    files = {"steps.py": "def f(x): ...\n", "main.py": "class Sequence: ...\nfrom steps import *\n"}
    assert "f(x: AbcSequence)" in annotated(project_of(tmp_path, files), {"f(x)": "typing.Sequence"}, "steps.py")


@pytest.mark.parametrize("type_", ["main.g__Local", "function", "types.EllipsisType", "gone.Thing", "main.g", "'€'"])
def test_what_cannot_be_named(tmp_path, type_):
    project = project_of(tmp_path, {"main.py": "# coding: latin-1\ndef g():\n    class Local: ...\n"})
    assert not can_spell(project, slots_of(project, "main.py")["g()"], type_of(type_))
