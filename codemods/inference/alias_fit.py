"""Which of the project's aliases fit a slot."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.inference.case import Case
from annotbot.codemods.inference.forms import Form, Forms
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.words import last_word, noun, words
from annotbot.codemods.slots import Kind
from annotbot.codemods.types.aliases import Alias, Aliases
from annotbot.codemods.types.model import ANY, STR, Type, is_literal, members, walk

_SUFFIX = re.compile(r"(?<=...)(?:like|types?|t|literal|method|mode)$")


class _Fit(NamedTuple):
    score: float
    alias: Alias
    form: Form
    #: The alias says what the seen type was reaching for, so that it can take its place.
    replaces: bool


class AliasFit:
    """Use it through `project.view`."""

    def __init__(self, project: Project) -> None:
        self._forms = project.view(Forms)
        self._aliases = [(alias, self._forms.of(alias.type)[0]) for alias in project.view(Aliases).all]
        self._covering: dict[Form, list[tuple[Alias, Form]]] = {}
        self._fits: dict[tuple[Case, Form], list[_Fit]] = {}

    def clues(self, case: Case, seen: list[Form]) -> Iterator[Clue]:
        best: dict[Alias, float] = {}
        for fit in sorted((fit for form in seen for fit in self._fitting(case, form)), key=lambda fit: -fit.score):
            best.setdefault(fit.alias, fit.score)
        for alias, score in list(best.items())[:2]:
            yield Clue(Source.ALIAS, alias.type, alias.symbol.module.path, alias.symbol.node.lineno, score**2)

    def preferred(self, case: Case, chosen: Form) -> Form | None:
        """The alias to write for a parameter in place of the chosen type, where one alone fits that well."""
        if case.slot.kind is not Kind.PARAMETER or chosen.type != chosen.meaning:
            return None
        fits = [fit for fit in self._fitting(case, chosen) if fit.replaces]
        rivals = [fit for fit in fits[1:] if fit.score == fits[0].score and fit.form.meaning != fits[0].form.meaning]
        return fits[0].form if fits and not rivals else None

    def _fitting(self, case: Case, seen: Form) -> list[_Fit]:
        if seen not in self._covering:
            self._covering[seen] = [
                (alias, form)
                for alias, form in self._aliases
                if len(seen.outline & form.outline) * 2 >= len(seen.outline) or self._forms.accepts(form, seen)
            ]
        if not self._covering[seen]:
            return []
        if (case, seen) not in self._fits:
            fits = filter(None, (self._fit(case, seen, alias, form) for alias, form in self._covering[seen]))
            self._fits[case, seen] = sorted(fits, key=lambda fit: -fit.score)
        return self._fits[case, seen]

    def _fit(self, case: Case, seen: Form, alias: Alias, form: Form) -> _Fit | None:
        slot, function = case.slot, case.slot.function
        name = slot.name if slot.kind is Kind.PARAMETER else function.name
        title = noun(alias.symbol.name)
        stem = _SUFFIX.sub("", title)
        whole = noun(name) == stem
        named = noun(name).endswith(stem) or (len(last_word(name)) > 3 and stem.endswith(last_word(name)))
        listed = case.default is not None and _is_text(case.default) and case.default in members(alias.meaning)
        shaped = seen.outline == form.outline and (
            len(seen.outline) > 1 or (bool(seen.type.args) and slot.kind is Kind.RETURN)
        )
        if not (named or listed or shaped):
            return None
        shared = set(words(alias.symbol.name)) & {*words(name), *words(function.name), *words(function.scope.qualname)}
        local = alias.symbol.module is function.module
        hidden = alias.symbol.name.startswith("_") and not local
        score = 1.5 * named + 0.5 * whole + 2 * listed + shaped + 0.5 * len(shared) + 0.3 * local - 0.5 * hidden
        own_class = seen.type.qualname.lower() == last_word(name) or (len(members(seen.type)) == 1 and seen.type.args)
        replaces = not hidden and (
            (
                listed
                and (seen.type == STR or all(map(is_literal, members(seen.type))))
                and (named or bool(shared) or local)
            )
            or (shaped and ANY in walk(seen.type) and (named or local or any(map(str.isdigit, shared))))
            or (named and title.endswith("like") and not case.needs and not own_class)
        )
        return _Fit(score - 0.01 * len(members(alias.meaning)) * listed, alias, form, replaces)


def _is_text(type_: Type) -> bool:
    return is_literal(type_) and type_.name[1] in "'\""
