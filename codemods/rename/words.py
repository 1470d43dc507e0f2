"""Which of the project's files hold a word, whatever their language."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path

from annotbot.codemods.cpp.unit import SUFFIXES
from annotbot.codemods.errors import SourceError
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import PYTHON_SUFFIXES
from annotbot.codemods.rename.plan import UnsafeError
from annotbot.codemods.rename.spelling import is_camel, snake_case

_SEPARATE = bytes(c if chr(c).isascii() and (chr(c).isalnum() or c == ord("_")) else ord(" ") for c in range(256))
_AFTER_ESCAPE = re.compile(rb"\\[a-z](\w+)")
_PROSE = (".md", ".rst", ".txt", "")


class Words:
    """A view of the project."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._files: dict[str, list[Path]] = defaultdict(list)
        self._unread: list[tuple[Path, str]] = []
        for path in project.all_files:
            try:
                data = project.source(path).data
            except SourceError as error:
                self._unread.append((path, str(error)))
                continue
            for word in {*data.translate(_SEPARATE).split(), *_AFTER_ESCAPE.findall(data)}:
                self._files[word.decode()].append(path)
        self._camels: dict[str, list[str]] = defaultdict(list)
        self._endings: dict[str, list[str]] = defaultdict(list)
        for word in self._files:
            if len(word) < 200 and not word.islower():
                if is_camel(word):
                    self._camels[snake_case(word)].append(word)
                if mangled := re.fullmatch(r"_[A-Za-z]\w*?(__\w+)", word):
                    self._endings[mangled[1]].append(word)

    def files(self, word: str) -> list[Path]:
        return self._files.get(word, [])

    @property
    def camels(self) -> list[str]:
        return [word for group in self._camels.values() for word in group]

    def rivals(self, name: str) -> list[str]:
        """Its new name, and the other names that would get it."""
        new = snake_case(name)
        return [new, *sorted(word for word in self._camels.get(new, ()) if word != name)]

    def code_files(self, name: str, suffixes: tuple[str, ...]) -> list[Path]:
        """The files with these suffixes that hold the name. Raises `UnsafeError` if any other file may use it."""
        project = self._project
        for path, problem in self._unread:
            if path.suffix in suffixes:
                raise UnsafeError(project, f"a file that may use it is {problem}", path)
        for mangled in self._endings.get(name, ()):
            raise UnsafeError(project, f"is reached as {mangled}", self._files[mangled][0])
        for path in self.files(name):
            data = project.data(path)
            is_prose = path.suffix in _PROSE and not data.startswith(b"#!") and not re.search(rb">>>|\0", data)
            if path.suffix not in suffixes and not is_prose:
                native = path.suffix in (*SUFFIXES, *PYTHON_SUFFIXES)
                raise UnsafeError(
                    project, f"appears in {'another language' if native else 'a file that is not read as code'}", path
                )
        return [path for path in self.files(name) if path.suffix in suffixes]
