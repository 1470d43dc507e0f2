"""Where a task list is kept, and the plain case: a Markdown file."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import Protocol

from annotbot.codemods.errors import AnnotbotError
from annotbot.tracking.activity import Comment
from annotbot.tracking.holders import Notice
from annotbot.tracking.tasklist import PageWrite, TaskList
from annotbot.tracking.tasks import TaskListError
from annotbot.writing import write_atomically


class Store(Protocol):
    @property
    def name(self) -> str:
        """Its path or URL."""
        ...

    @property
    def page_limit(self) -> int | None: ...

    @property
    def created(self) -> date | None:
        """When it was made, if that is known."""
        ...

    @property
    def is_closed(self) -> bool: ...

    def read(self) -> list[str]:
        """Its pages as they are now; none if it does not exist."""
        ...

    def write(self, writes: Sequence[PageWrite]) -> None: ...

    def comments(self) -> tuple[Comment, ...]:
        """What people wrote under it, as of the last `read`."""
        ...

    def reply(self, notices: Sequence[Notice], now: datetime) -> None: ...


@contextmanager
def naming(store: Store) -> Generator[None]:
    """Put the store's name to what is wrong with its list."""
    try:
        yield
    except TaskListError as error:
        raise AnnotbotError(f"{store.name}: {error}") from None


def existing_list(store: Store) -> TaskList:
    with naming(store):
        listed = TaskList(store.read())
    if listed.campaign is None and not listed.tasks:
        hint = ", or pass --issue if it is on GitHub" if isinstance(store, FileStore) else ""
        raise AnnotbotError(f"there is no task list in {store.name}; make one with `annotbot plan`{hint}")
    return listed


def repository_root(project_root: Path) -> Path:
    """What the paths of tasks are relative to."""
    return next((f for f in (project_root, *project_root.parents) if (f / ".git").exists()), project_root)


class FileStore:
    page_limit = None
    created = None
    is_closed = False

    def __init__(self, root: Path, name: str) -> None:
        self.path = root / name
        self.name = name
        if not self.path.resolve().is_relative_to(root.resolve()):
            raise AnnotbotError(f"the task list {name} is outside the repository")

    def read(self) -> list[str]:
        try:
            return [self.path.read_bytes().decode("utf-8")]
        except FileNotFoundError:
            return []
        except UnicodeDecodeError:
            raise AnnotbotError(f"{self.name} is not UTF-8; save it as UTF-8") from None

    def write(self, writes: Sequence[PageWrite]) -> None:
        for write in writes:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path.resolve(), write.text.encode("utf-8"))

    def comments(self) -> tuple[Comment, ...]:
        return ()

    def reply(self, notices: Sequence[Notice], now: datetime) -> None:
        """A file has no comments to answer."""
