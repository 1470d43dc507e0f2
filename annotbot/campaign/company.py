"""The changes that may be merged in any order, and so have to hold together."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

Contents = Mapping[str, bytes]


class Company:
    def __init__(
        self, first_new_error: Callable[[Contents, Contents], str | None], members: Sequence[Contents] = ()
    ) -> None:
        """`first_new_error` is given the changes that are there already, and those that come on top."""
        self._first_new_error = first_new_error
        self._contents = _together(members)

    def admit(self, candidates: Sequence[Contents]) -> list[str | None]:
        """For each candidate None, or the error that keeps it out. Clashes are rare, so all are tried at once."""
        if not candidates:
            return []
        joined = _together(candidates)
        error = self._first_new_error(self._contents, joined)
        if error is None:
            self._contents |= joined
            return [None] * len(candidates)
        if len(candidates) == 1:
            return [error]
        middle = len(candidates) // 2
        return self.admit(candidates[:middle]) + self.admit(candidates[middle:])


def _together(changes: Sequence[Contents]) -> dict[str, bytes]:
    return {name: data for contents in changes for name, data in contents.items()}
