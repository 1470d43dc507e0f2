"""From the codemod's proposals to batches that each hold by themselves."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from annotbot.campaign.choice import Choice, choose
from annotbot.campaign.gate import Gate
from annotbot.campaign.ledger import Ledger
from annotbot.campaign.prover import Prover
from annotbot.campaign.session import Session
from annotbot.campaign.shards import Shard
from annotbot.codemods.proposal import Findings
from annotbot.outcome import Outcome
from annotbot.publish.batches import Batch, batches, changed_lines, groups
from annotbot.publish.description import Description
from annotbot.publish.marker import MarkedFile
from annotbot.publish.outlets import Draft
from annotbot.publish.owners import Owners
from annotbot.tracking.markdown import inert
from annotbot.tracking.tasks import Task


class Drafter:
    def __init__(
        self,
        session: Session,
        prover: Prover,
        ledger: Ledger,
        base: str,
        tasks: Sequence[Task],
        barred: Collection[str],
    ) -> None:
        """`barred` files are never edited."""
        self._session, self._prover, self._ledger, self._base, self._barred = session, prover, ledger, base, barred
        self._tree = tree = prover.tree
        self._tasks = {task.path: task for task in reversed(tasks) if not task.dropped}
        roots = [tree.name(root) for root in tree.project.layout.roots if root.is_relative_to(tree.top)]
        self._gate = Gate(session, base, prover.interpreter, roots)
        self._findings: Findings[object] = Findings()
        self._queued = Choice({}, frozenset(), [], [])
        self._batches: Iterator[Batch] = iter(())
        #: Halves of a batch can make more drafts than were asked for.
        self._spare: list[Draft] = []
        self.notes: list[str] = []

    def propose(self, names: Collection[str]) -> None:
        self._findings = self._prover.propose(self._tree.select(names).files)

    def _choose(self, wanted: Sequence[str], busy: Collection[str]) -> Choice:
        file_of, waivers = cache(self._prover.task_file), self._tree.waivers
        return choose(
            self._findings.proposals,
            lambda proposal: file_of(proposal.path),
            wanted,
            [file_of(self._tree.top / name) for name in busy],
            lambda p: file_of(p.path) in self._barred or waivers.cover(file_of(p.path), p.subject),
        )

    def queue(self, wanted: Sequence[str], busy: Collection[str], shard: Shard | None) -> None:
        """Line up the batches for `take`, in the order of `wanted`."""
        self._queued = choice = self._choose(wanted, busy)
        self._finish(set(wanted) - choice.proposals.keys() - set(choice.waiting))
        if choice.waiting:
            self.notes.append(f"{len(choice.waiting)} files wait: their edits need files that are being worked on.")
        settings = self._session.settings

        @cache
        def lines(name: str) -> int:
            return self._prover.size(choice.proposals[name])

        grouped = groups(choice.units, Owners(lambda name: self._session.clone.read(self._base, name)).of)
        self._batches = (
            batch
            for group in (grouped[shard.number - 1 :: shard.count] if shard else grouped)
            for batch in batches(group, lines, settings.max_files, settings.max_lines)
        )

    def take(self, count: int) -> list[Draft]:
        """Up to `count` drafts; fewer only when no batch is left."""
        while len(self._spare) < count and (wave := list(islice(self._batches, count - len(self._spare)))):
            self._spare += self._drafts(wave)
        taken, self._spare = self._spare[:count], self._spare[count:]
        return taken

    def _drafts(self, wave: Sequence[Batch]) -> Iterator[Draft]:
        choice = self._queued
        for batch, outcome in zip(wave, self._verify([batch.paths for batch in wave], choice), strict=True):
            contents = self._contents(outcome)
            lines = sum(changed_lines(change.before or b"", change.after) for change in outcome.changes)
            divisible = len(batch.units) > 1
            too_long = divisible and lines > self._session.settings.max_lines
            failure = self._gate.failure(contents) if contents and not too_long else None
            if too_long or (failure and divisible):
                yield from self._drafts(batch.halves())
                continue
            if failure:
                names = ", ".join(map(inert, contents))
                self.notes.append(f"Left {names} to people: `{self._gate.command}` gave {failure}")
            edited = set[str]() if failure else set(map(self._prover.task_file, outcome.contents))
            self._finish(choice.ready.intersection(batch.paths) - edited)
            if edited:
                yield self._described(outcome, batch.paths, choice)

    def again(self, open_batches: Sequence[Sequence[str]], busy: Collection[str]) -> list[Draft | None]:
        """Open batches, made anew on the current base. None for one of which nothing is left."""
        choice = self._choose([name for names in open_batches for name in names], busy)
        # Edits that have come to need each other go to the first batch that has one of them.
        wave: list[list[str]] = [[] for _ in open_batches]
        for unit in choice.units:
            next(new for new, old in zip(wave, open_batches, strict=True) if set(unit) & set(old)).extend(unit)
        return [
            self._described(outcome, names, choice)
            if outcome.changes and not self._gate.failure(self._contents(outcome))
            else None
            for names, outcome in zip(wave, self._verify(wave, choice), strict=True)
        ]

    def _verify(self, wave: Sequence[Sequence[str]], choice: Choice) -> list[Outcome]:
        """Finding what to hold back takes many runs of pyright, so the batches share it. Each then needs one more."""

        def verified(names: Sequence[str]) -> Outcome:
            paths = [self._tree.top / name for name in names if self._tree.has(name)]
            proposals = [proposal for name in names for proposal in choice.proposals[name]]
            return self._prover.verify(paths, proposals) if names else Outcome(self._tree.project.root)

        together = verified([name for names in wave for name in names])
        parts = [self._part(together, names) for names in wave]
        sound = self._prover.sound_alone([part.contents for part in parts])
        return [
            part if holds else self._part(verified(names), names)
            for names, part, holds in zip(wave, parts, sound, strict=True)
        ]

    def _part(self, outcome: Outcome, names: Sequence[str]) -> Outcome:
        @cache
        def is_own(path: Path) -> bool:
            return self._prover.task_file(path) in names

        changes = tuple(change for change in outcome.changes if is_own(change.path))
        return replace(
            outcome,
            changes=changes,
            written=tuple(edit for edit in outcome.written if is_own(edit.path)),
            held=tuple(held for held in outcome.held if is_own(held.edit.path)),
            left=tuple(left for left in self._findings.left if is_own(left.path)),
            unresolved=tuple(name for name in outcome.unresolved if any(name.encode() in c.after for c in changes)),
        )

    def _contents(self, outcome: Outcome) -> dict[str, bytes]:
        return {self._tree.name(path): data for path, data in outcome.contents.items()}

    def _finish(self, names: Collection[str]) -> None:
        self._ledger.memory.finished |= {name: self._tasks[name].shape for name in sorted(names) if name in self._tasks}

    def _described(self, outcome: Outcome, names: Sequence[str], choice: Choice) -> Draft:
        settings = self._session.settings
        values = {
            "codemod": settings.codemod,
            "tag": settings.title_tag,
            "action": self._tree.codemod.title,
            # "Part of", since "closes" or "fixes" would close the issue with the first merge.
            "tracker": f"Part of {self._session.store.name}",
        }
        edited = {self._tree.name(path): self._prover.task_file(path) for path in outcome.contents}
        ids = {name: self._tasks[file].id for name, file in edited.items() if file in self._tasks}
        description = Description(outcome, self._tree.name, ids, values, self._gate.command)
        # A file that is only drawn in by another's edits is not finished, which an empty shape says.
        tasks = (self._tasks[name] for name in names if name in self._tasks)
        marked = [MarkedFile(str(task.id), task.path, task.shape * (task.path in choice.ready)) for task in tasks]
        return Draft(
            base=self._base,
            contents=self._contents(outcome),
            files=tuple(file for file in marked if file.path in edited.values()),
            unchanged=tuple(file for file in marked if file.path not in edited.values()),
            title=description.title(settings.title),
            body=description.body(settings.body),
            branch=description.branch(settings.branch),
            edits=len(outcome.written),
        )
