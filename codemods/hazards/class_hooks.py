"""A metaclass or a base is handed every class below it, with no decorator in sight."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from annotbot.codemods.hazards import readers
from annotbot.codemods.hazards.handling import Handling, Place, Read, Step
from annotbot.codemods.hazards.kinds import Foreign
from annotbot.codemods.hazards.readers import EVERY_MEMBER, ITSELF
from annotbot.codemods.hazards.values import Values
from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Function, Origin

_INSPECTS = re.compile(rb"get_type_hints|__annotations__|signature\(|getargspec")
#: Bases whose hooks or constructor read the methods of a subclass.
_READING_BASES = {
    "torch.jit.ScriptModule": readers.TORCHSCRIPT,
    "langchain_core.tools.BaseTool": readers.SIGNATURE,
    "langchain.tools.BaseTool": readers.SIGNATURE,
}


def hook_reads(project: Project, cls: Class) -> list[Read]:
    return project.view(Handling).reads(_hooks(project, cls))


def _hooks(project: Project, cls: Class) -> Iterator[Step]:
    values = project.view(Values)
    for ancestor in values.ancestry(cls):
        if isinstance(ancestor, Foreign):
            if reader := _READING_BASES.get(ancestor.dotted):
                yield Read(ancestor.dotted, reader, EVERY_MEMBER)
            continue
        hook = ancestor.binding("__init_subclass__")
        if ancestor is not cls and isinstance(hook, Function) and hook.receiver:
            yield Place(hook, hook.receiver.arg)
        if ancestor.module.origin is Origin.INSTALLED and _INSPECTS.search(ancestor.module.source.data):
            # The project's own bases are covered by following their reads back.
            methods = (child for child in ancestor.children if isinstance(child, Function))
            yield from (Place(method, method.receiver.arg) for method in methods if method.receiver)
        for node in _metaclasses(ancestor):
            for metaclass in values.of(ancestor.scope, node):
                if isinstance(metaclass, Class):
                    yield from _metaclass_hooks(values, metaclass)
                elif isinstance(metaclass, Function):
                    yield from (
                        Place(metaclass, namespace.arg, EVERY_MEMBER) for namespace in metaclass.parameters[2:3]
                    )
                elif isinstance(metaclass, Foreign):
                    yield from project.view(Handling).given(cls, [metaclass], None, None, EVERY_MEMBER)


def _metaclasses(cls: Class) -> Iterator[ast.expr]:
    yield from (keyword.value for keyword in cls.node.keywords if keyword.arg == "metaclass")
    for node in (*cls.node.bases, *cls.node.decorator_list):
        if isinstance(node, ast.Call) and last_name(node) in ("with_metaclass", "add_metaclass"):
            yield from node.args[:1]


def _metaclass_hooks(values: Values, metaclass: Class) -> Iterator[Step]:
    for ancestor in values.ancestry(metaclass):
        for hook in ancestor.children if isinstance(ancestor, Class) else ():
            if not isinstance(hook, Function) or hook.receiver is None:
                continue
            if hook.name in ("__new__", "__init__"):
                namespace = hook.parameters[3:4] or [hook.node.args.vararg]
                yield from (Place(hook, parameter.arg, EVERY_MEMBER) for parameter in namespace if parameter)
            if hook.name != "__new__":
                yield Place(hook, hook.receiver.arg)
                continue
            for call in values.syntax.mentions(hook, ".__new__"):
                made = values.syntax.parent(hook.module.scope_at(call), call)
                if isinstance(made, ast.Call):
                    yield from values.project.view(Handling).use(hook.module.scope_at(call), made, ITSELF)
