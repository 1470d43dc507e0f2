"""The types worth ranking for a slot: those that clues name, their joins and wider forms, and aliases that fit."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from annotbot.codemods.evaluation.results import is_placeholder
from annotbot.codemods.evidence.body import is_tested_for_none
from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.evidence.stand_ins import replaced
from annotbot.codemods.evidence.strangers import Strangers
from annotbot.codemods.inference.alias_fit import AliasFit
from annotbot.codemods.inference.case import NUMBER_OF, Candidate, Case
from annotbot.codemods.inference.forms import Form, Forms
from annotbot.codemods.inference.widening import Widening, completed
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Variable
from annotbot.codemods.slots import Kind
from annotbot.codemods.types.model import (
    ANY,
    MAPPING,
    NONE,
    OBJECT,
    SELF,
    SEQUENCE,
    STR,
    Type,
    is_literal,
    members,
    union,
    walk,
)
from annotbot.codemods.types.reading import TypeReader
from annotbot.codemods.types.relations import Relations, widened
from annotbot.codemods.types.tidy import Tidy, is_test

MAX_CANDIDATES = 12
MAX_FORMS = 20

#: Sources that look at the slot itself. The rest reason from other slots.
DIRECT = frozenset(list(Source)[: NUMBER_OF[Source.CLASS_NAME]])
_DIRECT = frozenset(NUMBER_OF[source] for source in DIRECT)
#: Sources that see values which do occur, so that the type must cover them all.
_OBSERVED = (Source.DEFAULT, Source.CALLER, Source.CHECKED, Source.BODY, Source.PART_OF_BODY)
#: Sources that show an alias in use for this very thing.
_USED = frozenset(NUMBER_OF[s] for s in (Source.DOCSTRING, Source.SPECIAL, Source.FORWARDED, Source.PROJECT_HABIT))
_MADE = frozenset(NUMBER_OF[source] for source in (Source.JOINED, Source.WIDENED))
_DOCUMENTED = (Source.DOCSTRING, Source.PROSE)
_SEEN = frozenset(NUMBER_OF[source] for source in (Source.CALLER, Source.DOCSTRING, Source.CHECKED))
_SHOWN = frozenset(NUMBER_OF[source] for source in (Source.BODY, Source.PART_OF_BODY, Source.WIDENED, Source.SPECIAL))


class Candidates:
    def __init__(self, project: Project) -> None:
        self._forms = project.view(Forms)
        self._tidy = project.view(Tidy)
        self._reader = project.view(TypeReader)
        self._relations = project.view(Relations)
        self._alias_fit = project.view(AliasFit)
        self._widening = Widening(project)
        self._strangers = project.view(Strangers)
        self._symbols = cache(self._find_symbols)

    def prepare(self, case: Case) -> None:
        """Fills in the case's support and candidates from its clues."""
        case.support, case.nones, case.totals = {}, {}, {}
        if case.stand_ins:
            case.clues = [self._public(clue, case.stand_ins) for clue in case.clues]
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

    def _public(self, clue: Clue, stand_ins: dict[Type, Type]) -> Clue:
        """What a slot's own docstring says stands."""
        if clue.source is Source.DOCSTRING or not (clue.type.args or clue.type in stand_ins):
            return clue
        return Clue(clue.source, replaced(clue.type, stand_ins), *clue[2:])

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
            named = len(members(form.meaning)) > 1 or not _USED.isdisjoint(case.support[form])
            if kept.type == kept.meaning and named and not form.implies_none:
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
        if vague := next((form.type for form in ordered[:2] if form.type.args and ANY in walk(form.type)), None):
            joins.append(completed(vague, [form.type for form in ordered]))
        yield from (Clue(Source.JOINED, join) for join in dict.fromkeys(joins))
        seen = list(dict.fromkeys(self._forms.of(type_)[0] for type_ in (*documented, *joins, *observed[:2], *leading)))
        for form in seen:
            yield from (Clue(Source.WIDENED, wider) for wider in self._widening.of(form, case.slot.kind))
        yield from self._alias_fit.clues(case, seen[:3])

    def _none_choices(self, case: Case) -> tuple[bool, ...]:
        if case.default is not None and NONE in members(case.default):
            return (True,)
        if any(NUMBER_OF[source] in case.nones for source in (Source.BODY, Source.PART_OF_BODY)):
            return (True,)
        possible = any(weight > 0.15 * case.totals[number] for number, weight in case.nones.items())
        return (False, True) if possible or any(map(is_tested_for_none, case.uses)) else (False,)

    def _find_symbols(self, form: Form) -> tuple[list[Class | Variable], bool]:
        """What it names, and whether any of that is the tests'."""
        symbols = list(filter(None, map(self._reader.symbol, walk(form.type))))
        return symbols, any(is_test(symbol.module) for symbol in symbols)

    def _is_possible(self, case: Case, form: Form) -> bool:
        function = case.slot.function
        symbols, is_from_tests = self._symbols(form)
        if is_from_tests and not is_test(function.module):
            return False
        sources = case.support.get(form, {})
        is_hearsay = _DIRECT.isdisjoint(sources) and _MADE.isdisjoint(sources)
        if is_hearsay and any(self._strangers.is_stranger(symbol, function.module) for symbol in symbols):
            return False
        if form.type == OBJECT:
            return NUMBER_OF[Source.SPECIAL] in case.support.get(form, ())
        if SELF in walk(form.type) and (function.receiver is None or case.slot.kind is Kind.PARAMETER):
            return False
        if case.slot.kind is Kind.RETURN:
            # Only a body, or what declares it, can show that the result is the receiver or nothing.
            return (
                form.type not in (SELF, NONE)
                or not _SHOWN.isdisjoint(case.support.get(form, ()))
                or (form.type == NONE and is_placeholder(function))
            )
        if form.type == NONE or _is_whole_collection(case, form) or _is_borrowed_set(case, form):
            return False
        # A default that is a function or a sentinel object puts no bound on the type.
        if case.default is None or case.default in (NONE, OBJECT) or case.default.name.startswith("@"):
            return True
        return self._relations.accepts(form.meaning, case.default)


def _is_borrowed_set(case: Case, form: Form) -> bool:
    """That one `axis` must be 0 or 1 does not bind the next. A default among the names of a set does link them."""
    is_private = form.type.qualname.startswith("_") and form.type.module != case.slot.function.module.name
    values = [member for member in members(form.meaning if is_private else form.type) if is_literal(member)]
    is_linked = case.default in values and widened(case.default or ANY) == STR
    return bool(values) and not is_linked and _DIRECT.isdisjoint(case.support.get(form, ()))


def _is_whole_collection(case: Case, form: Form) -> bool:
    """`**kwargs: dict` would say that each value is a dict. Other slots of the name cannot show that."""
    whole = MAPPING if case.slot.node is case.slot.function.node.args.kwarg else SEQUENCE
    return case.slot.is_starred and form.outline == {whole} and _SEEN.isdisjoint(case.support.get(form, ()))
