"""What an expression may stand for, besides a module, class or function whose source is read."""

from __future__ import annotations

from dataclasses import dataclass

from annotbot.codemods.project.symbols import Class, Function, Module


@dataclass(frozen=True)
class Foreign:
    """Something known only by name, or anything that it gives: `typer.Typer().command` is `typer.Typer.command`."""

    dotted: str


@dataclass(frozen=True)
class Instance:
    cls: Class


@dataclass(frozen=True)
class Signature:
    """An `inspect` description of a callable, or part of one."""

    of: Function | Class | Instance


Value = Module | Class | Function | Foreign | Instance | Signature
