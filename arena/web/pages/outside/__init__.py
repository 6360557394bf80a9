"""The pages that involve a sign-in provider or a course site."""

from fastapi import APIRouter

from arena.web.pages.outside import approval, arriving, course_sites, launch, provider

router = APIRouter()
for _module in (approval, arriving, course_sites, launch, provider):
    router.include_router(_module.router)
