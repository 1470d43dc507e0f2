"""TorchScript compiles annotations, in a scripted function and in everything that it calls.

A bare parameter is a Tensor to it, it knows few types, and it cannot see an import under `TYPE_CHECKING`. Any
`forward` may be scripted from outside the project, so those keep to the types that it accepts.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from annotbot.codemods.hazards.kinds import Foreign, Instance, Value
from annotbot.codemods.hazards.readers import TORCHSCRIPT
from annotbot.codemods.hazards.reading import Reading
from annotbot.codemods.hazards.syntax import own_nodes
from annotbot.codemods.hazards.values import Values
from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Branch, Class, Function, Import, Module, Origin
from annotbot.codemods.slots import Kind, Slot
from annotbot.codemods.types.model import BOOL, FLOAT, INT, NONE, STR, Type

_SCRIPTS = re.compile(rb"jit\.(_?script|export|ScriptModule)|\bjit import|_jit_internal|is_scripting")
#: Their bodies stay Python; only the signature is compiled.
_NOT_COMPILED = {"ignore", "unused"}
_UNSUPPORTED = (ast.Try, ast.Import, ast.ImportFrom, ast.Global, ast.Lambda, ast.Yield, ast.FunctionDef, ast.ClassDef)


class TorchScript:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._values = project.view(Values)
        self._uses_torch = any(
            b"import torch" in (d := project.data(path)) or b"from torch" in d for path in project.files
        )

    def slot_reason(self, slot: Slot) -> str | None:
        function = slot.function
        if root := self._scripted.get(function):
            return f"TorchScript compiles it, as part of {root.qualname}"
        if _starts_empty(slot) and self._scripting and function.owner and self._is_torch_module(function.owner):
            return "TorchScript warns of an annotated attribute that starts empty"
        return None

    def type_reason(self, slot: Slot, type_: Type) -> str | None:
        root = self._scriptable.get(slot.function)
        if root is None or (slot.kind is not Kind.ATTRIBUTE and self._accepts(slot, type_)):
            return None
        return f"TorchScript would reject the type if {root.qualname} is scripted"

    def future_import_reason(self, module: Module) -> str | None:
        if self._uses_torch and any(f in self._scripted or f in self._scriptable for f in module.functions):
            return "TorchScript may compile functions of this file"
        return None

    def _accepts(self, slot: Slot, type_: Type) -> bool:
        if type_.qualname == "Tensor" and type_.module.partition(".")[0] == "torch":
            imported = slot.function.module.binding("Tensor")
            return isinstance(imported, Import) and Branch.GUARDED not in imported.branch
        if slot.kind is Kind.RETURN:
            return type_ in (NONE, BOOL, INT, STR)  # It does not take an int for a float.
        return not self._scripting and type_ in (BOOL, INT, FLOAT, STR)

    def _modules(self, pattern: re.Pattern[bytes]) -> list[Module]:
        paths = [path for path in self._project.files if self._uses_torch and pattern.search(self._project.data(path))]
        return list(filter(None, map(self._project.module_at, paths)))

    @cached_property
    def _scripting(self) -> list[Module]:
        return self._modules(_SCRIPTS)

    @cached_property
    def _scripted(self) -> dict[Function, Function]:
        """Each function that is compiled, with the scripted one that leads to it."""
        reading = self._project.view(Reading)
        functions = [function for module in self._scripting for function in module.functions]
        handed = [scope for scope in reading.introspected() if isinstance(scope, Class | Function)] if functions else []
        functions += [f for scope in handed for f in (scope, *scope.children) if isinstance(f, Function)]
        return self._with_callees(
            function
            for function in functions
            if (_asks_if_scripted(function) or any(read.reader is TORCHSCRIPT for read in reading.reads(function)))
            and _can_be_scripted(function)
        )

    @cached_property
    def _scriptable(self) -> dict[Function, Function]:
        classes = [cls for module in self._modules(re.compile(rb"def forward\b")) for cls in module.classes]
        methods = [child for cls in classes if self._is_torch_module(cls) for child in cls.children]
        # Properties are compiled whether or not `forward` reads them.
        roots = (m for m in methods if isinstance(m, Function) and (m.name == "forward" or m.is_property))
        return self._with_callees(filter(_can_be_scripted, roots))

    def _is_torch_module(self, cls: Class) -> bool:
        names = (base.dotted if isinstance(base, Foreign) else base.fullname for base in self._values.ancestry(cls))
        return any(
            name.startswith(("torch.nn.", "torch.jit.", "torchvision.", "pytorch_lightning.", "lightning."))
            for name in names
        )

    def _with_callees(self, roots: Iterable[Function]) -> dict[Function, Function]:
        found = {root: root for root in roots}
        pending = list(found)
        for function in pending:
            for callee in self._callees(function):
                if callee not in found and callee.module.origin is Origin.PROJECT and _can_be_scripted(callee):
                    found[callee] = found[function]
                    pending.append(callee)
        return found

    def _callees(self, function: Function) -> Iterator[Function]:
        for value in self._used(function):
            cls = value.cls if isinstance(value, Instance) else value
            if isinstance(value, Function):
                yield value
            elif isinstance(cls, Class) and not self._is_torch_module(cls):
                # Any other class is compiled whole, as soon as one of its instances is seen.
                yield from (child for child in cls.children if isinstance(child, Function))

    def _used(self, function: Function) -> Iterator[Value]:
        annotations = filter(None, [function.node.returns, *(p.annotation for p in function.parameters)])
        for node in (node for annotation in annotations for node in ast.walk(annotation)):
            if isinstance(node, ast.Name | ast.Attribute):
                yield from self._values.of(function.scope, node)
        for node in () if function.decorators & _NOT_COMPILED else own_nodes(function):
            if isinstance(node, ast.Call):
                yield from self._values.of(function, node.func)
            elif isinstance(node, ast.Attribute):
                yield from (value for value in self._values.of(function, node) if isinstance(value, Instance))


def _starts_empty(slot: Slot) -> bool:
    match slot.node:
        case ast.Assign(value=ast.List(elts=[]) | ast.Dict(keys=[]) | ast.Constant(value=None)):
            return True
        case _:
            return False


def _asks_if_scripted(function: Function) -> bool:
    asks = (node for node in own_nodes(function) if isinstance(node, ast.Call) and last_name(node) == "is_scripting")
    return b"is_scripting" in function.module.source.data and any(asks)


def _can_be_scripted(function: Function) -> bool:
    """TorchScript lacks `*args` and much other syntax, and rejects a number as the default of a supposed Tensor."""
    signature = function.node.args
    if function.decorators & _NOT_COMPILED:
        return True
    defaults = [function.defaults.get(p.arg) for p in function.parameters if p.annotation is None]
    has_plain_default = any(isinstance(default, ast.Constant) and default.value is not None for default in defaults)
    has_comments = b"# type: (" in function.module.source.data
    if signature.vararg or signature.kwarg or (has_plain_default and not has_comments):
        return False
    return not any(isinstance(node, _UNSUPPORTED) for node in own_nodes(function))
