"""Where a project agrees with itself so plainly that what other projects would write does not matter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from annotbot.codemods.evidence.clue import Source
from annotbot.codemods.inference.candidates import DIRECT
from annotbot.codemods.inference.case import NUMBER_OF, Candidate, Case, Option
from annotbot.codemods.inference.forms import Forms
from annotbot.codemods.slots import Kind
from annotbot.codemods.types.model import ANY, NONE, members, walk


class _Quorum(NamedTuple):
    source: Source
    #: About the number of independent slots that the source must speak for.
    weight: int
    #: The confidence that the type must have by itself, and that no other may reach.
    least: float
    rival: float


_QUORUMS = {
    Kind.PARAMETER: [
        _Quorum(Source.PROJECT_HABIT, 8, 0.3, 0.15),
        _Quorum(Source.DOCUMENTED_NEARBY, 8, 0.3, 0.15),
        _Quorum(Source.OVERRIDE, 3, 0.3, 0.15),
        _Quorum(Source.TWIN, 2, 0.3, 0.15),
        _Quorum(Source.DOCSTRING, 1, 0.3, 0.1),
    ],
    Kind.RETURN: [_Quorum(source, 1, 0.5, 0.05) for source in (Source.BODY, Source.BASE, Source.DOCSTRING)],
}
_MAJORITY = 0.9
#: These may name a wider type than the slot's, or speak of another function.
_LOOSE = {Source.POSSIBLE_CALLER, Source.DUCK, Source.FORWARDED, Source.LIBRARY, Source.RETURNED}
_BINDING = frozenset(NUMBER_OF[source] for source in DIRECT - _LOOSE)


def is_unanimous(forms: Forms, case: Case, best: Candidate, options: Sequence[Option]) -> bool:
    """A source carries the first option, it has no rival, and nothing that is seen at the slot contradicts it."""
    if case.slot.kind is Kind.RETURN and (best.optional or best.form.type == NONE):
        return False
    rival = max((option.confidence for option in options[1:]), default=0)
    alike = [row for form, row in case.support.items() if form.outline == best.form.outline]
    unlike = {form: row for form, row in case.support.items() if form.outline != best.form.outline}
    is_plain = ANY not in walk(best.form.type) and len(members(best.form.type)) <= 2

    def carries(quorum: _Quorum) -> bool:
        number = NUMBER_OF[quorum.source]
        votes, against = (sum(row.get(number, 0) for row in rows) for rows in (alike, unlike.values()))
        is_likely = options[0].confidence >= quorum.least and rival < quorum.rival and (is_plain or quorum.weight > 1)
        return is_likely and votes >= max(quorum.weight, _MAJORITY * (votes + against))

    return any(map(carries, _QUORUMS[case.slot.kind])) and all(
        _BINDING.isdisjoint(row) or forms.accepts(best.form, form) for form, row in unlike.items()
    )
