"""From the codemod's proposals to batches that are each verified by themselves."""

from __future__ import annotations

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from annotbot.campaign.choice import AnyProposal, Choice, choose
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
        self._barred = barred
        self._session, self._prover, self._ledger, self._base = session, prover, ledger, base
        self._tree = tree = prover.tree
        self._tasks = {task.path: task for task in reversed(tasks) if not task.dropped}
        roots = [tree.name(root) for root in tree.project.layout.roots if root.is_relative_to(tree.top)]
        self._gate = Gate(session, base, prover.interpreter, roots)
        self._findings: Findings[object] = Findings()
        self.notes: list[str] = []

    def propose(self, names: Collection[str]) -> None:
        self._findings = self._prover.propose(self._tree.select(names).files)

    def _task_file(self, path: Path) -> str:
        return self._prover.task_file(self._tree.name(path))

    def _choose(self, proposals: Sequence[AnyProposal], wanted: Sequence[str], busy: Collection[str]) -> Choice:
        name, waivers = cache(self._task_file), self._tree.waivers
        return choose(
            proposals,
            lambda proposal: name(proposal.path),
            wanted,
            [self._task_file(self._tree.top / file) for file in busy],
            lambda p: name(p.path) in self._barred or waivers.cover(name(p.path), p.subject),
        )

    def drafts(self, wanted: Sequence[str], busy: Collection[str], shard: Shard | None) -> Iterator[Draft]:
        """The next batches, in the order of `wanted`. Each is verified only when it is asked for."""
        choice = self._choose(self._findings.proposals, wanted, busy)
        self._finish(set(wanted) - choice.proposals.keys() - set(choice.waiting))
        if choice.waiting:
            self.notes.append(f"{len(choice.waiting)} files wait: their edits need files that are being worked on.")
        settings = self._session.settings
        owners = Owners(lambda name: self._session.clone.read(self._base, name))

        @cache
        def lines(name: str) -> int:
            return self._prover.size(choice.proposals[name])

        grouped = groups(choice.units, owners.of)
        return (
            draft
            for group in (grouped[shard.number - 1 :: shard.count] if shard else grouped)
            for batch in batches(group, lines, settings.max_files, settings.max_lines)
            for draft in self._verified(batch, choice)
        )

    def _verified(self, batch: Batch, choice: Choice) -> Iterator[Draft]:
        outcome = self._verify(batch.paths, choice)
        contents = self._contents(outcome)
        lines = sum(changed_lines(change.before or b"", change.after) for change in outcome.changes)
        divisible = len(batch.units) > 1
        too_long = divisible and lines > self._session.settings.max_lines
        failure = self._gate.failure(contents) if contents and not too_long else None
        if too_long or (failure and divisible):
            for half in batch.halves():
                yield from self._verified(half, choice)
            return
        if failure:
            self.notes.append(f"Left {', '.join(map(inert, contents))} to people: {self._gate.command} gave {failure}")
        edited = set[str]() if failure else set(map(self._task_file, outcome.contents))
        self._finish(choice.ready.intersection(batch.paths) - edited)
        if edited:
            yield self._described(outcome, batch.paths, choice)

    def again(self, paths: Sequence[str]) -> Draft | None:
        """An open batch, made anew on the current base. None if nothing is left of it."""
        choice = self._choose(self._findings.proposals, paths, ())
        names = list(choice.proposals)
        outcome = self._verify(names, choice) if names else None
        if outcome is None or not outcome.changes or self._gate.failure(self._contents(outcome)):
            return None
        return self._described(outcome, names, choice)

    def _verify(self, names: Sequence[str], choice: Choice) -> Outcome:
        wanted = [name for name in names if name in choice.ready]

        def narrow(proposals: Sequence[AnyProposal]) -> list[AnyProposal]:
            return [proposal for own in self._choose(proposals, wanted, ()).proposals.values() for proposal in own]

        paths = [self._tree.top / name for name in names if self._tree.has(name)]
        return self._prover.verify(paths, self._findings, narrow)

    def _contents(self, outcome: Outcome) -> dict[str, bytes]:
        return {self._tree.name(path): data for path, data in outcome.contents.items()}

    def _finish(self, names: Collection[str]) -> None:
        self._ledger.finished |= {name: self._tasks[name].shape for name in sorted(names) if name in self._tasks}

    def _described(self, outcome: Outcome, names: Sequence[str], choice: Choice) -> Draft:
        settings, contents = self._session.settings, self._contents(outcome)
        tasks = [self._tasks[name] for name in names if name in self._tasks]
        values: Mapping[str, str] = {
            "codemod": settings.codemod,
            "tag": settings.title_tag,
            "action": self._tree.codemod.title,
            # "Part of", since "closes" or "fixes" would close the issue with the first merge.
            "tracker": f"Part of {self._session.store.name}",
        }
        edited = {self._tree.name(path): self._task_file(path) for path in outcome.contents}
        ids = {name: self._tasks[file].id for name, file in edited.items() if file in self._tasks}
        description = Description(outcome, self._tree.name, ids, values, shlex.join(settings.arguments))
        # A file that is only drawn in by another's edits is not finished, which an empty shape says.
        marked = [MarkedFile(str(task.id), task.path, task.shape * (task.path in choice.ready)) for task in tasks]
        return Draft(
            base=self._base,
            contents=contents,
            files=tuple(file for file in marked if file.path in edited.values()),
            unchanged=tuple(file for file in marked if file.path not in edited.values()),
            title=description.title(settings.title),
            body=description.body(settings.body),
            branch=description.branch(settings.branch),
            edits=len(outcome.written),
        )
