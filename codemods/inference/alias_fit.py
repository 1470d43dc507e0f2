"""Which of the project's aliases fit a slot."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.inference.case import NUMBER_OF, Case
from annotbot.codemods.inference.forms import Form, Forms
from annotbot.codemods.project.catalogue import Catalogue
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.words import last_word, noun, words
from annotbot.codemods.slots import Kind
from annotbot.codemods.types.aliases import Alias, Aliases
from annotbot.codemods.types.model import ANY, BOOL, STR, UNION, Type, is_literal, members, walk
from annotbot.codemods.types.relations import widened

_HABIT = NUMBER_OF[Source.PROJECT_HABIT]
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
        self._catalogue = project.view(Catalogue)
        self._forms = project.view(Forms)
        self._aliases = [(alias, self._forms.of(alias.type)[0]) for alias in project.view(Aliases).all]
        self._covering: dict[tuple[str, Form], list[tuple[Alias, Form]]] = {}
        self._fits: dict[tuple[Case, Form], list[_Fit]] = {}

    def clues(self, case: Case, seen: list[Form]) -> Iterator[Clue]:
        best: dict[Alias, float] = {}
        for fit in sorted((fit for form in seen for fit in self._fitting(case, form)), key=lambda fit: -fit.score):
            best.setdefault(fit.alias, fit.score)
        for alias, score in list(best.items())[:2]:
            yield Clue(Source.ALIAS, alias.type, alias.symbol.module.path, alias.symbol.node.lineno, score**2)

    def preferred(self, case: Case, chosen: Form) -> Form | None:
        """The alias to write for a parameter in place of the chosen type, where one alone fits that well."""
        if case.slot.kind is not Kind.PARAMETER:
            return None
        usual = (form for form, row in case.support.items() if row.get(_HABIT, 0) > 0.5 * case.totals.get(_HABIT, 0))
        form = next(usual, None) if ANY in walk(chosen.type) else None
        if form is not None and form.type != form.meaning and form.outline == chosen.outline:
            return form
        fits = [fit for fit in self._fitting(case, chosen) if fit.replaces]
        rivals = [fit for fit in fits[1:] if fit.score == fits[0].score and fit.form.meaning != fits[0].form.meaning]
        return fits[0].form if fits and not rivals else None

    def _fitting(self, case: Case, seen: Form) -> list[_Fit]:
        package = self._catalogue.package(case.slot.function.module.path)
        if (package, seen) not in self._covering:
            self._covering[package, seen] = [
                (alias, form)
                for alias, form in self._aliases
                if self._catalogue.sees(package, alias.symbol.module.path)
                if len(seen.outline & form.outline) * 2 >= len(seen.outline) or self._forms.accepts(form, seen)
            ]
        if not (covering := self._covering[package, seen]):
            return []
        if (case, seen) not in self._fits:
            fits = filter(None, (self._fit(case, seen, alias, form) for alias, form in covering))
            self._fits[case, seen] = sorted(fits, key=lambda fit: -fit.score)
        return self._fits[case, seen]

    def _fit(self, case: Case, seen: Form, alias: Alias, form: Form) -> _Fit | None:
        slot, function = case.slot, case.slot.function
        name = slot.name if slot.kind is Kind.PARAMETER else function.name
        title, stem = noun(alias.symbol.name), _stem(alias.symbol.name)
        # `ParamAttrLike` is named after `bias_attr`, but `DTypeLike` is not after `op_type`.
        named = noun(name).endswith(stem) or (
            stem.endswith(last_word(name)) and 3 < len(last_word(name)) < len(stem) - 2
        )
        listed = case.default is not None and _is_text(case.default) and case.default in members(alias.meaning)
        listed = listed and _documented_values(case) <= set(members(alias.meaning))
        compound = len(seen.outline) > 1 or (bool(seen.type.args) and (named or slot.kind is Kind.RETURN))
        shaped = compound and seen.outline == form.outline
        is_flag = case.default is not None and widened(case.default) == BOOL
        # `allow_tensor=False` is a flag, though `TensorLike` accepts a bool. `bias_attr=False` is documented as more.
        if not (named or listed or shaped) or (is_flag and seen.type == BOOL):
            return None
        shared = set(words(alias.symbol.name)) & {*words(name), *words(function.qualname)}
        # `Size1` is for `conv1d`, and for nothing else but by its name or its values.
        if any(map(str.isdigit, words(alias.symbol.name))) and not (named or listed or any(map(str.isdigit, shared))):
            return None
        local = alias.symbol.module is function.module
        hidden = alias.symbol.name.startswith("_") and not local
        score = 1.5 * named + 0.5 * (noun(name) == stem) + 2 * listed + shaped + 0.5 * len(shared) + 0.3 * local
        numbered = shaped and any(map(str.isdigit, shared))
        if seen.type != seen.meaning:  # Among aliases, only `Size3` in `conv2d` is plainly the wrong one.
            replaces = numbered and words(seen.type.qualname)[0] == words(alias.symbol.name)[0]
        else:
            textual = seen.type == STR or all(map(is_literal, members(seen.type)))
            precise = seen.type.qualname.lower() == last_word(name) or (
                seen.type.name != UNION and bool(seen.type.args)
            )
            replaces = (
                (listed and textual and (named or bool(shared) or local))
                or (shaped and ANY in walk(seen.type) and (named or local or numbered))
                or (named and title.endswith("like") and not case.needs and not precise)
            )
        return _Fit(
            score - 0.5 * hidden - 0.01 * len(members(alias.meaning)) * listed, alias, form, replaces and not hidden
        )


@cache
def _stem(alias: str) -> str:
    return _SUFFIX.sub("", noun(alias))


def _documented_values(case: Case) -> set[Type]:
    listing = (clue for clue in case.fixed if clue.source is Source.LISTED_VALUES)
    return {value for clue in listing for value in members(clue.type)}


def _is_text(type_: Type) -> bool:
    return is_literal(type_) and type_.name[1] in "'\""
