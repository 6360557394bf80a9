"""Makes the API's route for each declared action."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

from fastapi import APIRouter, Body, Depends, Query, Request, Response
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic import create_model

from arena.records.base import Record
from arena.service.actions import DEFAULT_LIMIT, Action, Attachment, Cursor, Limit, Role, all_actions
from arena.service.operations.views import TaskView
from arena.service.views import Page
from arena.web.api.conventions import NEEDS_TOKEN, page_of
from arena.web.archive import action as _archive  # noqa: F401 (the one action that the service cannot declare)
from arena.web.caching import CachedRoute
from arena.web.dependencies import FOR_SUBMITTING, CurrentActor, CurrentHome, may
from arena.web.downloads import download
from arena.web.guards.throttled_actions import turn_for
from arena.web.receiving import AskedAt
from arena.web.rendering import public_url
from arena.web.sent_files import sent_with_files
from arena.web.tasks import run_briefly

_GOES_ON = "It takes more than a few seconds. Follow it at /tasks/{id}"


def declared_routes() -> APIRouter:
    router = APIRouter()
    # In this order, a word in a path is tried before a parameter in its place.
    for action in sorted(all_actions().values(), key=lambda each: each.path):
        router.add_api_route(
            action.path,
            _endpoint(action),
            methods=[action.method],
            name=action.name,
            description=inspect.getdoc(action.function),
            tags=[action.name.partition(".")[0].capitalize()],
            status_code=204 if action.result is None else 202 if action.output else action.status,
            dependencies=[may(action), *([] if action.role is Role.ANYONE else NEEDS_TOKEN)],
            route_class_override=CachedRoute if action.cached else APIRoute,
            openapi_extra={"x-role": action.role.value}
            | (FOR_SUBMITTING if action.submitting else {})
            | (_form_schema(action) if action.files else {}),
            **_answer(action),
        )
    return router


def _answer(action: Action[..., Any]) -> dict[str, Any]:
    if action.output:
        return {"response_model": TaskView}
    if action.long:
        return {"response_model": action.result, "responses": {202: {"model": TaskView, "description": _GOES_ON}}}
    if action.result is Attachment:
        return {"response_class": Response, "responses": {200: {"content": {"application/octet-stream": {}}}}}
    return {"response_model": Page[item] if (item := _listed(action)) else action.result}  # type: ignore[valid-type]


def _endpoint(action: Action[..., Any]) -> Callable[..., Any]:
    def endpoint(request: Request, home: CurrentHome, actor: CurrentActor, body: Any = (), **values: Any) -> Any:
        paging = (values.pop("cursor"), values.pop("limit")) if _listed(action) else None
        if "site_url" in action.parameters:
            values["site_url"] = public_url(request)
        if action.long:
            task, over = run_briefly(request, actor, action, dict(body) | values)
            if over:
                return task.result
            return JSONResponse(task.view().model_dump(mode="json"), 202)
        with turn_for(request, actor, action):
            result = action.run(home, actor, dict(body) | values)
        if isinstance(result, Attachment):
            return download(result.data, result.name)
        return page_of(result, *paging) if paging else result

    shared = list(inspect.signature(endpoint).parameters.values())[:3]
    endpoint.__signature__ = inspect.Signature([*shared, *_parameters(action)])  # type: ignore[attr-defined]
    return endpoint


def _parameters(action: Action[..., Any]) -> list[inspect.Parameter]:
    """What FastAPI is to read from the path, the query and the body."""
    rest = {name: field for name, field in action.request.model_fields.items() if name not in action.in_path}
    found = [_parameter(name, action.request.model_fields[name].annotation) for name in action.in_path]
    if action.files:
        found.append(_parameter("body", Annotated[dict[str, Any], Depends(sent_with_files(action))]))
    elif action.method in ("GET", "DELETE"):
        for name in rest:
            declared = action.parameters[name]
            found.append(_parameter(name, _in_query(declared.annotation, rest[name].description), declared.default))
    elif rest:
        fields: dict[str, Any] = {name: (field.annotation, field) for name, field in rest.items()}
        body = create_model(action.request.__name__, __base__=Record, **fields)
        needed = any(field.is_required() for field in rest.values())
        found.append(_parameter("body", Annotated[body, Body()], inspect.Parameter.empty if needed else body()))
    if _listed(action):
        found += [_parameter("cursor", Cursor, None), _parameter("limit", Limit, DEFAULT_LIMIT)]
    if "asked_at" in action.parameters:
        found.append(_parameter("asked_at", AskedAt))
    return found


def _parameter(name: str, annotation: Any, default: Any = inspect.Parameter.empty) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def _in_query(annotation: Any, description: str | None) -> Any:
    return Annotated[annotation, Query(description=description)]


def _listed(action: Action[..., Any]) -> Any:
    """The type of the items, if it reads a whole list. The API gives that a page at a time."""
    return get_args(action.result)[0] if action.method == "GET" and get_origin(action.result) is list else None


def _form_schema(action: Action[..., Any]) -> dict[str, Any]:
    fields = action.request.model_json_schema()["properties"]
    properties = {
        name: field for name, field in fields.items() if name not in action.in_path and "$ref" not in str(field)
    }
    properties |= {name: {"type": "string", "format": "binary"} for name in action.files}
    schema = {"type": "object", "properties": properties}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}
