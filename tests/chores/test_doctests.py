import ast
import doctest
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xdoctest.parser import DoctestParser

from annotbot.codemods.doctests.codemod import Doctests
from annotbot.codemods.doctests.equivalence import difference
from tests.chores.runs import code, run

HEAD = 'def f():\n    """Sum.\n\n    Examples:\n        .. code-block:: python\n\n'


def module(example):
    return f'{HEAD}{textwrap.indent(example, " " * 12)}\n    """\n'


def converted(root, example, **others):
    result = run(root, Doctests(), {"m.py": module(example).encode(), **others})
    assert not result.left
    docstring = ast.get_docstring(ast.parse(result.text("m.py")).body[0])
    DoctestParser().parse(docstring)
    if not others:
        assert doctest.DocTestParser().get_examples(docstring)
    return textwrap.dedent(result.text("m.py").removeprefix(HEAD).removesuffix('\n    """\n'))


def test_the_result_runs_under_doctest(tmp_path):
    before = """
        import functools

        # Set up.
        @functools.cache
        def twice(x):

            return [x,
        x]
        if twice(1):
            a = 1; b = 2
            # done
        else:
            a = 2
        print(twice(a))
        # [1, 1]
        print(b)  # 2"""
    after = """
        >>> import functools

        >>> # Set up.
        >>> @functools.cache
        ... def twice(x):
        ...
        ...     return [x,
        ... x]
        >>> if twice(1):
        ...     a = 1; b = 2
        ...     # done
        ... else:
        ...     a = 2
        >>> print(twice(a))
        [1, 1]
        >>> print(b)
        2"""
    text = converted(tmp_path, code(before))
    assert text == code(after)
    assert tuple(doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "f", "m", 0))) == (0, 5)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "print(x)\n# Tensor(shape=[2], place=Place(gpu:0),\n#        [1, 2])",
            ">>> print(x)\nTensor(shape=[2], place=Place(gpu:0),\n       [1, 2])",
        ),
        ("print(x)\n# [[[1]],\n#\n#  [[2]]]", ">>> print(x)\n[[[1]],\n<BLANKLINE>\n [[2]]]"),
        ("print(x)  # [[1],\n          #  [2]]", ">>> print(x)\n[[1],\n [2]]"),
        ("print(x)  # the indices\n# [0, 1]", ">>> print(x)  # the indices\n[0, 1]"),
        ("print(x)\n# [3] (one row)", ">>> # (one row)\n>>> print(x)\n[3]"),
        ("print(x)\n# 3\n# Now train.\ny = 1", ">>> print(x)\n3\n>>> # Now train.\n>>> y = 1"),
        ("print('loss:', x)\n# loss: 0.5", ">>> print('loss:', x)\nloss: 0.5"),
        ("print(x)\n# Output: hello there", ">>> print(x)\nhello there"),
        ("print(x.dtype)\n# paddle.float32", ">>> print(x.dtype)\npaddle.float32"),
        ("# required: gpu\nx = 1", ">>> # xdoctest: +REQUIRES(env:GPU)\n>>> x = 1"),
        ("# requires: gpu, xpu\nx = 1", ">>> # xdoctest: +REQUIRES(env:GPU, env:XPU)\n>>> x = 1"),
        ("x = 1 + \\\n    2", ">>> x = 1 + \\\n    2"),
        ("x = '''a\n\nb'''", ">>> x = '''a\n...\n... b'''"),
    ],
)
def test_conversions(tmp_path, before, after):
    assert converted(tmp_path, before) == after


@pytest.mark.parametrize(
    "example",
    [
        "x = f()\n# [3]",
        "print(x)\n# [3] (2 GPUs)",
        "print(x)\n# [3] (2 GPUs, out for rank 0)",
        "print(x)\n# rank 0: [1]\n# rank 1: [2]",
        "print(x)  # on rank 0\n# [1]",
        "print(x)\n# Now train the model.\ny = 1",
        "print(x)\n# 2. Train it\ny = 1",
        "print(x)\n# [1, 2\ny = 1",
        "print(x)\n# [1]\n# or so",
        "print(x, file=log)\n# 1",
        "print(x)\nprint(y)\n# 1\n# 2",
        "print(x['name'])  # name",
        "for x in y: print(x)\n# 1",
    ],
)
def test_what_is_not_surely_output_stays_a_comment(tmp_path, example):
    assert converted(tmp_path, example) == textwrap.indent(example, ">>> ")


def test_a_project_keeps_its_own_spelling_of_directives(tmp_path):
    other = {"n.py": '""">>> # doctest: +REQUIRES(env:XPU)"""'}
    assert converted(tmp_path, "# required: gpu\nx = 1", **other) == ">>> # doctest: +REQUIRES(env:GPU)\n>>> x = 1"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Examples:\n    f(1)\nReturns:\n    x\n", "Examples:\n    >>> f(1)\n\nReturns:\n    x\n"),
        ("Example::\n\n    f(1)\n", "Example::\n\n    >>> f(1)\n"),
        (".. code-block:: python\n    :name: a\n    f(1)\n", ".. code-block:: python\n    :name: a\n\n    >>> f(1)\n"),
        ("Example:\n    .. code-block::\n\n        f(1)", "Example:\n    .. code-block::\n\n        >>> f(1)"),
        ("Example:\n    ```python\n    f(1)\n    ```\n", "Example:\n    ```python\n    >>> f(1)\n\n    ```\n"),
        ("Examples:\n    Call it with a list.\n", None),
        ("Examples:\n    shape: size(2)\n", None),
        ("Examples:\n    .. code-block:: text\n\n        f(1)\n", None),
        (".. code-block::\n\n    f(1)\n", None),
        ("Examples:\n    >>> if a:\n    ...     f(1)\n    >>> else:\n    ...     pass\n", None),
    ],
)
def test_layouts(tmp_path, before, after):
    result = run(tmp_path, Doctests(), {"m.py": f'"""Sum.\n\n{before}"""\n'.encode()})
    assert result.text("m.py") == f'"""Sum.\n\n{after or before}"""\n' and not result.left


@pytest.mark.parametrize(
    ("example", "reason"),
    [
        ("x = 1\nprint x", "(line 8)"),
        ("print('a\\n')", "not raw"),
        ("print('a\\t')", "not raw"),
        ("x = '''\n# a'''", "xdoctest"),
    ],
)
def test_broken_examples_are_left(tmp_path, example, reason):
    result = run(tmp_path, Doctests(), {"m.py": module(example).encode()})
    assert reason in result.left["f example 1"] and not result.outcome.changes


def test_line_ends_and_encoding_survive(tmp_path):
    def saved(example):
        return ("# coding: latin-1\n" + module(example)).replace("\n", "\r\n").encode("latin-1")

    run(tmp_path, Doctests(), {"m.py": saved("print('é')  # é\nx = 1")})
    assert (tmp_path / "m.py").read_bytes() == saved(">>> print('é')\né\n>>> x = 1")


@pytest.mark.parametrize(
    "after",
    [
        module(">>> print(2)"),
        module(">>> print(1)\n1"),
        module(">>> print(1)").replace("Sum", "Add"),
        module(">>> print(1)") + "x = 1\n",
    ],
)
def test_the_equivalence_check_refuses_any_other_change(after):
    assert difference(module("print(1)"), module(">>> print(1)")) is None
    assert difference(module("print(1)"), after)


PIECES = [
    "x = 1",
    "",
    "# note",
    "# [1]",
    "print(x)",
    "print(x)  # 2",
    "if x:\n    y = (1,\n\n2)\n# c\nelse:\n    pass",
    "  # deep",
    "@d\n# c\ndef g():\n    return '''\n# text\n'''",
    "@d\nclass A:\n\n    a = 1",
    "# required: gpu",
    "...",
]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_doctest_reads_the_same_statements(tmp_path_factory, pieces):
    example = "\n".join(["import a", *pieces, "end()"])
    steps = doctest.DocTestParser().get_examples(converted(tmp_path_factory.mktemp("p"), example))
    assert ast.dump(ast.parse("".join(step.source for step in steps))) == ast.dump(ast.parse(example))
