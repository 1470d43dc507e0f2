"""`[tool.annotbot.campaign]`."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Annotated, get_type_hints

from msgspec import Meta

from annotbot.config import load_config, read_settings, setting_error

_Positive = Annotated[int, Meta(ge=1, le=100_000)]
_Count = Annotated[int, Meta(ge=0)]

#: The names that each template can use.
_SHORT = ("codemod", "tag", "ids", "first_id", "action", "paths")
_PLACEHOLDERS = {
    "title": _SHORT,
    "branch": ("codemod", "tag", "first_id"),
    "labels": ("codemod", "tag"),
    "body": (*_SHORT, "files", "written", "review", "held", "checks", "tracker"),
}
_BODY = """\
$action $paths.

$files

$review

$written

$held

$checks

$tracker
"""


@dataclass(frozen=True, kw_only=True)
class CampaignSettings:
    codemod: str = "annotate"
    #: The task list, relative to the repository's root.
    file: str = ""
    #: The tracking issue's number, or true to find or open it. It takes the file's place.
    issue: bool | Annotated[int, Meta(ge=1)] = False
    #: Unset, a new campaign keeps to the public API and a running one stays as it is.
    public_only: bool | None = None
    series: Annotated[str, Meta(pattern=r"^[A-Z]{0,12}\Z")] = "C"
    tag: Annotated[str, Meta(pattern=r"^[^\[\]\n]*\Z")] = ""
    #: `path` or `path::slot`, with `*` for anything.
    waive: tuple[str, ...] = ()

    claim_days: _Positive = 14
    max_claims: _Positive = 30
    idle_days: _Positive = 90

    base: str = ""
    fork: Annotated[str, Meta(pattern=r"^([\w.-]+/[\w.-]+)?\Z")] = ""
    draft: bool = False
    sign_off: bool = False
    max_files: _Positive = 10
    max_lines: _Positive = 600
    max_open: _Count = 5
    max_new: _Count = 5
    command: str | tuple[str, ...] = ()
    command_minutes: _Positive = 30

    title: str = "[$tag][$ids] $action $paths"
    body: str = _BODY
    branch: str = "annotbot/$codemod/$first_id"
    labels: tuple[str, ...] = ("annotbot",)

    @property
    def arguments(self) -> tuple[str, ...]:
        return tuple(shlex.split(self.command)) if isinstance(self.command, str) else self.command

    @property
    def title_tag(self) -> str:
        return self.tag or ("Typing" if self.codemod == "annotate" else self.codemod.capitalize())

    @property
    def file_name(self) -> str:
        return self.file or ("ANNOTBOT.md" if self.codemod == "annotate" else f"ANNOTBOT-{self.codemod}.md")


def load_settings(root: Path, **overrides: object) -> CampaignSettings:
    """`overrides` come from the command line, where None leaves a setting as the project has it."""
    hints = get_type_hints(CampaignSettings, include_extras=True)
    shapes = {name.replace("_", "-"): shape for name, shape in hints.items()}
    values = read_settings(load_config(root).table.get("campaign", {}), shapes, "campaign.")
    values |= read_settings(
        {name: value for name, value in overrides.items() if value is not None}, shapes, "campaign."
    )
    settings = CampaignSettings(**values)
    templates = [("title", settings.title), ("branch", settings.branch), ("body", settings.body)]
    for name, text in [*templates, *(("labels", label) for label in settings.labels)]:
        template, known = Template(text), _PLACEHOLDERS[name]
        if not template.is_valid():
            raise setting_error(f"campaign.{name}", "a $ has no name after it; write $$ for a dollar sign")
        if unknown := [found for found in template.get_identifiers() if found not in known]:
            raise setting_error(f"campaign.{name}", f"there is no ${unknown[0]}, only ${', $'.join(known)}")
    try:
        _ = settings.arguments
    except ValueError as error:
        raise setting_error("campaign.command", str(error).lower()) from None
    return settings
