"""Proves, from the source that runs, that two paths give one object."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from annotbot.codemods.project.branches import last_name, name_parts
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.public import ImportPath
from annotbot.codemods.project.symbols import Binding, Branch, Function, Import, Module, Variable
from annotbot.codemods.public_imports.rebinding import Rebindings


class Identity:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._steps: dict[ImportPath, ImportPath | None] = {}
        self._doubts: dict[tuple[ImportPath, ImportPath], str | None] = {}
        self._computed: dict[Module, set[str]] = {}

    def doubt(self, old: ImportPath, new: ImportPath) -> str | None:
        """Why the two may differ when the program runs."""
        if (old, new) not in self._doubts:
            self._doubts[old, new] = self._doubt(old, new)
        return self._doubts[old, new]

    def _doubt(self, old: ImportPath, new: ImportPath) -> str | None:
        first, second = self.trail(old), self.trail(new)
        meeting = next((step for step in first if step in second), None)
        if meeting is not None:
            first, second = first[: first.index(meeting)], second[: second.index(meeting) + 1]
        for step in (*second, *first):
            if place := self._project.view(Rebindings).place(step.module, step.name):
                return f"{step} is rebound at run time ({place}), so the two paths can differ"
        if meeting is None or not self._is_settled(meeting):
            return "the source does not prove that both paths give the same object at run time"
        return None

    def trail(self, path: ImportPath) -> list[ImportPath]:
        """The path, and each one from which it is surely copied."""
        trail = [path]
        while (step := self._step(trail[-1])) and step not in trail:
            trail.append(step)
        return trail

    def _step(self, path: ImportPath) -> ImportPath | None:
        if path not in self._steps:
            self._steps[path] = None
            self._steps[path] = self._source_of(path)
        return self._steps[path]

    def _source_of(self, path: ImportPath) -> ImportPath | None:
        module = self._project.running(path.module)
        if module is None or self._is_computed(module, path.name):
            return None
        bindings = list(self._bindings(module, path.name))
        last = max((i for i, binding in enumerate(bindings) if binding.branch is Branch.ALWAYS), default=None)
        if last is None:
            return None
        # An earlier value counts too: in an import cycle, another module may take it before it is replaced.
        sources = [self._copied(binding, path.name) for binding in bindings]
        source = sources[last]
        if source is None or None in sources or len({self.trail(s)[-1] for s in sources if s}) > 1:
            return None
        # Importing a submodule binds it in its package, over whatever had that name.
        is_submodule = module.is_package and self._project.find(str(path)) is not None
        return (
            None
            if is_submodule and not any(f"{s.module}.".startswith(f"{path}.") for s in self.trail(source))
            else source
        )

    def _bindings(self, module: Module, name: str) -> Iterator[Binding]:
        stars = [star for star in module.bindings.get("*", ()) if self._may_export(star, name)]
        found = sorted([*module.bindings.get(name, ()), *stars], key=lambda binding: binding.node.lineno)
        for binding in found:
            declares = isinstance(binding, Variable) and isinstance(binding.node, ast.AnnAssign) and not binding.value
            overloads = isinstance(binding, Function) and "overload" in binding.decorators
            if Branch.GUARDED not in binding.branch and not declares and not overloads:
                yield binding

    def _may_export(self, star: Binding, name: str, seen: tuple[Module, ...] = ()) -> bool:
        assert isinstance(star, Import)
        source = self._project.running(star.source) or self._project.find(star.source)
        if source is None:
            return not name.startswith("_")
        if source.export_parts is not None and all(isinstance(part, str) for part in source.export_parts):
            return name in source.export_parts
        if source in seen or (source.export_parts is None and name.startswith("_")):
            return False
        inner = source.bindings.get("*", ())
        return name in source.bindings or any(self._may_export(other, name, (*seen, source)) for other in inner)

    def _copied(self, binding: Binding, name: str) -> ImportPath | None:
        module = binding.scope.module
        if isinstance(binding, Import):
            source = self._project.running(binding.source) if binding.name == "*" else None
            exports = source and self._project.names.exports(source)
            if binding.name == "*" and (source is None or (exports is not None and name not in exports)):
                return None
            return (
                ImportPath(binding.source, name if binding.name == "*" else binding.attribute)
                if binding.attribute
                else None
            )
        parts = name_parts(binding.value) if isinstance(binding, Variable) and binding.value else None
        if parts is None:
            return None
        if len(parts) == 1:
            return ImportPath(module.name, parts[0])
        heads = list(self._bindings(module, parts[0]))
        if len(heads) != 1 or not isinstance(heads[0], Import):
            return None
        owner = ".".join([heads[0].dotted, *parts[1:-1]])
        return ImportPath(owner, parts[-1]) if self._project.find(owner) else None

    def _is_settled(self, path: ImportPath) -> bool:
        """Whether everyone who takes the name from its module gets one value."""
        module = self._project.running(path.module)
        if module is None or self._step(path):
            return True  # A compiled module sets its names once.
        if self._is_computed(module, path.name):
            return False
        lines = [binding.node.lineno for binding in self._bindings(module, path.name)]
        return bool(lines) and any(s.lineno <= lines[0] and lines[-1] <= (s.end_lineno or 0) for s in module.body)

    def _is_computed(self, module: Module, name: str) -> bool:
        """Whether `global`, `del` or a write to `globals()` may reach the name."""
        if module not in self._computed:
            nodes = module.source.nodes
            names = {name for node in nodes(ast.Global) for name in node.names}
            deleted = [
                target for node in nodes(ast.Delete) if module.scope_at(node) is module for target in node.targets
            ]
            names.update(node.id for target in deleted for node in ast.walk(target) if isinstance(node, ast.Name))
            if "globals()" in module.source.text:
                names.update(_written_globals(module))
            self._computed[module] = names
        return name in self._computed[module] or "*" in self._computed[module]


def _written_globals(module: Module) -> Iterator[str]:
    """`*` for a name that is computed. A module's `__getattr__` is asked only for names that it lacks."""

    def is_globals(node: ast.expr) -> bool:
        return (
            isinstance(node, ast.Call) and last_name(node) == "globals" and module.scope_at(node).name != "__getattr__"
        )

    for node in module.source.nodes(ast.Subscript):
        if not isinstance(node.ctx, ast.Load) and is_globals(node.value):
            yield str(node.slice.value) if isinstance(node.slice, ast.Constant) else "*"
    if any(node.attr == "update" and is_globals(node.value) for node in module.source.nodes(ast.Attribute)):
        yield "*"
