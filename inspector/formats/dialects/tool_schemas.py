"""Reads any provider's tool definitions as a name, a description and a JSON Schema.

Trap: Gemini's `parameters` is OpenAPI's dialect, with types in capitals, `nullable`, and counts as
strings. Its Python SDK spells the keys in snake case and writes nulls.
"""

import re
from collections.abc import Iterator
from typing import Any

from inspector.formats.dialects.gemini_parts import member
from inspector.jsonfile.values import JsonObject, as_list, as_object, as_text

_SNAKE_JOINT = re.compile(r"_([a-z])")
_COUNT = re.compile(r"(?:min|max)(?:Items|Length|Properties)")
_NUMBER = re.compile(r"-?\d{1,18}")


def plain_tools(definitions: Any) -> Iterator[JsonObject | None]:
    """Each tool with `name`, `description` and `parameters`, or None for one that has no schema,
    such as a provider's own.
    """
    for definition in map(as_object, as_list(definitions)):
        if declared := as_list(member(definition, "functionDeclarations")):
            for tool in map(as_object, declared):
                stated = as_object(member(tool, "parametersJsonSchema"))
                yield _tool(tool, stated or _json_schema(tool.get("parameters")))
        elif definition.get("type") == "namespace":
            yield from plain_tools(definition.get("tools"))
        else:
            tool = as_object(definition.get("function") or definition.get("toolSpec")) or definition
            schema = as_object(tool.get("input_schema") or tool.get("parameters"))
            schema = schema or as_object(as_object(tool.get("inputSchema")).get("json"))
            yield _tool(tool, schema) if schema or definition.get("type") == "function" else None


def _tool(fields: JsonObject, schema: JsonObject) -> JsonObject | None:
    if not (name := as_text(fields.get("name"))):
        return None
    parameters = {"type": "object", **(schema or {"properties": {}})}
    description = as_text(fields.get("description"))
    return {"name": name, "description": description, "parameters": parameters}


def _json_schema(openapi: Any) -> JsonObject:
    schema: JsonObject = {}
    for spelt, value in as_object(openapi).items():
        key = _SNAKE_JOINT.sub(lambda joint: joint[1].upper(), spelt)
        if value is not None and key not in ("nullable", "propertyOrdering"):
            schema |= _keyword(key, value)
    if schema.get("type") == "integer" and "enum" in schema:
        values = as_list(schema["enum"])
        schema["enum"] = [int(v) if _NUMBER.fullmatch(as_text(v)) else v for v in values]
    if as_object(openapi).get("nullable"):
        if as_text(schema.get("type")) not in ("", "null"):
            schema["type"] = [schema["type"], "null"]
        for key, null in (("enum", None), ("anyOf", {"type": "null"})):
            if key in schema:
                schema[key] = [*as_list(schema[key]), null]
    return schema


def _keyword(key: str, value: Any) -> JsonObject:
    match key:
        case "type" if isinstance(value, str):
            return {} if value.upper() == "TYPE_UNSPECIFIED" else {key: value.lower()}
        case "properties" | "defs" | "$defs":
            schemas = {name: _json_schema(inner) for name, inner in as_object(value).items()}
            return {key if key == "properties" else "$defs": schemas}
        case "items" | "additionalProperties" if isinstance(value, dict):
            return {key: _json_schema(value)}
        case "anyOf" | "oneOf" | "allOf":
            return {key: list(map(_json_schema, as_list(value)))}
        case "ref" | "$ref":
            return {"$ref": as_text(value).replace("#/defs/", "#/$defs/")}
        case "example":
            return {"examples": [value]}
        case "format" if value == "enum":
            return {}
    is_count = _COUNT.fullmatch(key) and _NUMBER.fullmatch(as_text(value))
    return {key: int(value) if is_count else value}
