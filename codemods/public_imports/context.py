"""What the plans for `from` imports and for dotted names share."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from functools import cached_property

from annotbot.codemods.project.habits import relative_form
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.public import ImportPath, PublicPaths
from annotbot.codemods.project.symbols import Branch, Import, Module
from annotbot.codemods.proposal import Why
from annotbot.codemods.public_imports.rewrite import Rewrite
from annotbot.codemods.public_imports.safety import Safety
from annotbot.codemods.public_imports.sites import imports_of
from annotbot.codemods.public_imports.targets import Target, Targets


@dataclass(frozen=True)
class Kept:
    why: Why
    reason: str


NO_PUBLIC_PATH = Kept(Why.BLANK, "it has no public path")
NOT_INSTALLED = Kept(Why.BLANK, "its package cannot be found")


@dataclass(frozen=True)
class Verdict:
    line: int
    old: str
    #: Empty where there is no public path.
    new: str
    #: None where the path is public already.
    outcome: Rewrite | Kept | None
    #: Whether it is code that runs, as opposed to code that only a checker reads.
    runs: bool = True


class Context:
    """`code` is the file itself, or an example in it that goes by the file's name."""

    def __init__(self, project: Project, code: Module, is_example: bool) -> None:
        self.project = project
        self.code = code
        self.is_example = is_example
        self.safety = Safety(project, code, is_example)

    @cached_property
    def imports(self) -> list[Import]:
        return sorted(imports_of(self.code), key=lambda binding: (binding.alias.lineno, binding.alias.col_offset))

    def runs(self, binding: Import) -> bool:
        return not self.code.is_stub and Branch.GUARDED not in binding.branch

    def settled(self, line: int, target: Target) -> Verdict | ImportPath | None:
        """The verdict where there is nothing to rewrite, and else the public path. None for the library's plumbing."""
        if not target.is_private:
            return Verdict(line, str(target.old), "", None)
        if target.new is None:
            is_found = self.project.find(target.old.module.partition(".")[0], self.code) is not None
            return Verdict(line, str(target.old), "", NO_PUBLIC_PATH if is_found else NOT_INSTALLED)
        if not self.is_example and self.project.view(Targets).passes_through(target.new, self.code.name):
            return None
        return target.new

    def local_name(self, module: str) -> str:
        """A script may know a package by a shorter name than the project does."""
        found = self.project.find(module)
        return (found and self.project.view(PublicPaths).module_name(found, self.code)) or module

    def source_like(self, node: ast.Import | ast.ImportFrom, module: str) -> str:
        """What to write after `from`: relative if the statement is."""
        is_relative = isinstance(node, ast.ImportFrom) and node.level > 0
        return (relative_form(self.code, module) if is_relative else None) or self.local_name(module)
