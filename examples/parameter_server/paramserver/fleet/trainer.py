"""Pulls weights from the servers, and pushes steps back."""

import zlib


def shard_of(name, shards):
    return zlib.crc32(name.encode()) % shards


class Trainer:
    """Trains one program.

    Args:
        program (Program): The model.
        servers (list[Server]): Each variable lives on one of them.
    """

    def __init__(self, program, servers):
        self.program = program
        self.servers = servers
        for variable in program.list_variables():
            self.server_for(variable.name).register(variable)

    def server_for(self, name):
        return self.servers[shard_of(name, len(self.servers))]

    def weights(self):
        names = [variable.name for variable in self.program.list_variables()]
        return {name: self.server_for(name).pull(name) for name in names}

    def train(self, executor, epochs=1, verbose=False):
        for epoch in range(epochs):
            for name, steps in executor.run(self.program, self.weights()).items():
                self.server_for(name).push(name, steps)
            if verbose:
                print(f"epoch {epoch}: {self.weights()}")
