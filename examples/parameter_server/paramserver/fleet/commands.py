"""Commands arrive as text, and annotations say how to convert their arguments."""

import functools
import typing


def command(method):
    @functools.wraps(method)
    def call(self, **arguments):
        hints = typing.get_type_hints(method)
        converted = {k: hints[k](v) if k in hints else v for k, v in arguments.items()}
        return method(self, **converted)

    return call
