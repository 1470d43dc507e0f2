"""Which proposals have borne on which errors, and which of the rejected ones deserve another chance."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from annotbot.codemods.proposal import Fault
from annotbot.verify.comparison import Place, place_of
from annotbot.verify.inquiry import Inquiry, Witness
from annotbot.verify.ledger import Ledger

_MOST_RETRIES = 2


class Record:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        #: For each error, all proposals that bear on it, applied or not; and the reverse.
        self.related: dict[Place, set[str]] = {}
        self._scenes: dict[str, dict[Place, Fault]] = defaultdict(dict)
        #: By key and level.
        self._witnesses: dict[tuple[str, int], list[Witness]] = {}
        self._retries: Counter[str] = Counter()
        #: Applied again in the last round, or as a fallback, where there was no error.
        self.probation: set[str] = set()

    def relate(self, fault: Fault, keys: Iterable[str]) -> None:
        related = self.related.setdefault(place_of(fault), set())
        related.update(keys)
        self.watch(fault, related)

    def watch(self, fault: Fault, keys: Iterable[str]) -> None:
        """The error is to be looked for whenever one of these is restored."""
        for key in keys:
            self._scenes[key][place_of(fault)] = fault

    def scenes(self, keys: Iterable[str]) -> list[Fault]:
        return [fault for key in keys for fault in self._scenes[key].values()]

    def witness(self, fault: Fault, levels: Mapping[str, int]) -> Witness:
        return Witness(fault, {key: levels.get(key) for key in self.related[place_of(fault)]})

    def testify(self, key: str, level: int, witnesses: list[Witness]) -> None:
        self._witnesses.setdefault((key, level), []).extend(witnesses)
        for witness in witnesses:
            self.related[place_of(witness.fault)].add(key)
            self.watch(witness.fault, [key])

    def retry(self, inquiries: Mapping[Place, Inquiry]) -> bool:
        """Reinstate a proposal if, for each error against it, another suspect has changed since. Says if any was.

        Proposals that bear on one error take turns, and wait for its inquiry, so that each result has one cause.
        """
        busy = {key for inquiry in inquiries.values() for key in inquiry.involved}
        busy.update(*(self.related[place] for place in inquiries), *map(self._neighbours, self.probation))
        waiting = [entry for entry in self._witnesses if self._retries[entry[0]] < _MOST_RETRIES]
        before = self._retries.total()
        for key, level in sorted(waiting, key=lambda entry: (-self._ledger.proposals[entry[0]].confidence, entry)):
            if key not in busy and all(self._is_outdated(w, key, busy) for w in self._witnesses[key, level]):
                busy.update(self._neighbours(key))
                self.probation.add(key)
                self._retries[key] += 1
                for later in range(level, self._ledger.level(key)):
                    self._witnesses.pop((key, later), None)
                self._ledger.reinstate(key, level)
        return self._retries.total() > before

    def _neighbours(self, key: str) -> set[str]:
        return {key}.union(*(self.related[place] for place in self._scenes[key]))

    def _is_outdated(self, witness: Witness, key: str, busy: Collection[str]) -> bool:
        others = ((other, level) for other, level in witness.levels.items() if other != key and other not in busy)
        return any(self._ledger.standing(other) != level for other, level in others)
