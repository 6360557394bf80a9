"""The site's pages and their forms."""

from fastapi import APIRouter

from arena.web.pages import (
    account,
    assignments,
    auditing,
    bots,
    grading,
    guides,
    ladders,
    manual,
    matches,
    organiser,
    outside,
    owners,
    people,
    posts,
    reviews,
    running,
    server,
    sheets,
    sign_in,
    tasks,
    tournaments,
    users,
)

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
