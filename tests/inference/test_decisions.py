import random

import pytest

from annotbot.codemods.errors import AnnotbotError
from annotbot.codemods.evidence.clue import Source
from tests.inference.solving import decisions, seen, written


def documented(name, type_, signature="x", body="return len(str(x))"):
    parameter = signature.partition("=")[0]
    return f'def {name}({signature}):\n  """Args:\n    {parameter} ({type_}): It.\n  """\n  {body}\n'


def test_types_flow_through_arguments_attributes_and_returns(tmp_path):
    code = """
        class Shard: ...
        class Server:
            def __init__(self, shard):
                self._shard = shard
            def current(self):
                return self._shard
        def start(shard):
            return Server(shard).current()
        start(Shard())
    """
    found = decisions(tmp_path, code)
    subjects = ["start(shard)", "Server.__init__(shard)", "Server.current()", "start()"]
    assert [written(found[subject]) for subject in subjects] == ["Shard"] * 4


def test_a_default_overrules_a_stale_docstring(tmp_path):
    found = decisions(tmp_path, documented("f", "int", "rate=0.5", "return rate * 2"), min_confidence=0)
    assert written(found["f(rate)"]) == "float"


def test_a_default_of_none_makes_it_optional(tmp_path):
    assert written(decisions(tmp_path, documented("f", "str", "name=None", "print(name)"))["f(name)"]) == "str | None"


def test_an_alias_takes_the_place_of_its_member(tmp_path):
    aliases = (
        "from typing import Literal, Union\nclass dtype: ...\nDTypeLike = Union[dtype, Literal['int8', 'int16']]\n"
    )
    files = {"kinds.py": aliases, "main.py": documented("f", "str", "dtype='int8'", "print(dtype)")}
    assert written(decisions(tmp_path, files)["f(dtype)"]) == "DTypeLike"


def test_the_documented_class_takes_the_place_of_its_internal_twin(tmp_path):
    check = "assert isinstance(x, Symbol)"
    library = "from lib.core import Array, Symbol\n" + "".join(
        documented(f"f{n}", "Array", body=check) for n in range(6)
    )
    files = {
        "lib/__init__.py": "",
        "lib/core.py": "class Array: ...\nclass Symbol: ...",
        "lib/ops.py": f"{library}def g(x): {check}",
    }
    assert written(decisions(tmp_path, files, min_confidence=0.5)["g(x)"]) == "Array"


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def f(g):\n  def inner(*a):\n    return g(*a)\n  return inner", "decorator"),
        ("def f(zork):\n  print(zork)\n  return zork\nf(1)\nf('a')\nf([b''])", "TypeVar"),
        ("def f(both=False):\n  if both:\n    return 1, 2\n  return 1", "overloads"),
    ],
)
def test_work_for_people(tmp_path, code, words):
    decision = decisions(tmp_path, code)["f()"]
    assert decision.manual and words in decision.reason and not decision.choices


def test_attributes_are_declared_where_a_checker_could_not_tell(tmp_path):
    code = """
        class Queue:
            def __init__(self):
                self.names, self.spare = [], []
                self.jobs = []
                self.last = None
                self.size = 0
                self.extra = None
            def add(self, job: str, extra):
                self.jobs.append(job)
                self.last = job
                self.extra = extra.anything()
    """
    found = decisions(tmp_path, code)
    declared = {name: written(found[f"Queue.{name}"]) for name in ("jobs", "last", "size", "extra")}
    assert declared == {"jobs": "list[str]", "last": "str | None", "size": None, "extra": None}


def test_minimum_confidence_trades_coverage_for_precision(tmp_path):
    low, high = (decisions(tmp_path, "def f(size): ...", min_confidence=bar)["f(size)"] for bar in (0.1, 0.999))
    assert low.choices and not high.choices
    assert "likely" in high.reason


def test_settings_name_types(tmp_path):
    files = {
        "lib.py": "class Grid: ...\nclass Old: ...\nclass New: ...",
        "main.py": "from lib import Old\n" + documented("f", "matrix") + "def g(zork=None): return [Old()]",
    }
    options = {
        "docstring_types": {"matrix": "lib.Grid"},
        "name_types": {"zork": "list[lib.Grid]"},
        "replace_types": {"lib.Old": "lib.New"},
    }
    found = decisions(tmp_path, files, **options)
    assert [written(found[subject]) for subject in ("f(x)", "g(zork)", "g()")] == [
        "Grid",
        "list[Grid] | None",
        "list[New]",
    ]


@pytest.mark.parametrize(
    ("text", "words"), [("lib.Missing", "cannot find lib"), ("list[", "is not a type"), ("", "is not a type")]
)
def test_a_wrong_type_in_the_settings_is_named(tmp_path, text, words):
    with pytest.raises(AnnotbotError, match=f"name-types: .*{words}"):
        decisions(tmp_path, "def f(x): ...", name_types={"x": text})


STATEMENTS = [
    "a = {e}", "b, c = {e}", "a += {e}", "return {e}", "yield {e}", "self.k = {e}", "a[{e}] = {e}", "a.append({e})",
    "if {e}: return {e}", "for a in {e}: b = {e}", "while {e}: a = {e}", "with {e} as c: pass", "assert {e}",
]  # fmt: skip
EXPRESSIONS = [
    "a", "b", "c", "self", "self.k", "None", "1", "'s'", "[]", "()", "{{}}", "[{e}]", "({e}, {e})", "{e} + {e}",
    "({e})[0]", "self.m0({e})", "self.m1({e}, b={e})", "C({e})", "({e} or {e})", "isinstance(a, {e})", "list({e})",
    "(lambda a: {e})", "[a for a in ({e})]", "self.m1", "type({e})", "super().m0()", "dict({e})", "(a is None)",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(25))
def test_tangled_code_gives_types_that_compile(tmp_path, seed):
    rng = random.Random(seed)

    def filled(template, depth=0):
        parts = template.split("{e}")
        inner = [f"({filled(rng.choice(EXPRESSIONS[: 11 if depth > 2 else None]), depth + 1)})" for _ in parts[1:]]
        return "".join(part.format() + expression for part, expression in zip(parts, [*inner, ""], strict=True))

    code = "class C:\n"
    for name in ("__init__", "m0", "m1", "m2"):
        code += f"  def {name}(self, a, b=None, *c):\n" + "".join(
            f"    {filled(rng.choice(STATEMENTS))}\n" for _ in range(8)
        )
    types = [written(decision) for decision in decisions(tmp_path, code, min_confidence=0).values()]
    assert any(types)
    for text in filter(None, types):
        assert text != "Any"
        compile(text, "type", "eval")


def test_an_attribute_that_keeps_a_literal_is_declared_even_if_private(tmp_path):
    code = """
        class Loss:
            def __init__(self, reduction="mean", name="loss"):
                if reduction not in ("mean", "sum"):
                    raise ValueError(reduction)
                self._reduction = reduction
                self._name = name
    """
    found = decisions(tmp_path, code)
    assert written(found["Loss._reduction"]) == written(found["Loss.__init__(reduction)"])
    assert "Literal" in written(found["Loss._reduction"]) and not found["Loss._name"].choices


def test_collected_keywords_do_not_take_the_type_of_a_namesake_dict(tmp_path):
    typed = "".join(f"def f{n}(kwargs: dict): ...\n" for n in range(9))
    found = decisions(tmp_path, typed + "def g(**kwargs):\n  print(kwargs)\n", min_confidence=0)
    assert "dict" not in (written(found["g(kwargs)"]) or "")


def test_an_alias_replaces_neither_a_flag_nor_a_partly_unknown_union(tmp_path):
    code = """
        from typing import Union
        from native import Place
        class Tensor: ...
        PlaceLike = Union[Place, str]
        TensorLike = Union[Tensor, bool, float]
        def value(allow_tensor=False):
            return 1 if allow_tensor else 2
        def table(key):
            return {key.strip(): 1} if key else {eval("1") or "none": 1}
    """
    found = decisions(tmp_path, code, min_confidence=0)
    assert written(found["value(allow_tensor)"]) == "bool"
    assert "PlaceLike" not in written(found["table()"])


def test_a_set_of_numbers_binds_only_the_parameter_that_enforces_it(tmp_path):
    typed = "".join(f"def f{n}(axis: Literal[0, 1]): ...\n" for n in range(9))
    found = decisions(tmp_path, f"from typing import Literal\n{typed}def g(axis=0):\n  print(axis)\n", min_confidence=0)
    assert written(found["g(axis)"]) == "int"


@pytest.mark.parametrize(("alias", "expected"), [("Side = Literal['left', 'right']", "Literal"), ("", "str")])
def test_documented_values_are_a_closed_set_where_the_project_names_such_sets(tmp_path, alias, expected):
    code = f"""
        from typing import Literal
        {alias}
        def transform(norm="backward"):
            '''
            Args:
                norm (str): One of "backward", "forward" and "ortho".
            '''
    """
    assert written(decisions(tmp_path, code)["transform(norm)"]).startswith(expected)


def test_a_numbered_alias_is_for_functions_of_that_number(tmp_path):
    documented = '\n    """\n    Args:\n        stride (int|list|tuple): The steps.\n    """\n'
    code = "from typing import Union\n" + "".join(
        f"Size{n} = Union[int, tuple[{items}], list[int]]\n"
        for n, items in [(1, "int"), (2, "int, int"), ("N", "int, ...")]
    )
    found = decisions(tmp_path, f"{code}def pool2d(stride):{documented}def shift(stride):{documented}")
    assert written(found["pool2d(stride)"]) == "Size2" and written(found["shift(stride)"]) not in ("Size1", "Size2")


def test_an_implementation_takes_what_its_overloads_do(tmp_path):
    code = """
        from collections.abc import Sequence
        from typing import Literal, overload
        @overload
        def join(parts: Sequence[str], raw: Literal[True]) -> bytes: ...
        @overload
        def join(parts: Sequence[str], raw: Literal[False]) -> str: ...
        def join(parts, raw):
            return eval("parts")
        join(["a"], True)
    """
    found = decisions(tmp_path, code)
    assert [written(found[subject]) for subject in ("join(parts)", "join(raw)")] == ["Sequence[str]", "bool"]


def test_a_class_decorator_does_not_return_what_its_name_suggests(tmp_path):
    code = "class Cost: ...\ndef register_cost(cls):\n  print(cls)\n  return cls\n@register_cost\nclass Fixed: ...\n"
    assert decisions(tmp_path, code, min_confidence=0)["register_cost()"].manual


def test_a_context_manager_is_a_generator(tmp_path):
    code = "from contextlib import contextmanager\n@contextmanager\ndef scope():\n  yield 1\n"
    assert written(decisions(tmp_path, code)["scope()"]) == "Generator[int, None, None]"


@pytest.mark.parametrize(("body", "is_tensor"), [("return x", True), ("return isinstance(x, str)", False)])
def test_many_overrides_that_agree_settle_a_parameter_unless_its_body_disagrees(tmp_path, body, is_tensor):
    typed = "".join(f"class L{n}(Layer):\n  def forward(self, x: Tensor): ...\n" for n in range(12))
    code = f"class Tensor: ...\nclass Layer:\n  def forward(self, *inputs): ...\n{typed}"
    found = decisions(tmp_path, f"{code}class Last(Layer):\n  def forward(self, x):\n    {body}\n")
    assert (written(found["Last.forward(x)"]) == "Tensor") == is_tensor


@pytest.mark.parametrize(("header", "is_known"), [("", False), ("from pkg.jobs import _queue\n", True)])
def test_a_name_alone_does_not_import_another_subpackages_internal_class(tmp_path, header, is_known):
    typed = "".join(f"def step{n}(ctx: JobContext): ...\n" for n in range(12))
    files = {f"pkg/{folder}__init__.py": "" for folder in ("", "jobs/", "web/")}
    files |= {
        "pkg/jobs/_queue.py": f"class JobContext: ...\n{typed}",
        "pkg/web/view.py": f"{header}def show(ctx): ...\n",
    }
    assert (written(decisions(tmp_path, files, min_confidence=0)["show(ctx)"]) == "JobContext") == is_known


@pytest.mark.parametrize(("other", "is_wsgi"), [("def app(environ, start_response): ...", True), ("", False)])
def test_a_lone_environ_is_wsgis_only_in_a_project_with_an_application(tmp_path, other, is_wsgi):
    found = decisions(tmp_path, f"def host(environ):\n  return environ['HOST']\n{other}\n")
    assert (written(found["host(environ)"]) == "WSGIEnvironment") == is_wsgi


def test_a_slot_that_must_stay_bare_is_no_evidence(tmp_path):
    code = """
        import beartype
        def inner(thing): print(thing)
        {}
        def outer(thing):
            '''Args:
                thing (bytes): It.
            '''
            inner(thing)
    """
    for decorator, expected in (("", {"bytes"}), ("@beartype.beartype", set())):
        root = tmp_path / str(len(decorator))
        found = decisions(root, code.format(decorator))
        assert seen(found["inner(thing)"], Source.CALLER) == expected


def test_a_default_follows_the_parameter_that_it_names(tmp_path):
    code = "def typed(label):\n"
    code += "  '''Args:\n    label (str): It.\n  '''\n  def nested(_kept=label): print(_kept)\n"
    assert seen(decisions(tmp_path, code)["typed.nested(_kept)"], Source.DEFAULT) == {"str"}


@pytest.mark.parametrize("depends", [False, True])
def test_a_package_gets_no_new_dependency_from_a_name_or_an_alias(tmp_path, depends):
    typed = "".join(f"def step{n}(invoice: Invoice): ...\n" for n in range(12))
    files = {
        "billing/__init__.py": f"from typing import Union\nCell = Union[int, str, bytes]\nclass Invoice: ...\n{typed}",
        "shop/__init__.py": "import billing\n" * depends,
        "shop/cart.py": "def send(invoice): ...\n" + documented("put", "int|str|bytes", "item", "pass"),
    }
    found = decisions(tmp_path, files)
    assert written(found["send(invoice)"]) == ("Invoice" if depends else None)
    assert set(written(found["put(item)"]).split(" | ")) == ({"Cell"} if depends else {"int", "str", "bytes"})
