"""The time and peak memory of a command, over all of its processes. Linux only: memory is read from /proc."""

from __future__ import annotations

import os
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from benchmarks.checking import timed


@dataclass
class Row:
    name: str
    seconds: float
    cpu_seconds: float
    gigabytes: float


def resident_bytes(process: str) -> int:
    """Of all the process's descendants."""
    total = 0
    with suppress(OSError):
        for thread in Path("/proc", process, "task").iterdir():
            for child in (thread / "children").read_text().split():
                pages = int(Path("/proc", child, "statm").read_text().split()[1])
                total += pages * os.sysconf("SC_PAGE_SIZE") + resident_bytes(child)
    return total


def measure(name: str, folder: Path, *command: object, against: Row | None = None, target: str = "") -> Row:
    samples, finished = [0], threading.Event()

    def sample() -> None:
        while not finished.wait(0.1):
            samples.append(resident_bytes("self"))

    threading.Thread(target=sample, daemon=True).start()
    result = timed(folder, *command, ok=(0, 1))
    finished.set()
    row = Row(name, result.seconds, result.cpu_seconds, max(samples) / 1e9)
    ratio = f" {row.seconds / against.seconds:.2f} x {against.name} |" if against else ""
    print(f"| {name} | {row.seconds:.2f} | {row.cpu_seconds:.1f} | {row.gigabytes:.1f} |{ratio} {target}", flush=True)
    return row
