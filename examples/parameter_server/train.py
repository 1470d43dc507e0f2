"""Trains a tiny model. It prints the same before and after `annotbot annotate`."""

from paramserver.fleet import Server, Trainer
from paramserver.static import Executor, Program


def main():
    program = Program()
    program.create_variable("embedding", 3, sparse=True)
    program.create_variable("bias", 1)
    servers = [Server(port=6170), Server(port=6171)]
    Trainer(program, servers).train(Executor(0.5), epochs=3, verbose=True)
    print(servers[0].snapshot(version="007"))


if __name__ == "__main__":
    main()
