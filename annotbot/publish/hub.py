"""One repository on GitHub: its issues, its pull requests, and whose word counts there."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from urllib.parse import quote

from annotbot.publish.records import (
    Authored,
    ChangedFile,
    Issue,
    IssueComment,
    Permission,
    Pull,
    Repository,
    Review,
    User,
)
from annotbot.publish.transport import Refused, Transport


class Hub:
    def __init__(self, transport: Transport, name: str, fork: str | None = None) -> None:
        self._api = transport
        self._fork = fork
        self._writers: dict[str, bool] = {}
        # Asked first, since a renamed repository answers reads by redirect and writes not at all.
        self.repository = transport.get(f"/repos/{name}", Repository)
        self.name = self.repository.full_name
        self._path = f"/repos/{self.name}"

    @property
    def push_repository(self) -> str:
        """Where the bot's branches are."""
        return self._fork or self.name

    def is_maintainer(self, written: Authored) -> bool:
        """Whether the author can push."""
        login = written.author.login
        if written.user is None or written.author.type == "Bot":
            return False
        if login not in self._writers:
            try:
                found = self._api.get(f"{self._path}/collaborators/{quote(login)}/permission", Permission)
                self._writers[login] = found.permission in ("admin", "write")
            except Refused:
                # A token that cannot push may not ask.
                self._writers[login] = written.by_insider
        return self._writers[login]

    def could_be_the_bot(self, written: Authored) -> bool:
        """Whether a marker in the text counts. Anyone can copy one, but apps act only where they are installed."""
        login = written.author.login.lower()
        return (
            written.author.type == "Bot"
            or login == (self._fork or "").partition("/")[0].lower()
            or login == self._own_login
            or self.is_maintainer(written)
        )

    @cached_property
    def _own_login(self) -> str | None:
        try:
            return self._api.get("/user", User).login.lower()
        except Refused:
            return None  # The tokens of Actions and apps are nobody's.

    def issue(self, number: int) -> Issue:
        return self._api.get(f"{self._path}/issues/{number}", Issue)

    def issues(self, **query: str) -> Iterator[Issue]:
        found = self._api.listing(f"{self._path}/issues", Issue, **query)
        return (issue for issue in found if issue.pull_request is None)

    def create_issue(self, title: str, body: str, label: str, find: Callable[[], Issue | None]) -> Issue:
        return self._api.create(f"{self._path}/issues", {"title": title, "body": body, "labels": [label]}, Issue, find)

    def edit_issue(self, number: int, body: str) -> None:
        self._api.put("PATCH", f"{self._path}/issues/{number}", {"body": body})

    def comments(self, number: int) -> list[IssueComment]:
        return list(self._api.listing(f"{self._path}/issues/{number}/comments", IssueComment))

    def create_comment(self, number: int, body: str) -> IssueComment:
        def find() -> IssueComment | None:
            same = (comment for comment in self.comments(number) if comment.text.strip() == body.strip())
            return next(filter(self.could_be_the_bot, same), None)

        return self._api.create(f"{self._path}/issues/{number}/comments", {"body": body}, IssueComment, find)

    def edit_comment(self, comment: int, body: str) -> None:
        self._api.put("PATCH", f"{self._path}/issues/comments/{comment}", {"body": body})

    def pulls(self, since: datetime) -> list[Pull]:
        """Every pull request opened since then, and every older one that is still open."""
        found: dict[int, Pull] = {}
        path = f"{self._path}/pulls"
        for pull in self._api.listing(path, Pull, state="all", sort="created", direction="desc"):
            if pull.created_at < since:
                found |= {older.number: older for older in self._api.listing(path, Pull, state="open")}
                break
            found[pull.number] = pull
        return [found[number] for number in sorted(found)]

    def is_approved(self, pull: Pull) -> bool:
        """By a maintainer, and with no maintainer's request for changes standing."""
        verdicts = {
            review.author.login: review.state
            for review in self._api.listing(f"{self._path}/pulls/{pull.number}/reviews", Review)
            if review.state in ("APPROVED", "CHANGES_REQUESTED", "DISMISSED") and self.is_maintainer(review)
        }
        return "APPROVED" in verdicts.values() and "CHANGES_REQUESTED" not in verdicts.values()

    def changed_files(self, pull: Pull) -> set[str]:
        files = self._api.listing(f"{self._path}/pulls/{pull.number}/files", ChangedFile)
        return {name for file in files for name in (file.filename, file.previous_filename) if name}

    def create_pull(self, branch: str, base: str, title: str, body: str, draft: bool) -> Pull:
        owner, _, name = self.push_repository.partition("/")
        head = f"{owner}:{branch}"
        fields: dict[str, object] = {"title": title, "body": body, "base": base, "head": head, "draft": draft}
        if self._fork and owner.lower() == self.name.partition("/")[0].lower():
            fields["head_repo"] = name

        def find() -> Pull | None:
            return next(self._api.listing(f"{self._path}/pulls", Pull, state="open", head=head, base=base), None)

        while True:
            try:
                return self._api.create(f"{self._path}/pulls", fields, Pull, find)
            except Refused as refusal:
                if refusal.says("already exists") and (existing := find()):
                    return existing
                if refusal.status == 422 and refusal.says("draft") and fields["draft"]:
                    fields["draft"] = False
                elif refusal.says("fork collab") and "maintainer_can_modify" not in fields:
                    fields["maintainer_can_modify"] = False
                else:
                    raise

    def edit_pull(self, pull: Pull, **fields: str) -> None:
        self._api.put("PATCH", f"{self._path}/pulls/{pull.number}", fields)

    def add_labels(self, pull: Pull, labels: Sequence[str]) -> None:
        self._api.put("POST", f"{self._path}/issues/{pull.number}/labels", {"labels": list(labels)})
