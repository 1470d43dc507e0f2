"""How the bot's open batches stand against the current base."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from annotbot.campaign.company import Company, Contents
from annotbot.publish.clone import Clone
from annotbot.publish.outlets import Offer


@dataclass(frozen=True)
class Inspection:
    #: What merging each batch that stays as it is would change.
    kept: list[Contents]
    #: The bot's own branches that have to be made anew.
    stale: list[Offer]
    #: Every file that an open batch touches.
    paths: set[str]
    notes: list[str]


def inspect(
    clone: Clone, base: str, offers: Sequence[Offer], first_new_error: Callable[[Contents, Contents], str | None] | None
) -> Inspection:
    """Without `first_new_error`, only git's conflicts make a batch stale."""
    merging: dict[Offer, Contents] = {}
    stale: list[Offer] = []
    notes: list[str] = []
    paths = {path for offer in offers for path in offer.paths}
    for offer in offers:
        tree = clone.merged(base, offer.head)
        contents = {name: data or b"" for name, data in clone.changes(base, tree).items()} if tree else {}
        paths |= contents.keys()
        if offer.untouched and (offer.misdescribed or not contents):
            stale.append(offer)
        elif tree is None:
            notes.append(f"{offer.name} has a conflict, but someone has worked on its branch, so it stays as it is.")
        else:
            merging[offer] = contents

    own = [offer for offer in merging if offer.untouched]
    if first_new_error and any(clone.fork_point(base, offer.head) != base for offer in own):
        # They were verified on an older base, which may have gained a caller since.
        errors = Company(first_new_error).admit([merging[offer] for offer in own])
        stale += [offer for offer, error in zip(own, errors, strict=True) if error]
    return Inspection([contents for offer, contents in merging.items() if offer not in stale], stale, paths, notes)
