"""The part of a very large campaign that one run works on."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from itertools import accumulate

from annotbot.campaign.shards import Shard
from annotbot.campaign.survey import Tree

#: Inference takes about 150 bytes of memory for each byte of source.
MOST_BYTES = 24_000_000


def window(tree: Tree, scope: Sequence[str], free: Sequence[str], shard: Shard | None) -> list[str] | None:
    """The next free files, of the shard's folders. None if the run can take on the whole scope, or has to."""
    if getattr(tree.codemod, "links_files", False):
        return None
    sizes = {tree.name(path): len(tree.project.data(path)) for path in tree.select(scope).files}
    if sum(sizes.values()) <= MOST_BYTES:
        return None
    own = [name for name in free if shard is None or _folder_number(name) % shard.count == shard.number - 1]
    starts = accumulate((sizes.get(name, 0) for name in own), initial=0)
    return [name for name, start in zip(own, starts, strict=False) if start < MOST_BYTES]


def _folder_number(name: str) -> int:
    return zlib.crc32(name.rpartition("/")[0].encode(errors="replace"))
