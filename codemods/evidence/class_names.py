"""Evidence from a name that matches a class or an alias: `role_maker` and `RoleMaker`."""

from __future__ import annotations

from collections.abc import Iterator

from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.evidence.strangers import Strangers
from annotbot.codemods.project.catalogue import Catalogue
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Module
from annotbot.codemods.project.words import words
from annotbot.codemods.types.model import ANY, Type
from annotbot.codemods.types.reading import TypeReader

#: How classes and aliases are named after the thing that they stand for.
_FORMS = ("{}", "base{}", "{}base", "abstract{}", "{}like", "{}type", "{}method", "{}mode")
_VAGUE = {"Args", "Kwargs", "Value", "Data"}


class ClassNames:
    """Use it through `project.view`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._catalogue = project.view(Catalogue)
        self._reader = project.view(TypeReader)
        self._strangers = project.view(Strangers)
        self._found: dict[tuple[Module, str], list[Clue]] = {}

    def clues(self, module: Module, name: str) -> list[Clue]:
        """Longer matches weigh more. The name's last words count too: `Program` for `main_program`."""
        if (module, name) not in self._found:
            self._found[module, name] = list(self._matches(module, name))[:4]
        return self._found[module, name]

    def guess(self, module: Module, name: str) -> Type:
        return next((clue.type for clue in self.clues(module, name)), ANY)

    def _matches(self, module: Module, name: str) -> Iterator[Clue]:
        parts = [word for word in words(name) if not word.isdigit()]
        for start in range(len(parts)):
            stem = "".join(word.title() for word in parts[start:])
            found = [symbol for form in _FORMS for symbol in self._catalogue.named(form.format(stem), module)[:1]]
            found = [symbol for symbol in found if not self._strangers.is_stranger(symbol, module)]
            imported = self._catalogue.usual_import(stem, module)
            if not found and imported and isinstance(symbol := self._project.names.absolute(imported), Class):
                found.append(symbol)
            for symbol in found if len(stem) > 2 and stem not in _VAGUE else ():
                weight = (len(parts) - start) * (1.0 if start else 3.0)
                yield Clue(
                    Source.CLASS_NAME, self._reader.of_symbol(symbol), symbol.module.path, symbol.node.lineno, weight
                )
            if found:
                return
