"""The settings that codemods read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Options:
    #: gitignore patterns of files that are read but never edited.
    exclude: tuple[str, ...] = ()
    #: Import roots beyond the ones that are detected, relative to the project root.
    source_roots: tuple[str, ...] = ()
    #: The oldest Python that the project supports.
    python_version: tuple[int, int] = (3, 9)
    line_length: int = 88
    public_only: bool = False
    min_confidence: float = 0.8
    #: Dotted names of decorators that do not act on annotations.
    safe_decorators: tuple[str, ...] = ()
    #: A symbol's dotted name, by any path, to the dotted name that it should be imported by.
    public_paths: Mapping[str, str] = field(default_factory=dict[str, str])
    #: Dotted names of packages, modules or symbols that are never a public path, whatever they look like.
    private_paths: tuple[str, ...] = ()
    #: Packages whose imports `imports` rewrites; all of them where it is empty.
    import_packages: tuple[str, ...] = ()
    #: Dotted names of packages, modules or symbols whose imports `imports` leaves as they are.
    keep_imports: tuple[str, ...] = ()
    #: The C++ files and directories that `stubs` reads, relative to the project root; all of it where empty.
    stub_sources: tuple[str, ...] = ()
    #: The names that `rename` keeps to; all of them where it is empty.
    rename_only: tuple[str, ...] = ()
    #: Where `typetests` writes, relative to the project root.
    typetests_output: str = "typetests"
    #: A word in docstrings to the type that it stands for.
    docstring_types: Mapping[str, str] = field(default_factory=dict[str, str])
    #: A parameter name to its type.
    name_types: Mapping[str, str] = field(default_factory=dict[str, str])
    #: An inferred type to the type to write instead.
    replace_types: Mapping[str, str] = field(default_factory=dict[str, str])
