"""Requests to GitHub, with the waiting and retrying that its rules ask for.

PyGithub's own policy re-sends a POST after a 502, which duplicates what went through, and never retries a PATCH.
Its objects also send hidden requests. So only its requester is used, with retries off.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import msgspec
from github import Auth, Github, GithubException
from requests import RequestException

from annotbot.codemods.errors import AnnotbotError
from annotbot.publish.server import Server
from annotbot.tracking.markdown import one_line

T = TypeVar("T")

MAX_ATTEMPTS = 4
MAX_WAIT_SECONDS = 900
_NEXT_PAGE = re.compile(r'<([^<>]+)>; *rel="next"')
_ADVICE = {
    "not permitted to create": 'turn on "Allow GitHub Actions to create and approve pull requests" '
    "under Settings > Actions > General",
    "bad credentials": "the token is wrong or has expired",
    "issues are disabled": "turn issues on, or keep the task list in a file",
}


class Refused(AnnotbotError):
    """GitHub understood the request and will not do it."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status

    def says(self, words: str) -> bool:
        return words in str(self).lower()


class Transport:
    def __init__(self, server: Server, say: Callable[[str], None]) -> None:
        self._server = server
        self._say = say
        self._requester = Github(
            auth=Auth.Token(server.token) if server.token else None,
            base_url=server.api_url,
            user_agent="annotbot",
            timeout=30,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=1.0,
            api_version="2022-11-28",
        ).requester

    def get(self, path: str, shape: type[T]) -> T:
        return self._converted(self._send("GET", path)[1], shape)

    def listing(self, path: str, shape: type[T], **query: str) -> Iterator[T]:
        """Every item. A page is fetched only when the one before is used up."""
        headers, items = self._send("GET", path, query={**query, "per_page": "100"})
        while True:
            for item in self._converted(items, list[Any]):
                yield self._converted(item, shape)
            following = _NEXT_PAGE.search(headers.get("link", ""))
            if following is None:
                return
            headers, items = self._send("GET", following[1])

    def put(self, verb: str, path: str, body: Mapping[str, object]) -> None:
        """A write that does no harm when it is repeated."""
        self._send(verb, path, body)

    def create(self, path: str, body: Mapping[str, object], shape: type[T], find: Callable[[], T | None]) -> T:
        """A write that must happen once. After an unclear answer, `find` looks for it before it is sent again."""
        found: list[T] = []

        def went_through() -> bool:
            found.extend(filter(None, [find()]))
            return bool(found)

        answer = self._send("POST", path, body, went_through=went_through)[1]
        return found[0] if found else self._converted(answer, shape)

    def _send(
        self,
        verb: str,
        path: str,
        body: Mapping[str, object] | None = None,
        query: dict[str, str] | None = None,
        went_through: Callable[[], bool] = bool,
    ) -> tuple[dict[str, Any], Any]:
        request = f"{verb} {path.partition('?')[0]}"
        attempt = 0
        while True:
            attempt += 1
            try:
                return self._requester.requestJsonAndCheck(verb, path, query, input=body)
            except GithubException as error:
                problem = f"{error.status} {_message(error)}"
                wait = _rate_limit_wait(error, attempt)
                if wait is None and 400 <= error.status < 500:
                    raise Refused(
                        f"GitHub refused {request}: {problem}{self._advice(error, verb, path)}", error.status
                    ) from None
            except (RequestException, ValueError) as error:
                problem, wait = type(error).__name__, None
            except (AssertionError, RuntimeError):
                raise AnnotbotError(f"{self._server.api_url} points to another host; check the API URL") from None

            if wait is not None and (wait > MAX_WAIT_SECONDS or attempt == MAX_ATTEMPTS):
                raise AnnotbotError(f"GitHub's rate limit is used up; run again in {wait / 60 + 0.5:.0f} minutes")
            if wait is not None:
                self._say(f"Waiting {wait:.0f} s for GitHub's rate limit")
            elif attempt == MAX_ATTEMPTS:
                raise AnnotbotError(
                    f"{request} to {self._server.api_url} failed {attempt} times ({problem}); run again"
                )
            time.sleep(2.0**attempt if wait is None else wait)
            if wait is None and went_through():
                return {}, None

    def _advice(self, error: GithubException, verb: str, path: str) -> str:
        message = _message(error).lower()
        advice = next((advice for words, advice in _ADVICE.items() if words in message), "")
        if not advice and error.status in (401, 403, 404):
            scope = "pull-requests" if "/pulls" in path else "issues" if "/issues" in path else "contents"
            needed = f"the token needs `{scope}: {'read' if verb == 'GET' else 'write'}`"
            advice = needed if self._server.token else "set GITHUB_TOKEN"
            advice = f"check the name or number, or else {advice}" if error.status == 404 else advice
        return advice and f"; {advice}"

    def _converted(self, value: object, shape: type[T]) -> T:
        try:
            return msgspec.convert(value, shape)
        except msgspec.ValidationError as error:
            raise AnnotbotError(f"{self._server.api_url} does not answer like GitHub's API: {error}") from None


class _Failure(msgspec.Struct):
    message: str = ""
    errors: list[str | dict[str, Any]] = []


def _message(error: GithubException) -> str:
    try:
        failure = msgspec.convert(error.data, _Failure)
    except msgspec.ValidationError:
        return ""
    details = [
        d if isinstance(d, str) else d.get("message") or f"{d.get('field')} is {d.get('code')}" for d in failure.errors
    ]
    return one_line(": ".join([failure.message, *details]))[:300]


def _rate_limit_wait(error: GithubException, attempt: int) -> float | None:
    """The seconds to wait, if the answer is a rate limit."""
    headers = error.headers or {}
    if error.status in (403, 429):
        if headers.get("retry-after", "").isdigit():
            return float(headers["retry-after"])
        if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdigit():
            return max(0.0, float(headers["x-ratelimit-reset"]) - time.time()) + 1
    if error.status == 429 or re.search("rate limit|submitted too quickly", _message(error), re.I):
        return 60.0 * 2 ** (attempt - 1)
    return None
