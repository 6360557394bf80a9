"""The pages of assignments: the students' and the staff's."""

from fastapi import APIRouter

from arena.web.pages.assignments import grading, setting_up, source, students

router = APIRouter()
for _part in (students, source, setting_up, grading):
    router.include_router(_part.router)
