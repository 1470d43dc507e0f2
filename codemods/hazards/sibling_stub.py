"""A checker reads a stub instead of its source, so annotations in the source would be unchecked and could disagree."""

from __future__ import annotations

from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Module


def sibling_stub(project: Project, module: Module) -> str | None:
    stub = module.path.with_suffix(".pyi")
    return f"its types are declared in {stub.name}" if not module.is_stub and project.data(stub).strip() else None
