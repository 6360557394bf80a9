"""What the API's routes share: paging, errors and the token."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

from fastapi import Depends, Query
from fastapi.security import HTTPBearer
from pydantic import Field

from arena.service.views import ApiModel, Page

_Item = TypeVar("_Item")

LadderName = Annotated[str | None, Query(description="By default, the default ladder")]

# It only marks a route in the OpenAPI document. The route's own dependencies do the checking.
NEEDS_TOKEN = [Depends(HTTPBearer(scheme_name="token", auto_error=False))]


class Problem(ApiModel):
    detail: str = Field(description="The cause, in words for a person")


def page_of(items: Sequence[_Item], cursor: int | None, limit: int) -> Page[_Item]:
    start = cursor or 0
    return Page(items=list(items[start:][:limit]), next=start + limit if start + limit < len(items) else None)
