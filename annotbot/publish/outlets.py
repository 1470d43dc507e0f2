"""Where a verified batch goes: to a pull request, or to a local branch."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import msgspec

from annotbot.codemods.errors import AnnotbotError
from annotbot.publish.clone import Clone
from annotbot.publish.hub import Hub
from annotbot.publish.marker import MarkedFile, Marker, with_marker
from annotbot.publish.records import Pull
from annotbot.publish.server import Remote
from annotbot.publish.transport import Refused

_TRAILER = "Annotbot-Codemod: "


class Draft(msgspec.Struct, frozen=True):
    """A verified batch with its words, not yet on any branch."""

    #: The commit that it was verified on.
    base: str
    contents: dict[str, bytes]
    #: The tasks among its files.
    files: tuple[MarkedFile, ...]
    unchanged: tuple[MarkedFile, ...]
    title: str
    body: str
    branch: str
    edits: int


@dataclass(frozen=True)
class Offer:
    """A batch that was published and awaits review."""

    #: The pull request's URL, or the local branch.
    name: str
    branch: str
    head: str
    paths: tuple[str, ...]
    #: Nobody has changed the branch, so it is the bot's to replace.
    untouched: bool
    #: A run died between the push and the new description.
    misdescribed: bool = False


class Outlet(Protocol):
    def offers(self) -> list[Offer]: ...

    def complete(self, offer: Offer) -> None:
        """Do what a run that died after opening it left undone."""
        ...

    def publish(self, draft: Draft, replacing: Offer | None) -> str:
        """Returns the offer's name. May raise `PushRefused`."""
        ...

    def withdraw(self, offer: Offer, reason: str) -> None: ...


@dataclass(frozen=True)
class Committer:
    clone: Clone
    codemod: str
    base: str
    sign_off: bool

    def commit(self, draft: Draft) -> str:
        return self.clone.commit(self.base, draft.contents, f"{draft.title}\n\n{_TRAILER}{self.codemod}", self.sign_off)

    def free_branch(self, wanted: str, is_taken: Callable[[str], bool]) -> str:
        if not self.clone.is_branch_name(wanted):
            raise AnnotbotError(f"the branch template gives {wanted!r}, which git does not accept as a name")
        names = itertools.chain([wanted], (f"{wanted}-{number}" for number in itertools.count(2)))
        return next(name for name in names if not is_taken(name))


class LocalBranches:
    def __init__(self, committer: Committer) -> None:
        self._committer, self._clone = committer, committer.clone

    def offers(self) -> list[Offer]:
        clone, base = self._clone, self._committer.base
        heads, checked_out = clone.branches(), clone.checked_out()
        found: list[Offer] = []
        for commit in clone.commits_saying(_TRAILER + self._committer.codemod, base):
            branch = min(clone.branches_with(commit), key=lambda name: (heads[name] != commit, name in checked_out))
            untouched = heads[branch] == commit and branch not in checked_out and clone.seal(commit) is not None
            found.append(Offer(branch, branch, heads[branch], tuple(clone.changes(f"{commit}^", commit)), untouched))
        # A branch that was squashed or rebased into the base has landed.
        return sorted((offer for offer in found if not self._has_landed(offer)), key=lambda offer: offer.branch)

    def _has_landed(self, offer: Offer) -> bool:
        merged = self._clone.merged(self._committer.base, offer.head)
        return merged is not None and not self._clone.changes(self._committer.base, merged)

    def complete(self, offer: Offer) -> None:
        """A branch is made in one step."""

    def publish(self, draft: Draft, replacing: Offer | None) -> str:
        taken = self._clone.branches()
        branch = replacing.branch if replacing else self._committer.free_branch(draft.branch, taken.__contains__)
        self._clone.set_branch(branch, self._committer.commit(draft), replacing.head if replacing else None)
        return branch

    def withdraw(self, offer: Offer, reason: str) -> None:
        self._clone.set_branch(offer.branch, None, offer.head)


@dataclass(frozen=True)
class PullTerms:
    base_branch: str
    draft: bool
    labels: Sequence[str]


class PullRequests:
    def __init__(
        self,
        committer: Committer,
        hub: Hub,
        remote: Remote,
        terms: PullTerms,
        open_pulls: Sequence[tuple[Pull, Marker]],
        used_branches: Collection[str],
        say: Callable[[str], None],
    ) -> None:
        """`used_branches` are those of all earlier pull requests, which keep what they were closed with."""
        self._committer, self._clone, self._hub, self._remote, self._terms = (
            committer,
            committer.clone,
            hub,
            remote,
            terms,
        )
        self._open: Mapping[str, tuple[Pull, Marker]] = {pull.html_url: (pull, marker) for pull, marker in open_pulls}
        self._used = set(used_branches)
        self._say = say
        self._heads = self._clone.branches(remote)
        self._may_label = True

    def offers(self) -> list[Offer]:
        # Git's word on a branch is current; the API's can lag.
        heads = {name: self._heads.get(pull.head.ref, pull.head.sha) for name, (pull, _) in self._open.items()}
        self._clone.fetch(self._remote, heads.values())
        found: list[Offer] = []
        for name, (pull, marker) in self._open.items():
            seal = self._clone.seal(heads[name])
            # One that a person pointed at another base is theirs from then on.
            untouched = seal is not None and pull.base.ref == self._terms.base_branch and pull.head.ref in self._heads
            changed = self._clone.changes(f"{heads[name]}^", heads[name]) if seal else ()
            paths = tuple(dict.fromkeys([*(file.path for file in marker.files), *changed]))
            found.append(Offer(name, pull.head.ref, heads[name], paths, untouched, untouched and seal != marker.seal))
        return found

    def complete(self, offer: Offer) -> None:
        self._label(self._open[offer.name][0])

    def _label(self, pull: Pull) -> None:
        labels = self._terms.labels
        if self._may_label and labels and not {name.lower() for name in labels} & {x.name.lower() for x in pull.labels}:
            try:
                self._hub.add_labels(pull, labels)
            except Refused as refusal:
                self._may_label = False
                self._say(f"Labels are not set: {refusal}")

    def _is_taken(self, branch: str) -> bool:
        """A sealed branch with no pull request is left over from a run that died, and is used again."""
        if branch in self._used or branch not in self._heads:
            return branch in self._used
        self._clone.fetch(self._remote, [self._heads[branch]])
        return self._clone.seal(self._heads[branch]) is None

    def publish(self, draft: Draft, replacing: Offer | None) -> str:
        branch = replacing.branch if replacing else self._committer.free_branch(draft.branch, self._is_taken)
        self._used.add(branch)
        commit, old = self._committer.commit(draft), self._heads.get(branch)
        seal = self._clone.seal(commit) or ""
        # The same commit again would only set off CI.
        if old is None or self._clone.seal(old) != seal:
            self._clone.push(self._remote, branch, commit, old)
        codemod = self._committer.codemod
        marker = Marker(codemod=codemod, branch=branch, seal=seal, files=draft.files, unchanged=draft.unchanged)
        body = with_marker(draft.body, marker)
        if replacing:
            self._hub.edit_pull(self._open[replacing.name][0], title=draft.title, body=body)
            return replacing.name
        pull = self._hub.create_pull(branch, self._terms.base_branch, draft.title, body, self._terms.draft)
        self._label(pull)
        return pull.html_url

    def withdraw(self, offer: Offer, reason: str) -> None:
        pull, marker = self._open[offer.name]
        text = f"{pull.text}\n\nClosed by annotbot: {reason}."
        self._hub.edit_pull(
            pull, state="closed", body=with_marker(text, msgspec.structs.replace(marker, withdrawn=True))
        )
