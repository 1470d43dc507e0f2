"""Which proposals the bot may offer now."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from annotbot.codemods.proposal import Proposal
from annotbot.publish.batches import Unit, units

AnyProposal = Proposal[Any]


@dataclass(frozen=True)
class Choice:
    proposals: Mapping[str, list[AnyProposal]]
    #: The wanted files among them. The others have only the edits that these need.
    ready: frozenset[str]
    units: list[Unit]
    #: Wanted files whose edits need one that someone is working on.
    waiting: list[str]


def choose(
    proposals: Sequence[AnyProposal],
    file_of: Callable[[AnyProposal], str],
    wanted: Sequence[str],
    busy: Collection[str],
    is_barred: Callable[[AnyProposal], bool],
) -> Choice:
    """The proposals for the wanted files, with all that they need. What needs a barred one is given up."""
    by_key = {proposal.key: proposal for proposal in proposals}
    needed_by: dict[str, list[str]] = defaultdict(list)
    for proposal in proposals:
        for key in proposal.requires:
            needed_by[key].append(proposal.key)

    unusable = [*(p.key for p in proposals if is_barred(p)), *(needed_by.keys() - by_key.keys())]
    barred = _reach(unusable, lambda key: needed_by.get(key, ()))
    usable = {key: file_of(proposal) for key, proposal in by_key.items() if key not in barred}
    # A file goes whole or waits whole, or it would count as finished with edits still to come.
    keys_in: dict[str, list[str]] = defaultdict(list)
    for key, file in usable.items():
        keys_in[file].append(key)
    waiting = _reach(
        busy, lambda file: (usable[k] for key in keys_in.get(file, ()) for k in needed_by.get(key, ()) if k in usable)
    )

    ready = [file for file in wanted if file not in waiting and file in keys_in]
    keys = _reach((key for file in ready for key in keys_in[file]), lambda key: by_key[key].requires)
    chosen: dict[str, list[AnyProposal]] = {file: [] for file in ready}
    for key in filter(keys.__contains__, usable):
        chosen.setdefault(usable[key], []).append(by_key[key])
    links = ((usable[key], usable[needed]) for key in keys for needed in by_key[key].requires)
    return Choice(chosen, frozenset(ready), units(chosen, links), [file for file in wanted if file in waiting])


def _reach(start: Iterable[str], following: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(start)
    stack = list(found)
    while stack:
        new = set(following(stack.pop())) - found
        found |= new
        stack += new
    return found
