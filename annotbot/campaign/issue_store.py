"""A task list in a tracking issue: the body, then as many of the bot's comments as it needs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta

from annotbot.codemods.errors import AnnotbotError
from annotbot.publish.hub import Hub
from annotbot.publish.records import Issue, IssueComment
from annotbot.tracking.activity import Comment
from annotbot.tracking.campaign import read_campaign
from annotbot.tracking.holders import Notice
from annotbot.tracking.pages import campaign_details
from annotbot.tracking.tasklist import PageWrite

LABEL = "annotbot-campaign"
_PAGE = "<!-- annotbot:page -->\n"
_PAGE_START = re.compile(r"<!-- annotbot:page -->\r?\n")
_REPLY = re.compile(r"<!-- annotbot:reply ([0-9]+) -->")
# So that adopting an old issue, or a flood of comments, does not set off a flood of replies.
_REPLY_WITHIN = timedelta(days=2)
_MAX_REPLIES = 5


class IssueStore:
    #: GitHub's limit is 65,536. The rest is room for people's edits, whose line ends count twice.
    page_limit = 62_000

    def __init__(self, hub: Hub, number: int | None, codemod: str, title: str) -> None:
        self._hub, self._number, self._codemod, self._title = hub, number, codemod, title
        self.issue: Issue | None = None
        self._comments: list[IssueComment] = []
        self._pages: list[IssueComment] = []

    @property
    def name(self) -> str:
        return self.issue.html_url if self.issue else f"the issues of {self._hub.name}"

    @property
    def created(self) -> date | None:
        return self.issue.created_at.date() if self.issue else None

    @property
    def is_closed(self) -> bool:
        return self.issue is not None and self.issue.state != "open"

    def read(self) -> list[str]:
        self.issue = self._hub.issue(self._number) if self._number else self._find()
        if self.issue is None:
            return []
        if self.issue.pull_request is not None:
            raise AnnotbotError(f"#{self._number} is a pull request, not an issue")
        self._number = self.issue.number
        self._comments = self._hub.comments(self._number)
        self._pages = [c for c in self._comments if _PAGE_START.match(c.text) and self._hub.could_be_the_bot(c)]
        return [self.issue.text, *(page.text.partition("\n")[2] for page in self._pages)]

    def _find(self) -> Issue | None:
        """By its label. A token that cannot push sets none, and people remove labels, so then among the open ones."""
        labelled = self._ours(self._hub.issues(labels=LABEL, state="all", direction="asc"))
        unlabelled = () if any(issue.state == "open" for issue in labelled) else self._hub.issues(direction="asc")
        found = [*labelled, *self._ours(unlabelled)]
        return next((issue for issue in found if issue.state == "open"), found[-1] if found else None)

    def _ours(self, issues: Iterable[Issue]) -> list[Issue]:
        return [
            issue
            for issue in issues
            if (details := campaign_details(issue.text)) is not None
            and (self._hub.could_be_the_bot(issue))
            and read_campaign(details).codemod == self._codemod
        ]

    def write(self, writes: Sequence[PageWrite]) -> None:
        for write in writes:
            if self.issue is None:
                self.issue = self._hub.create_issue(self._title, write.text, LABEL, self._find)
                self._number = self.issue.number
            elif write.index == 0:
                self._hub.edit_issue(self.issue.number, write.text)
            elif write.index <= len(self._pages):
                self._hub.edit_comment(self._pages[write.index - 1].id, _PAGE + write.text)
            else:
                self._pages.append(self._hub.create_comment(self.issue.number, _PAGE + write.text))

    def comments(self) -> tuple[Comment, ...]:
        pages = {page.id for page in self._pages}
        return tuple(
            Comment(c.id, c.author.login, c.text, c.created_at, c.updated_at, self._speaks_for_the_project(c))
            for c in self._comments
            if c.user and c.user.type != "Bot" and c.id not in pages and not _REPLY.match(c.text)
        )

    def _speaks_for_the_project(self, comment: IssueComment) -> bool:
        # Asking costs a request for each person, so it is kept for the one command that depends on it alone.
        if "retry" in comment.text.casefold():
            return self._hub.is_maintainer(comment)
        return comment.by_insider

    def reply(self, notices: Sequence[Notice], now: datetime) -> None:
        answered = {
            int(found[1]) for c in self._comments if (found := _REPLY.match(c.text)) and self._hub.could_be_the_bot(c)
        }
        due = [n for n in notices if n.comment.id not in answered and now - n.comment.created < _REPLY_WITHIN]
        for notice in due[:_MAX_REPLIES]:
            assert self.issue is not None
            text = f"<!-- annotbot:reply {notice.comment.id} -->\n@{notice.comment.author} {notice.text}"
            self._hub.create_comment(self.issue.number, text)
