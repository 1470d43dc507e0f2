"""Classes that the code works with where the docstrings name another: a symbolic twin, a backend's own class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from annotbot.codemods.evaluation.evaluator import Evaluator
from annotbot.codemods.evidence.body import checked_types
from annotbot.codemods.evidence.docstrings import Docstrings
from annotbot.codemods.evidence.uses import slot_uses
from annotbot.codemods.project.symbols import Module, Origin
from annotbot.codemods.slots import signature_slots
from annotbot.codemods.types.model import UNION, Type, members, union

_LEAST_CASES = 5


class StandIns:
    """Learned from parameters that are documented as one class of the project and tested to be an unrelated one."""

    def __init__(self, evaluator: Evaluator, modules: Iterable[Module]) -> None:
        self._evaluator = evaluator
        docstrings = evaluator.project.view(Docstrings)
        pairs: Counter[tuple[Type, Type]] = Counter()
        tested: Counter[Type] = Counter()
        self._documented: Counter[tuple[str, Type]] = Counter()
        for module in modules:
            for slot in (slot for function in module.functions for slot in signature_slots(function)):
                stated = self._own(docstrings.stated(slot.function, slot.name))
                self._documented.update((package, cls) for package in _packages(module) for cls in stated)
                checked = self._own(union(checked_types(evaluator, slot_uses(slot)))) if stated else []
                tested.update(checked)
                if len(stated) == 1 and stated[0] not in checked:
                    pairs.update((cls, stated[0]) for cls in checked)
        ancestors = evaluator.relations.ancestors
        self._public = {
            inner: public
            for (inner, public), count in pairs.items()
            if count >= _LEAST_CASES and count * 2 > tested[inner]
            if inner.name not in ancestors(public) and public.name not in ancestors(inner)
        }
        self._by_module: dict[Module, dict[Type, Type]] = {}

    def _own(self, type_: Type) -> list[Type]:
        classes = [(member, self._evaluator.reader.class_of(member)) for member in members(type_)]
        return [member for member, cls in classes if cls is not None and cls.module.origin is Origin.PROJECT]

    def for_slot(self, module: Module, needs: frozenset[str]) -> dict[Type, Type]:
        """The replacements that the nearest docstrings agree with, and that have the attributes needed."""
        if module not in self._by_module:
            self._by_module[module] = {i: p for i, p in self._public.items() if self._is_preferred(module, i, p)}
        has = self._evaluator.relations.has
        return {
            inner: public
            for inner, public in self._by_module[module].items()
            if not any(has(inner, name) and has(public, name) is False for name in needs)
        }

    def _is_preferred(self, module: Module, inner: Type, public: Type) -> bool:
        for package in _packages(module):
            ours, theirs = self._documented[package, public], self._documented[package, inner]
            if ours + theirs >= _LEAST_CASES:
                return ours > theirs and module.name != inner.module
        return False


def _packages(module: Module) -> list[str]:
    """The module and the packages around it, nearest first."""
    parts = module.name.split(".")
    return [".".join(parts[:length]) for length in range(len(parts), 0, -1)]


def replaced(type_: Type, replacements: dict[Type, Type]) -> Type:
    if not type_.args:
        return replacements.get(type_, type_)
    arguments = tuple(replaced(argument, replacements) for argument in type_.args)
    return union(arguments) if type_.name == UNION else Type(type_.name, arguments)
