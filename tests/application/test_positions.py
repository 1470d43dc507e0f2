"""Positions through edits, the equivalence check, and which files an edit reaches."""

import random

import pytest

from annotbot.codemods.annotate.equivalence import difference
from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import Splice
from annotbot.verify.reach import reach
from annotbot.verify.revision import Revision
from tests.application.projects import lay_out


@pytest.mark.parametrize("seed", range(30))
def test_untouched_characters_map_there_and_back(seed):
    chance = random.Random(seed)
    text = "".join(chance.choices("ab \n\r😀é", k=60))
    cuts = sorted(chance.choices(range(61), k=10))
    splices = [
        Splice(a, chance.choice([a, b]), "X" * chance.randint(0, 3)) for a, b in zip(cuts[::2], cuts[1::2], strict=True)
    ]
    revision = Revision(text, splices)
    for offset in range(60):
        if not any(splice.start <= offset < splice.end for splice in splices):
            moved = revision.forward(offset)
            assert revision.text[moved] == text[offset]
            assert revision.span_back(moved, moved + 1) == (offset, offset + 1)
    assert Revision.between(text, revision.text).text == revision.text


def test_columns_are_utf16_units():
    assert Revision("a\r\n😀é = x\n").offset((1, 6)) == len("a\r\n😀é = ")


BEFORE = '''"""Doc."""
import os
import re
class A:
    def __init__(self, a, *b, c: int = 1):
        self.a = a
'''
GUARD = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from heavy import B\nclass"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a, *b", "a: 'B', *b: int"),
        ("1):", "1,\n    ) -> None:"),
        ("self.a =", "self.a: int ="),
        ("class", GUARD),
        ("import os", "from __future__ import annotations\nimport os\nfrom collections.abc import Sequence"),
    ],
)
def test_annotations_and_their_imports_are_no_difference(old, new):
    assert difference(BEFORE, BEFORE.replace(old, new)) is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("c: int", "c: float"),
        ("c: int = 1", "c=1"),
        ("= 1", "= 1.0"),
        ("= 1", "= True"),
        ("a, *b", "a: launch(), *b"),
        ("import os\n", ""),
        ("import os\nimport re", "import re\nimport os"),
        ("import os", "import os\nimport heavy"),
        ("import re", "import re\nfrom __future__ import annotations"),
        ("import os", "from __future__ import division\nimport os"),
        ("import re\nclass", GUARD.replace("from heavy import B", "import re")),
        ("class", GUARD.replace("from heavy import B", "B = 1")),
        ('"""Doc."""\n', 'import typing\n"""Doc."""\n'),
        ("self.a = a", "self.a: int"),
        ("self.a = a", "self.a = a; b = a"),
        ("class A:", "class A"),
    ],
)
def test_anything_else_is(old, new):
    assert difference(BEFORE, BEFORE.replace(old, new))


def test_reach_follows_symbols_and_not_imports(tmp_path):
    core = "def make(x):\n    return x\n\ndef other():\n    return 1\n"
    reached = {
        "pkg/__init__.py": "from pkg.core import make as build, other\n",
        "direct.py": "import pkg\ndef relay(): return pkg.build(1)\ndef sealed() -> int: return pkg.build(1)\n",
        "inferred.py": "from direct import relay\nclass Holder:\n    def __init__(self):\n        self.v = relay()\n",
        "quoted.py": "import inferred\ndef f(h: 'inferred.Holder'):\n    h.v.x\n",
        "starred.py": "from direct import *\nrelay().x\n",
        "carrier.py": "from pkg import core\nbackend = core\n",
        "carried.py": "from carrier import backend\nbackend.make(1)\n",
        "local.py": "from pkg import core\ndef f():\n    held = core\n    held.make(1)\n",
        "newer.py": "def f(:\n",
    }
    spared = {
        "importer.py": "import pkg\npkg.other()\n",
        "behind_annotation.py": "from direct import sealed\nsealed().x\n",
        "namesake.py": "def make(): pass\nmake()\n",
    }
    root = lay_out(tmp_path, {"pkg/core.py": core} | reached | spared)
    found = reach(Project(root), {root / "pkg/core.py": core.replace("x)", "x: int)").encode()})
    assert {path.relative_to(root).as_posix() for path in found} == {"pkg/core.py", *reached}
