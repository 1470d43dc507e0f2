import json
import subprocess
import sys

import pytest

from annotbot.codemods.errors import AnnotbotError
from annotbot.codemods.typetests.codemod import Typetests
from annotbot.outcome import Mode
from tests.chores.runs import code, run, save

OPS = """
    from __future__ import annotations
    import enum
    from collections.abc import Callable, Iterator, Sequence
    from contextlib import contextmanager
    from typing import Literal, NoReturn, TypeVar, Union, overload

    T = TypeVar("T")
    Axis = Union[int, Sequence[int], None]

    class Tensor:
        def __init__(self, size: int) -> None: ...
        def clip(self, low: float = 0, /, high: float = 1) -> Tensor: ...
        @staticmethod
        def zeros(*shape: int) -> Tensor: ...

    class Op(enum.Enum):
        SUM = 1
        MAX = 2

    def sum(x: Tensor, axis: Axis = None, *, mode: Literal["a", "b"] = "a", op: Op = Op.SUM) -> Tensor: ...
    def first(items: Sequence[T], default: T | None = None) -> T | None: ...
    def apply(f: Callable[[int], str], kind: type[int | str], loose, only: Literal[Op.MAX]) -> dict[str, int]: ...
    async def load(path: str) -> bytes: ...
    @overload
    def top(x: Tensor, index: Literal[False] = ...) -> Tensor: ...
    @overload
    def top(x: Tensor, index: Literal[True] = ...) -> tuple[Tensor, Tensor]: ...
    def top(x, index=False) -> object: ...
    def fail() -> NoReturn: ...
    @contextmanager
    def scope() -> Iterator[None]: ...
    def bare(x): ...
    def _hidden(x: int) -> int: ...
"""
FILES = {"pkg/__init__.py": "from .ops import sum as sum\n", "pkg/ops.py": OPS}
PAGE = "typetests/check_pkg__ops.py"


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    return run(tmp_path_factory.mktemp("p"), Typetests(), FILES, mode=Mode.HOLD)


def test_one_argument_varies_at_a_time(generated):
    expected = """
        def check_sum(
            a_tensor: Tensor,
            an_int: int,
            a_sequence_of_int: Sequence[int],
            an_object: object,
        ) -> None:
            assert_type(pkg.sum(a_tensor), Tensor)
            assert_type(pkg.sum(a_tensor, axis=an_int), Tensor)
            assert_type(pkg.sum(a_tensor, axis=a_sequence_of_int), Tensor)
            assert_type(pkg.sum(a_tensor, axis=None), Tensor)
            assert_type(pkg.sum(a_tensor, mode="a"), Tensor)
            assert_type(pkg.sum(a_tensor, mode="b"), Tensor)
            assert_type(pkg.sum(a_tensor, op=Op.SUM), Tensor)
            assert_type(pkg.sum(a_tensor, op=Op.MAX), Tensor)

            pkg.sum(an_object)  # pyright: ignore[reportArgumentType]
            pkg.sum(a_tensor, axis=an_object)  # pyright: ignore[reportArgumentType]
            pkg.sum(a_tensor, mode="<not a choice>")  # pyright: ignore[reportArgumentType]
            pkg.sum(a_tensor, op=an_object)  # pyright: ignore[reportArgumentType]
            pkg.sum()  # pyright: ignore[reportCallIssue]
    """
    assert code(expected).rstrip() in generated.text(PAGE)


def test_every_shape_of_signature_passes_whole(generated, tmp_path):
    assert generated.written.keys() == {
        "Tensor.__init__",
        "Tensor.clip",
        "Tensor.zeros",
        "sum",
        "first",
        "apply",
        "load",
        "top",
    }
    assert generated.left.keys() == {"fail", "scope"}
    assert run(tmp_path, Typetests(), FILES).text(PAGE) == generated.text(PAGE)


def test_pyright_alone_notices_each_later_change(generated, tmp_path):
    changes = {
        "same": ("", ""),
        "narrowed": ("int, Sequence[int], None", "int, list[int], None"),
        "fewer": ('Literal["a", "b"]', 'Literal["a"]'),
        "widened": ('Literal["a", "b"]', "str"),
        "returns": ("-> bytes", "-> bytes | None"),
    }
    for name, (old, new) in changes.items():
        files = {**FILES, "pkg/ops.py": OPS.replace(old, new), "check.py": generated.text(PAGE)}
        save(tmp_path / name, files)
    save(
        tmp_path,
        {
            "pyrightconfig.json": json.dumps(
                {"typeCheckingMode": "off", "executionEnvironments": [{"root": name} for name in changes]}
            )
        },
    )
    command = [sys.executable, "-m", "pyright", "--outputjson", *(f"{name}/check.py" for name in changes)]
    found = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True).stdout)["generalDiagnostics"]
    failing = [error["file"].split("/")[-2] for error in found if error["severity"] == "error"]
    assert sorted(failing) == ["fewer", "narrowed", "returns", "widened"]


def test_a_signature_that_pyright_reads_otherwise_costs_only_its_own_calls(tmp_path):
    module = """
        from collections.abc import Callable
        def _loose(f: Callable[..., int]) -> Callable[..., int]: ...
        def _other(f: object) -> Callable[[int], str]: ...
        def plain(x: int) -> int: ...
        @_loose
        def loose(x: int) -> int: ...
        @_other
        def other(x: int) -> int: ...
    """
    result = run(tmp_path, Typetests(), {"m.py": module}, mode=Mode.HOLD, may_hold=True)
    assert result.written == {"plain": "1 accepted, 2 rejected", "loose": "1 accepted, 0 rejected"}
    assert [held.edit.subject for held in result.outcome.held] == ["other"]
    assert result.text("typetests/check_m.py").count("\ndef check_") == 2


def test_regenerating_follows_the_code_and_keeps_a_licence(tmp_path):
    first = run(tmp_path, Typetests(), {"m.py": "def f(x: int) -> int: ...\n"}).text("typetests/check_m.py")
    files = {"m.py": "def f(x: int) -> str: ...\n", "typetests/check_m.py": f"# Licence.\n{first}"}
    assert run(tmp_path, Typetests(), files).text("typetests/check_m.py") == f"# Licence.\n{first}".replace(
        "), int)", "), str)"
    )


def test_a_file_of_the_users_is_never_overwritten(tmp_path):
    result = run(tmp_path, Typetests(), {"m.py": "def f() -> int: ...\n", "typetests/check_m.py": "x = 1\n"})
    assert "not written by typetests" in result.left["f"] and not result.outcome.changes


def test_the_output_must_be_in_the_project(tmp_path):
    with pytest.raises(AnnotbotError, match="outside the project"):
        run(tmp_path, Typetests(), {"m.py": "def f() -> int: ...\n"}, typetests_output="../out")


def test_generated_files_do_not_change_the_path_that_the_next_run_takes(tmp_path):
    files = {
        "keys/__init__.py": "try:\n    has_key\nexcept NameError:\n    from .has_key import has_key\n",
        "keys/has_key.py": "def has_key(code: int) -> bool: ...\n",
    }
    save(tmp_path, files)
    command = [sys.executable, "-m", "annotbot", "typetests", ".", "--no-verify", "--no-cache"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert list(tmp_path.glob("typetests/*has_key.py"))
    assert subprocess.run([*command, "--check"], cwd=tmp_path, capture_output=True).returncode == 0
