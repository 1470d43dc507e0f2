"""Progress on stderr: a bar on a terminal, a line now and then in a log, and nothing for a short run."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Generator
from contextlib import contextmanager

import click

from annotbot.codemods.proposal import Progress

_BAR_AFTER_SECONDS = 1.0
_LOG_EVERY_SECONDS = 15.0


class _Latest:
    """Reporting only stores the state, so it costs the work nothing. Another thread shows it."""

    def __init__(self) -> None:
        self.state = ("Starting", 0, 0)
        self.finished = threading.Event()

    def __call__(self, stage: str, done: int, total: int) -> None:
        self.state = (stage[:1].upper() + stage[1:], done, total)


@contextmanager
def progress_bars() -> Generator[Progress]:
    latest = _Latest()
    thread = threading.Thread(target=_draw if sys.stderr.isatty() else _log, args=(latest,), daemon=True)
    thread.start()
    try:
        yield latest
    finally:
        latest.finished.set()
        thread.join()


def _log(latest: _Latest) -> None:
    start = time.monotonic()
    while not latest.finished.wait(_LOG_EVERY_SECONDS):
        stage, done, total = latest.state
        click.echo(
            f"[{time.monotonic() - start:4.0f} s] {stage}" + (f": {done:,}/{total:,}" if total else ""), err=True
        )


def _draw(latest: _Latest) -> None:
    if latest.finished.wait(_BAR_AFTER_SECONDS):
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, auto_refresh=False, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        while not latest.finished.wait(0.1):
            stage, done, total = latest.state
            # A task that reaches its total stops its clock, but the run goes on.
            bar.update(task, description=stage, completed=done, total=max(total, done + 0.5), refresh=True)
