"""Runs pyright in the background, on one process or two."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from annotbot import cache
from annotbot.codemods.errors import SourceError
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import PYTHON_SUFFIXES
from annotbot.codemods.proposal import Progress
from annotbot.verify.server import Reported, Server
from annotbot.verify.settings import PyrightSettings

Errors = dict[Path, list[Reported]]

#: Less source than this is checked before a second process would have started and read its imports.
SPLIT_BYTES = 400_000
#: pyright holds about 100 bytes for each byte of source. The limit is a ceiling, and reserves nothing.
_HEAP_PER_BYTE = 250
_LEAST_HEAP_MEGABYTES = 4096


def pyright_order(paths: Iterable[Path]) -> list[Path]:
    """As pyright's command line takes them. A few errors in circular code depend on the order."""
    return sorted(paths, key=lambda path: (path.parent.parts, path.name))


def text_of(project: Project, path: Path) -> str:
    try:
        return project.source(path).text
    except SourceError:
        return project.data(path).decode("utf-8", "replace")


@dataclass
class Check:
    """A check that is under way."""

    total: int
    errors: Errors = field(default_factory=Errors)
    parts: list[Future[None]] = field(default_factory=list[Future[None]])

    @property
    def done(self) -> bool:
        return all(part.done() for part in self.parts)

    def result(self, progress: Progress, stage: str) -> Errors:
        while wait(self.parts, timeout=0.1).not_done:
            progress(stage, len(self.errors), self.total)
        for part in self.parts:
            part.result()
        return self.errors


class Checker:
    def __init__(self, settings: PyrightSettings, jobs: int, fingerprint: Callable[[Project], str]) -> None:
        self._settings = settings
        self._fingerprint = fingerprint
        # A third process would repeat more inference about shared imports than it takes over.
        self._threads = [ThreadPoolExecutor(1) for _ in range(min(jobs, 2))]
        self._servers: dict[int, Server] = {}
        self._retired: list[Server] = []
        self._baselines: dict[str, Check] = {}
        #: For each server, the files that differ from the disk once its queued checks have run.
        self._overlaid: dict[int, set[Path]] = {}

    def exact(self, project: Project, edited: Mapping[Path, str], paths: Sequence[Path], lane: int = 0) -> Check:
        """What one run of pyright's command line on these paths reports."""
        check = Check(len(paths))
        self._queue(check, lane, project, edited, pyright_order(paths), afresh=True)
        return check

    def quick(self, project: Project, edited: Mapping[Path, str], paths: Sequence[Path]) -> Check:
        """The same but for errors that depend on the order, which are a few in ten thousand."""
        ordered = pyright_order(paths)
        sizes = list(accumulate(len(edited[p]) if p in edited else len(project.data(p)) for p in ordered))
        large = bool(sizes) and sizes[-1] > SPLIT_BYTES
        middle = max(sum(size <= sizes[-1] / 2 for size in sizes), 1) if large else len(ordered)
        check = Check(len(paths))
        for lane, part in enumerate((ordered[:middle], ordered[middle:])):
            self._queue(check, lane, project, edited, part, afresh=False)
        return check

    def baseline(self, project: Project, paths: Sequence[Path]) -> Check:
        """An exact check of the project as it is, which is run once for the same contents."""
        key = self._key(project, paths)
        if key not in self._baselines:
            stored = cache.decode(project.store.read(key), dict[Path, list[Reported]])
            if stored is not None:
                self._baselines[key] = Check(len(paths), stored)
            else:
                check = self._baselines[key] = self.exact(project, {}, paths)
                check.parts.append(self._threads[0].submit(self._store, project, key, check))
        return self._baselines[key]

    def remember(self, project: Project, paths: Sequence[Path], check: Check) -> None:
        """A finished exact check of some edits is the baseline of the project that has them."""
        key = self._key(project, paths)
        self._baselines[key] = check
        self._store(project, key, check)

    def close(self) -> None:
        for thread in self._threads:
            thread.shutdown(wait=False, cancel_futures=True)
        for server in (*self._servers.values(), *self._retired):
            server.close()

    def _key(self, project: Project, paths: Sequence[Path]) -> str:
        return cache.digest("baseline", self._fingerprint(project), sorted(map(str, paths)))

    def _store(self, project: Project, key: str, check: Check) -> None:
        if len(check.errors) == check.total and (data := cache.encode(check.errors)):
            project.store.write(key, data)

    def _queue(
        self, check: Check, lane: int, project: Project, edited: Mapping[Path, str], paths: list[Path], afresh: bool
    ) -> None:
        if not paths:
            return
        lane %= len(self._threads)
        if afresh and lane in self._servers:
            # A process remembers some types beyond any edit, which hides errors that a new one reports.
            self._retired.append(self._servers.pop(lane))
            self._threads[lane].submit(self._retired[-1].close)
            del self._overlaid[lane]
        if lane not in self._servers:
            size = sum(len(project.data(path)) for path in project.files)
            self._servers[lane] = Server(self._settings, max(size * _HEAP_PER_BYTE >> 20, _LEAST_HEAP_MEGABYTES))
        server = self._servers[lane]
        overlaid = {path for path in (*project.overlaid, *edited) if path.suffix in PYTHON_SUFFIXES}
        known = {*project.files, *paths}
        texts = {
            path: edited[path] if path in edited else text_of(project, path) if path in known else None
            for path in pyright_order(overlaid.union(paths, self._overlaid.get(lane, ())))
        }
        self._overlaid[lane] = overlaid

        def run() -> None:
            for path, errors in zip(paths, server.check(texts, paths), strict=True):
                check.errors[path] = errors

        check.parts.append(self._threads[lane].submit(run))
