"""What a module's statements bind. Symbols compare by identity, and belong to one `Project`."""

from __future__ import annotations

import ast
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Flag, StrEnum, auto
from functools import cached_property
from pathlib import Path

from annotbot.codemods.project.branches import is_type_checking, last_name, name_parts, static_truth
from annotbot.codemods.project.source import Located, Source

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


class Origin(StrEnum):
    PROJECT = "project"
    INSTALLED = "installed"
    STANDARD = "standard"


class Branch(Flag):
    """Where in its scope a binding stands."""

    ALWAYS = 0
    #: In an `if`, `try`, loop or `match`.
    CONDITIONAL = auto()
    #: Under `if TYPE_CHECKING:`, so not bound at run time.
    GUARDED = auto()
    #: In an `except` clause.
    FALLBACK = auto()
    #: In a branch that a checker skips: another version or platform, or the `else` of `TYPE_CHECKING`.
    UNCHECKED = auto()


@dataclass(frozen=True, eq=False)
class Import:
    scope: Scope
    #: The name that it binds; `*` for a star import.
    name: str
    #: Absolute. For `import a.b` it is `a`; for `import a.b as c`, `a.b`.
    source: str
    #: The name taken from `source`, in a `from` import.
    attribute: str | None
    node: ast.Import | ast.ImportFrom
    alias: ast.alias
    branch: Branch

    @property
    def dotted(self) -> str:
        return f"{self.source}.{self.attribute}" if self.attribute else self.source


@dataclass(frozen=True, eq=False)
class Variable:
    """An assigned name, a loop or `with` target, or a parameter."""

    scope: Scope
    name: str
    node: ast.stmt | ast.arg | ast.ExceptHandler
    #: Set where the name alone takes the whole value.
    value: ast.expr | None
    annotation: ast.expr | None
    branch: Branch

    @property
    def module(self) -> Module:
        return self.scope.module

    @property
    def qualname(self) -> str:
        return self.scope.qualify(self.name)

    @property
    def fullname(self) -> str:
        return f"{self.module.name}.{self.qualname}"


class Scope:
    module: Module
    parent: Scope | None
    name: str
    qualname: str
    body: list[ast.stmt]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.fullname}>"

    @property
    def fullname(self) -> str:
        return f"{self.module.name}.{self.qualname}" if self.qualname else self.module.name

    def qualify(self, name: str) -> str:
        return f"{self.qualname}.{name}" if self.qualname else name

    @cached_property
    def bindings(self) -> dict[str, list[Binding]]:
        """Every binding of each name, in source order. Star imports are under `*`."""
        found: dict[str, list[Binding]] = {}
        for binding in self._own_bindings():
            found.setdefault(binding.name, []).append(binding)
        return found

    def _own_bindings(self) -> Iterator[Binding]:
        return _bindings(self, self.body, Branch.ALWAYS)

    @cached_property
    def children(self) -> list[Class | Function]:
        found = [b for group in self.bindings.values() for b in group if isinstance(b, Class | Function)]
        return sorted(found, key=lambda child: child.node.lineno)

    def descendants(self) -> Iterator[Class | Function]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def binding(self, name: str) -> Binding | None:
        """The one binding that a type checker would go by."""
        group = self.bindings.get(name)
        if group is None:
            return None
        return group[0] if len(group) == 1 else max(enumerate(group), key=_standing)[1]


class Module(Scope):
    def __init__(self, name: str, source: Source, origin: Origin, version: tuple[int, int]) -> None:
        self.module = self
        self.parent = None
        self.name = name
        self.qualname = ""
        self.source = source
        self.path: Path = source.path
        self.origin = origin
        self.version = version
        self.tree = source.tree
        self.body = self.tree.body
        self.is_stub = self.path.suffix == ".pyi"
        #: A namespace package has its directory as its path, and no statements.
        self.is_package = self.path.stem == "__init__" or self.path.suffix not in (".py", ".pyi")

    @cached_property
    def functions(self) -> list[Function]:
        """All of them, methods and nested ones too, in source order."""
        return [scope for scope in self.descendants() if isinstance(scope, Function)]

    @cached_property
    def classes(self) -> list[Class]:
        return [scope for scope in self.descendants() if isinstance(scope, Class)]

    def absolute(self, node: ast.ImportFrom) -> str:
        """The name of the module that a `from` statement imports from."""
        if not node.level:
            return node.module or ""
        parts = self.name.split(".")
        kept = parts[: max(len(parts) - node.level + self.is_package, 0)]
        return ".".join([*kept, *filter(None, [node.module])])

    def scope_at(self, node: Located) -> Scope:
        """The innermost scope whose body holds the node. Decorators and defaults belong to the scope around."""
        scope: Scope = self
        while index := bisect_right(scope.children, node.lineno, key=lambda child: child.node.lineno):
            child = scope.children[index - 1]
            first = child.body[0]
            start = min([first, *getattr(first, "decorator_list", ())], key=lambda n: n.lineno)
            if node.lineno > (child.node.end_lineno or 0):
                break
            if (node.lineno, node.col_offset) < (start.lineno, start.col_offset):
                break
            scope = child
        return scope

    @cached_property
    def export_parts(self) -> list[str | ast.expr] | None:
        """`__all__` as written: names, and expressions that are not literal. `Project.exports` resolves it."""
        if "__all__" not in self.bindings:
            return None
        parts: list[str | ast.expr] = []
        for statement in _statements(self.body, self.version):
            match statement:
                case ast.Assign(targets=[ast.Name(id="__all__")], value=value):
                    added = list(_export_parts(value))
                    kept = [p for p in added if not (isinstance(p, ast.Name) and p.id == "__all__")]
                    parts = parts + kept if len(kept) < len(added) else kept
                case (
                    ast.AugAssign(target=ast.Name(id="__all__"), value=value)
                    | ast.AnnAssign(target=ast.Name(id="__all__"), value=ast.expr() as value)
                    | ast.Expr(ast.Call(ast.Attribute(ast.Name(id="__all__"), "extend" | "append"), [value]))
                ):
                    parts += _export_parts(value)
                case ast.ImportFrom(names=names) if any((a.asname or a.name) == "__all__" for a in names):
                    parts = [ast.Name("__all__", ast.Load())]
                case _:
                    pass
        return parts


class _Definition(Scope):
    def __init__(self, parent: Scope, node: ast.ClassDef | FunctionNode, branch: Branch) -> None:
        self.module = parent.module
        self.parent = parent
        self.scope = parent
        self.name = node.name
        self.qualname = parent.qualify(node.name)
        self.body = node.body
        self.branch = branch
        #: The last name of each decorator: `property`, `setter`, `overload`.
        self.decorators = frozenset(map(last_name, node.decorator_list))
        #: Defined inside a function, so it has no importable name.
        self.is_local: bool = isinstance(parent, Function) or (isinstance(parent, Class) and parent.is_local)


class Class(_Definition):
    def __init__(self, parent: Scope, node: ast.ClassDef, branch: Branch) -> None:
        super().__init__(parent, node, branch)
        self.node = node


class Function(_Definition):
    def __init__(self, parent: Scope, node: FunctionNode, branch: Branch) -> None:
        super().__init__(parent, node, branch)
        self.node = node
        self.owner = parent if isinstance(parent, Class) else None

    @cached_property
    def parameters(self) -> list[ast.arg]:
        """In the order written, the receiver included."""
        a = self.node.args
        return [p for p in (*a.posonlyargs, *a.args, a.vararg, *a.kwonlyargs, a.kwarg) if p is not None]

    @cached_property
    def defaults(self) -> dict[str, ast.expr]:
        a = self.node.args
        positional = zip(reversed([*a.posonlyargs, *a.args]), reversed(a.defaults), strict=False)
        pairs = [*positional, *zip(a.kwonlyargs, a.kw_defaults, strict=True)]
        return {parameter.arg: default for parameter, default in pairs if default is not None}

    @cached_property
    def receiver(self) -> ast.arg | None:
        """The `self` or `cls` parameter."""
        positional = [*self.node.args.posonlyargs, *self.node.args.args]
        bound = self.owner is not None and ("staticmethod" not in self.decorators or self.name == "__new__")
        return positional[0] if bound and positional else None

    @property
    def is_property(self) -> bool:
        return not self.is_accessor and any(name.endswith("property") for name in self.decorators)

    @property
    def is_accessor(self) -> bool:
        """A property's setter or deleter."""
        return "setter" in self.decorators or "deleter" in self.decorators

    def _own_bindings(self) -> Iterator[Binding]:
        for parameter in self.parameters:
            yield Variable(self, parameter.arg, parameter, None, parameter.annotation, Branch.ALWAYS)
        yield from super()._own_bindings()


Binding = Class | Function | Import | Variable
Symbol = Module | Class | Function | Variable


def _standing(numbered: tuple[int, Binding]) -> tuple[bool, bool, bool, bool, bool, int]:
    position, binding = numbered
    declared = not isinstance(binding, Variable) or binding.annotation is not None
    accessor = isinstance(binding, Function) and binding.is_accessor
    always = binding.branch is Branch.ALWAYS
    return (
        Branch.UNCHECKED not in binding.branch,
        Branch.FALLBACK not in binding.branch,
        not accessor,
        declared,
        always,
        position if always and declared else -position,
    )


def _blocks(node: ast.stmt, version: tuple[int, int]) -> Iterator[tuple[list[ast.stmt], Branch]]:
    """A compound statement's blocks."""
    if isinstance(node, ast.If):
        truth = static_truth(node.test, version)
        guard = Branch.GUARDED if is_type_checking(node.test) else Branch.ALWAYS
        yield node.body, Branch.CONDITIONAL | guard | (Branch.UNCHECKED if truth is False else Branch.ALWAYS)
        negated = isinstance(node.test, ast.UnaryOp) and is_type_checking(node.test.operand)
        guard = Branch.GUARDED if negated else Branch.ALWAYS
        yield node.orelse, Branch.CONDITIONAL | guard | (Branch.UNCHECKED if truth is True else Branch.ALWAYS)
    elif isinstance(node, ast.Try | ast.TryStar):
        yield node.body, Branch.CONDITIONAL
        yield from ((handler.body, Branch.CONDITIONAL | Branch.FALLBACK) for handler in node.handlers)
        yield node.orelse, Branch.CONDITIONAL
        yield node.finalbody, Branch.ALWAYS
    elif isinstance(node, ast.For | ast.AsyncFor | ast.While):
        yield node.body + node.orelse, Branch.CONDITIONAL
    elif isinstance(node, ast.With | ast.AsyncWith):
        yield node.body, Branch.ALWAYS
    elif isinstance(node, ast.Match):
        yield from ((case.body, Branch.CONDITIONAL) for case in node.cases)


def _statements(body: list[ast.stmt], version: tuple[int, int]) -> Iterator[ast.stmt]:
    for node in body:
        yield node
        for block, branch in _blocks(node, version):
            if Branch.UNCHECKED not in branch:
                yield from _statements(block, version)


_BINDS_NOTHING = {ast.Expr, ast.Return, ast.Raise, ast.Assert, ast.Pass, ast.Continue, ast.Break}


def _bindings(scope: Scope, body: list[ast.stmt], branch: Branch) -> Iterator[Binding]:
    for node in body:
        if type(node) in _BINDS_NOTHING:
            continue
        if isinstance(node, ast.Assign):
            for target in node.targets:
                yield from _targets(scope, target, node, node.value, branch)
        elif isinstance(node, FunctionNode):
            yield Function(scope, node, branch)
        elif isinstance(node, ast.ClassDef):
            yield Class(scope, node, branch)
        elif isinstance(node, ast.ImportFrom):
            source = scope.module.absolute(node)
            yield from (Import(scope, a.asname or a.name, source, a.name, node, a, branch) for a in node.names)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                source = alias.name if alias.asname else alias.name.partition(".")[0]
                yield Import(scope, alias.asname or source, source, None, node, alias, branch)
        elif type(node).__name__ == "TypeAlias":  # `type X = ...`, which only Python 3.12 and later can parse.
            yield from _targets(scope, vars(node)["name"], node, None, branch)
        elif isinstance(node, ast.AnnAssign):
            if isinstance(node.target, ast.Name):
                yield Variable(scope, node.target.id, node, node.value, node.annotation, branch)
        else:
            if isinstance(node, ast.AugAssign | ast.For | ast.AsyncFor):
                yield from _targets(scope, node.target, node, None, branch)
            elif isinstance(node, ast.With | ast.AsyncWith):
                for item in node.items:
                    yield from _targets(scope, item.optional_vars, node, None, branch)
            elif isinstance(node, ast.Try | ast.TryStar):
                yield from (Variable(scope, h.name, h, None, None, Branch.FALLBACK) for h in node.handlers if h.name)
            for block, inner in _blocks(node, scope.module.version):
                yield from _bindings(scope, block, branch | inner)


def _targets(
    scope: Scope, target: ast.expr | None, node: ast.stmt, value: ast.expr | None, branch: Branch
) -> Iterator[Variable]:
    if isinstance(target, ast.Name):
        yield Variable(scope, target.id, node, value, None, branch)
    elif isinstance(target, ast.Starred):
        yield from _targets(scope, target.value, node, None, branch)
    elif isinstance(target, ast.Tuple | ast.List):
        for element in target.elts:
            yield from _targets(scope, element, node, None, branch)


def _export_parts(value: ast.expr) -> Iterator[str | ast.expr]:
    match value:
        case ast.Constant(value=str(name)):
            yield name
        case ast.List(elts=elements) | ast.Tuple(elts=elements):
            for element in elements:
                yield from _export_parts(element)
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            yield from _export_parts(left)
            yield from _export_parts(right)
        case ast.Starred(value=inner) | ast.Call(ast.Name(id="list" | "tuple" | "sorted"), [inner]):
            yield from _export_parts(inner)
        case ast.Call(ast.Attribute(value=inner, attr="copy")) if name_parts(inner):
            yield inner
        case _:
            yield value
