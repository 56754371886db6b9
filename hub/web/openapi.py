"""OpenAPI 3.1, made from the route table and so from the very models that validate requests."""

import inspect
import json
import re
from collections.abc import Iterator
from functools import cache
from http import HTTPStatus
from typing import Any, Literal, get_args

from pydantic import BaseModel

from hub.web.parsing import keyed_fields
from hub.web.routing import JSON, Route
from sheaf import __version__
from sheaf.models import ErrorReply

Schema = dict[str, Any]


class _Components:
    def __init__(self) -> None:
        self.schemas: dict[str, Schema] = {}

    def inline(self, model: type[BaseModel], mode: Literal["validation", "serialization"]) -> Schema:
        schema = model.model_json_schema(mode=mode, ref_template="#/components/schemas/{model}")
        self.schemas |= schema.pop("$defs", {})
        return schema

    def content(self, model: type[BaseModel], mode: Literal["validation", "serialization"]) -> Schema:
        self.schemas[model.__name__] = self.inline(model, mode)
        return {JSON: {"schema": {"$ref": f"#/components/schemas/{model.__name__}"}}}


def _never_null(schema: Schema) -> Schema:
    """A parameter is left out where a field would be null."""
    rest = {key: value for key, value in schema.items() if key != "anyOf" and value is not None}
    return next((choice for choice in schema.get("anyOf", ()) if choice != {"type": "null"}), {}) | rest


def _parameters(route: Route, components: _Components) -> Iterator[Schema]:
    for name in re.findall(r"\{(\w+)\}", route.path):
        kind = {"type": "integer", "minimum": 0} if route.hints[name] is int else {"type": "string", "minLength": 1}
        yield {"name": name, "in": "path", "required": True, "schema": kind}
    for argument, place in (("query", "query"), ("headers", "header")):
        if argument in route.hints:
            model = components.inline(route.hints[argument], "validation")
            for name, schema in model["properties"].items():
                if name in keyed_fields(route.hints[argument]):
                    one = {"type": "string", "description": schema["description"]}
                    yield {"name": f"{name}.KEY", "in": place, "required": False, "schema": one}
                elif name != "Content-Type":
                    required = name in model.get("required", ())
                    yield {"name": name, "in": place, "required": required, "schema": _never_null(schema)}


def _responses(route: Route, components: _Components) -> Schema:
    content: Schema = {route.writes: {}} if route.writes else {}
    pending = [route.hints["return"]]
    for returned in pending:
        pending += get_args(returned)
        if inspect.isclass(returned) and issubclass(returned, BaseModel):
            content |= components.content(returned, "serialization")
    responses: Schema = {
        str(status): {"description": HTTPStatus(status).phrase} | ({} if status in (204, 304) else {"content": content})
        for status in route.statuses
    }
    failure = {} if route.method == "HEAD" else {"content": components.content(ErrorReply, "serialization")}
    return responses | {"default": {"description": "A failure", **failure}}


def _operation(route: Route, components: _Components) -> Schema:
    operation: Schema = {
        "operationId": route.handler.__name__,
        "summary": inspect.getdoc(route.handler),
        "tags": [route.handler.__module__.rpartition(".")[2]],
        "parameters": list(_parameters(route, components)),
        "responses": _responses(route, components),
        "security": [{"token": []}] if "caller" in route.hints else [],
    }
    if model := route.hints.get("body"):
        required = any(field.is_required() for field in model.model_fields.values())
        operation["requestBody"] = {"required": required, "content": components.content(model, "validation")}
    elif route.reads:
        body = {"type": "object"} if route.reads == JSON else {"type": "string", "format": "binary"}
        operation["requestBody"] = {"content": {route.reads: {"schema": body}}}
    return operation


@cache
def document(routes: tuple[Route, ...]) -> str:
    """A handler with several paths is listed under its first."""
    components, paths, listed = _Components(), dict[str, Schema](), set[object]()
    for route in routes:
        if route.handler not in listed:
            listed.add(route.handler)
            paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, components)
    security = {"token": {"type": "http", "scheme": "bearer"}}
    return json.dumps(
        {
            "openapi": "3.1.0",
            "info": {"title": "Sheaf", "version": __version__, "license": {"name": "MIT", "identifier": "MIT"}},
            "paths": paths,
            "components": {"schemas": components.schemas, "securitySchemes": security},
        }
    )
