"""Holds a share of the weights."""

from paramserver.fleet.commands import command


class Server:
    def __init__(self, host="127.0.0.1", port=6170):
        self.host = host
        self.port = port
        self._tables = {}

    @property
    def endpoint(self):
        return f"{self.host}:{self.port}"

    def register(self, variable):
        self._tables[variable.name] = [0.0] * variable.size

    def pull(self, name):
        return self._tables[name]

    def push(self, name, steps):
        self._tables[name] = [w + step for w, step in zip(self._tables[name], steps)]

    # With `version: int`, the text "007" would arrive as 7. annotbot leaves this alone.
    @command
    def snapshot(self, version=0):
        return f"{self.endpoint}/v{version}"
