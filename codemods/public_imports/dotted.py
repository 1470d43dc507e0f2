"""The plan for dotted names, and for the module imports that they start from."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from annotbot.codemods.editing.placement import has_future_import
from annotbot.codemods.editing.statements import Imported
from annotbot.codemods.hazards.reading import Reading
from annotbot.codemods.project.library import is_public_name
from annotbot.codemods.project.public import ImportPath
from annotbot.codemods.project.symbols import Branch, Function, Import, Module, Scope
from annotbot.codemods.proposal import Splice, Why
from annotbot.codemods.public_imports.context import Context, Kept, Verdict
from annotbot.codemods.public_imports.identity import Identity
from annotbot.codemods.public_imports.loading import imported_names
from annotbot.codemods.public_imports.module_names import ModuleNames, imported_module, keeps_root
from annotbot.codemods.public_imports.rebinding import Rebindings
from annotbot.codemods.public_imports.rewrite import Move, Rewrite
from annotbot.codemods.public_imports.sites import Use, dotted_uses


class DottedPlan:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._project = context.project
        self._code = context.code
        self._names = ModuleNames(context)

    def verdicts(self) -> Iterator[Verdict]:
        movable: dict[Import | None, list[tuple[Use, ImportPath]]] = defaultdict(list)
        reported: set[str] = set()
        for use in dotted_uses(self._project, self._code, self._context.imports):
            new = self._context.settled(use.line, use.target)
            if isinstance(new, ImportPath):
                if kept := self._hazard(use, new):
                    yield Verdict(use.line, str(use.target.old), str(new), kept)
                else:
                    movable[self._loader(use)].append((use, new))
            elif new is not None and new.outcome is not None and new.old not in reported:
                reported.add(new.old)
                yield new
        for loader, group in movable.items():
            if loader is not None and (verdict := self._with_import(loader, group)):
                yield verdict
            else:
                yield from (self._alone(use, new) for use, new in group)

    def _hazard(self, use: Use, new: ImportPath) -> Kept | None:
        safety = self._context.safety
        if use.is_assigned:
            return Kept(Why.GUARDED, "it is assigned to")
        if not all(part.isidentifier() for part in use.text.split(".")):
            return Kept(Why.GUARDED, "the name is broken over several lines")
        if reason := safety.fallback(use.line) or safety.fallback(use.binding.node.lineno):
            return Kept(Why.GUARDED, reason)
        if not self._names.is_plain(use.binding, use.scope):
            return Kept(Why.GUARDED, f"`{use.binding.name}` means more than one thing in this file")
        if not self._runs(use):
            return None
        if reason := self._project.view(Identity).doubt(use.target.old, new) or self._replaced(use, new):
            return Kept(Why.MANUAL, reason)
        reason = safety.cycle(new.module)
        return Kept(Why.GUARDED, reason) if reason else None

    def _runs(self, use: Use) -> bool:
        """An annotation that is deferred does not, unless something reads its function's annotations."""
        if not any(
            self._context.runs(b) for b in use.binding.scope.bindings[use.binding.name] if isinstance(b, Import)
        ):
            return False
        if not (use.is_quoted or has_future_import(self._code)) or self._context.is_example:
            return True
        function = next((f for start, end, f in self._signatures if start <= use.start < end), None)
        return function is None or any(self._project.view(Reading).reads(function))

    @cached_property
    def _signatures(self) -> list[tuple[int, int, Function]]:
        return [
            (*self._code.source.span(annotation), function)
            for function in self._code.functions
            for annotation in filter(None, [function.node.returns, *(p.annotation for p in function.parameters)])
        ]

    def _replaced(self, use: Use, new: ImportPath) -> str | None:
        """A test may swap a whole module on the way, or this file's name for it."""
        steps = [(self._code.name, use.binding.name)]
        for module in (use.target.old.module, new.module):
            parts = module.split(".")
            steps += [(".".join(parts[:depth]), parts[depth]) for depth in range(1, len(parts))]
        for module, name in steps:
            if place := self._project.view(Rebindings).place(module, name):
                return f"{module}.{name} is rebound at run time ({place}), so the two paths can differ"
        return None

    def _loader(self, use: Use) -> Import | None:
        """The import that is there for the use's private module."""
        for binding in use.binding.scope.bindings[use.binding.name]:
            if isinstance(binding, Import):
                module = self._project.find(imported_module(binding), self._code)
                is_for_it = module is not None and f"{use.target.old.module}.".startswith(f"{module.name}.")
                if module and is_for_it and (module.name == use.target.old.module or not is_public_name(module.name)):
                    return binding
        return None

    def _alone(self, use: Use, new: ImportPath) -> Verdict:
        text = self._through_bound(use, new, None)
        if text is None:
            kept = Kept(Why.GUARDED, f"nothing here imports {new.module}, and the private import is still needed")
            return Verdict(use.line, str(use.target.old), str(new), kept)
        rewrite = Rewrite(self._code, None, ((use.text, Splice(use.start, use.end, text)),))
        return Verdict(use.line, str(use.target.old), str(new), rewrite, self._runs(use))

    def _through_bound(self, use: Use, new: ImportPath, leaving: Import | None) -> str | None:
        """The public path by way of a module that the file has imported anyway."""
        module = self._context.local_name(new.module)
        is_own_root = not keeps_root(use.binding) and leaving is None
        for binding in sorted(self._context.imports, key=lambda b: -len(b.dotted)):
            if binding is leaving or not f"{module}.".startswith(f"{binding.dotted}."):
                continue
            if is_own_root and binding.name != use.binding.name and self._would_be_unused(use):
                continue
            chosen = self._project.names.binding(use.scope, binding.name)
            if chosen is None or chosen.scope is not binding.scope or not self._names.is_plain(binding, use.scope):
                continue
            if self._is_in_place(binding, use) and self._offers(binding, new.module, use):
                return f"{binding.name}{module.removeprefix(binding.dotted)}.{new.name}"
        return None

    def _would_be_unused(self, use: Use) -> bool:
        """Whether every mention of the use's first name might go, and leave its import behind."""
        return self._names.mentions(use.binding) <= self._private_uses[use.binding.name]

    @cached_property
    def _private_uses(self) -> dict[str, int]:
        counts: dict[str, int] = defaultdict(int)
        for use in dotted_uses(self._project, self._code, self._context.imports):
            counts[use.binding.name] += use.target.new is not None and self._hazard(use, use.target.new) is None
        return counts

    def _is_in_place(self, binding: Import, use: Use) -> bool:
        """Whether the import has surely run when the use does."""
        if not self._runs(use):
            return Branch.UNCHECKED not in binding.branch
        is_later = binding.node.lineno > use.line and not _is_deferred(use.scope, binding.scope)
        is_same = binding.name == use.binding.name and len(binding.scope.bindings[binding.name]) == 1
        return is_same or (
            binding.branch is Branch.ALWAYS and not is_later and not self._context.safety.cycle(binding.dotted)
        )

    def _offers(self, binding: Import, module: str, use: Use) -> bool:
        """Whether the module is an attribute of the binding, for the interpreter and for a checker."""
        if f"{imported_module(binding)}.".startswith(f"{self._context.local_name(module)}."):
            return True
        owner = self._project.find(binding.dotted, self._code)
        for part in self._context.local_name(module).removeprefix(binding.dotted).split(".")[1:]:
            member = owner and self._project.names.member(owner, part)
            if owner is None or not isinstance(member, Module) or not _shows(owner, member):
                return False
            owner = member
        return not self._runs(use) or module in self._context.safety.loaded(imported_names(self._code, binding.node))

    def _with_import(self, loader: Import, group: list[tuple[Use, ImportPath]]) -> Verdict | None:
        """Where nothing else needs the private module, its import makes way for the public one."""
        if self._names.mentions(loader) != len(group) or (not keeps_root(loader) and self._names.is_passed_on(loader)):
            return None
        old = self._project.find(imported_module(loader), self._code)
        for module in sorted({new.module for _, new in group}, key=lambda name: (-len(name), name)):
            if old is None or (
                self._context.runs(loader)
                and self._context.safety.change_of_module(old.name, module, loader.node.lineno)
            ):
                continue
            if (replacement := self._replacement(loader, module, [use.scope for use, _ in group])) is None:
                continue
            move, prefix = replacement
            texts = [self._after_move(use, new, loader, module, prefix) for use, new in group]
            if None not in texts:
                uses = tuple((u.text, Splice(u.start, u.end, t)) for (u, _), t in zip(group, texts, strict=True) if t)
                rewrite = Rewrite(self._code, move, uses)
                paths = {str(use.target.old): str(new) for use, new in group}
                return Verdict(
                    loader.alias.lineno,
                    ", ".join(paths),
                    ", ".join(paths.values()),
                    rewrite,
                    self._context.runs(loader),
                )
        return None

    def _after_move(self, use: Use, new: ImportPath, loader: Import, module: str, prefix: str) -> str | None:
        # Another import of the same top-level name may be what the use has been relying on.
        is_sole = len(loader.scope.bindings[loader.name]) == 1
        if self._runs(use) and not (is_sole or (loader.branch is Branch.ALWAYS and loader.node.lineno < use.line)):
            return self._through_bound(use, new, loader)
        if new.module == module:
            return f"{prefix}.{new.name}"
        if prefix == self._context.local_name(module) and module.startswith(f"{new.module}."):
            return f"{self._context.local_name(new.module)}.{new.name}"
        return self._through_bound(use, new, loader)

    def _replacement(self, loader: Import, module: str, scopes: list[Scope]) -> tuple[Move, str] | None:
        """The import in the form of the old one, and the name that it gives to the module."""
        local, alias = self._context.local_name(module), loader.alias.asname
        package, _, last = local.rpartition(".")
        if loader.attribute and package:
            move = Move(
                loader.node,
                loader.alias,
                self._context.source_like(loader.node, module.rpartition(".")[0]),
                Imported(last, alias),
            )
        else:
            move = Move(loader.node, loader.alias, None, Imported(local, alias))
        bound = move.name.bound
        meaning = self._project.find(local if alias or move.source else bound, self._code)
        for scope in scopes:
            is_taken = bound != loader.name and not self._names.namespace.is_free(scope, bound, meaning)
            if is_taken and self._project.names.lookup(scope, bound) is not meaning:
                return None
        # An import inside a function makes its name local there, also on the lines above it.
        if bound != loader.name and (
            bound in self._names.inline_names
            or (loader.scope is not self._code and not self._names.namespace.is_free(loader.scope, bound, meaning))
        ):
            return None
        if keeps_root(loader) and bound != loader.name and self._is_needed(loader):
            return None
        return move, alias or (last if move.source else local)

    def _is_needed(self, loader: Import) -> bool:
        """Whether the top-level name that `import a.b` binds has other uses."""
        return "." in loader.alias.name or self._names.is_passed_on(loader)


def _is_deferred(scope: Scope, outer: Scope) -> bool:
    return scope is not outer and (isinstance(scope, Function) or _is_deferred(scope.parent or outer, outer))


def _shows(package: Module, child: Module) -> bool:
    """A checker sees a submodule as an attribute only if its package imports it, or something from it."""
    name = child.name.rpartition(".")[2]
    statements = package.source.nodes(ast.ImportFrom)
    return name in package.bindings or any(f"{package.absolute(n)}.".startswith(f"{child.name}.") for n in statements)
