"""Where a project agrees with itself so widely that what other projects would write does not matter."""

from __future__ import annotations

from collections.abc import Sequence

from annotbot.codemods.evidence.clue import Source
from annotbot.codemods.inference.candidates import DIRECT
from annotbot.codemods.inference.case import NUMBER_OF, Case, Option
from annotbot.codemods.inference.forms import Form, Forms
from annotbot.codemods.slots import Kind

#: The weight that a source needs: about the number of independent slots that it speaks for.
_QUORUMS = {
    NUMBER_OF[Source.PROJECT_HABIT]: 8,
    NUMBER_OF[Source.DOCUMENTED_NEARBY]: 8,
    NUMBER_OF[Source.OVERRIDE]: 3,
    NUMBER_OF[Source.TWIN]: 2,
}
_MAJORITY = 0.9
_STRONGEST_RIVAL = 0.15
#: These may name a wider type than the slot's, or speak of another function.
_LOOSE = {Source.POSSIBLE_CALLER, Source.DUCK, Source.FORWARDED, Source.LIBRARY, Source.RETURNED}
_BINDING = frozenset(NUMBER_OF[source] for source in DIRECT - _LOOSE)


def is_unanimous(forms: Forms, case: Case, best: Form, others: Sequence[Option]) -> bool:
    """Many parameters like this one have the type, it has no rival, and nothing that is seen here contradicts it."""
    if case.slot.kind is not Kind.PARAMETER or any(other.confidence >= _STRONGEST_RIVAL for other in others):
        return False
    alike = [row for form, row in case.support.items() if form.outline == best.outline]
    unlike = {form: row for form, row in case.support.items() if form.outline != best.outline}

    def carries(number: int, quorum: int) -> bool:
        votes, against = (sum(row.get(number, 0) for row in rows) for rows in (alike, unlike.values()))
        return votes >= max(quorum, _MAJORITY * (votes + against))

    return any(carries(*entry) for entry in _QUORUMS.items()) and all(
        _BINDING.isdisjoint(row) or forms.accepts(best, form) for form, row in unlike.items()
    )
