"""A GitHub repository's state, on real bare repositories, and what people do to it."""

import os
import subprocess
import tempfile
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

ACTIONS = "github-actions[bot]"
ACTIONS_TOKEN = "ghs_fakeTokenOfTheActionsBot0123456789"
GIT_ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "Maintainer" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "maintainer@example.com" for role in ("AUTHOR", "COMMITTER")},
}


def git(folder, *arguments, **variables):
    done = subprocess.run(
        ["git", *map(str, arguments)], cwd=folder, env=GIT_ENVIRONMENT | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.removesuffix("\n")


def now():
    return datetime.now(UTC).replace(microsecond=0)


@dataclass(kw_only=True)
class Post:
    author: str
    body: str
    created: datetime = field(default_factory=now)
    updated: datetime = field(default_factory=now)


@dataclass(kw_only=True)
class Comment(Post):
    id: int


@dataclass(kw_only=True)
class Thread(Post):
    """An issue or, with a branch, a pull request."""

    number: int
    title: str
    labels: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    closed: datetime | None = None
    source: str = ""
    branch: str = ""
    base: str = "main"
    head: str = ""
    draft: bool = False
    merged: bool = False
    reviews: list = field(default_factory=list)


class Hub:
    def __init__(self, folder, source, name="acme/widgets"):
        """`source` is a repository with a branch `main`."""
        self.folder, self.name = Path(folder), name
        self.api_url = self.web_url = ""
        self.threads = {}
        self.tokens = {ACTIONS_TOKEN: ACTIONS}
        self.maintainers = {"maintainer"}
        #: The scopes that the Actions token may write.
        self.scopes = {"contents", "issues", "pull-requests"}
        self.has_issues = self.has_drafts = self.actions_may_open_pulls = True
        self.comment_ids = count(1000)
        self._branches = {}
        self.folder.mkdir(parents=True, exist_ok=True)
        self.fork(name, source)

    def bare(self, name=None):
        return self.folder / f"{name or self.name}.git"

    def fork(self, name, source=None):
        git(self.folder, "clone", "--quiet", "--bare", "--template=", source or self.bare(), self.bare(name))

    def association(self, login):
        return "COLLABORATOR" if login in self.maintainers else "NONE"

    def can_write(self, login, scope, name=None):
        if name not in (None, self.name):
            return login == name.partition("/")[0]
        return scope in self.scopes if login == ACTIONS else login in self.maintainers

    def branches(self, name=None):
        name = name or self.name
        if name not in self._branches:
            listing = git(self.bare(name), "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
            self._branches[name] = dict(line.split() for line in listing.splitlines())
        return self._branches[name]

    def moved(self):
        """A branch has changed."""
        self._branches.clear()

    def head_of(self, pull):
        """Its last commit, which GitHub keeps in the base repository too."""
        head = pull.head if pull.closed else self.branches(pull.source).get(pull.branch, pull.head)
        if head != pull.head and pull.source != self.name:
            git(self.bare(), "fetch", "--quiet", self.bare(pull.source), f"+{head}:refs/pull/{pull.number}/head")
        pull.head = head
        return head

    def changed_files(self, pull):
        changed = git(self.bare(), "diff", "-z", "--name-only", f"{pull.base}...{self.head_of(pull)}")
        return changed.split("\0")[:-1]

    def read(self, path, revision="main"):
        return git(self.bare(), "show", f"{revision}:{path}") + "\n"

    @property
    def pulls(self):
        return [thread for thread in self.threads.values() if thread.branch]

    @property
    def open_pulls(self):
        return [pull for pull in self.pulls if not pull.closed]

    @property
    def issues(self):
        return [thread for thread in self.threads.values() if not thread.branch]

    def open(self, author, title, body="", **fields):
        """An issue or, with `branch`, a pull request."""
        thread = Thread(number=len(self.threads) + 1, author=author, title=title, body=body, **fields)
        self.threads[thread.number] = thread
        if thread.branch:
            thread.source = thread.source or self.name
            self.head_of(thread)
        return thread

    def comment(self, thread, author, body, days_ago=0):
        moment = now() - timedelta(days=days_ago)
        comment = Comment(id=next(self.comment_ids), author=author, body=body, created=moment, updated=moment)
        thread.comments.append(comment)
        return comment

    def push(self, branch, files, amend=False):
        """A person commits `files`, where None deletes one. A new branch starts at main."""
        parent = self.branches().get(branch) or self.branches()["main"]
        with tempfile.TemporaryDirectory() as folder:
            scratch = {"GIT_INDEX_FILE": f"{folder}/index", "GIT_WORK_TREE": folder}
            git(self.bare(), "read-tree", parent, **scratch)
            for path, text in files.items():
                if text is None:
                    git(self.bare(), "update-index", "--force-remove", path, **scratch)
                    continue
                Path(folder, "blob").write_text(text, encoding="utf-8")
                blob = git(self.bare(), "hash-object", "-w", f"{folder}/blob")
                git(self.bare(), "update-index", "--add", "--cacheinfo", f"100644,{blob},{path}", **scratch)
            tree = git(self.bare(), "write-tree", **scratch)
        message = git(self.bare(), "log", "-1", "--format=%B", parent) if amend else "Edit by hand"
        return self._commit(branch, tree, [f"{parent}^" if amend else parent], message)

    def _commit(self, branch, tree, parents, message):
        commit = git(self.bare(), "commit-tree", tree, *(word for p in parents for word in ("-p", p)), "-m", message)
        git(self.bare(), "update-ref", f"refs/heads/{branch}", commit)
        self.moved()
        return commit

    def merge(self, pull):
        """Squash and merge. Fails on a conflict."""
        tree = git(self.bare(), "merge-tree", "--write-tree", pull.base, self.head_of(pull))
        self._commit(pull.base, tree, [pull.base], pull.title)
        pull.merged = True
        self.close(pull)

    def close(self, thread):
        if thread.branch:
            self.head_of(thread)
        thread.closed = thread.updated = now()
