"""Prints everything that is public, one name a line. It runs as a script, on whichever release is on Python's path."""

import dataclasses
import functools
import importlib
import inspect
import re
import typing
from pathlib import Path

import typer
from fastapi.routing import iter_route_contexts

import arena_sdk
from arena.cli.main import app
from arena.service.home import Home
from arena.service.settings import Settings
from arena.web.app import create_app
from arena_sdk.generated import president_v1_pb2
from arena_sdk.testing import view_of

SDK_MODULES = ("arena_sdk", "arena_sdk.president", "arena_sdk.matches", "arena_sdk.testing", "arena_sdk.rl")


def choices(annotation):
    for inner in typing.get_args(annotation):
        yield from [inner] if typing.get_origin(annotation) is typing.Literal else choices(inner)


def commands(command, path):
    yield f"command {path}"
    for position, argument in enumerate(each for each in command.params if each.param_type_name == "argument"):
        yield f"command {path} argument {position + 1}{'' if argument.required else ' is optional'}"
        yield f"command {path} argument {position + 1}"
    for option in (each for each in command.params if each.param_type_name == "option"):
        for flag in (*option.opts, *option.secondary_opts):
            yield f"command {path} {flag}"
            yield from (f"command {path} {flag} {choice}" for choice in choices(option.type_descriptor.annotation))
    for name in list(getattr(command, "commands", ())):
        yield from commands(command.resolve_command(typer.Context(command), [name])[1], f"{path} {name}")


def keys(schema, document, path):
    """Every key that a JSON schema allows, as a path such as `.items[].name`."""
    if reference := schema.get("$ref"):
        schema = functools.reduce(dict.__getitem__, reference.split("/")[1:], document)
    for name, inner in schema.get("properties", {}).items():
        yield f"{path}.{name}"
        yield from keys(inner, document, f"{path}.{name}")
    for inner in schema.get("anyOf", ()):
        yield from keys(inner, document, path)
    for kind, suffix in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(inner := schema.get(kind), dict):
            yield from keys(inner, document, path + suffix)


def routes(site):
    def address(method, path):
        return f"route {method.upper()} {re.sub(r'{.*?}', '{}', path)}"

    for route in iter_route_contexts(site.routes):
        yield from (address(method, route.path) for method in route.methods or ["GET"])
    document = site.openapi()
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            name = address(method, path)
            yield from (f"{name} ?{each['name']}" for each in operation.get("parameters", ()) if each["in"] == "query")
            answers = [answer for status, answer in operation["responses"].items() if status.startswith("2")]
            for verb, bodies in (("takes", [operation.get("requestBody", {})]), ("gives", answers)):
                for content in (content for body in bodies for content in body.get("content", {}).values()):
                    yield from keys(content.get("schema", {}), document, f"{name} {verb} ")


def parameters(function, path):
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind is each.POSITIONAL_OR_KEYWORD:
            yield f"{path}({position}: {each.name})"
        yield f"{path}({each.name})"
        if each.default is not each.empty:
            yield f"{path}({each.name} is optional)"


def members(value, path):
    yield path
    if inspect.isfunction(value):
        yield from parameters(value, path)
    elif inspect.isclass(value):
        ours = [kind for kind in value.__mro__ if kind.__module__.startswith("arena_sdk")]
        for name in {name for kind in ours for name in (*vars(kind), *inspect.get_annotations(kind))}:
            member = getattr(value, name, None)
            if not name.startswith("_"):
                yield from members(getattr(member, "__func__", member), f"{path}.{name}")
        if dataclasses.is_dataclass(value) or any("__init__" in vars(kind) for kind in ours):
            yield from parameters(value, path)


def python_sdk():
    # A view sets some of its attributes as it is made, so its class does not list them.
    yield from (f"python arena_sdk.View.{name}" for name in dir(view_of("3C 4D")) if not name.startswith("_"))
    for module in map(importlib.import_module, SDK_MODULES):
        own = [name for name, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
        for name in getattr(module, "__all__", own):
            if not name.startswith("_"):
                yield from members(getattr(module, name), f"python {module.__name__}.{name}")


def rust_sdk():
    for file in (Path(arena_sdk.__file__).parents[2] / "rust").glob("**/src/*.rs"):
        yield from (f"rust {name}" for name in re.findall(r"\bpub ((?:\w+ )*\w+)", file.read_text(encoding="utf-8")))


def protocol():
    for message in president_v1_pb2.DESCRIPTOR.message_types_by_name.values():
        yield from (f"protocol {message.name}.{each.name} = {each.number}, type {each.type}" for each in message.fields)
    for choice in president_v1_pb2.DESCRIPTOR.enum_types_by_name.values():
        yield from (f"protocol {choice.name}.{each.name} = {each.number}" for each in choice.values)


if __name__ == "__main__":
    settings = Settings.model_json_schema()
    found = {
        *commands(typer.main.get_command(app), "arena"),
        *routes(create_app(Home.default())),
        *keys(settings, settings, "setting "),
        *python_sdk(),
        *rust_sdk(),
        *protocol(),
    }
    print(*sorted(found), sep="\n")
