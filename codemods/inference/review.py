"""What a reviewer would ask for in place of the ranking's best option."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from annotbot.codemods.evidence.clue import Source
from annotbot.codemods.inference.alias_fit import AliasFit
from annotbot.codemods.inference.candidates import DIRECT
from annotbot.codemods.inference.case import NUMBER_OF, Candidate, Case, Option
from annotbot.codemods.inference.consensus import is_unanimous
from annotbot.codemods.inference.forms import Forms
from annotbot.codemods.project.flow import flow_of
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.public import PublicPaths
from annotbot.codemods.project.words import noun
from annotbot.codemods.slots import Kind
from annotbot.codemods.types.aliases import Aliases
from annotbot.codemods.types.model import DICT, GENERATOR, ITERATOR, LIST, NONE, STR, generic, is_literal, members
from annotbot.codemods.types.relations import Relations
from annotbot.codemods.types.tidy import Tidy

#: Below this, the best option is no ground for another.
_PLAUSIBLE = 0.3
_NAMESAKE, _UNANIMOUS, _EVIDENT = 0.85, 0.85, 0.95
_DOCUMENTED = NUMBER_OF[Source.DOCSTRING]
#: Sources that can show a concrete container to be required, and not just possible.
_DEMANDING = {NUMBER_OF[source] for source in DIRECT - {Source.CALLER, Source.POSSIBLE_CALLER, Source.STRUCTURE}}


class Review:
    def __init__(self, project: Project) -> None:
        self._alias_fit = project.view(AliasFit)
        self._public = project.view(PublicPaths)
        self._forms = project.view(Forms)
        self._tidy = project.view(Tidy)
        self._relations = project.view(Relations)
        self._names_sets = any(all(map(is_literal, members(alias.meaning))) for alias in project.view(Aliases).all)

    def corrections(self, case: Case, options: Sequence[Option]) -> Iterator[Option]:
        if not options or not (best := options[0].candidate):
            return
        confidence = options[0].confidence
        if _PLAUSIBLE <= confidence < _UNANIMOUS and is_unanimous(self._forms, case, best, options):
            confidence = _UNANIMOUS
        if confidence >= _PLAUSIBLE or _DOCUMENTED in case.support.get(best.form, ()):
            if aliased := self._aliased(case, best, options):
                yield aliased
            elif best.form.type == STR:
                yield from (Option.of(closed, confidence) for closed in self._closed_sets(case, best))
            elif wider := self._abstracted(case, best):
                yield Option(wider.type, confidence, best)
        if best.form.type.name == ITERATOR and _is_context_manager(case):
            # typeshed deprecates `Iterator` here, since `contextmanager` calls `throw` on the result.
            yield Option(generic(GENERATOR, *best.form.type.args, NONE, NONE), confidence, best)
        yield Option.of(best, max(confidence, _EVIDENT) if _is_spelled_out(case, best) else confidence)

    def _aliased(self, case: Case, best: Candidate, options: Sequence[Option]) -> Option | None:
        """The project's alias for it."""
        aliased = [
            (self._alias_fit.preferred(case, o.candidate.form) or o.candidate.form, o) for o in options if o.candidate
        ]
        alias = aliased[0][0]
        if alias.type == alias.meaning:
            return None
        # Options of different outlines exclude each other, so the chances of those that it covers add up.
        covered = {o.candidate.form.outline: o.confidence for form, o in aliased[::-1] if form is alias and o.candidate}
        confidence = min(sum(covered.values()), 0.99)
        if noun(alias.type.qualname) == f"{noun(case.slot.name)}like" and _DOCUMENTED in case.totals:
            # The project made the alias for parameters of this name, and its docstrings name single members.
            confidence = max(confidence, _NAMESAKE)
        return Option(Candidate(alias, best.optional).type, confidence, best)

    def _abstracted(self, case: Case, best: Candidate) -> Candidate | None:
        """A public function has callers that the project does not show, so the ones seen cannot ask for a list."""
        if case.slot.kind is not Kind.PARAMETER or best.form.type.name not in (LIST, DICT):
            return None
        sources = case.support.get(best.form, {})
        if NUMBER_OF[Source.CALLER] not in sources or not _DEMANDING.isdisjoint(sources):
            return None
        wider = self._tidy.abstract(best.form.type)
        kept = any(isinstance(use.parent, ast.Return | ast.Assign | ast.BinOp | ast.AugAssign) for use in case.uses)
        if kept or not all(self._relations.has(wider, name) for name in case.needs):
            return None
        is_public = self._public.is_public(case.slot.function)
        return Candidate(self._forms.of(wider)[0], best.optional) if is_public else None

    def _closed_sets(self, case: Case, best: Candidate) -> Iterator[Candidate]:
        """The values that the body enforces. In a project that names such sets, also those that the docstring lists."""
        for form, row in case.support.items():
            is_default = case.default in members(form.meaning)
            enforced = NUMBER_OF[Source.CLOSED_SET] in row and (is_default or case.default in (None, NONE))
            if enforced or (NUMBER_OF[Source.LISTED_VALUES] in row and is_default and self._names_sets):
                yield Candidate(form, best.optional)


def _is_context_manager(case: Case) -> bool:
    return case.slot.kind is Kind.RETURN and any(n.endswith("contextmanager") for n in case.slot.function.decorators)


def _is_spelled_out(case: Case, best: Candidate) -> bool:
    """A plain function whose every `return` gives a constant. A method is not one, since overrides may differ."""
    function = case.slot.function
    if case.slot.kind is not Kind.RETURN or function.owner or best.form.type == NONE:
        return False
    values = [statement.value for statement in flow_of(function).returns if statement.value]
    constant = bool(values) and all(isinstance(value, ast.Constant | ast.JoinedStr) for value in values)
    return constant and NUMBER_OF[Source.BODY] in case.support.get(best.form, ()) and not best.form.type.args
