"""How a test file names the types and the functions that it uses."""

from __future__ import annotations

import builtins
import keyword
import re

from annotbot.codemods.editing.standard import TYPING_MODULES, modern, typing_path
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.public import ImportPath, PublicPaths
from annotbot.codemods.project.symbols import Class, Function, Module, Variable
from annotbot.codemods.rename.spelling import snake_case
from annotbot.codemods.types.model import Type, is_literal, walk
from annotbot.codemods.types.spelling import spell


class UntestableError(Exception):
    """The message says why."""


class Names:
    """For the tests of one module. A name keeps its meaning throughout the file."""

    def __init__(self, project: Project, module: Module) -> None:
        self._project = project
        self._module = module
        self._public = project.view(PublicPaths)
        self._meanings: dict[str, str] = {}
        #: The statements that the names given out since the last `take_imports` need.
        self._imports: set[str] = set()

    def take_imports(self) -> frozenset[str]:
        taken, self._imports = frozenset(self._imports), set()
        return taken

    def function(self, function: Function) -> str:
        """By its public path, as a user would call it."""
        top, *rest = function.qualname.split(".")
        definition = self._module.binding(top)
        if isinstance(definition, Class):
            return ".".join([self._imported(self._path(definition)), *rest])
        path = self._path(definition if isinstance(definition, Function) else function)
        package, _, last = path.module.rpartition(".")
        return f"{self._imported(ImportPath(package, last))}.{path.name}"

    def type(self, type_: Type, quote: str = '"') -> str:
        return spell(modern(type_), self._named, quote)

    def typing(self, name: str) -> str:
        return self._imported(typing_path(self._project, name) or ImportPath("typing_extensions", name))

    def operand(self, type_: Type, taken: set[str]) -> str:
        """A name for a value of the type, such as `a_sequence_of_int`."""
        words = [snake_case(re.sub(r"\W", "_", part.qualname)).strip("_") for part in walk(type_) if part.is_named]
        words = words or ["literal" if is_literal(type_) else "value"]
        name = "_of_".join(filter(None, [words[0], "_".join(list(dict.fromkeys(words[1:]))[:2])]))
        name = f"{'an' if name[0] in 'aeio' else 'a'}_{name}"
        return _numbered(name, taken.union(self._meanings))

    def _named(self, named: Type) -> str:
        top, *rest = named.qualname.split(".")
        if named.module in TYPING_MODULES:
            return ".".join([self.typing(top), *rest])
        if named.module == "builtins":
            return named.qualname
        home = self._module if named.module == self._module.name else self._project.find(named.module, self._module)
        definition = home and home.binding(top)
        if not isinstance(definition, Class | Variable):
            raise UntestableError(f"{named.qualname} cannot be imported")
        return ".".join([self._imported(self._path(definition)), *rest])

    def _path(self, definition: Class | Function | Variable) -> ImportPath:
        path = next(iter(self._public.paths(definition)), ImportPath(definition.module.name, definition.name))
        if not all(part.isidentifier() and not keyword.iskeyword(part) for part in path.module.split(".")):
            raise UntestableError(f"{path.module} cannot be imported")
        return path

    def _imported(self, path: ImportPath) -> str:
        name = path.name
        if hasattr(builtins, name) or self._meanings.setdefault(name, str(path)) != str(path):
            name = str(path).strip(".").replace(".", "_") + ("" if path.module else "_")
            self._meanings[name] = str(path)
        statement = f"from {path.module} import {path.name}" if path.module else f"import {path.name}"
        self._imports.add(statement if name == path.name else f"{statement} as {name}")
        return name


def _numbered(name: str, taken: set[str]) -> str:
    return next(found for n in range(1, len(taken) + 2) if (found := f"{name}_{n}" if n > 1 else name) not in taken)
