"""What one run of a campaign command works with: the clone, GitHub, the task list's store and the code."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Generator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from annotbot.campaign.settings import CampaignSettings
from annotbot.campaign.store import FileStore, Store, repository_root
from annotbot.codemods.errors import AnnotbotError
from annotbot.publish.server import Server

if TYPE_CHECKING:
    from annotbot.campaign.connection import Connection
    from annotbot.publish.clone import Clone


class Paused(Exception):
    """The tracking issue is closed, which is how a maintainer stops the bot."""


@dataclass(frozen=True)
class Access:
    """From the command line."""

    repository: str | None = None
    api_url: str | None = None
    python: str | None = None
    jobs: int | None = None
    no_cache: bool = False


class Session(ExitStack):
    """git and GitHub are imported and asked only when they are needed, which keeps `status` quick."""

    def __init__(self, root: Path, settings: CampaignSettings, access: Access, say: Callable[[str], None]) -> None:
        super().__init__()
        self.root, self.top = root, repository_root(root)
        self.settings, self.say = settings, say
        self.access = access
        self.server = Server.from_environment(access.api_url)

    @property
    def has_git(self) -> bool:
        return (self.top / ".git").exists()

    @cached_property
    def clone(self) -> Clone:
        if not self.has_git:
            raise AnnotbotError(f"{self.root} is not in a git repository, which this needs")
        try:
            from annotbot.publish.clone import Clone
        except ImportError as error:
            raise AnnotbotError("git is not installed, or not on the PATH") from error
        clone = Clone(self.top)
        self.callback(clone.close)
        return clone

    @cached_property
    def connection(self) -> Connection | None:
        """A list in a file needs no GitHub, and uses it only when there is a token."""
        if not (self.settings.issue or self.server.token):
            return None
        from annotbot.campaign.connection import connect

        return connect(
            self.server, self.access.repository, self.clone if self.has_git else None, self.settings, self.say
        )

    def github(self, to_write: bool) -> Connection:
        if to_write and self.server.token is None:
            raise AnnotbotError("set GITHUB_TOKEN to write to GitHub; `submit --dry-run` and `--local` need none")
        if self.connection is None:
            raise AnnotbotError(
                f"no remote is on {self.server.web_url}; pass --repo OWNER/NAME, and --api-url for Enterprise"
            )
        return self.connection

    @cached_property
    def store(self) -> Store:
        if self.settings.issue:
            return self.github(to_write=False).issue_store()
        return FileStore(self.top, self.settings.file_name)

    def stop_if_paused(self) -> None:
        """Call it once the store has been read."""
        if self.store.is_closed:
            raise Paused(f"{self.store.name} is closed, so the campaign rests; reopen it to go on.")

    def remote_base(self) -> str:
        """The latest commit of the branch that pull requests go to."""
        connection = self.github(to_write=False)
        commit = self.clone.branches(connection.upstream).get(connection.base)
        if commit is None:
            raise AnnotbotError(f"{connection.hub.name} has no branch {connection.base!r}")
        self.clone.fetch(connection.upstream, [commit])
        return commit

    def local_base(self) -> str:
        name = self.settings.base or "HEAD"
        commit = self.clone.resolve(name) or self.clone.resolve(f"origin/{name}")
        if commit is None:
            raise AnnotbotError(f"{name} is not a commit of this repository; commit or fetch it first")
        return commit

    @contextmanager
    def export(self, commit: str) -> Generator[Path]:
        """A scratch copy of the commit, with what the project's build left in the working tree linked in."""
        with tempfile.TemporaryDirectory(prefix="annotbot-", ignore_cleanup_errors=True) as folder:
            top = Path(folder).resolve() / self.top.name
            top.mkdir()
            self.clone.export(commit, top)
            for name in self.clone.ignored():
                link = top / name
                in_package = (link.parent / "__init__.py").is_file() and link.name != "__pycache__"
                built = link.suffix in (".py", ".pyi", ".so", ".pyd") or link.name == "typings"
                if (in_package or built) and link.parent.resolve() == link.parent:
                    with suppress(OSError):
                        link.symlink_to(self.top / name)
            yield top

    @property
    def private_folder(self) -> Path:
        """For what a run keeps outside the working tree."""
        return self.clone.git_dir / "annotbot"
