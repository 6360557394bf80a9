"""Reads the OpenAPI document into what its page shows."""

from dataclasses import dataclass
from typing import Any

from arena.service.actions import Role

Schema = dict[str, Any]


@dataclass(frozen=True)
class Value:
    name: str
    kind: str
    model: str | None
    """The name of the object that it is or holds."""
    optional: bool
    description: str


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    description: str
    needs_token: bool
    staff: str | None
    """Which of the staff it is for, if it is for no others."""
    parameters: list[Value]
    body: Value | None
    answer: Value


@dataclass(frozen=True)
class Reference:
    groups: dict[str, list[Operation]]
    models: dict[str, list[Value]]


def read_reference(document: Schema) -> Reference:
    schemas = document["components"]["schemas"]
    groups: dict[str, list[Operation]] = {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            groups.setdefault(operation["tags"][0], []).append(_operation(method, path, operation, schemas))
    models = {
        name: [_value(key, field, key in schema.get("required", ()), schemas) for key, field in fields.items()]
        for name, schema in schemas.items()
        if (fields := schema.get("properties")) and not name.startswith("Page_")
    }
    return Reference(groups, models)


def _operation(method: str, path: str, operation: Schema, schemas: Schema) -> Operation:
    status, answer = next(iter(operation["responses"].items()))
    parameters = operation.get("parameters", ())
    return Operation(
        method=method.upper(),
        path=path,
        description=operation["description"],
        needs_token="security" in operation,
        staff=role if (role := operation.get("x-role")) in (Role.STAFF.value, Role.ORGANISER.value) else None,
        parameters=[_value(each["name"], each["schema"], each["required"], schemas) for each in parameters],
        body=_content("body", operation["requestBody"], schemas) if "requestBody" in operation else None,
        answer=_content(status, answer, schemas),
    )


def _content(name: str, message: Schema, schemas: Schema) -> Value:
    content = message.get("content", {})
    if "application/json" in content:
        return _value(name, content["application/json"]["schema"], True, schemas)
    if form := content.get("multipart/form-data"):
        fields = (f"{key} ({_kind(each, schemas)[0]})" for key, each in form["schema"]["properties"].items())
        return Value(name, f"a form with {', '.join(fields)}", None, False, "")
    return Value(name, "a file" if content else "nothing", None, False, "")


def _value(name: str, schema: Schema, required: bool, schemas: Schema) -> Value:
    return Value(name, *_kind(schema, schemas), not required, schema.get("description", ""))


def _kind(schema: Schema, schemas: Schema) -> tuple[str, str | None]:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        if name.startswith("Page_"):
            kind, model = _kind(schemas[name]["properties"]["items"]["items"], schemas)
            return f"page of {kind}", model
        return (name, name) if "properties" in schemas[name] else _kind(schemas[name], schemas)
    if "anyOf" in schema:
        kinds = [_kind(option, schemas) for option in schema["anyOf"]]
        return " or ".join(kind for kind, _ in kinds), kinds[0][1]
    if "enum" in schema:
        return ", ".join(f'"{choice}"' for choice in schema["enum"]), None
    for key, word in (("items", "list"), ("additionalProperties", "map")):
        if isinstance(schema.get(key), dict):
            kind, model = _kind(schema[key], schemas)
            return f"{word} of {kind}", model
    return str(schema.get("format") or schema.get("type", "any")), None
