"""The types worth ranking for a slot: those that clues name, their joins and wider forms, and aliases that fit."""

from __future__ import annotations

from collections.abc import Iterator

from annotbot.codemods.evidence.body import is_tested_for_none
from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.inference.case import Candidate, Case
from annotbot.codemods.inference.forms import Form, Forms
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Origin
from annotbot.codemods.project.words import words
from annotbot.codemods.slots import Kind
from annotbot.codemods.types.aliases import Alias, Aliases
from annotbot.codemods.types.model import (
    ANY,
    ELLIPSIS,
    FLOAT,
    INT,
    ITERABLE,
    NONE,
    OBJECT,
    SELF,
    STR,
    TUPLE,
    Type,
    generic,
    is_literal,
    members,
    union,
    walk,
)
from annotbot.codemods.types.reading import TypeReader
from annotbot.codemods.types.relations import Relations, tuple_element
from annotbot.codemods.types.tidy import Tidy, is_test

MAX_CANDIDATES = 12
MAX_FORMS = 20
NUMBER_OF = {source: number for number, source in enumerate(Source)}

#: Sources that look at the slot itself. The rest reason from other slots.
DIRECT = frozenset(list(Source)[: NUMBER_OF[Source.CLASS_NAME]])
_DIRECT = frozenset(NUMBER_OF[source] for source in DIRECT)
#: Sources that see values which do occur, so that the type must cover them all.
_OBSERVED = (Source.DEFAULT, Source.CALLER, Source.CHECKED, Source.BODY, Source.PART_OF_BODY)
_DOCUMENTED = (Source.DOCSTRING, Source.PROSE)
_SUFFIXES = {"like", "type", "types", "t"}


class Candidates:
    def __init__(self, project: Project) -> None:
        self._forms = project.view(Forms)
        self._tidy = project.view(Tidy)
        self._reader = project.view(TypeReader)
        self._relations = project.view(Relations)
        self._aliases = [(alias, self._forms.of(alias.type)[0]) for alias in project.view(Aliases).all]
        self._wider: dict[tuple[Form, Kind], list[Type]] = {}
        self._covering: dict[Type, list[tuple[Alias, Form]]] = {}
        self._from_tests: dict[Form, bool] = {}

    def prepare(self, case: Case) -> None:
        """Fills in the case's support and candidates from its clues."""
        case.support, case.nones, case.totals = {}, {}, {}
        self._tally(case, case.clues)
        made = list(self._constructed(case, self._ordered(case)))
        self._tally(case, made)
        case.clues = [*case.clues, *made]
        ordered = self._ordered(case)
        case.support = {form: case.support[form] for form in ordered[:MAX_FORMS]}
        nones = self._none_choices(case)
        case.candidates = [
            Candidate(form, allows_none)
            for form in ordered
            if self._is_possible(case, form)
            for allows_none in ((False,) if form.type == NONE else (True,) if form.implies_none else nones)
        ][:MAX_CANDIDATES]

    def _tally(self, case: Case, clues: list[Clue]) -> None:
        support, nones, totals, form_of = case.support, case.nones, case.totals, self._forms.of
        unknown = self._forms.unknown
        for source, type_, _, _, weight in clues:
            form, allows_none = form_of(type_)
            number = NUMBER_OF[source]
            totals[number] = totals.get(number, 0.0) + weight
            if allows_none:
                nones[number] = nones.get(number, 0.0) + weight
            if form is not unknown:
                row = support.setdefault(form, {})
                row[number] = row.get(number, 0.0) + weight

    def _ordered(self, case: Case) -> list[Form]:
        totals = case.totals
        scores = {
            form: sum((2.5 if number in _DIRECT else 1) * weight / totals[number] for number, weight in row.items())
            for form, row in case.support.items()
        }
        # Of two spellings of one type, the project's alias is kept.
        spellings: dict[Type, Form] = {}
        for form in sorted(scores, key=scores.__getitem__, reverse=True):
            kept = spellings.setdefault(form.meaning, form)
            if kept.type == kept.meaning and len(members(form.meaning)) > 1 and not form.implies_none:
                spellings[form.meaning] = form
            if kept is not form:
                winner, loser = (form, kept) if spellings[form.meaning] is form else (kept, form)
                for number, weight in case.support.pop(loser).items():
                    case.support[winner][number] = case.support[winner].get(number, 0.0) + weight
        return list(spellings.values())

    def _from(self, case: Case, sources: tuple[Source, ...]) -> list[Type]:
        numbers = [NUMBER_OF[source] for source in sources]
        return [f.type for f, row in case.support.items() if f.type != NONE and any(n in row for n in numbers)]

    def _constructed(self, case: Case, ordered: list[Form]) -> Iterator[Clue]:
        observed, documented = self._from(case, _OBSERVED), self._from(case, _DOCUMENTED)
        checked = self._from(case, (Source.CHECKED,))
        leading = [form.type for form in ordered[:1] if form.type != NONE]
        groups = [observed, checked, observed + documented, checked and checked + leading]
        joins = [union(group) for group in groups if len(set(group)) > 1]
        if len(observed) > 1 and (base := self._tidy.common_base(observed)):
            joins.append(base)
        yield from (Clue(Source.JOINED, join) for join in dict.fromkeys(joins))
        narrow = dict.fromkeys(self._forms.of(type_)[0] for type_ in (*documented, *joins, *observed[:2], *leading))
        for form in narrow:
            yield from (Clue(Source.WIDENED, wider) for wider in self._widenings(form, case.slot.kind))
        if self._aliases and case.slot.kind is Kind.PARAMETER:
            yield from self._alias_clues(case, [*documented[:1], *joins[:1]], leading)

    def _widenings(self, form: Form, kind: Kind) -> list[Type]:
        if (form, kind) not in self._wider:
            type_ = form.type
            found = [self._tidy.abstract(type_), self._tidy.abstract(type_, ITERABLE)] if kind is Kind.PARAMETER else []
            parts = members(type_)
            if INT in parts and kind is Kind.PARAMETER:
                found.append(union(FLOAT if part == INT else part for part in parts))
            scalars = [part for part in parts if not part.args]
            if len(scalars) == 1 and any(ANY in part.args[:1] for part in parts):
                # In `int | list`, the list holds more of the same.
                filled = [
                    Type(p.name, (scalars[0], *p.args[1:]))
                    if p.args[:1] == (ANY,) and p.args[1:] in ((), (ELLIPSIS,))
                    else p
                    for p in parts
                ]
                found += [union(filled), self._tidy.abstract(union(filled))]
            if type_.name == TUPLE and len(set(type_.args)) == 1:
                found.append(generic(TUPLE, tuple_element(type_), ELLIPSIS))
            if parts and all(map(is_literal, parts)):
                found.append(STR)
            bases = list(self._relations.ancestors(type_).values())[1:3]
            classes = [(base, self._reader.class_of(base)) for base in bases]
            found += [base for base, cls in classes if cls and cls.module.origin is not Origin.STANDARD]
            self._wider[form, kind] = [wider for wider in dict.fromkeys(found) if wider != type_]
        return self._wider[form, kind]

    def _alias_clues(self, case: Case, stated: list[Type], leading: list[Type]) -> Iterator[Clue]:
        """Aliases that cover what is seen and share its outline, its default value or a word of its name."""
        function = case.slot.function
        own_words = set(words(case.slot.name))
        nearby_words = {*words(function.name), *words(function.scope.name if function.owner else "")}
        value = [case.default] if case.default and is_literal(case.default) and case.default.name[1] == "'" else []
        scores: dict[Alias, float] = {}
        for type_ in dict.fromkeys([*value, *stated, *leading]):
            outline = self._forms.of(type_)[0].outline
            for alias, form in self._aliases_covering(type_):
                named = set(words(alias.symbol.name)) - _SUFFIXES
                listed = is_literal(type_) and type_ in members(alias.meaning)
                fit = (
                    2 * len(named & own_words) / max(len(named), 1)
                    + (len(outline) > 1 and form.outline == outline)
                    + 2 * listed
                )
                if fit:
                    near = 0.5 * len(named & nearby_words) + 0.3 * (alias.symbol.module is function.module)
                    scores[alias] = max(scores.get(alias, 0), fit + near - 0.01 * len(members(alias.meaning)))
        for alias in sorted(scores, key=scores.__getitem__, reverse=True)[:2]:
            yield Clue(Source.ALIAS, alias.type, alias.symbol.module.path, alias.symbol.node.lineno, scores[alias] ** 2)

    def _aliases_covering(self, type_: Type) -> list[tuple[Alias, Form]]:
        if type_ not in self._covering:
            seen = self._forms.of(type_)[0]
            self._covering[type_] = [
                (alias, form)
                for alias, form in self._aliases
                if self._forms.accepts(form, seen) or len(seen.outline & form.outline) * 2 > len(seen.outline)
            ]
        return self._covering[type_]

    def _none_choices(self, case: Case) -> tuple[bool, ...]:
        if case.default is not None and NONE in members(case.default):
            return (True,)
        if any(NUMBER_OF[source] in case.nones for source in (Source.BODY, Source.PART_OF_BODY)):
            return (True,)
        possible = any(weight > 0.15 * case.totals[number] for number, weight in case.nones.items())
        return (False, True) if possible or any(map(is_tested_for_none, case.uses)) else (False,)

    def _is_possible(self, case: Case, form: Form) -> bool:
        function = case.slot.function
        if form not in self._from_tests:
            symbols = map(self._reader.symbol, walk(form.type))
            self._from_tests[form] = any(symbol is not None and is_test(symbol.module) for symbol in symbols)
        if self._from_tests[form] and not is_test(function.module):
            return False
        if form.type == OBJECT:
            return NUMBER_OF[Source.SPECIAL] in case.support.get(form, ())
        if SELF in walk(form.type) and (function.receiver is None or case.slot.kind is Kind.PARAMETER):
            return False
        if case.slot.kind is Kind.RETURN:
            return True
        if form.type == NONE:
            return False
        default = case.default
        return (
            default is None
            or default == NONE
            or (not default.is_named
            and not is_literal(default))
            or self._relations.accepts(form.meaning, default)
        )
