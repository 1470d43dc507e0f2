"""Which GitHub the token belongs to, and which remotes are on it."""

from __future__ import annotations

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from annotbot.codemods.errors import AnnotbotError

REPOSITORY = re.compile(r"[\w.-]+/[\w.-]+")
_TOKEN_VARIABLES = ("GITHUB_TOKEN", "GH_TOKEN")
_REMOTE = re.compile(r"(?:(\w+)://)?(?:[^/]*@)?([^/:@]+)(?::[0-9]+(?=/))?[:/]/?([\w.-]+/[\w.-]+?)(?:\.git)?/?")


@dataclass(frozen=True)
class Remote:
    url: str
    #: Git settings that are passed in the environment, so that no argument list or file holds them.
    secrets: tuple[tuple[str, str], ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Server:
    api_url: str
    web_url: str
    token: str | None = field(repr=False)

    @classmethod
    def from_environment(cls, api_url: str | None = None) -> Server:
        """Never derived from a remote or the project's settings, which could send the token to any host."""
        token = _take_token()
        named = os.environ.get("GITHUB_API_URL", "").rstrip("/")
        api_url = (api_url or named or "https://api.github.com").rstrip("/")
        if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w./-]*)?", api_url):
            raise AnnotbotError("the API URL must look like https://github.example.com/api/v3")
        web_url = api_url.removesuffix("/api/v3") if api_url.endswith("/api/v3") else api_url.replace("://api.", "://")
        if api_url == named:
            web_url = os.environ.get("GITHUB_SERVER_URL", "").rstrip("/") or web_url
        return cls(api_url, web_url, token)

    def repository_at(self, url: str) -> str | None:
        """`owner/name`, if the remote's URL is on this server."""
        match = _REMOTE.fullmatch(url)
        return match[3] if match and match[2].lower() == urlsplit(self.web_url).hostname else None

    def remote(self, repository: str, known_urls: list[str]) -> Remote:
        """Over SSH where the user's clone is set up for it; otherwise over HTTP, with the token."""
        for url in known_urls:
            if not url.startswith("http") and (self.repository_at(url) or "").lower() == repository.lower():
                return Remote(url)
        url = f"{self.web_url}/{repository}.git"
        if self.token is None:
            return Remote(url)
        header = f"http.{self.web_url}/.extraheader"
        basic = b64encode(f"x-access-token:{self.token}".encode()).decode()
        # The empty values drop the header that actions/checkout leaves, and any credential helper.
        return Remote(url, ((header, ""), (header, f"Authorization: Basic {basic}"), ("credential.helper", "")))


def _take_token() -> str | None:
    """Remove it from the environment, which pyright, git and the project's command inherit."""
    tokens = [token for name in _TOKEN_VARIABLES if (token := os.environ.pop(name, "").strip())]
    for name, value in list(os.environ.items()):
        if any(token == value or (len(token) >= 20 and token in value) for token in tokens):
            del os.environ[name]
    if tokens and not re.fullmatch(r"[!-~]+", tokens[0]):
        raise AnnotbotError("the GitHub token has a space or a control character in it; copy it again")
    return tokens[0] if tokens else None
