"""The parts of GitHub's answers that the bot reads."""

from __future__ import annotations

from datetime import datetime

import msgspec


class User(msgspec.Struct, frozen=True):
    login: str
    type: str = "User"


#: Stands for a deleted account, as on GitHub's pages.
GHOST = User("ghost")


class Authored(msgspec.Struct, frozen=True, kw_only=True):
    user: User | None = None
    author_association: str = "NONE"
    body: str | None = None

    @property
    def author(self) -> User:
        return self.user or GHOST

    @property
    def by_insider(self) -> bool:
        """Costs no request, but misses an organisation's private members, and takes in those who can only read."""
        return self.author_association in ("OWNER", "MEMBER", "COLLABORATOR")

    @property
    def text(self) -> str:
        return self.body or ""


class RepositoryName(msgspec.Struct, frozen=True):
    full_name: str


class Repository(RepositoryName, frozen=True):
    default_branch: str


class Label(msgspec.Struct, frozen=True):
    name: str


class Branch(msgspec.Struct, frozen=True):
    ref: str
    sha: str
    repo: RepositoryName | None = None


class Issue(Authored, frozen=True, kw_only=True):
    number: int
    state: str
    html_url: str
    created_at: datetime
    pull_request: object = None


class IssueComment(Authored, frozen=True, kw_only=True):
    id: int
    created_at: datetime
    updated_at: datetime


class Pull(Authored, frozen=True, kw_only=True):
    number: int
    title: str
    state: str
    html_url: str
    head: Branch
    base: Branch
    created_at: datetime
    updated_at: datetime
    closed_at: datetime | None = None
    merged_at: datetime | None = None
    labels: tuple[Label, ...] = ()


class Review(Authored, frozen=True, kw_only=True):
    state: str


class ChangedFile(msgspec.Struct, frozen=True):
    filename: str
    previous_filename: str | None = None


class Permission(msgspec.Struct, frozen=True):
    permission: str
