"""The standard calls and attributes through which a function, or its signature, passes."""

from __future__ import annotations

SIGNATURE_MAKERS = {
    "inspect.signature",
    "inspect.getfullargspec",
    "inspect.Signature.from_callable",
    "funcsigs.signature",
}
MEMBER_LISTERS = {"builtins.vars", "inspect.getmembers", "inspect.getmembers_static"}
MEMBER_GETTERS = {"builtins.getattr", "inspect.getattr_static"}
#: Attributes that lead from a wrapper, a signature or a container to what it holds.
TRANSPARENT = {"__wrapped__", "__func__", "func", "fget", "fset", "parameters", "values", "items", "get", "pop", "copy"}
_HOLDERS = {
    *("list", "tuple", "set", "frozenset", "dict", "sorted", "reversed", "iter", "next", "enumerate", "zip", "filter"),
    *("staticmethod", "classmethod", "property", "cast", "unwrap", "copy", "deepcopy", "chain", "MethodType"),
    *("OrderedDict", "deque", "contextmanager", "asynccontextmanager"),
}


def holds_arguments(dotted: str) -> bool:
    """Whether the result of this foreign call contains, wraps or is one of its arguments."""
    package = dotted.partition(".")[0]
    return package in ("functools", "decorator", "wrapt") or dotted.rpartition(".")[2] in _HOLDERS
