import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotbot.codemods.rename.codemod import Rename
from annotbot.codemods.rename.equivalence import difference
from annotbot.codemods.rename.spelling import is_camel, snake_case
from tests.chores.runs import code, run

BASE = "class A:\n    def __init__(self):\n        self._fooBar = 1\n"
HEADER = """
    #pragma once
    #define LIB_API
    class LIB_API Reducer {
     public:
      explicit Reducer(int n) : divFactor_(n) {}
      int same(const Reducer& other) const;
      int openCount = 0;
     private:
      int divFactor_;  // divFactor_ is positive
      Reducer* nextNode_ = nullptr;
      static int liveCount_;
      static constexpr int kMaxSize = 3;
      friend int peek(Reducer* r) { return r->nextNode_->divFactor_; }
    };
"""
SOURCE = """
    #include "reducer.h"
    int Reducer::liveCount_ = 1'000;
    int Reducer::same(const Reducer& other) const {
      auto* next = nextNode_;
      auto twice = [this] { return divFactor_ * 2; };
      return other.divFactor_ == this->divFactor_ && next->divFactor_ == twice() + Reducer::liveCount_;
    }
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("divFactor_", "div_factor_"),
        ("__parseHTTPHeader", "__parse_http_header"),
        ("m_nodeIDs", "m_node_ids"),
        ("_useIPv6", "_use_ipv6"),
        ("_toUTF8String", "_to_utf8_string"),
        ("_makeConv2D", "_make_conv2d"),
    ],
)
def test_spelling(old, new):
    assert is_camel(old) and snake_case(old) == new


@pytest.mark.parametrize("name", ["_foo_bar", "_FooBar", "_MAX", "__setUp__", "_visit_ClassDef"])
def test_what_is_not_camel_case(name):
    assert not is_camel(name)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.text("abAB1_", min_size=1, max_size=10))
def test_snake_case_keeps_the_letters_and_the_outer_underscores(name):
    new = snake_case(name)
    assert new.replace("_", "") == name.replace("_", "").lower() and not is_camel(new)
    assert re.findall("^_*|_*$", new) == re.findall("^_*|_*$", name)


def test_python_members_are_renamed_with_their_uses(tmp_path):
    files = {
        "shapes.py": """
            class Shape:
                _allShapes: "list[Shape]" = []
                def __init__(self):
                    self._sideCount = 3  # é: _sideCount is small
                    self.__ownKey = 1
                    Shape._allShapes.append(self)
                def _getArea(self):
                    return self._sideCount
                area = property(_getArea)
                def __eq__(self, other):
                    return isinstance(other, Shape) and other._getArea() == other.__ownKey
                def publicName(self): ...
        """,
        "main.py": """
            from shapes import Shape
            class Square(Shape):
                def _getArea(self):
                    return super()._getArea() + len(type(self)._allShapes)
            def _getArea(shape: Shape | None):
                return shape and shape._getArea()
            square = Square()
            for shape in Shape._allShapes:
                print(f"{shape._sideCount}", square.area, _getArea(square), square == square)
        """,
    }
    result = run(tmp_path, Rename(), files)
    expected = code(files["shapes.py"])
    for old in ("_allShapes", "_sideCount", "__ownKey", "_getArea"):
        expected = expected.replace(old, snake_case(old))
    assert result.text("shapes.py") == expected
    assert "def _getArea(shape" in result.text("main.py")
    assert subprocess.check_output([sys.executable, "-B", "main.py"], cwd=tmp_path, text=True) == "3 3 4 False\n"
    assert result.left == {"Shape.publicName": "is not private"}


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"b.py": "def f(x):\n    return x._fooBar\n"}, "cannot be resolved (b.py:2)"),
        ({"b.py": "class B:\n    def f(self):\n        return self._fooBar\n"}, "cannot be resolved"),
        ({"b.py": "dict(_fooBar=1)\n"}, "cannot be resolved"),
        ({"b.py": "getattr(x, '_fooBar')\n"}, "appears in a string"),
        ({"b.py": "from a import A\nprint(f'{A()._fooBar=}')\n"}, "appears in a string"),
        ({"b.py": "getattr(x, '_foo' + kind)\n"}, "built from strings"),
        (
            {"a.py": BASE + "    def get(self, k):\n        name = f'_{k}'\n        return getattr(self, name)\n"},
            "built from",
        ),
        ({"b.py": "from a import A\nclass B(A):\n    def _foo_bar(self): ...\n"}, "collides with _foo_bar"),
        ({"a.py": BASE + "        self._fooBAR = 2\n"}, "collides with _fooBAR"),
        ({"a.py": "from nowhere import B\n" + BASE.replace("A:", "A(B):")}, "cannot be found"),
        ({"a.py": BASE + "    def __getstate__(self): ...\n"}, "__getstate__"),
        ({"a.py": BASE + "    def save(self):\n        return vars(self)\n"}, "saved state"),
        (
            {"b.py": "import pickle, a\nclass B:\n def f(self):\n  self.a = [a.A()]\npickle.dumps(B())\n"},
            "saved state",
        ),
        ({"b.py": "import pickle\ndef save(x):\n    pickle.dumps(x)\n"}, "unknown class"),
        ({"a.py": "from dataclasses import dataclass\n@dataclass\nclass A:\n    _fooBar: int\n"}, "field of A"),
        ({"a.py": "_fooBar = 1\nclass A:\n    _fooBar = _fooBar\n"}, "outer name"),
        ({"page.html": "{{ a._fooBar }}"}, "not read as code"),
        ({"old.py": "print a._fooBar\n"}, "does not parse"),
        ({"b.py": "# @generated\nfrom a import A\nA()._fooBar\n"}, "generated"),
    ],
)
def test_python_names_that_stay(tmp_path, files, reason):
    result = run(tmp_path, Rename(), {"a.py": BASE, **files})
    assert reason in result.left["A._fooBar"] and not result.outcome.changes


def test_a_private_name_of_the_standard_library_stays(tmp_path):
    test = "import unittest\nclass T(unittest.TestCase):\n    def _callSetUp(self): ...\n    def _myHelper(self): ...\n"
    result = run(tmp_path, Rename(), {"a.py": test})
    assert result.left == {"T._callSetUp": "overrides a name of unittest.case.TestCase"}
    assert result.written == {"T._myHelper": "_my_helper"}


def test_a_mangled_use_keeps_the_name(tmp_path):
    result = run(tmp_path, Rename(), {"a.py": BASE.replace("_foo", "__foo") + "A()._A__fooBar\n"})
    assert "reached as _A__fooBar" in result.left["A.__fooBar"]


def test_saving_one_class_does_not_keep_anothers_names(tmp_path):
    other = "import pickle\nclass B:\n    def _runIt(self):\n        self._keptKey = 1\npickle.dumps(B())\n"
    result = run(tmp_path, Rename(), {"a.py": BASE, "b.py": other})
    assert result.written.keys() == {"A._fooBar", "B._runIt"} and result.left.keys() == {"B._keptKey"}


def test_a_name_that_reaches_other_files_is_held_whole(tmp_path):
    files = {"a.py": BASE, "b.py": "from a import A\nA()._fooBar\n"}
    result = run(tmp_path, Rename(), files, paths=["a.py"], may_hold=True)
    assert not result.outcome.changes and result.outcome.held[0].reason.endswith(": b.py")


def test_cpp_members_are_renamed_across_header_and_source(tmp_path):
    result = run(tmp_path, Rename(), {"reducer.h": HEADER, "reducer.cpp": SOURCE})
    for name, text in (("reducer.h", HEADER), ("reducer.cpp", SOURCE)):
        assert result.text(name) == re.sub(r"\b[a-z]+[A-Z]\w+_\b", lambda found: snake_case(found[0]), code(text))
    assert result.left == {"Reducer.openCount": "is not private"}
    if shutil.which("g++"):
        subprocess.run(["g++", "-fsyntax-only", "reducer.cpp"], cwd=tmp_path, check=True)


def test_a_header_without_its_source_is_left(tmp_path):
    result = run(tmp_path, Rename(), {"reducer.h": HEADER})
    assert "source is not in the project" in result.left["Reducer.divFactor_"] and not result.outcome.changes


def test_only_picks_one_name(tmp_path):
    result = run(tmp_path, Rename(), {"reducer.h": HEADER, "reducer.cpp": SOURCE}, rename_only=("divFactor_",))
    assert result.written == {"Reducer.divFactor_": "div_factor_"} and "nextNode_" in result.text("reducer.cpp")


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ('const char* s = "a\\ndivFactor_";', "appears in a string"),
        ("#define GET(r) \\\n  (r).divFactor_", "appears in a macro"),
        ("void Reducer::f() { SAVE(ar, divFactor_); }", "the macro SAVE"),
        ("#define GET(n) n##_\nint Reducer::f() { return GET(divFactor); }", "pasted"),
        ('void bind(C c) { c.def_readwrite("d", &Reducer::divFactor_); }', "in a binding"),
        ("int Reducer::f(Foreign x) { return x.divFactor_; }", "cannot be resolved"),
        ("int Reducer::f(int divFactor_) { return divFactor_; }", "cannot be resolved"),
        ("int Other::f() { return divFactor_; }", "cannot be resolved"),
        ("struct Other { int divFactor_; };", "not private data"),
        ("int div_factor_;", "collides"),
    ],
)
def test_cpp_names_that_stay(tmp_path, other, reason):
    files = {"reducer.h": HEADER, "reducer.cpp": SOURCE, "other.cpp": other}
    result = run(tmp_path, Rename(), files, rename_only=("divFactor_",))
    assert reason in result.left["Reducer.divFactor_"] and not result.outcome.changes


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.py", "self._aB = 1", "self._a_b = 2"),
        ("a.py", "self._aB = '_aB'", "self._a_b = '_a_b'"),
        ("a.py", "self._aB = self._aB", "self._a_b = self._aB"),
        ("a.py", "self._aB = self._a_b", "self._a_b = self._a_b"),
        ("a.cpp", "int _aB;\n#define X _aB", "int _a_b;\n#define X _a_b"),
        ("a.cpp", "int _aB = _aB;", "int _a_b = _aB;"),
    ],
)
def test_the_equivalence_check_refuses_any_other_change(name, before, after):
    assert difference(Path(name), before, after, {"_aB": "_a_b"})
