"""The search for what causes one error: suspend suspects until it goes, then restore all that it can do without."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from annotbot.codemods.proposal import Fault


@dataclass(frozen=True)
class Witness:
    """An error that went when a proposal did."""

    fault: Fault
    #: The level of each proposal that bears on it when it was last seen; None for those that were not applied.
    levels: dict[str, int | None]


@dataclass(eq=False)
class Inquiry:
    fault: Fault
    #: The codemod's suspects, likeliest first.
    suspects: list[str]
    #: The suspects, and then wider and wider circles of other proposals.
    candidates: list[str]
    #: How many such circles are among the candidates.
    circles: int = 0
    #: How many times it has suspended more.
    steps: int = 0
    #: The rounds in which it has had something suspended.
    age: int = 0
    witness: Witness | None = None
    #: Other errors that wait for its first suspension, as it may settle them too.
    riders: list[Witness] = field(default_factory=list[Witness])
    #: Suspects that the error has been seen without.
    _outlasted: set[str] = field(default_factory=set[str])
    #: Suspended: each is needed for the error to go.
    proven: list[str] = field(default_factory=list[str])
    #: Suspended: at least one is needed.
    _guilty: list[str] = field(default_factory=list[str])
    #: Suspended: perhaps none is needed.
    _doubtful: list[str] = field(default_factory=list[str])
    #: Restored for this round, to see whether the error comes back.
    _trial: list[str] = field(default_factory=list[str])

    @property
    def suspended(self) -> list[str]:
        return [*self.proven, *self._guilty, *self._doubtful]

    @property
    def involved(self) -> list[str]:
        return [*self.suspended, *self._trial]

    @property
    def on_trial(self) -> bool:
        return bool(self._trial)

    @property
    def untried(self) -> list[str]:
        return [key for key in self.candidates if key not in self._outlasted]

    def outlast(self, keys: Iterable[str]) -> None:
        """The error is there without these, whichever inquiry suspended them. None is enough alone, so they go last."""
        self._outlasted.update(keys)
        self.candidates.sort(key=self._outlasted.__contains__)

    def suspend(self, keys: list[str]) -> None:
        """The error is still there, so more must go."""
        self._doubtful += self.proven + self._guilty
        self.proven, self._guilty = [], keys
        self.steps += 1

    def narrow(self, came_back: bool) -> bool:
        """Take in this round's result and set up the next trial. Returns whether the inquiry is finished."""
        if came_back:
            self._doubtful += self._guilty
            self._guilty = self._trial
        self._trial = []
        if len(self._guilty) == 1:
            self.proven.append(self._guilty.pop())
            if came_back and self._doubtful:
                return False  # A round without a trial shows whether the error goes at all, or was only hidden.
        if self._guilty:
            half = len(self._guilty) // 2
            self._guilty, self._trial = self._guilty[:half], self._guilty[half:]
        else:
            self._doubtful, self._trial = [], self._doubtful
        return not self._trial

    def give_up(self, came_back: bool) -> None:
        """Count everything that is suspended as needed."""
        self.proven = self.involved if came_back else self.suspended
        self._guilty, self._doubtful, self._trial = [], [], []
