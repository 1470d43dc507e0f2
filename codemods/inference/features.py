"""The numbers that the ranking model sees for each candidate. None of them names a project or a class of one."""

from __future__ import annotations

import ast
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotbot.codemods.evaluation.results import is_placeholder
from annotbot.codemods.evidence.body import is_tested_for_none
from annotbot.codemods.evidence.clue import Source
from annotbot.codemods.evidence.families import Families
from annotbot.codemods.evidence.uses import meets_unresolved_import
from annotbot.codemods.inference.candidates import MAX_CANDIDATES, MAX_FORMS
from annotbot.codemods.inference.case import Candidate, Case
from annotbot.codemods.inference.forms import Form, Forms, Relation
from annotbot.codemods.project.flow import flow_of
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Branch, Origin, Variable
from annotbot.codemods.project.words import last_word, singular, words
from annotbot.codemods.slots import Kind
from annotbot.codemods.types.model import ANY, NONE, depth, is_literal, members, walk
from annotbot.codemods.types.reading import TypeReader
from annotbot.codemods.types.relations import Relations
from annotbot.codemods.types.tidy import is_test

Floats = NDArray[np.floating[Any]]

_HEADS = (
    *(f"builtins:{name}" for name in ("str", "int", "float", "bool", "bytes", "list", "tuple", "dict", "set", "type")),
    *(
        f"typing:{name}"
        for name in ("Sequence", "Iterable", "Mapping", "Callable", "Iterator", "Generator", "Self", "IO")
    ),
    "None",
)
_SOURCES = len(Source)
_RELATIONS = np.array([relation.value for relation in Relation])


class Features:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._forms = project.view(Forms)
        self._reader = project.view(TypeReader)
        self._relations = project.view(Relations)
        self._families = project.view(Families)
        self._pairs: dict[int, int] = {}
        self._of_form: dict[Form, tuple[float, ...]] = {}
        self._of_slot: dict[Case, tuple[float, ...]] = {}
        self._of_both: dict[tuple[Case, Form], tuple[float, ...]] = {}

    def rows(self, cases: Sequence[Case]) -> Floats:
        """One row for each candidate of each case, in order."""
        owner = np.repeat(np.arange(len(cases)), [len(case.candidates) for case in cases])
        candidates = [candidate for case in cases for candidate in case.candidates]
        totals = _table([case.totals for case in cases])
        scale = np.reciprocal(np.maximum(totals, 1e-6), dtype=np.float32)
        sign = np.array([1 if candidate.optional else -1 for candidate in candidates], np.float32)[:, None]
        form_rows = {form: row for row, form in enumerate(dict.fromkeys(candidate.form for candidate in candidates))}
        return np.concatenate(
            [
                self._agreement(cases, scale),
                (_table([case.nones for case in cases]) * scale)[owner] * sign,
                np.log1p(totals)[owner] / 2,
                sign,
                np.array([self._slot(case) for case in cases], np.float32)[owner],
                np.array([self._form(form) for form in form_rows], np.float32)[[form_rows[c.form] for c in candidates]],
                np.array([self._both(case, c) for case in cases for c in case.candidates], np.float32),
            ],
            axis=1,
            dtype=np.float32,
        )

    def _agreement(self, cases: Sequence[Case], scale: Floats) -> Floats:
        """For each relation and source: the share of the source's clues that the candidate stands in it to."""
        weights = _table(
            [row for case in cases for row in (*case.support.values(), *[{}] * (MAX_FORMS - len(case.support)))]
        )
        shares = weights.reshape(len(cases), MAX_FORMS, _SOURCES) * scale[:, None, :]
        seen = np.array([[f.number for f in case.support] + [0] * (MAX_FORMS - len(case.support)) for case in cases])
        own = np.array(
            [[c.form.number for c in case.candidates] + [0] * (MAX_CANDIDATES - len(case.candidates)) for case in cases]
        )
        live = (own[:, :, None] > 0) & (seen[:, None, :] > 0)
        pairs, places = np.unique((own[:, :, None] << 32 | seen[:, None, :])[live], return_inverse=True)
        codes = np.zeros(live.shape, np.uint8)
        codes[live] = np.array([self._relation(pair) for pair in pairs.tolist()], np.uint8)[places]
        related = (codes[:, :, None, :] & _RELATIONS[:, None].astype(np.uint8) > 0).astype(np.float32)
        agreement = np.matmul(related.reshape(len(cases), -1, MAX_FORMS), shares, dtype=np.float32)
        return agreement.reshape(len(cases), MAX_CANDIDATES, -1)[own > 0]

    def _relation(self, pair: int) -> int:
        found = self._pairs.get(pair)
        if found is None:
            forms = self._forms.all
            found = self._pairs[pair] = self._forms.relation(forms[pair >> 32], forms[pair & 0xFFFFFFFF])
        return found

    def _slot(self, case: Case) -> tuple[float, ...]:
        if case not in self._of_slot:
            slot, function = case.slot, case.slot.function
            flow = flow_of(function)
            returns = slot.kind is Kind.RETURN
            bases, others = self._families.relatives(function) if function.owner else ([], [])
            default = function.defaults.get(slot.name)
            self._of_slot[case] = (
                returns,
                slot.node is function.node.args.vararg,
                slot.node is function.node.args.kwarg,
                default is not None,
                case.default == NONE,
                isinstance(default, ast.Constant) and default.value == 0,
                isinstance(default, ast.Name | ast.Attribute | ast.Call),
                function.name.startswith("_") and not function.name.endswith("__"),
                function.name.endswith("__"),
                function.name == "__init__",
                function.is_local,
                function.owner is not None,
                function.is_property,
                is_placeholder(function),
                bool(bases),
                bool(others),
                returns and bool(flow.yields),
                returns and flow.falls_off,
                returns * math.log1p(sum(statement.value is not None for statement in flow.returns)),
                math.log1p(len(case.uses)) / 2,
                math.log1p(len(case.needs)),
                any(map(is_tested_for_none, case.uses)),
                any(use.guarded for use in case.uses),
                singular(last_word(function.name if returns else slot.name)) is not None,
                len(slot.name) < 3,
                "contextmanager" in function.decorators,
                meets_unresolved_import(self._project, slot, case.uses),
                is_test(function.module),
            )
        return self._of_slot[case]

    def _form(self, form: Form) -> tuple[float, ...]:
        if form not in self._of_form:
            parts = members(form.meaning)
            names = {part.name for part in parts}
            origins = {
                cls.module.origin for part in parts if (cls := self._reader.class_of(part)) and part.name not in _HEADS
            }
            self._of_form[form] = (
                *(head in names for head in _HEADS),
                *(origin in origins for origin in Origin),
                any(map(is_literal, parts)),
                isinstance(self._reader.symbol(form.type), Variable) and form.type != form.meaning,
                math.log(len(members(form.type)) or 1),
                math.log(len(form.outline) or 1),
                ANY in walk(form.type),
                any(part.args and all(a == ANY or a.name == "..." for a in part.args) for part in members(form.type)),
                depth(form.type) / 2,
            )
        return self._of_form[form]

    def _both(self, case: Case, candidate: Candidate) -> tuple[float, ...]:
        form = candidate.form
        found = self._of_both.get((case, form))
        if found is None:
            function = case.slot.function
            verdicts = [self._relations.has(part, name) for name in case.needs for part in members(form.meaning)]
            own = set(words(case.slot.name if case.slot.kind is Kind.PARAMETER else function.name))
            named = set(words(form.type.qualname))
            binding = function.module.binding(form.type.qualname)
            found = self._of_both[case, form] = (
                verdicts.count(True) / len(verdicts) if verdicts else 0,
                False in verdicts,
                len(own & named) / len(named),
                binding is not None and Branch.GUARDED not in binding.branch,
                form.type.module == function.module.name,
                function.owner is not None and form.type.qualname == function.owner.qualname,
            )
        return found


def _table(rows: Sequence[dict[int, float]]) -> Floats:
    """Rows that are given by source number, as a matrix."""
    table = np.zeros((len(rows), _SOURCES), np.float32)
    places = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    table[places, [number for row in rows for number in row]] = [value for row in rows for value in row.values()]
    return table
