"""Finding the repository on GitHub."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from annotbot.campaign.issue_store import IssueStore
from annotbot.campaign.settings import CampaignSettings
from annotbot.codemods.errors import AnnotbotError
from annotbot.publish.clone import Clone
from annotbot.publish.hub import Hub
from annotbot.publish.server import REPOSITORY, Remote, Server
from annotbot.publish.transport import Transport


@dataclass(frozen=True)
class Connection:
    hub: Hub
    server: Server
    settings: CampaignSettings
    known_urls: list[str]

    @property
    def base(self) -> str:
        return self.settings.base or self.hub.repository.default_branch

    @cached_property
    def upstream(self) -> Remote:
        return self.server.remote(self.hub.name, self.known_urls)

    @cached_property
    def downstream(self) -> Remote:
        """Where the bot pushes."""
        return self.server.remote(self.hub.push_repository, self.known_urls)

    def issue_store(self) -> IssueStore:
        number = None if isinstance(self.settings.issue, bool) else self.settings.issue
        return IssueStore(self.hub, number, self.settings.codemod, f"[{self.settings.title_tag}] Task list")


def connect(
    server: Server, named: str | None, clone: Clone | None, settings: CampaignSettings, say: Callable[[str], None]
) -> Connection | None:
    """None if nothing says which repository it is."""
    remotes = clone.remote_urls() if clone else {}
    urls = [remotes[name] for name in sorted(remotes, key=lambda name: name != "origin")]
    on_server = filter(None, [*map(server.repository_at, urls), os.environ.get("GITHUB_REPOSITORY")])
    name = named or next((found for found in on_server if found.lower() != settings.fork.lower()), None)
    if name is None:
        return None
    if not REPOSITORY.fullmatch(name):
        raise AnnotbotError(f"the repository must be given as OWNER/NAME, not {name!r}")
    return Connection(Hub(Transport(server, say), name, settings.fork or None), server, settings, urls)
