import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotbot.codemods.evidence.docstring_sections import entries
from annotbot.codemods.evidence.docstring_types import parse_type, type_in_prose
from annotbot.codemods.types.model import ANY, Type
from annotbot.codemods.types.spelling import spell


def lookup(name):
    return Type("lib:Tensor") if name.rpartition(".")[2].lower() == "tensor" else ANY


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("int", "int"),
        ("string, optional", "str"),
        ("Tensor|list of int, optional", "Tensor | list[int]"),
        ("list or tuple of ints", "list[int] | tuple[int, ...]"),
        ("int or None, default 3", "int | None"),
        (":class:`~lib.Tensor`", "Tensor"),
        ("list(Tensor)", "list[Tensor]"),
        ("Optional[Dict[str, float]]", "dict[str, float] | None"),
        ("Union[int, Tuple[int, int]]", "int | tuple[int, int]"),
        ("{'mean', 'sum'}", 'Literal["mean", "sum"]'),
        ("Callable[[int], str]", "Callable[[int], str]"),
        ("(int, int)", "tuple[int, int]"),
        ("int or Gizmo", "int | Any"),
        ("", "Any"),
    ],
)
def test_types_as_docstrings_write_them(text, expected):
    assert spell(parse_type(text, lookup)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A list of strings to join.", "list[str]"),
        ("The 2-D Tensor to scale.", "Tensor"),
        ("True if it worked", "bool"),
        ("The name of a Tensor.", "Any"),
        ("The number of rows.", "Any"),
    ],
)
def test_types_in_prose(text, expected):
    assert spell(type_in_prose(text, lookup)) == expected


@pytest.mark.parametrize(
    "docstring",
    [
        "Scale.\n\nArgs:\n    by (int): How much.\n\nReturns:\n    str: The text.",
        "Scale.\nParameters:\n    by(int) : How much.\n    A stray line\nReturns:\n    str, the text.",
        "Scale.\n\nParameters\n----------\nby : int\n    How much.\n\nReturns\n-------\nstr\n    The text.",
        "Scale.\n\n:param by: How much.\n:type by: int\n:returns: The text.\n:rtype: str",
        "Scale.\n\n:param int by: How much.\n:rtype: str",
    ],
    ids=["google", "loose", "numpy", "sphinx", "sphinx inline"],
)
def test_every_style_gives_the_same_types(docstring):
    assert {name: entry.type for name, entry in entries(docstring).items()} == {"by": "int", "return": "str"}


PIECES = [
    *"[](){}<>|,:'\"`. \n",
    "list",
    " of ",
    " or ",
    "int",
    "Tensor",
    "optional",
    "...",
    "dict",
    "Callable",
    "tuple",
]
SECTIONS = ["Args:\n", "Returns:\n", "Parameters\n---\n", ":param x:", ":type ", ":rtype:", "@param", "    x ("]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES + SECTIONS), max_size=25).map("".join))
def test_any_text_gives_a_type_that_can_be_spelled(text):
    for part in [text, *(entry.type for entry in entries(text).values())]:
        for found in (parse_type(part, lookup), type_in_prose(part, lookup)):
            compile(spell(found), "type", "eval")
