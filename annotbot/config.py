"""`[tool.annotbot]` in pyproject.toml."""

from __future__ import annotations

import ast
import difflib
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
from pathspec import GitIgnoreSpec

from annotbot import conventions
from annotbot.codemods.errors import AnnotbotError
from annotbot.codemods.options import Options

#: Each setting's shape. It sets the field of `Options` with the same name.
_SETTINGS: dict[str, Any] = {
    "exclude": tuple[str, ...],
    "source-roots": tuple[str, ...],
    "python-version": str,
    "line-length": Annotated[int, msgspec.Meta(ge=20)],
    "public-only": bool,
    "min-confidence": Annotated[float, msgspec.Meta(ge=0, le=1)],
    "safe-decorators": tuple[str, ...],
    "public-paths": dict[str, str],
    "private-paths": tuple[str, ...],
    "import-packages": tuple[str, ...],
    "keep-imports": tuple[str, ...],
    "stub-sources": tuple[str, ...],
    "rename-only": tuple[str, ...],
    "typetests-output": str,
    "docstring-types": dict[str, str],
    "name-types": dict[str, str],
    "replace-types": dict[str, str],
}
#: Tables that their own commands read, through `Config.table`.
_TABLES = ("campaign",)


@dataclass(frozen=True)
class Config:
    options: Options
    #: `[tool.annotbot]` as written.
    table: Mapping[str, Any]


def setting_error(name: str, problem: str) -> AnnotbotError:
    return AnnotbotError(f"pyproject.toml: tool.annotbot.{name}: {problem}")


def read_settings(table: object, shapes: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Check a table against its settings' shapes. The result's keys are field names. `prefix` ends with a dot."""
    values: dict[str, Any] = {}
    for written, value in _as_table(table, f"tool.annotbot.{prefix}".rstrip(".")).items():
        name = written.replace("_", "-")
        if name not in shapes:
            near = difflib.get_close_matches(name, shapes, n=1)
            hint = f"did you mean {near[0]}?" if near else f"the settings are {', '.join(shapes)}"
            raise setting_error(prefix + written, f"no such setting; {hint}")
        if name.replace("-", "_") in values:
            raise setting_error(prefix + name, "set twice")
        try:
            value = _flattened(value) if shapes[name] == dict[str, str] else value
            values[name.replace("-", "_")] = msgspec.convert(value, shapes[name])
        except msgspec.ValidationError as error:
            problem = str(error).replace("`", "").replace("object", "table").replace(" - at $", " at ")
            raise setting_error(prefix + written, f"{problem[0].lower()}{problem[1:]}") from error
    return values


def read_toml(path: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path.is_file() else {}
    except UnicodeError as error:
        raise AnnotbotError(f"{path.name}: not UTF-8, which TOML must be") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise AnnotbotError(f"{path.name}: not valid TOML: {error}") from error


def load_config(root: Path, overrides: Mapping[str, object] | None = None) -> Config:
    """`overrides` are fields of `Options` from the command line. None leaves a field as the project sets it."""
    pyproject = read_toml(root / "pyproject.toml")
    table = _as_table(_as_table(pyproject.get("tool", {}), "tool").get("annotbot", {}), "tool.annotbot")
    values = read_settings(table, _SETTINGS | dict.fromkeys(_TABLES, dict[str, Any]))
    values = {name: value for name, value in values.items() if name not in _TABLES}
    _check(root, values)
    ruff = read_toml(root / ".ruff.toml") or read_toml(root / "ruff.toml")
    if "python_version" in values:
        values["python_version"] = _version(values["python_version"])
    elif version := conventions.oldest_python(root, pyproject, ruff):
        values["python_version"] = version
    if "line_length" not in values and (length := conventions.line_length(root, pyproject, ruff)):
        values["line_length"] = length
    values |= {name: value for name, value in (overrides or {}).items() if value is not None}
    return Config(Options(**values), table)


def _as_table(value: object, name: str) -> dict[str, Any]:
    try:
        return msgspec.convert(value, dict[str, Any])
    except msgspec.ValidationError as error:
        raise AnnotbotError(f"pyproject.toml: {name} must be a table") from error


def _flattened(value: Any, prefix: str = "") -> Any:
    """TOML reads the unquoted key `a.b.C` as nested tables."""
    if type(value) is not dict:
        return value
    flat: dict[str, Any] = {}
    for key, inner in _as_table(value, prefix).items():  # pyright: ignore[reportUnknownArgumentType]
        flat |= _flattened(inner, f"{prefix}{key}.") if type(inner) is dict else {prefix + key: inner}
    return flat


def _version(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"3\.(\d\d?)(\.\d+)?", text.strip())
    if match is None:
        raise setting_error("python-version", f'expected a version such as "3.10", got {text!r}')
    return 3, int(match[1])


def _check(root: Path, values: Mapping[str, Any]) -> None:
    def each(name: str, entries: Any, valid: Callable[[str], bool], problem: str) -> None:
        for entry in entries:
            if not valid(entry):
                raise setting_error(name, f"{entry!r} {problem}")

    each("exclude", values.get("exclude", ()), _is_pattern, "is not a gitignore pattern")
    each("source-roots", values.get("source_roots", ()), lambda name: (root / name).is_dir(), "is not a directory")
    each("safe-decorators", values.get("safe_decorators", ()), _is_dotted, "is not a dotted name")
    for name in ("private-paths", "import-packages", "keep-imports"):
        each(name, values.get(name.replace("-", "_"), ()), _is_dotted, "is not a dotted name")
    paths = values.get("public_paths", {})
    each("public-paths", [*paths, *paths.values()], _is_dotted, "is not a dotted name")
    for name in ("docstring-types", "name-types", "replace-types"):
        each(name, values.get(name.replace("-", "_"), {}).values(), _is_expression, "is not a type")
    each("replace-types", values.get("replace_types", {}), _is_expression, "is not a type")


def _is_dotted(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


def _is_pattern(text: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([text])
    except (ValueError, re.error):
        return False
    return True


def _is_expression(text: str) -> bool:
    try:
        ast.parse(text.strip(), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
