"""Checks requests and answers against GitHub's OpenAPI description."""

import json
from pathlib import Path

from openapi_schema_validator import OAS30Validator


def _with_null(schema):
    """The description puts `nullable` beside `allOf` and means it, but OpenAPI 3.0 gives it no effect there."""
    if schema.get("nullable") is True and "allOf" in schema:
        return {"anyOf": [{"type": "object", "nullable": True, "enum": [None]}, {"allOf": schema["allOf"]}]}
    return schema


class Description:
    def __init__(self, path):
        self._spec = json.loads(Path(path).read_bytes(), object_hook=_with_null)

    def _resolved(self, node):
        if "$ref" not in node:
            return node
        _, _, kind, name = node["$ref"].split("/")
        return self._spec["components"][kind][name]

    def _errors(self, holder, value):
        schema = self._resolved(holder)["content"]["application/json"]["schema"]
        validator = OAS30Validator({**schema, "components": self._spec["components"]})
        return [f"{error.json_path}: {error.message[-200:]}" for error in validator.iter_errors(value)]

    def problems(self, exchange):
        operation = self._spec["paths"][exchange.route][exchange.verb.lower()]
        known = {self._resolved(parameter)["name"] for parameter in operation.get("parameters", [])}
        found = [f"unknown parameter {name}" for name in exchange.query if name not in known]
        if exchange.body is not None:
            found += self._errors(operation["requestBody"], exchange.body)
        status = exchange.answer.status
        # The description lists only some of the errors that each endpoint gives.
        if status < 400 or str(status) in operation["responses"]:
            found += self._errors(operation["responses"][str(status)], exchange.answer.body)
        return [f"{exchange.verb} {exchange.route} {status}: {problem}" for problem in found]
