"""The site's pages and their forms."""

from fastapi import APIRouter

from arena.web.pages import (
    account,
    assignments,
    bots,
    guides,
    ladders,
    manual,
    matches,
    outside,
    owners,
    posts,
    reviews,
    sign_in,
    tournaments,
)
from arena.web.pages.staff import auditing, grading, organiser, people, running, server, sheets, tasks, users

router = APIRouter()
for _part in (
    ladders,
    assignments,
    bots,
    outside,
    owners,
    people,
    matches,
    reviews,
    tournaments,
    guides,
    manual,
    posts,
    sign_in,
    account,
    organiser,
    running,
    server,
    sheets,
    grading,
    users,
    auditing,
    tasks,
):
    router.include_router(_part.router)
