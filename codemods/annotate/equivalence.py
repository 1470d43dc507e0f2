"""What `annotate` may change: it adds annotations, and the imports that they need."""

from __future__ import annotations

import ast
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

from annotbot.codemods.errors import SourceError
from annotbot.codemods.project.branches import is_type_checking
from annotbot.codemods.project.source import line_starts, shared_tree

#: Importing these has no effect on a program, so new imports of them need no guard.
_INERT_MODULES = {"__future__", "typing", "collections.abc"}
_ANNOTATION_FIELDS = {"annotation", "returns"}
#: Their decorators lie before their first line.
_DECORATED = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_Imported = tuple[str, str, str | None]


class _Differs(Exception):
    pass


def difference(before: str, after: str) -> str | None:
    """What else has changed, if anything."""
    try:
        old, new = shared_tree(before), shared_tree(after)
        _Comparison(before, after).block(old.body, new.body, guarded=False, top=True)
    except (SourceError, _Differs) as error:
        return str(error)
    error = _compile_error(new)
    return error if error and not _compile_error(old) else None


def _compile_error(tree: ast.Module) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(tree, "<edited>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError) as error:
        return f"it does not compile: {error}"
    return None


class _Comparison:
    def __init__(self, before: str, after: str) -> None:
        self._texts = [(text, [*line_starts(text), len(text)]) for text in (before, after)]

    def _is_untouched(self, old: ast.stmt, new: ast.stmt) -> bool:
        """The same text in the same columns is the same statement. This spares a walk of nearly every node."""
        old_text, new_text = (
            (node.col_offset, node.end_col_offset, text[starts[node.lineno - 1] : starts[node.end_lineno or 0]])
            for node, (text, starts) in zip((old, new), self._texts, strict=True)
        )
        return old_text == new_text and not isinstance(old, _DECORATED)

    def block(self, old: list[ast.stmt], new: list[ast.stmt], guarded: bool, top: bool = False) -> None:
        """The old statements must all be there, in order. Between them only imports may be new."""
        position = 0
        imports: Counter[_Imported] = Counter()
        for statement in old:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                imports.update(_imported(statement))
                continue
            position = _pass_imports(new, position, imports, statement, guarded, top)
            if position == len(new):
                raise _Differs(f"the statement at line {statement.lineno} is gone")
            if not self._is_untouched(statement, new[position]):
                self._nodes(statement, new[position], statement.lineno)
            position += 1
        position = _pass_imports(new, position, imports, None, guarded, top)
        if position < len(new):
            raise _Differs(f"a statement is new at line {new[position].lineno}")
        if old and _is_docstring(old[0]) and not _is_docstring(new[0]):
            raise _Differs("the docstring is no longer first")

    def _nodes(self, old: Any, new: Any, line: int) -> None:
        kind: type = old.__class__
        if kind is ast.Assign and new.__class__ is ast.AnnAssign and isinstance(new.target, ast.Attribute):
            self._nodes([old.targets, old.value], [[new.target], new.value], line)
            _check_annotation(new.annotation, line)
        elif kind is not new.__class__:
            raise _Differs(f"the code at line {line} differs")
        elif kind is list:
            if len(old) != len(new):
                raise _Differs(f"the code at line {line} differs")
            for pair in zip(old, new, strict=True):
                self._nodes(*pair, line)
        elif isinstance(old, ast.AST):
            for name in old._fields:
                before: Any = getattr(old, name)
                after: Any = getattr(new, name)
                if name in _ANNOTATION_FIELDS and before is None and after is not None:
                    _check_annotation(after, line)
                elif name in ("body", "orelse", "finalbody") and not isinstance(old, ast.Lambda | ast.IfExp):
                    guarded = name == "body" and isinstance(old, ast.If) and is_type_checking(old.test)
                    self.block(getattr(old, name), getattr(new, name), guarded)
                elif before is not after and name != "ctx":
                    self._nodes(before, after, line)
        elif old != new:
            raise _Differs(f"the code at line {line} differs")


def _pass_imports(
    new: list[ast.stmt], position: int, old: Counter[_Imported], until: ast.stmt | None, guarded: bool, top: bool
) -> int:
    """Match a run of imports against the old ones, which it uses up. Returns the position after the run."""
    order: list[_Imported] = []
    expected = list(old)
    while position < len(new):
        statement = new[position]
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for entry in _imported(statement):
                if old[entry]:
                    old[entry] -= 1
                    order.append(entry)
                elif not guarded and not (top and _is_inert(entry)):
                    raise _Differs(f"{entry[1]} would be imported at run time")
        elif not (_is_import_guard(statement) and not _continues(until, statement)):
            break
        position += 1
    if +old:
        raise _Differs(f"the import of {next(iter(+old))[1]} is gone")
    if not guarded and _modules(order) != _modules(expected):
        raise _Differs("the imports are in another order")
    old.clear()
    return position


def _imported(statement: ast.Import | ast.ImportFrom) -> Iterator[_Imported]:
    source = "." * statement.level + (statement.module or "") if isinstance(statement, ast.ImportFrom) else ""
    return ((source, alias.name, alias.asname) for alias in statement.names)


def _modules(entries: list[_Imported]) -> list[str]:
    return list(dict.fromkeys(source or name for source, name, _ in entries))


def _is_inert(entry: _Imported) -> bool:
    source, name, _ = entry
    if source == "__future__":
        return name == "annotations"
    return (source or name) in _INERT_MODULES and name != "*"


def _is_import_guard(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.If) or not is_type_checking(statement.test) or statement.orelse:
        return False
    return all(isinstance(inner, ast.Import | ast.ImportFrom) for inner in statement.body)


def _continues(old: ast.stmt | None, guard: ast.stmt) -> bool:
    """Whether this `if TYPE_CHECKING:` is the old one that comes next, and not a new one before it."""
    if old is None or not _is_import_guard(old):
        return False
    kept, present = (
        {e for s in ast.walk(b) if isinstance(s, ast.Import | ast.ImportFrom) for e in _imported(s)}
        for b in (old, guard)
    )
    return kept <= present


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(getattr(statement.value, "value", None), str)


def _check_annotation(annotation: ast.expr, line: int) -> None:
    if any(
        isinstance(node, ast.Call | ast.NamedExpr | ast.Lambda | ast.Await | ast.Yield) for node in ast.walk(annotation)
    ):
        raise _Differs(f"the annotation at line {line} would run code")
