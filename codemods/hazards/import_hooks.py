"""beartype, typeguard and jaxtyping can check whole packages through an import hook, with no decorator in sight."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Module

_CHECKERS = (b"beartype", b"typeguard", b"jaxtyping")
_HOOKS = {"beartype_package", "beartype_packages", "beartype_all", "beartyping", "install_import_hook"}
_CONFIG_SUFFIXES = {".toml", ".ini", ".cfg", ".sh", ".yml", ".yaml"}
_OPTION = re.compile(r"""(?:beartype|typeguard|jaxtyping)[-_]packages["']?[\s=,]+(\[[^\]]*\]|["']?[\w.:, ]*\w|\S+)""")
_EVERYTHING = ""


class ImportHooks:
    def __init__(self, project: Project) -> None:
        self._hooked: dict[str, str] = {}
        workflows = sorted((project.root / ".github/workflows").glob("*.y*ml"))
        for path in (*project.all_files, *workflows):
            relevant = path.suffix == ".py" or path.suffix in _CONFIG_SUFFIXES or path.name == "Makefile"
            data = project.data(path) if relevant else b""
            if any(checker in data for checker in _CHECKERS):
                module = project.module_at(path) if path.suffix == ".py" else None
                for package in (
                    *_from_options(data.decode(errors="replace")),
                    *(_from_calls(module) if module else ()),
                ):
                    self._hooked.setdefault(package, project.relative(path))

    def reason(self, module: Module) -> str | None:
        for package, place in self._hooked.items():
            if package == _EVERYTHING or f"{module.name}.".startswith(f"{package}."):
                return f"{place} has its types checked at run time, through an import hook"
        return None


def _from_options(text: str) -> Iterator[str]:
    for value in _OPTION.findall(text):
        yield from [_EVERYTHING] if ":all" in value else re.findall(r"[\w.]+", value)


def _from_calls(module: Module) -> Iterator[str]:
    original = {alias.asname: alias.name for alias in module.source.nodes(ast.alias) if alias.asname}
    for call in module.source.nodes(ast.Call):
        name = original.get(last_name(call.func), last_name(call.func))
        if name == "beartype_this_package":
            yield module.name if module.is_package else module.name.rpartition(".")[0]
        elif name in _HOOKS:
            given = [*call.args[:1], *(k.value for k in call.keywords if k.arg in ("packages", "modules"))]
            for node in (given[0].elts if isinstance(given[0], ast.List | ast.Tuple) else given) if given else [None]:
                match node:
                    case ast.Constant(value=str(package)):
                        yield package
                    case ast.Name(id="__name__" | "__package__") if module.is_package:
                        yield module.name
                    case _:
                        yield _EVERYTHING
