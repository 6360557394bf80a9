"""The REST API. Its routes, parameters and keys are never taken away."""

from fastapi import APIRouter

from arena.web.api import accounts, bots, matches, reviews, submissions, tasks
from arena.web.api.conventions import Problem
from arena.web.api.declared import declared_routes

router = APIRouter(prefix="/api/v1", responses={"4XX": {"model": Problem, "description": "It was refused"}})
for _part in (matches, bots, submissions, reviews, accounts, tasks):
    router.include_router(_part.router)
router.include_router(declared_routes())
