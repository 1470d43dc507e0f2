"""The name that a type has, or can be given, at one place in a file."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from annotbot.codemods.editing.namespace import Namespace
from annotbot.codemods.editing.standard import TYPING_MODULES, is_same, is_too_new, typing_path
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.public import Definition, ImportPath, PublicPaths
from annotbot.codemods.project.symbols import Binding, Branch, Class, Import, Module, Origin, Scope, Variable
from annotbot.codemods.types.model import Type


@dataclass(frozen=True, order=True)
class Need:
    """A new import: `from module import name as bound`, or `import module` where the name is empty."""

    module: str
    name: str
    bound: str


@dataclass(frozen=True)
class Reference:
    text: str
    definition: Definition
    #: What its first part refers to in this file. None for a builtin, a star import or a new import.
    binding: Binding | None = None
    need: Need | None = None


def _is_checker_fiction(definition: Definition) -> bool:
    """Such as `function`, which typeshed declares among the builtins."""
    is_marked = isinstance(definition, Class) and "type_check_only" in definition.decorators
    return definition.module.name == "builtins" and (is_marked or definition.name.startswith("_"))


class Naming:
    def __init__(self, project: Project, namespace: Namespace) -> None:
        self._project = project
        self._names = project.names
        self._namespace = namespace
        self._module = namespace.module
        self._references: dict[tuple[Scope, str], list[Reference]] = {}
        self._imports: dict[Scope, dict[str, list[Import]]] = {}

    def references(self, scope: Scope, named: Type) -> list[Reference]:
        """Ways to write it, best first. Several new imports may want one name, so there are spare ones."""
        if (scope, named.name) not in self._references:
            self._references[scope, named.name] = self._find(scope, named)
        return self._references[scope, named.name]

    def _find(self, scope: Scope, named: Type) -> list[Reference]:
        chain = self._definitions(named)
        if not chain or _is_checker_fiction(chain[0]):
            return []
        # A class inside a function can be named only from where it is in sight.
        start = max((i + 1 for i, step in enumerate(chain[:-1]) if not isinstance(step, Class)), default=0)
        head, tail = chain[start], "".join(f".{step.name}" for step in chain[start + 1 :])
        if found := next(self._existing(scope, head, head.name), None):
            return [Reference(found + tail, chain[-1], self._names.binding(scope, found.partition(".")[0]))]
        path = None if start or head.module is self._module else self._path(head)
        if path is None:
            return []
        if found := next(self._through_public_name(scope, path, head), None):
            return [Reference(found + tail, chain[-1], self._names.binding(scope, found.partition(".")[0]))]
        return [Reference(text + tail, chain[-1], None, need) for text, need in self._new(scope, path, head)]

    def _definitions(self, named: Type) -> list[Definition]:
        """The definition of each part of its qualified name; empty if there is none."""
        parts = named.qualname.split(".")
        home = named.module
        if home in TYPING_MODULES and (path := typing_path(self._project, parts[0])):
            home = path.module
        owner = self._module if home == self._module.name else self._project.find(home, self._module)
        chain: list[Definition] = []
        for part in parts:
            if not isinstance(owner, Scope):
                return []
            owner = owner.binding(part) or (self._names.member(owner, part) if isinstance(owner, Module) else None)
            owner = self._names.follow(owner) if isinstance(owner, Import) else owner
            if not isinstance(owner, Definition):
                return []
            chain.append(owner)
        return chain if isinstance(chain[-1], Class | Variable) else []

    def _existing(self, scope: Scope, wanted: Definition, known_as: str) -> Iterator[str]:
        for name in [known_as, *self._renamings.get(known_as, ())]:
            found = self._names.binding(scope, name)
            same = found is wanted or is_same(self._names.lookup(scope, name), wanted)
            if same and self._is_settled(scope, name):
                yield name

    @cached_property
    def _renamings(self) -> dict[str, list[str]]:
        """Other names that imports give to a definition's own name."""
        names: dict[str, list[str]] = {}
        for node in self._module.source.nodes(ast.ImportFrom):
            for alias in node.names:
                if alias.asname:
                    names.setdefault(alias.name, []).append(alias.asname)
        return names

    def _is_settled(self, scope: Scope, name: str) -> bool:
        """Whether a checker takes the name for one thing. After `except ImportError: name = None` it does not."""
        if self._namespace.is_unsettled(scope, name):
            return False
        chosen = self._names.binding(scope, name)
        if chosen is None:
            return True
        rivals = [b for b in chosen.scope.bindings[name] if b is not chosen and Branch.UNCHECKED not in b.branch]
        if Branch.UNCHECKED in chosen.branch and isinstance(chosen, Import):
            return False
        return all(isinstance(rival, Import | Class) for rival in rivals)

    def _path(self, definition: Definition) -> ImportPath | None:
        home = definition.module
        typing = self._project.find("typing", self._module)
        if typing is None or typing.origin is not Origin.STANDARD:
            return None  # The project's own `typing` has no TYPE_CHECKING.
        if home.name in TYPING_MODULES:
            return typing_path(self._project, definition.name) or ImportPath(home.name, definition.name)
        if home.origin is Origin.STANDARD and is_too_new(home, definition.name):
            return None
        if home.name == "builtins":
            return ImportPath("builtins", definition.name)
        return self._project.view(PublicPaths).import_path(definition, self._module)

    def _through_public_name(self, scope: Scope, path: ImportPath, wanted: Definition) -> Iterator[str]:
        """`np.ndarray` where the file has `np`. Its own package is no prefix to write: `Tensor`, not `pkg.Tensor`."""
        yield from self._existing(scope, wanted, path.name)
        if self._namespace.is_free(scope, path.name, wanted) and path.module == self._module.name.partition(".")[0]:
            return
        current: Scope | None = scope
        while current is not None:
            for binding in self._module_imports(current).get(path.module, ()):
                chosen = self._names.binding(scope, binding.name)
                agrees = isinstance(chosen, Import) and chosen.dotted == binding.dotted
                if agrees and self._is_settled(scope, binding.name) and Branch.UNCHECKED not in binding.branch:
                    yield f"{binding.alias.asname or binding.alias.name}.{path.name}"
            current = current.parent

    def _module_imports(self, scope: Scope) -> dict[str, list[Import]]:
        if scope not in self._imports:
            self._imports[scope] = {}
            for binding in (b for group in scope.bindings.values() for b in group if isinstance(b, Import)):
                target = binding.dotted if binding.attribute else binding.alias.name
                self._imports[scope].setdefault(target, []).append(binding)
        return self._imports[scope]

    def _new(self, scope: Scope, path: ImportPath, wanted: Definition) -> Iterator[tuple[str, Need]]:
        is_free = self._namespace.is_free
        if is_free(scope, path.name, wanted):
            yield path.name, Need(path.module, path.name, path.name)
        if "." not in path.module and is_free(scope, path.module, self._project.find(path.module, self._module)):
            yield str(path), Need(path.module, "", path.module)
        words = [word[:1].upper() + word[1:] for word in path.module.replace("_", ".").split(".")]
        aliases = ["".join([*words[-count:], path.name[:1].upper(), path.name[1:]]) for count in (1, 2, len(words))]
        for alias in dict.fromkeys([*aliases, f"_{path.name}", "_".join(["", *path.module.split("."), path.name])]):
            if not alias.startswith("__") and is_free(scope, alias, wanted):
                yield alias, Need(path.module, path.name, alias)
