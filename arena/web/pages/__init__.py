"""The site's pages and their forms."""

from fastapi import APIRouter

from arena.web.pages import account, bots, door, guides, ladders, matches, organiser, owners, tournaments, users

router = APIRouter()
for _part in (ladders, bots, owners, matches, tournaments, guides, door, account, organiser, users):
    router.include_router(_part.router)
