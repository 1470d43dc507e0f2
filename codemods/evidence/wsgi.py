"""The signature of a WSGI application, which PEP 3333 fixes by its parameter names."""

from __future__ import annotations

import ast

from annotbot.codemods.evidence.uses import Use
from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.catalogue import Catalogue
from annotbot.codemods.project.index import Project
from annotbot.codemods.slots import Kind, Slot
from annotbot.codemods.types.model import BYTES, ITERABLE, Type, generic
from annotbot.codemods.types.reading import TypeReader

_PARAMETERS = {"environ": "WSGIEnvironment", "start_response": "StartResponse"}


def wsgi_type(project: Project, slot: Slot, uses: list[Use]) -> Type | None:
    names = [parameter.arg for parameter in slot.function.parameters if parameter is not slot.function.receiver]
    if names == list(_PARAMETERS) and slot.kind is Kind.RETURN:
        return generic(ITERABLE, BYTES)
    name = _PARAMETERS.get(slot.name) if _PARAMETERS.keys() <= set(names) else None
    if slot.name == "environ" and "start_response" in project.view(Catalogue).parameters:
        name = _PARAMETERS[slot.name]
    if any(_is_application_call(use) for use in uses):
        name = "WSGIApplication"
    # Before Python 3.11 only type checkers have these types. From then on, this module re-exports wsgiref's.
    return project.view(TypeReader).of_symbol(project.names.absolute(f"_typeshed.wsgi.{name}")) if name else None


def _is_application_call(use: Use) -> bool:
    match use.parent:
        case ast.Call(func, [first, second]) if func is use.node:
            return last_name(first).endswith("environ") and last_name(second).endswith("start_response")
        case _:
            return False
