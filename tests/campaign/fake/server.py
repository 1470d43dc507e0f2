"""Serves a hub on loopback, the API under /api/v3 as on Enterprise Server and git by its own HTTP backend."""

import json
import re
import subprocess
import threading
from base64 import b64decode
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.campaign.fake.api import Answer, Api, failure
from tests.campaign.fake.hub import GIT_ENVIRONMENT


@dataclass
class Exchange:
    """An API request or a push."""

    verb: str
    path: str
    query: dict
    body: object = None
    route: str | None = None
    answer: Answer | None = None

    @property
    def is_push(self):
        return self.path.endswith("/git-receive-pack")


class Server:
    def __init__(self, hub, port=0):
        self.hub = hub
        self.log = []
        #: Every API exchange that was carried out. Tests clear the log, but not this.
        self.answered = []
        self.page_size = 100
        #: Called with each exchange and a function that carries it out. Returns the answer, or None to hang up.
        self.interfere = lambda exchange, carry_out: carry_out()
        self._lock = threading.RLock()
        self._http = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._http.owner = self
        hub.web_url = f"http://127.0.0.1:{self._http.server_port}"
        hub.api_url = f"{hub.web_url}/api/v3"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    @property
    def writes(self):
        return [exchange for exchange in self.log if exchange.verb != "GET"]

    def answer(self, verb, target, headers, data):
        url = urlsplit(target)
        credentials = headers.get_all("Authorization", [])
        if len(credentials) > 1:
            return failure(400, 'Duplicate header: "Authorization"')
        login = None
        if credentials:
            scheme, token = credentials[0].split()
            login = self.hub.tokens.get(
                b64decode(token).decode().partition(":")[2] if scheme.lower() == "basic" else token
            )
            if login is None:
                return failure(401, "Bad credentials")
        exchange = Exchange(verb, url.path.removeprefix("/api/v3"), dict(parse_qsl(url.query)))

        def carry_out():
            if exchange.path == url.path:
                return self._git(login, verb, url, headers, data)
            api = Api(self.hub, login, verb, exchange.path, exchange.query, exchange.body, self.page_size)
            exchange.answer, exchange.route = api.answer(), api.route
            self.answered += [exchange] * bool(api.route)
            return exchange.answer

        with self._lock:
            if exchange.path == url.path and not exchange.is_push:
                return carry_out()
            exchange.body = json.loads(data) if data and not exchange.is_push else None
            self.log.append(exchange)
            return self.interfere(exchange, carry_out)

    def _git(self, login, verb, url, headers, data):
        name = re.match(r"/(.*?)\.git/", url.path)
        if name is None or not self.hub.bare(name[1]).exists():
            return Answer(404, b"Repository not found.", {"Content-Type": "text/plain"})
        if "git-receive-pack" in url.path + url.query and not self.hub.can_write(login or "", "contents", name[1]):
            message = f"Permission to {name[1]}.git denied to {login}."
            return Answer(403 if login else 401, message.encode(), {"Content-Type": "text/plain"})
        variables = {
            "GIT_PROJECT_ROOT": str(self.hub.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
            "REMOTE_USER": login or "",
            "REQUEST_METHOD": verb,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
        }
        backend = subprocess.run(
            ["git", "http-backend"], input=data, env=GIT_ENVIRONMENT | variables, capture_output=True
        )
        if url.path.endswith("/git-receive-pack"):
            self.hub.moved()
        head, _, body = backend.stdout.partition(b"\r\n\r\n")
        sent = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Answer(int(sent.pop("Status", "200")[:3]), body, sent)


class _Handler(BaseHTTPRequestHandler):
    def _data(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def do_GET(self):
        answer = self.server.owner.answer(self.command, self.path, self.headers, self._data())
        if answer is None:
            return
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        for name, value in ({"Content-Type": "application/json", "Content-Length": len(body)} | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_PATCH = do_GET

    def log_message(self, *_):
        pass
