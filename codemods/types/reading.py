"""Annotations as types, and what aliases and type variables stand for."""

from __future__ import annotations

import ast

from annotbot.codemods.errors import SourceError
from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import parse
from annotbot.codemods.project.symbols import Class, Import, Scope, Symbol, Variable
from annotbot.codemods.types.model import (
    ANY,
    BOOL,
    ELLIPSIS,
    NEVER,
    NONE,
    OBJECT,
    PARAMETERS,
    SELF,
    STR,
    UNION,
    Type,
    literal,
    optional,
    union,
    walk,
)

_TYPING_MODULES = {"typing", "typing_extensions", "_collections_abc", "collections.abc"}
_FORMS = {
    "Any": ANY,
    "Callable": Type("typing:Callable"),
    "Self": SELF,
    "NoReturn": NEVER,
    "Never": NEVER,
    "LiteralString": STR,
    "Text": STR,
    "TypeGuard": BOOL,
    "TypeIs": BOOL,
    **{name: Type(f"builtins:{name.lower()}") for name in ("List", "Dict", "Set", "FrozenSet", "Tuple", "Type")},
    **{name: Type(f"collections:{name.lower()}") for name in ("DefaultDict", "Deque")},
    **{name: Type(f"collections:{name}") for name in ("OrderedDict", "Counter", "ChainMap")},
    "ContextManager": Type("contextlib:AbstractContextManager"),
    "Pattern": Type("re:Pattern"),
    "Match": Type("re:Match"),
}
_TRANSPARENT = {"Annotated", "ClassVar", "Final", "Required", "NotRequired", "InitVar", "ReadOnly"}
_VARIABLE_MAKERS = {"TypeVar", "ParamSpec", "TypeVarTuple"}


def substitute(type_: Type, values: dict[str, Type]) -> Type:
    if not type_.args:
        return values.get(type_.name, type_)
    arguments = tuple(substitute(argument, values) for argument in type_.args)
    return union(arguments) if type_.name == UNION else Type(type_.name, arguments)


class TypeReader:
    """Use it through `project.view`. Whatever cannot be read is `ANY`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._symbols: dict[str, Symbol | None] = {}
        self._read: dict[ast.expr, Type] = {}
        self._expanded: dict[Type, Type] = {}

    def named(self, symbol: Symbol) -> Type:
        name = f"{symbol.module.name}:{symbol.qualname}"
        self._symbols.setdefault(name, symbol)
        return Type(name)

    def symbol(self, type_: Type) -> Symbol | None:
        """The class, alias or type variable that a type names."""
        if type_.name not in self._symbols:
            module = self._project.find(type_.module) if type_.is_named else None
            self._symbols[type_.name] = self._project.names.descend(module, type_.qualname.split("."))
        return self._symbols[type_.name]

    def class_of(self, type_: Type) -> Class | None:
        symbol = self.symbol(type_)
        return symbol if isinstance(symbol, Class) and type_ != ANY else None

    def is_variable(self, type_: Type) -> bool:
        symbol = self.symbol(type_)
        return isinstance(symbol, Variable) and _is_type_variable(symbol)

    def variables(self, type_: Type) -> list[Type]:
        return list(dict.fromkeys(part for part in walk(type_) if not part.args and self.is_variable(part)))

    def read(self, scope: Scope, node: ast.expr) -> Type:
        """Aliases stay as they are written; see `expand`."""
        if node not in self._read:
            self._read[node] = ANY
            self._read[node] = self._expression(scope, node)
        return self._read[node]

    def read_text(self, scope: Scope, text: str) -> Type:
        try:
            statement = parse(f"({text}\n)").body[0]
        except SourceError:
            return ANY
        return self._expression(scope, statement.value) if isinstance(statement, ast.Expr) else ANY

    def of_symbol(self, symbol: Symbol | None) -> Type:
        """The type that the symbol stands for in an annotation."""
        if symbol is None:
            return ANY
        if symbol.module.name in _TYPING_MODULES and symbol.name in _FORMS:
            return _FORMS[symbol.name]
        if isinstance(symbol, Class):
            return ANY if symbol.is_local else NONE if symbol.fullname == "types.NoneType" else self.named(symbol)
        if isinstance(symbol, Variable) and (_is_type_variable(symbol) or is_alias(symbol) or new_type_base(symbol)):
            return self.named(symbol)
        return ANY

    def expand(self, type_: Type) -> Type:
        """With every alias replaced by its definition. Where an alias recurs inside itself, it is `ANY`."""
        found = self._expanded.get(type_)
        if found is None:
            found = self._expanded[type_] = self._expand(type_, ())
        return found

    def _expand(self, type_: Type, open_aliases: tuple[str, ...]) -> Type:
        arguments = tuple(self._expand(argument, open_aliases) for argument in type_.args)
        if type_.name == UNION:
            return union(arguments)
        symbol = self.symbol(type_) if type_.is_named and type_ != ANY else None
        if not isinstance(symbol, Variable) or symbol.value is None or not is_alias(symbol):
            return Type(type_.name, arguments)
        if type_.name in open_aliases or len(open_aliases) > 8:
            return ANY
        value = self.read(symbol.scope, symbol.value)
        names = [variable.name for variable in self.variables(value)]
        values = dict.fromkeys(names, ANY) | dict(zip(names, arguments, strict=False))
        return substitute(self._expand(value, (*open_aliases, type_.name)), values)

    def _expression(self, scope: Scope, node: ast.expr) -> Type:
        match node:
            case ast.Name() | ast.Attribute():
                return self._name(scope, node)
            case ast.Constant(value=value):
                if isinstance(value, str):
                    return self.read_text(scope, value)
                return NONE if value is None else ELLIPSIS if value is ... else ANY
            case ast.BinOp(left, ast.BitOr(), right):
                return union((self._expression(scope, left), self._expression(scope, right)))
            case ast.List(items):
                return Type(PARAMETERS, tuple(self._expression(scope, item) for item in items))
            case ast.Subscript(head, index):
                return self._subscript(scope, head, index.elts if isinstance(index, ast.Tuple) else [index])
            case _:
                return ANY

    def _name(self, scope: Scope, node: ast.expr) -> Type:
        names = self._project.names
        symbol = names.resolve(scope, node)
        found = self.of_symbol(symbol)
        if found == ANY and scope.parent is not None and isinstance(node, ast.Name):
            return self._name(scope.parent, node)  # A method or a parameter can share a type's name.
        if symbol is None and isinstance(node, ast.Name) and isinstance(b := names.binding(scope, node.id), Import):
            return _FORMS.get(b.attribute or "", ANY) if b.source in _TYPING_MODULES else ANY
        return found

    def _subscript(self, scope: Scope, head: ast.expr, items: list[ast.expr]) -> Type:
        form = (self._project.names.dotted(scope, head) or "").rpartition(".")[2]
        if form == "Literal":
            return union(self._literal(scope, item) for item in items)
        arguments = tuple(self._expression(scope, item) for item in items)
        if form == "Union":
            return union(arguments)
        if form == "Optional" or form in _TRANSPARENT:
            return ANY if not arguments else optional(arguments[0]) if form == "Optional" else arguments[0]
        base = self._expression(scope, head)
        if base in (ANY, BOOL, OBJECT) or not base.is_named:
            return base
        return Type(base.name, arguments or (Type(PARAMETERS),))

    def _literal(self, scope: Scope, node: ast.expr) -> Type:
        match node:
            case ast.Constant(value=str() | bytes() | int() as value):
                return literal(value)
            case ast.UnaryOp(ast.USub(), ast.Constant(value=int(number))):
                return literal(-number)
            case ast.Attribute(value=enumeration):
                return self._expression(scope, enumeration)
            case _:
                return self._expression(scope, node)


def _is_type_variable(variable: Variable) -> bool:
    return isinstance(variable.value, ast.Call) and last_name(variable.value) in _VARIABLE_MAKERS


def new_type_base(variable: Variable) -> ast.expr | None:
    match variable.value:
        case ast.Call(args=[_, base]) if last_name(variable.value) == "NewType":
            return base
        case _:
            return None


def is_alias(variable: Variable) -> bool:
    if variable.annotation is not None:
        return variable.value is not None and last_name(variable.annotation) == "TypeAlias"
    value = variable.value
    shaped = isinstance(value, ast.Subscript) or (isinstance(value, ast.BinOp) and isinstance(value.op, ast.BitOr))
    name = variable.name.lstrip("_")
    return shaped and variable.scope.parent is None and name[:1].isupper() and (not name.isupper() or len(name) < 4)
