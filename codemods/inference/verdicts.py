"""From a slot's ranked candidates to a decision, with the rules that no amount of confidence overrides."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from annotbot.codemods.evaluation.evaluator import Evaluator
from annotbot.codemods.evaluation.results import is_placeholder
from annotbot.codemods.evidence.clue import Source
from annotbot.codemods.evidence.docstrings import Docstrings
from annotbot.codemods.evidence.settings import TypeSettings
from annotbot.codemods.inference.case import NUMBER_OF, Candidate, Case, Option
from annotbot.codemods.inference.decision import Choice, Decision
from annotbot.codemods.inference.manual import manual_reason
from annotbot.codemods.inference.review import Review
from annotbot.codemods.slots import Kind, Slot
from annotbot.codemods.types.model import ANY, NONE, Type, members, optional
from annotbot.codemods.types.spelling import spell

_SOURCES = list(Source)
_MADE_UP = {NUMBER_OF[source] for source in (Source.PART_OF_BODY, Source.JOINED, Source.WIDENED)}
_DECLARING = {
    NUMBER_OF[s]
    for s in (
        Source.DOCSTRING,
        Source.PROSE,
        Source.SPECIAL,
        Source.BODY,
        Source.BASE,
        Source.OVERRIDE,
        Source.RELATED_DOCSTRING,
    )
}
_SPECIAL = NUMBER_OF[Source.SPECIAL]
_PROTOCOL_CONFIDENCE = 0.98
_MAX_FALLBACKS = 2


@dataclass(frozen=True)
class Ranked:
    case: Case
    #: The best first.
    options: list[Option]
    #: Why a person should write it.
    manual: str | None = None

    def is_sure(self, minimum: float) -> bool:
        return bool(self.options) and self.options[0].confidence >= minimum and self.manual is None


class Verdicts:
    def __init__(self, evaluator: Evaluator) -> None:
        self._settings = evaluator.project.view(TypeSettings)
        self._review = Review(evaluator.project)
        self._docstrings = evaluator.project.view(Docstrings)
        self._minimum = evaluator.project.options.min_confidence

    def ranked(self, case: Case, chances: Sequence[Sequence[float]]) -> Ranked:
        if fixed := self._fixed(case):
            return Ranked(case, [fixed])
        scored = sorted(zip(chances, case.candidates, strict=True), key=lambda pair: -sum(pair[0]))
        options = [
            Option(candidate.type, accepted, candidate)
            for (_, accepted), candidate in scored[: _MAX_FALLBACKS + 2]
            if self._is_grounded(case, candidate)
        ]
        # Among the types that are sure enough, the first is the one that the authors would most likely write.
        options = sorted(
            [*self._review.corrections(case, options), *options], key=lambda option: option.confidence < self._minimum
        )
        unique: dict[Type, Option] = {}
        for option in options:
            type_ = self._settings.replaced(option.type)
            unique.setdefault(type_, Option(type_, option.confidence, option.candidate))
        return Ranked(case, list(unique.values()), manual_reason(case, options[0].type if options else ANY))

    def _fixed(self, case: Case) -> Option | None:
        """What the settings or a protocol prescribe."""
        slot = case.slot
        entry = self._docstrings.entry(slot.function, slot.name) if self._settings.documented else None
        found = self._settings.named.get(slot.name) if slot.kind is Kind.PARAMETER else None
        found = found or (self._settings.documented.get(entry.type.partition(",")[0].strip()) if entry else None)
        if found is not None:
            return Option(optional(found) if case.default == NONE else found, 1.0, None)
        for candidate in case.candidates if slot.kind is Kind.PARAMETER and _SPECIAL in case.totals else ():
            if _SPECIAL in case.support.get(candidate.form, ()):
                candidate = Candidate(candidate.form, _SPECIAL in case.nones or case.default == NONE)
                return Option(candidate.type, _PROTOCOL_CONFIDENCE, candidate)
        return None

    def _is_grounded(self, case: Case, candidate: Candidate) -> bool:
        """A return is not typed from some of its branches alone, nor a placeholder's from its name."""
        if case.slot.kind is not Kind.RETURN:
            return True
        sources = {n for form, row in case.support.items() if form.outline == candidate.form.outline for n in row}
        if is_placeholder(case.slot.function):
            empty_hook = NUMBER_OF[Source.PART_OF_BODY] in sources and sources > _MADE_UP & sources
            return empty_hook or not sources.isdisjoint(_DECLARING)
        return not sources <= _MADE_UP

    def decision(self, slot: Slot, ranked: Ranked) -> Decision:
        choices = [Choice(o.type, round(o.confidence, 3), self._reason(ranked.case, o)) for o in ranked.options]
        best = choices[0] if choices else None
        clues = tuple(clue for clue in ranked.case.clues if ANY not in members(clue.type))
        if ranked.is_sure(self._minimum):
            sure = [choice for choice in choices if choice.confidence >= self._minimum]
            return Decision(slot, tuple(sure[: _MAX_FALLBACKS + 1]), best=best, clues=clues)
        doubt = f"{spell(best.type)} is only {best.confidence:.0%} likely" if best else "no evidence"
        return Decision(slot, (), ranked.manual or doubt, ranked.manual is not None, best, clues)

    def _reason(self, case: Case, option: Option) -> str:
        if option.candidate is None:
            return "settings"
        form = option.candidate.form
        rows = [row for other, row in case.support.items() if other is form or other.outline == form.outline]
        numbers = sorted({n for row in rows for n, weight in row.items() if weight >= 0.3 * case.totals[n]})
        return ", ".join(_SOURCES[number] for number in numbers[:3]) or "several weak clues"
