"""Libraries that are known to act on annotations, or known not to. They are judged by name, installed or not."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from functools import cache

from annotbot.codemods.options import Options

#: Which part of an object is meant, besides a member by its name. For a function, all three are the function.
ITSELF = ""
#: What calling it runs: a class's constructor, or an instance's `__call__`.
CALLED = "()"
EVERY_MEMBER = "*"


@dataclass(frozen=True)
class Reader:
    #: Completes a sentence that starts with the reader's name.
    does: str
    #: What it reads when it is given a class or a module.
    part: str = CALLED
    #: It works from the source, where it also sees `self.x: T = v`.
    sees_body: bool = False


HINTS = Reader("reads its annotations", ITSELF)
SIGNATURE = Reader("reads its annotations")
ARGSPEC = Reader("rejects an annotated function")
SOURCE = Reader("reads its source to run it again", EVERY_MEMBER, sees_body=True)
TO_STATIC = Reader("reads its source to run it again", "forward", sees_body=True)
TORCHSCRIPT = Reader("compiles its annotations", "forward", sees_body=True)
UNTRACED = Reader("may act on annotations, and its definition was not found", EVERY_MEMBER, sees_body=True)
UNREADABLE = Reader("may act on annotations, and its source is not installed", EVERY_MEMBER, sees_body=True)

_OPERATOR = Reader("derives a schema for the operator from annotations")
_CHECKS = Reader("checks types at run time", EVERY_MEMBER, sees_body=True)
_COMPILES = Reader("compiles its annotations", EVERY_MEMBER, sees_body=True)
_VALIDATES = Reader("validates or converts values by annotation")
_DISPATCHES = Reader("dispatches on annotations")
_INJECTS = Reader("injects by annotation")
_PARSES = Reader("builds a command line from annotations")
_DESCRIBES = Reader("derives a schema from annotations")

_READERS: dict[Reader, str] = {
    HINTS: """typing.get_type_hints typing_extensions.get_type_hints inspect.get_annotations
        typing_extensions.get_annotations annotationlib.get_annotations""",
    ARGSPEC: "inspect.getargspec",
    SOURCE: "inspect.getsource inspect.getsourcelines",
    TORCHSCRIPT: """torch.jit.script torch.jit.script_method torch.jit.script_if_tracing torch.jit._script_if_tracing
        torch.jit.export torch.jit.ignore torch.jit.unused torch.jit.interface torch.jit._overload
        torch.jit._overload_method torch.jit._script.script torch.jit._script.script_method torch._jit_internal.export
        torch._jit_internal.ignore torch._jit_internal.unused torch._jit_internal._overload
        torch._jit_internal._overload_method torch._jit_internal.boolean_dispatch""",
    TO_STATIC: """paddle.jit.to_static
        paddle.jit.api.to_static paddle.jit.declarative paddle.fluid.dygraph.declarative""",
    _COMPILES: """triton.jit triton.autotune triton.heuristics triton.runtime.jit cython taichi warp onnxscript.script
        numba.experimental.jitclass tvm.script cupyx.jit codon.jit""",
    _CHECKS: "beartype typeguard jaxtyping.jaxtyped pytypes enforce_typing pandera.check_types",
    _VALIDATES: """fastapi ninja litestar starlite blacksheep hug flask_pydantic sanic_ext frappe.whitelist
        pydantic.validate_call pydantic.validate_arguments pydantic.v1.validate_arguments pydantic.decorator
        pydantic.validate_call_decorator pydantic.TypeAdapter pydantic.computed_field pydantic.fields.computed_field
        pydantic.field_serializer pydantic.model_serializer pydantic.PlainSerializer pydantic.WrapSerializer
        pydantic.functional_serializers discord.ext.commands discord.app_commands prefect.flow
        attr.Converter attrs.Converter""",
    _DISPATCHES: """functools.singledispatch.register functools.singledispatchmethod.register plum multimethod
        multipledispatch.Dispatcher.register""",
    _INJECTS: "injector dependency_injector.wiring dishka lagom punq kink hypothesis.strategies.builds",
    _PARSES: "typer cyclopts defopt tyro jsonargparse argh plac clize",
    _OPERATOR: """torch.library.custom_op torch.library.triton_op torch.library.infer_schema torch._custom_ops.custom_op
        torch._custom_op.impl.custom_op torch._library.custom_ops.custom_op torch._library.triton.triton_op
        torch._library.infer_schema.infer_schema""",
    _DESCRIBES: """strawberry mcp fastmcp
        langchain.tools langchain_core.tools pydantic_ai kfp.dsl flytekit dagster sqlalchemy.orm.declared_attr""",
}

#: The longest name wins, so these give way to the entries above and make exceptions to them.
_HARMLESS = """abc attr attrs click contextlib2 decorator deprecated django flask hypothesis matplotlib mock numba numpy
    paddle pandas pydantic pydantic_settings pytest scipy six sqlalchemy starlette tenacity torch triton
    typing_extensions wrapt fastapi.HTTPException fastapi.BackgroundTasks fastapi.responses fastapi.testclient
    fastapi.concurrency fastapi.encoders fastapi.FastAPI.middleware fastapi.FastAPI.add_middleware
    fastapi.FastAPI.on_event fastapi.FastAPI.exception_handler fastapi.FastAPI.add_exception_handler
    typer.echo typer.secho"""

#: Attributes that tell their library, on an object that cannot be traced.
TELLING_METHODS = {
    name: f"fastapi.FastAPI.{name}" for name in ("add_api_route", "add_api_websocket_route", "dependency_overrides")
}

_TABLE: dict[str, Reader | None] = {
    **dict.fromkeys(_HARMLESS.split()),
    **{name: reader for reader, names in _READERS.items() for name in names.split()},
}
#: The packages outside the standard library in which something reads annotations.
READING_PACKAGES = frozenset(name.partition(".")[0] for name in _TABLE if _TABLE[name]) - sys.stdlib_module_names
_PACKAGES = frozenset(name.partition(".")[0] for name in _TABLE) | sys.stdlib_module_names


def is_listed(dotted: str) -> bool:
    """Whether the name belongs to a package that is judged by the table, not from its source."""
    return dotted.partition(".")[0] in _PACKAGES


def _prefixes(dotted: str) -> list[str]:
    parts = dotted.split(".")
    return [".".join(parts[:length]) for length in range(len(parts), 0, -1)]


@cache
def listed_reader(dotted: str) -> Reader | None:
    reader = next((_TABLE[prefix] for prefix in _prefixes(dotted) if prefix in _TABLE), None)
    # These are plain functions: the attributes of their results read nothing.
    is_function = reader in (HINTS, ARGSPEC, SOURCE, TO_STATIC, TORCHSCRIPT, _OPERATOR)
    return None if is_function and dotted not in _TABLE else reader


def is_declared_safe(dotted: str, options: Options) -> bool:
    """A package's or an object's name stands for everything in it."""
    return bool(options.safe_decorators) and any(prefix in options.safe_decorators for prefix in _prefixes(dotted))
