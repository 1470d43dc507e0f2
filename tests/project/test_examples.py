import ast
from pathlib import Path

from annotbot.codemods.project.examples import docstrings, examples
from annotbot.codemods.project.source import Source

DOCSTRING = """Sum.

    .. code-block:: python

        >>> if a:
        ...     b = 1
        >>> else:
        ...     b = 2
        >>> print(b)
        [1,
        ... 2]

    .. code-block:: python

        >>> c = 3
"""


def test_code_keeps_its_lines_and_columns():
    first, second = examples(DOCSTRING)
    assert (first.line, first.code) == (4, "if a:\n    b = 1\nelse:\n    b = 2\nprint(b)")
    assert (second.line, second.code, second.columns) == (14, "c = 3", (12,))


def test_prose_between_prompts_does_not_end_a_session():
    [example] = examples(">>> a = 1\n\nThen:\r\n\n>>> a\n1")
    assert example.code == "a = 1\n\n\n\na"


def test_a_broken_statement_does_not_hide_the_others():
    [example] = examples(">>> import a\n>>> print 1\n>>> b = f(\n...     1,\n... )")
    assert ast.unparse(example.tree) == "import a\nb = f(1)"
    assert example.tree.body[1].lineno == 3


def test_a_long_string_needs_no_prompts():
    [example] = examples("  >>> a = '''x\n  y'''\n  >>> b = 1")
    assert ast.unparse(example.tree) == "a = 'x\\ny'\nb = 1"


def test_docstrings_come_in_source_order():
    source = Source(Path("m.py"), b'"m"\ndef f():\n  "f"\nclass C:\n  "c"\n  def g(self): pass\n')
    assert [text.value for _, text in docstrings(source)] == ["m", "f", "c"]
