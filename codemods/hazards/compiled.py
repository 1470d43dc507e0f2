"""Cython and mypyc enforce annotations, Cython as exact types: with `tally: dict`, a `Counter` is rejected."""

from __future__ import annotations

import ast
import re
from fnmatch import fnmatchcase
from pathlib import Path

from annotbot.codemods.hazards.syntax import puts
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Module

_MARKED = re.compile(
    rb"^(\xef\xbb\xbf)?(#\s*(cython|distutils|mypyc)\s*:|\s*(import cython\b|from cython[. ]))", re.MULTILINE
)
_COMPILER = re.compile(rb"cython|mypyc", re.IGNORECASE)
_BUILD_FILES = {
    *("setup.py", "setup.cfg", "pyproject.toml", "build.py", "build_ext.py", "hatch_build.py", "pdm_build.py"),
    *("Makefile", "meson.build", "CMakeLists.txt"),
}
_FILE_PATTERN = re.compile(r"[\w./*?-]*[\w*?]\.py\b")
_CALLS = {"cythonize", "mypycify", "Extension"}


class Compiled:
    def __init__(self, project: Project) -> None:
        self._project = project
        builds = [
            path for path in project.all_files if path.name in _BUILD_FILES and _COMPILER.search(project.data(path))
        ]
        self._patterns = [(path, pattern) for path in builds for pattern in self._compiled_by(path)]

    def reason(self, module: Module) -> str | None:
        if _MARKED.search(module.source.data) or module.path.with_suffix(".pxd").is_file():
            return "Cython or mypyc compiles this file, and enforces its annotations"
        for build, pattern in self._patterns:
            if module.path != build and module.path.is_relative_to(build.parent):
                relative = module.path.relative_to(build.parent).as_posix()
                if any(fnmatchcase(relative, form) for form in (pattern, pattern.replace("**/", ""), f"*/{pattern}")):
                    return f"{build.name} compiles this file, which enforces its annotations"
        return None

    def _compiled_by(self, build: Path) -> list[str]:
        module = self._project.module_at(build) if build.suffix == ".py" else None
        if module is not None:
            return _from_script(module)
        text = self._project.data(build).decode(errors="replace")
        # In TOML and INI a table is about one tool; in a Makefile, a line.
        blocks = re.split(r"(?m)^(?=\[)" if build.suffix in (".toml", ".cfg") else r"\n\s*\n", text)
        about = [
            block
            for block in blocks
            if _COMPILER.search(block.encode()) and not block.startswith(("[project", "[build-"))
        ]
        if any(re.match(r"\[tool\.hatch[^\]]*hooks\.(mypyc|cython)\]", block) for block in about):
            return ["*.py"]
        return [found.removeprefix("./") for block in about for found in _FILE_PATTERN.findall(block)]


def _from_script(script: Module) -> list[str]:
    """The file names and patterns that reach a compiler, through the script's variables."""
    calls = script.source.nodes(ast.Call)
    pending: list[ast.AST] = [c for c in calls if ast.unparse(c.func).rpartition(".")[2] in _CALLS]
    sources = [
        *script.source.nodes(ast.Assign),
        *script.source.nodes(ast.AugAssign),
        *script.source.nodes(ast.For),
        *calls,
    ]
    followed: set[str] = set()
    patterns: list[str] = []
    for root in pending:
        for node in ast.walk(root):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.endswith(".py"):
                patterns.append("*.py" if node.value == ".py" else node.value.removeprefix("./").lstrip("/"))
            elif isinstance(node, ast.Name) and node.id not in followed:
                followed.add(node.id)
                pending += [statement for statement in sources if _fills(statement, node.id)]
                pending += [function.node for function in script.functions if function.name == node.id]
    return patterns


def _fills(node: ast.AST, name: str) -> bool:
    return any(isinstance(holder, ast.Name) and holder.id == name for holder, _ in puts(node))
