"""Where new imports go: the future import, `TYPE_CHECKING`, and the block under it."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import takewhile

from annotbot.codemods.editing.header import header_end, split_docstring, top_line
from annotbot.codemods.editing.import_block import ImportBlock, import_runs
from annotbot.codemods.editing.import_order import ImportOrder
from annotbot.codemods.editing.lines import Lines, first_line
from annotbot.codemods.editing.namespace import Namespace
from annotbot.codemods.editing.statements import Imported, ImportNode, Statement
from annotbot.codemods.project.branches import is_type_checking
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Branch, FunctionNode, Import, Module
from annotbot.codemods.proposal import Splice

FUTURE_IMPORT = Statement("__future__", (Imported("annotations"),))
_Definition = FunctionNode | ast.ClassDef


class Placement:
    def __init__(self, project: Project, namespace: Namespace, lines: Lines) -> None:
        self._module = namespace.module
        self._namespace = namespace
        self._lines = lines
        self._limit = project.options.line_length
        self._project = project
        self._docstring, self._code = split_docstring(self._module.tree)

    @cached_property
    def _order(self) -> ImportOrder:
        return ImportOrder(self._project, self._module)

    @cached_property
    def can_add_future(self) -> bool:
        """Not where other code shares a line with the docstring, as nothing may come between the two."""
        opening = [*filter(None, [self._docstring]), *filter(is_future, self._code)]
        return all(map(self._lines.stands_alone, opening))

    def splices(self, future: bool, guarded: Iterable[Statement], first_use: int) -> list[Splice]:
        """`first_use` is the first line that needs the guarded imports."""
        guarded = sorted(guarded, key=self._order.key)
        before = list(takewhile(lambda node: (node.end_lineno or 0) < first_use, self._code))
        opening = list(takewhile(lambda node: not isinstance(node, _Definition), before))
        runs = list(import_runs(self._lines, opening))
        leading = runs[0] if runs and runs[0][0] is self._code[0] else []
        # Below `__all__` or a `sys.path` change, the imports are still the ones to join.
        main = next((run for run in runs if not all(map(is_future, run))), leading)
        blocks = [self._block(leading, header_end(self._lines))]
        if main is not leading:
            blocks.append(self._block(main, self._end_before(main[0])))
        if future:
            blocks[0].add(FUTURE_IMPORT)
        splices: list[Splice] = []
        guard: list[str] = []
        last = next((self._logical_end(node) for node in reversed(opening) if _holds_imports(node)), 0)
        if guarded and (existing := self._existing_guard(before)):
            node, run = existing
            blocks.append(self._block(run, node.test.end_lineno or 0))
            for statement in guarded:
                blocks[-1].add(statement)
        elif guarded:
            test, needed = self._guard_test(last)
            if needed:
                blocks[-1].add(needed)
            inner = self._block([], 0)
            for statement in guarded:
                inner.add(statement)
            guard = ["", f"if {test}:", *inner.new_lines(self._lines.indent_step)]
        if not leading and (fresh := blocks[0].new_lines("")):
            splices.append(self._at_top([*fresh, *([] if last else guard)]))
        splices += [splice for block in blocks for splice in block.splices()]
        if guard and last:
            splices.append(self._below(last, guard))
        return splices

    def _block(self, nodes: Sequence[ImportNode], floor: int) -> ImportBlock:
        return ImportBlock(self._lines, self._order, self._limit, nodes, floor)

    def _end_before(self, node: ast.stmt) -> int:
        return self._code[self._code.index(node) - 1].end_lineno or 0

    def _logical_end(self, node: ast.stmt) -> int:
        """The last line of the statement and of those that follow it after semicolons."""
        end = node.end_lineno or 0
        for other in self._code[self._code.index(node) + 1 :]:
            if other.lineno > end and not self._lines.text(end).endswith("\\"):
                break
            end = other.end_lineno or 0
        return end

    def _existing_guard(self, statements: Sequence[ast.stmt]) -> tuple[ast.If, list[ImportNode]] | None:
        for node in statements:
            if isinstance(node, ast.If) and is_type_checking(node.test) and not node.orelse:
                for run in import_runs(self._lines, node.body):
                    return node, run
        return None

    def _guard_test(self, last: int) -> tuple[str, Statement | None]:
        """What to write after `if`, and the import that this needs."""
        bound = {
            binding.dotted: name
            for name, (binding, *others) in self._module.bindings.items()
            if isinstance(binding, Import) and binding.branch is Branch.ALWAYS and binding.node.lineno <= last
            if all(isinstance(other, Import) and other.dotted == binding.dotted for other in others)
        }
        if "TYPE_CHECKING" in (bound.get("typing.TYPE_CHECKING"), bound.get("typing_extensions.TYPE_CHECKING")):
            return "TYPE_CHECKING", None
        if "typing" in bound:
            return f"{bound['typing']}.TYPE_CHECKING", None
        if self._namespace.can_bind_guard:
            return "TYPE_CHECKING", Statement("typing", (Imported("TYPE_CHECKING"),))
        alias = "_typing"
        while not self._namespace.is_free(self._module, alias):
            alias += "_"
        return f"{alias}.TYPE_CHECKING", Statement(None, (Imported("typing", alias),))

    def _at_top(self, new: list[str]) -> Splice:
        shares_line = self._docstring is not None and not self._lines.stands_alone(self._docstring)
        line = self._logical_end(self._code[0]) if shares_line else top_line(self._lines)
        return self._below(line, ["", *new] if line else new)

    def _below(self, line: int, new: list[str]) -> Splice:
        """Insert lines, and the blank lines that the code after them needs."""
        lines = self._lines
        following = next(node for node in self._code if first_line(node) > line)
        blank = len(list(takewhile(lambda n: not lines.text(n).strip(), range(line + 1, first_line(following)))))
        wanted = 2 if isinstance(following, _Definition) else 1
        text = lines.newline(max(line, 1)).join([*new, *[""] * (wanted - blank), ""])
        return Splice(lines.start(line + 1), lines.start(line + 1), text)


def is_future(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def has_future_import(module: Module) -> bool:
    return any(isinstance(b, Import) and b.source == "__future__" for b in module.bindings.get("annotations", ()))


def _holds_imports(node: ast.stmt) -> bool:
    """An import, or a `try` or `if` that opens with one and defines nothing."""
    if isinstance(node, ast.Try | ast.If) and isinstance(node.body[0], ImportNode):
        return not any(isinstance(inner, _Definition) for inner in ast.walk(node))
    return isinstance(node, ImportNode)
