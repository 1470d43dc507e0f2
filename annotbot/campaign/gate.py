"""The project's own command, such as its tests, run on a scratch copy with a batch applied."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from annotbot.campaign.session import Session
from annotbot.codemods.errors import AnnotbotError
from annotbot.tracking.markdown import one_line


class Gate:
    def __init__(self, session: Session, base: str, interpreter: Path, import_roots: Sequence[str]) -> None:
        """`import_roots` are relative to the repository's root."""
        self._session, self._base = session, base
        self._interpreter, self._import_roots = interpreter, import_roots
        self.command = shlex.join(session.settings.arguments)
        self._base_passes = False

    def failure(self, contents: Mapping[str, bytes]) -> str | None:
        """How the command fails with these contents, if it does."""
        failure = self._run(contents, list(contents)) if self.command else None
        if failure and not self._base_passes:
            if before := self._run({}, [name for name in contents if name in self._session.clone.entries(self._base)]):
                raise AnnotbotError(f"`{self.command}` fails before any edit, so it cannot judge one: {before}")
            self._base_passes = True
        return failure

    def _run(self, contents: Mapping[str, bytes], names: Sequence[str]) -> str | None:
        session = self._session
        # A fresh copy each time: the command may leave anything behind.
        with session.export(self._base) as top, tempfile.TemporaryFile() as output:
            for name, data in contents.items():
                (top / name).parent.mkdir(parents=True, exist_ok=True)
                (top / name).write_bytes(data)
            folder = top / session.root.relative_to(session.top)
            # Without these roots first, an editable install would import the working tree.
            imports = [*(str(top / root) for root in self._import_roots), os.environ.get("PYTHONPATH", "")]
            # The runner's files would let the command change the steps that hold the token.
            hidden = ("GIT_", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "ACTIONS_")
            environment = {key: value for key, value in os.environ.items() if not key.startswith(hidden)} | {
                "PYTHONPATH": os.pathsep.join(filter(None, imports)),
                "PYTHONDONTWRITEBYTECODE": "1",
                "PATH": f"{self._interpreter.parent}{os.pathsep}{os.environ.get('PATH', '')}",
            }
            files = [os.path.join(".", os.path.relpath(top / name, folder)) for name in names]
            arguments = [
                word for given in session.settings.arguments for word in (files if given == "{files}" else [given])
            ]
            try:
                process = subprocess.Popen(
                    arguments,
                    cwd=folder,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
            except OSError as error:
                raise AnnotbotError(f"cannot run `{self.command}`: {error.strerror}") from None
            try:
                status = process.wait(session.settings.command_minutes * 60)
            except subprocess.TimeoutExpired:
                return f"it ran for over {session.settings.command_minutes} minutes"
            finally:
                _stop(process)
            output.seek(max(0, output.seek(0, os.SEEK_END) - 300))
            return f"exit status {status}: {one_line(output.read().decode(errors='replace'))}" if status else None


def _stop(process: subprocess.Popen[bytes]) -> None:
    """With whatever it started, which is in its own process group."""
    with suppress(ProcessLookupError, PermissionError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
