"""The user's repository, through plumbing alone: no hook runs, and no checkout, index or branch of theirs changes."""

from __future__ import annotations

import hashlib
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import git

from annotbot.codemods.errors import AnnotbotError
from annotbot.publish.server import Remote
from annotbot.tracking.markdown import one_line

_SEAL = "Annotbot-Seal: "
_LINK, _SUBMODULE = "120000", "160000"
_ACTIONS_IDENTITY = ("github-actions[bot]", "41898282+github-actions[bot]@users.noreply.github.com")
_SETTINGS = (
    ("core.hooksPath", os.devnull),
    ("core.fsmonitor", "false"),
    ("core.sparseCheckout", "false"),
    ("core.splitIndex", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
)


class PushRefused(AnnotbotError):
    """The branch is no longer where it was when it was read."""


@dataclass(frozen=True)
class Entry:
    mode: str
    blob: str


class Clone:
    def __init__(self, folder: Path) -> None:
        self._git: Any = git.Git(folder)
        self._trees: dict[str, dict[str, Entry]] = {}
        status, found, error = self._try("rev-parse", "--show-toplevel", "--git-common-dir")
        if status:
            raise AnnotbotError(f"{folder} is not in a git repository that can be used: {_cause(error)}")
        top, common = found.splitlines()
        self.root = Path(top).resolve()
        self.git_dir = (folder / common).resolve()
        self._git = git.Git(self.root)

    def close(self) -> None:
        self._git.clear_cache()

    def _try(
        self, *arguments: str, remote: Remote | None = None, stdin: bytes | None = None, **variables: str
    ) -> tuple[int, str, str]:
        settings = (*_SETTINGS, *(remote.secrets if remote else ()))
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        environment = {"GIT_TERMINAL_PROMPT": "0", "GIT_CONFIG_COUNT": str(first + len(settings)), **variables}
        for number, (key, value) in enumerate(settings, first):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        if remote:
            environment["GIT_TRACE_REDACT"] = "1"
            environment["GIT_TRACE2_CONFIG_PARAMS"] = environment["GIT_TRACE2_ENV_VARS"] = ""
        with tempfile.TemporaryFile() as source:
            source.write(stdin or b"")
            source.seek(0)
            result = self._git.execute(
                ["git", *arguments], istream=source, env=environment, with_extended_output=True, with_exceptions=False
            )
        return cast("tuple[int, str, str]", result)

    def _run(self, *arguments: str, remote: Remote | None = None, stdin: bytes | None = None, **variables: str) -> str:
        status, output, error = self._try(*arguments, remote=remote, stdin=stdin, **variables)
        if status and remote:
            status, output, error = self._try(*arguments, remote=remote)
        if status:
            raise AnnotbotError(f"git {arguments[0]} failed: {_cause(error)}")
        return output

    def remote_urls(self) -> dict[str, str]:
        return {name: self._run("remote", "get-url", "--", name) for name in self._run("remote").split()}

    def resolve(self, revision: str) -> str | None:
        status, commit, _ = self._try("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        return None if status else commit

    def is_branch_name(self, name: str) -> bool:
        return not name.startswith("-") and not self._try("check-ref-format", f"refs/heads/{name}")[0]

    def branches(self, remote: Remote | None = None) -> dict[str, str]:
        """The commit of each branch, here or on the remote."""
        if remote:
            listing = self._run("ls-remote", "--heads", remote.url, remote=remote)
        else:
            listing = self._run("for-each-ref", "--format=%(objectname)\t%(refname)", "refs/heads")
        return {name: commit for commit, name in re.findall(r"(\w+)\trefs/heads/(.+)", listing)}

    def checked_out(self) -> set[str]:
        return set(re.findall("(?m)^branch refs/heads/(.+)", self._run("worktree", "list", "--porcelain")))

    def fetch(self, remote: Remote, commits: Iterable[str], whole_history: bool = False) -> None:
        """Get the objects. No ref is written."""
        wanted = sorted({commit for commit in commits if whole_history or self.resolve(commit) is None})
        if wanted:
            options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]
            self._run("fetch", *options, *["--unshallow"] * whole_history, remote.url, *wanted, remote=remote)

    def is_shallow(self) -> bool:
        return self._run("rev-parse", "--is-shallow-repository") == "true"

    def fork_point(self, one: str, other: str) -> str | None:
        status, commit, _ = self._try("merge-base", one, other)
        return None if status else commit

    def merged(self, base: str, commit: str) -> str | None:
        """The tree that merging gives; None for a conflict."""
        if self.fork_point(base, commit) is None:
            return None
        status, output, error = self._try("merge-tree", "--write-tree", base, commit)
        if status > 1:
            raise AnnotbotError(f"git merge-tree, which needs git 2.38 or later, failed: {_cause(error)}")
        return None if status else output.split()[0]

    def entries(self, tree: str) -> Mapping[str, Entry]:
        """Every file of a tree or commit, which must be given by its hash."""
        if tree not in self._trees:
            found = re.findall(r"(\d+) \w+ (\w+)\t([^\0]+)", self._run("ls-tree", "-rz", "--full-tree", tree))
            self._trees[tree] = {path: Entry(mode, blob) for mode, blob, path in found}
        return self._trees[tree]

    def read(self, tree: str, path: str) -> bytes | None:
        """The contents of a regular file."""
        entry = self.entries(tree).get(path)
        return None if entry is None or entry.mode in (_LINK, _SUBMODULE) else self._blob(entry)

    def _blob(self, entry: Entry) -> bytes:
        return self._git.get_object_data(entry.blob)[3]

    def changes(self, before: str, after: str) -> dict[str, bytes | None]:
        """The new contents of each file that differs; None where it is gone."""
        paths = self._run("diff-tree", "-r", "-z", "--name-only", "--no-renames", before, after).split("\0")
        return {path: self.read(after, path) for path in paths if path}

    def export(self, tree: str, folder: Path) -> None:
        """Write the files byte for byte. A checkout would run filters and convert line ends."""
        links: dict[Path, str] = {}
        for path, entry in self.entries(tree).items():
            if {"..", ".git"} & set(path.lower().split("/")):
                continue
            target = folder / path
            target.parent.mkdir(parents=True, exist_ok=True)
            if entry.mode == _SUBMODULE:
                links[target] = str(self.root / path)
            elif entry.mode == _LINK:
                links[target] = os.fsdecode(self._blob(entry))
            else:
                target.write_bytes(self._blob(entry))
                if entry.mode.endswith("755"):
                    target.chmod(0o755)
        # Last, so that nothing is written through one.
        for link, destination in links.items():
            with suppress(OSError):
                link.symlink_to(destination)

    def ignored(self) -> list[str]:
        """The working tree's ignored files, or their folder where all of it is ignored."""
        return self._run("ls-files", "-zoi", "--exclude-standard", "--directory").split("\0")[:-1]

    def renames(self, commit: str, since: str) -> dict[str, str]:
        """Where each renamed file is now: by the commits since that day, then by what is staged."""
        options = ("-z", "-M", "--diff-filter=R", "--name-status")
        log = self._try("log", "--reverse", "--format=", f"--since={since} 00:00 +0000", *options, commit, "--")[1]
        staged = self._try("diff-index", "--cached", *options, commit, "--")[1] if commit == "HEAD" else ""
        moves: dict[str, str] = {}
        steps: list[tuple[str, str]] = re.findall(r"R\d+\0([^\0]+)\0([^\0]+)", log + staged)
        for old, new in reversed(steps):
            moves[old] = moves.get(new, new)
        return moves

    def commits_saying(self, line: str, base: str) -> list[str]:
        """The commits that local branches add to `base`, and whose message has this line."""
        return self._run("rev-list", f"--grep=^{line}$", "--branches", f"^{base}", "--").split()

    def branches_with(self, commit: str) -> list[str]:
        return self._run("for-each-ref", "--format=%(refname:lstrip=2)", f"--contains={commit}", "refs/heads").split()

    def commit(self, parent: str, contents: Mapping[str, bytes], message: str, sign_off: bool = False) -> str:
        """A sealed commit on no branch. `message` ends with a trailer."""
        entries = self.entries(parent)
        listing = "".join(
            f"{entries[path].mode if path in entries else '100644'} "
            f"{self._run('hash-object', '-w', '--no-filters', '--stdin', stdin=data)}\t{path}\0"
            for path, data in contents.items()
        )
        with tempfile.TemporaryDirectory() as folder:
            index = str(Path(folder, "index"))
            self._run("read-tree", parent, GIT_INDEX_FILE=index)
            self._run("update-index", "-z", "--index-info", stdin=os.fsencode(listing), GIT_INDEX_FILE=index)
            tree = self._run("write-tree", GIT_INDEX_FILE=index)
        name, email = self._identity()
        message += f"\nSigned-off-by: {name} <{email}>" * sign_off + "\n"
        message += f"{_SEAL}{_seal(tree, [parent], message)}\n"
        signing = ["-S"] * (self._try("config", "--bool", "commit.gpgSign")[1] == "true")
        identity = {
            f"GIT_{role}_{key}": value
            for role in ("AUTHOR", "COMMITTER")
            for key, value in (("NAME", name), ("EMAIL", email))
        }
        return self._run("commit-tree", *signing, "-p", parent, tree, remote=None, stdin=message.encode(), **identity)

    def _identity(self) -> tuple[str, str]:
        known = re.match("(.*) <(.*)>", self._try("-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")[1])
        if known:
            return known[1], known[2]
        return _ACTIONS_IDENTITY if os.environ.get("GITHUB_ACTIONS") else ("annotbot", "annotbot@localhost")

    def seal(self, commit: str) -> str | None:
        """The commit's seal, if it is as the bot made it. Any amend, rebase or later commit breaks the seal."""
        header, _, message = self._run("cat-file", "commit", commit).partition("\n\n")
        sealed, _, claimed = message.rpartition(_SEAL)
        tree, *parents = re.findall(r"(?m)^(?:tree|parent) (\w+)", header)
        return claimed.strip() if claimed.strip() == _seal(tree, parents, sealed) else None

    def set_branch(self, branch: str, commit: str | None, expected: str | None) -> None:
        """Move a local branch from `expected` to `commit`, where None is no branch."""
        ref = f"refs/heads/{branch}"
        status, _, error = self._try("update-ref", *([ref, commit] if commit else ["-d", ref]), expected or "")
        if status:
            raise AnnotbotError(f"cannot set the branch {branch}: {_cause(error)}")

    def push(self, remote: Remote, branch: str, commit: str, expected: str | None) -> None:
        """Move the remote's branch from `expected` to `commit`. None means that it must not exist yet."""
        ref = f"refs/heads/{branch}"
        options = ["--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"]
        lease = f"--force-with-lease={ref}:{expected or ''}"
        problem = ""
        for _ in range(3):
            status, output, error = self._try("push", *options, lease, remote.url, f"{commit}:{ref}", remote=remote)
            if not status:
                return
            # An unclear answer may hide a push that went through.
            now = self.branches(remote).get(branch)
            if now == commit:
                return
            if now != expected:
                raise PushRefused(f"someone pushed to {branch} meanwhile")
            problem = _cause(error, *re.findall(r"\[remote rejected\].*", output))
            if re.search(r"\b40[13]\b|denied|could not read Username", problem):
                raise AnnotbotError(f"the push of {branch} was refused ({problem}); the token needs `contents: write`")
            if "remote rejected" in problem:
                break
        raise AnnotbotError(f"the push of {branch} failed: {problem}")


def _seal(tree: str, parents: list[str], message: str) -> str:
    return hashlib.sha256(" ".join([tree, *parents, message]).encode("utf-8", "surrogateescape")).hexdigest()[:16]


def _cause(error: str, *more: str) -> str:
    lines = [line for line in error.splitlines() if not line.startswith(("hint:", "error: failed to push"))]
    return one_line(" ".join([*more, *lines]))[:400]
