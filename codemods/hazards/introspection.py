"""The project reads annotations itself. Each such place is followed back to the definitions that can arrive there."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from annotbot.codemods.hazards import readers
from annotbot.codemods.hazards.handling import ANNOTATION_FIELDS, SIGNATURE_FIELDS, Handling, Read, is_copied, runs_text
from annotbot.codemods.hazards.kinds import Foreign, Instance, Signature, Value
from annotbot.codemods.hazards.origins import Origins
from annotbot.codemods.hazards.readers import CALLED, ITSELF, READING_PACKAGES, TELLING_METHODS
from annotbot.codemods.hazards.syntax import arguments_of, puts
from annotbot.codemods.hazards.values import Evaluation, Values
from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.facts import Extractor
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Function, Module, Scope

_READER_NAMES = {
    "get_type_hints",
    "get_annotations",
    "getargspec",
    "to_static",
    "script",
    "custom_op",
    "jit",
    "builds",
    *TELLING_METHODS,
}
_INSPECTS = re.compile(rb"\b(inspect|signature|parameters|empty)\b")
#: They read annotations only through a few names, and are called all over the projects that use them.
_MOSTLY_HARMLESS = {package for package in READING_PACKAGES if not readers.listed_reader(package)} - {"pydantic"}
_WORDS = re.compile(
    rb"annotat|signature|" + "|".join(sorted(_READER_NAMES | READING_PACKAGES - _MOSTLY_HARMLESS)).encode()
)


class _FieldRead(NamedTuple):
    node: ast.expr
    #: What the annotations are taken from.
    source: ast.expr
    #: It counts only if `source` is an `inspect` signature.
    of_signature: bool
    #: A signature is only turned into text.
    shows: bool = False


def _field_reads(module: Module) -> Iterator[_FieldRead]:
    """Each expression that may give annotations."""
    fields = ANNOTATION_FIELDS | SIGNATURE_FIELDS if _INSPECTS.search(module.source.data) else ANNOTATION_FIELDS
    for node in module.source.nodes(ast.Attribute):
        if node.attr in fields and isinstance(node.ctx, ast.Load):
            yield _FieldRead(node, node.value, node.attr in SIGNATURE_FIELDS)
    for call in module.source.nodes(ast.Call):
        match call:
            case ast.Call(ast.Name(id="getattr"), [owner, ast.Constant(value="__annotations__"), *_]):
                yield _FieldRead(call, owner, of_signature=False)
            case ast.Call(ast.Name(id="str" | "repr" | "print"), [shown]) if _is_signature(shown):
                yield _FieldRead(call, shown, of_signature=True, shows=True)
            case _:
                pass
    for formatted in module.source.nodes(ast.FormattedValue):
        if _is_signature(formatted.value):
            yield _FieldRead(formatted, formatted.value, of_signature=True, shows=True)
    for comparison in module.source.nodes(ast.Compare):
        for side in (comparison.left, *comparison.comparators):
            compared = side.args[0] if isinstance(side, ast.Call) and last_name(side) == "str" and side.args else side
            if _is_signature(compared) and isinstance(comparison.ops[0], ast.Eq | ast.NotEq):
                yield _FieldRead(comparison, compared, of_signature=True)


def _is_signature(node: ast.expr) -> bool:
    return last_name(node) in ("signature", "sig", "getfullargspec")


def _reader_calls(module: Module) -> list[ast.Call]:
    """The calls that may go to a reader in the table."""
    aliases = module.source.nodes(ast.alias)
    imported = {alias.name for alias in aliases} | {node.module or "" for node in module.source.nodes(ast.ImportFrom)}
    packages = {name.partition(".")[0] for name in imported} - {module.name.partition(".")[0]}
    calls = module.source.nodes(ast.Call)
    if packages & READING_PACKAGES - _MOSTLY_HARMLESS:
        return calls
    names = _READER_NAMES | {alias.asname for alias in aliases if alias.name in _READER_NAMES}
    return [call for call in calls if last_name(call.func) in names]


def _overrides(module: Module) -> list[tuple[Scope, ast.expr]]:
    """What is put in a FastAPI app's `dependency_overrides`."""
    if b"dependency_overrides" not in module.source.data:
        return []
    nodes = (*module.source.nodes(ast.Assign), *module.source.nodes(ast.Call))
    found = (value for node in nodes for holder, value in puts(node) if last_name(holder) == "dependency_overrides")
    return [(module.scope_at(value), value) for value in found]


def _introspects(module: Module) -> bool:
    if _WORDS.search(module.source.data) is None:
        return False
    return any(_field_reads(module)) or bool(_reader_calls(module) or _overrides(module))


_INTROSPECTS = Extractor("introspects", bool, _introspects)


class Introspection:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._values = project.view(Values)
        #: For a module, the reads are of everything in it.
        self.reads: dict[Scope, list[Read]] = defaultdict(list)
        for path, introspects in project.facts(_INTROSPECTS).items():
            if introspects and (module := project.module_at(path)):
                self._follow_fields(module)
                self._follow_calls(module)

    def _follow_fields(self, module: Module) -> None:
        for field in _field_reads(module):
            scope = module.scope_at(field.node)
            if not is_copied(self._values.syntax.parent(scope, field.node)):
                # A helper that displays any object, as `help` does, is meant to show annotations.
                evaluation = Evaluation if field.shows and not runs_text(module) else Origins
                found = evaluation(self._values).expression(scope, field.source)
                if field.of_signature:
                    found = [value.of for value in found if isinstance(value, Signature)]
                self._record(found, Read(scope.fullname, readers.HINTS, CALLED if field.of_signature else ITSELF))

    def _follow_calls(self, module: Module) -> None:
        handling = self._project.view(Handling)
        for scope, override in _overrides(module):
            read = Read("fastapi", readers.SIGNATURE, CALLED)
            self._record(Origins(self._values).expression(scope, override), read)
        for call in _reader_calls(module):
            scope = module.scope_at(call)
            callees = [callee for callee in self._values.of(scope, call.func) if isinstance(callee, Foreign)]
            for read in handling.given(scope, [*callees], call, None, ITSELF):
                if isinstance(read, Read) and read.reader is not readers.UNREADABLE:
                    for argument in arguments_of(call) or self._declared_dependency(scope, call):
                        # Source readers sit deep in frameworks, where nearly anything might arrive.
                        evaluation = Evaluation if read.reader in (readers.SOURCE, readers.TO_STATIC) else Origins
                        self._record(evaluation(self._values).expression(scope, argument), read)

    def _declared_dependency(self, scope: Scope, call: ast.Call) -> list[ast.expr]:
        """A bare `Depends()` stands for the class that its parameter is annotated with."""
        outer = self._values.syntax.parent(scope, call) if last_name(call) == "Depends" else None
        if isinstance(outer, ast.Tuple):
            return outer.elts[:1]
        functions = [child for child in scope.children if isinstance(child, Function) and child.node.args is outer]
        parameters = [p for function in functions for p in function.parameters if function.defaults.get(p.arg) is call]
        return [parameter.annotation for parameter in parameters if parameter.annotation]

    def _record(self, found: Sequence[Value], read: Read) -> None:
        for value in found:
            definition = value.cls if isinstance(value, Instance) else value
            if isinstance(definition, Module | Class | Function) and read not in self.reads[definition]:
                self.reads[definition].append(read)
