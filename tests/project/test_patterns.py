"""Regular expressions that every supported Python reads alike."""

import re
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def test_no_group_is_repeated_possessively():
    """Python 3.11.2, which Debian 12 has, matches those wrongly. An atomic group does the same job."""
    sources = [path for folder in ("annotbot", "codemods", "tracking") for path in (CHECKOUT / folder).rglob("*.py")]
    assert len(sources) > 100
    assert [path.name for path in sources if re.search(rb"(?<!\\)\)[*+?]\+", path.read_bytes())] == []
