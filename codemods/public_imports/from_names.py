"""The plan for names in `from` imports."""

from __future__ import annotations

from collections.abc import Iterator

from annotbot.codemods.editing.statements import Imported
from annotbot.codemods.project.library import is_public_name
from annotbot.codemods.project.public import ImportPath
from annotbot.codemods.project.symbols import Import
from annotbot.codemods.proposal import Why
from annotbot.codemods.public_imports.context import NO_PUBLIC_PATH, Context, Kept, Verdict
from annotbot.codemods.public_imports.identity import Identity
from annotbot.codemods.public_imports.rewrite import Move, Rewrite
from annotbot.codemods.public_imports.targets import Targets


def plan_names(context: Context) -> Iterator[Verdict]:
    targets = context.project.view(Targets)
    for binding in context.imports:
        line = binding.alias.lineno
        target = binding.attribute and targets.judge(context.code, binding.source, binding.attribute)
        if not target:
            continue
        if binding.name == "*":
            if not is_public_name(binding.source):
                yield Verdict(line, binding.dotted, "", NO_PUBLIC_PATH)
        elif isinstance(new := context.settled(line, target), ImportPath):
            outcome = _hazard(context, binding, target.old, new) or _rewrite(context, binding, new)
            yield Verdict(line, str(target.old), str(new), outcome, context.runs(binding))
        elif new is not None:
            yield new


def _hazard(context: Context, binding: Import, old: ImportPath, new: ImportPath) -> Kept | None:
    line = binding.node.lineno
    if reason := context.safety.fallback(line):
        return Kept(Why.GUARDED, reason)
    if binding.alias.asname == old.name != new.name:
        return Kept(Why.GUARDED, f"`{old.name} as {old.name}` marks a re-export, and the public name is another")
    if not context.runs(binding):
        return None
    if reason := context.project.view(Identity).doubt(old, new):
        return Kept(Why.MANUAL, reason)
    reason = context.safety.change_of_module(old.module, new.module, line)
    return Kept(Why.GUARDED, reason) if reason else None


def _rewrite(context: Context, binding: Import, new: ImportPath) -> Rewrite:
    alias = (
        binding.alias.asname if new.name == binding.alias.name else None if new.name == binding.name else binding.name
    )
    source = context.source_like(binding.node, new.module)
    return Rewrite(context.code, Move(binding.node, binding.alias, source, Imported(new.name, alias)))
