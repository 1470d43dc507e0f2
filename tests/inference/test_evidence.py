"""What each source of evidence sees."""

import pytest

from annotbot.codemods.evidence.clue import Source
from tests.inference.solving import decisions, seen

CASES = {
    "class docstring for __init__": (
        'class A:\n  """Args:\n    v (bytes): Data.\n  """\n  def __init__(self, v): ...',
        ("A.__init__(v)", Source.DOCSTRING, "bytes"),
    ),
    "documented values": (
        'def f(v):\n  """Args:\n    v (str): Either \'up\' or \'down\'.\n  """',
        ("f(v)", Source.LISTED_VALUES, 'Literal["down", "up"]'),
    ),
    "caller by keyword": ("def f(u, v): ...\nf(1, v=[1.5])", ("f(v)", Source.CALLER, "list[float]")),
    "caller of the base method": (
        "class A:\n  def m(self, v): ...\nclass B(A):\n  def m(self, v): ...\nA().m(b'')",
        ("B.m(v)", Source.CALLER, "bytes"),
    ),
    "caller in a docstring example": ('def f(v):\n  """\n  >>> f(b"x")\n  """', ("f(v)", Source.CALLER, "bytes")),
    "element of *args": ("def f(*v): ...\nf(1, 2)", ("f(v)", Source.CALLER, "int")),
    "passed on": ("def g(n: complex): ...\ndef f(v): g(v)", ("f(v)", Source.FORWARDED, "complex")),
    "passed on through self": (
        "def g(n: complex): ...\nclass A:\n  def __init__(self, v): self.k = v\n  def m(self): g(self.k)",
        ("A.__init__(v)", Source.FORWARDED, "complex"),
    ),
    "passed to the standard library": ("def f(v): return chr(v)", ("f(v)", Source.LIBRARY, "int")),
    "isinstance": ("def f(v): assert isinstance(v, (str, bytes))", ("f(v)", Source.CHECKED, "str | bytes")),
    "checking helper": (
        "def check(value, kind): assert isinstance(value, kind)\ndef f(v): check(v, bytes)",
        ("f(v)", Source.CHECKED, "bytes"),
    ),
    "closed set": (
        "def f(v):\n  if v not in ('a', 'b'): raise ValueError",
        ("f(v)", Source.CLOSED_SET, 'Literal["a", "b"]'),
    ),
    "fallback for None": ("def f(v=None):\n  if v is None: v = b''", ("f(v)", Source.REASSIGNED, "bytes")),
    "attributes used": (
        "class Engine:\n  def ignite(self): ...\ndef f(v): v.ignite()",
        ("f(v)", Source.DUCK, "Engine"),
    ),
    "called": ("def f(v): v(1, 'a')", ("f(v)", Source.STRUCTURE, "Callable[[int, str], Any]")),
    "generic base method": (
        "from typing import *\nT = TypeVar('T')\nclass A(Generic[T]):\n  def m(self, v: T): ...\n"
        "class B(A[bytes]):\n  def m(self, v): ...",
        ("B.m(v)", Source.BASE, "bytes"),
    ),
    "setter from its getter": (
        "class A:\n  @property\n  def p(self) -> bytes: ...\n  @p.setter\n  def p(self, v): ...",
        ("A.p(v)", Source.BASE, "bytes"),
    ),
    "data model": ("class A:\n  def __eq__(self, v): ...", ("A.__eq__(v)", Source.SPECIAL, "object")),
    "WSGI": ("def app(environ, start_response): ...", ("app(environ)", Source.SPECIAL, "WSGIEnvironment")),
    "name of a class": (
        "class RoleMaker: ...\ndef f(role_maker): ...",
        ("f(role_maker)", Source.CLASS_NAME, "RoleMaker"),
    ),
    "annotated elsewhere": ("def g(zork: bytes): ...\ndef f(zork): ...", ("f(zork)", Source.MODULE_HABIT, "bytes")),
    "variable elsewhere": ("def g():\n  zork = b''\ndef f(zork): ...", ("f(zork)", Source.VARIABLE_NEARBY, "bytes")),
    "common name": ("def f(encoding): ...", ("f(encoding)", Source.NAME_PRIOR, "str")),
}


@pytest.mark.parametrize(("code", "expected"), CASES.values(), ids=CASES)
def test_source_sees(tmp_path, code, expected):
    subject, source, type_ = expected
    assert type_ in seen(decisions(tmp_path, code)[subject], source)


def test_a_mock_is_no_caller(tmp_path):
    test = "from unittest.mock import Mock\nfrom lib import f\nclass Fake: ...\nf(Mock())\nf(Fake())\nf(b'')"
    found = decisions(tmp_path, {"lib.py": "def f(v): ...", "tests/test_lib.py": test})
    assert seen(found["f(v)"], Source.CALLER) == {"bytes"}


def test_a_clue_says_where_it_was_seen(tmp_path):
    found = decisions(tmp_path, {"lib.py": "def f(v): ...", "use.py": "from lib import f\n\nf(1.5)"})
    places = [(clue.path.name, clue.line) for clue in found["f(v)"].clues if clue.source is Source.CALLER]
    assert places == [("use.py", 3)]
