"""Train a model whose weights are spread over servers."""

from paramserver.fleet.server import Server
from paramserver.fleet.trainer import Trainer

__all__ = ["Server", "Trainer"]
