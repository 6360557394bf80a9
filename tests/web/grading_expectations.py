"""What the routes for grading answer to each role."""

from tests.web.expectations import organiser, staff

_SOURCE = b"from arena_sdk import Bot, run\nrun(Bot())\n"
GRADING = {
    "POST /organiser/downloads": staff(files={"file": ("<img src=x>.py", _SOURCE)}),
    "POST /organiser/tournaments/{name}/marks": organiser(303),
    "POST /organiser/tournaments/{name}/late": organiser(303, data={"entry": "ace", "late": "true"}),
    "POST /organiser/tournaments/{name}/entries": organiser(400, data={"bot": "ace"}),
    "POST /organiser/tournaments/{name}/sheet": staff(400, files={"file": ("sheet.csv", "Name\nada\n")}),
    "GET /organiser/tournaments/{name}/reports.zip": staff(),
    "GET /tournaments/{name}/report.txt": ((401, 200, 200, 404, 404), {}),
}
