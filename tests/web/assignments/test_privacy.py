"""What a class's pages and routes tell a stranger, an outsider and a classmate."""

from urllib.parse import quote

import pytest

from arena.service.access import ORGANISER
from arena.service.assignments import decisions
from tests.support.classes.assignments import Course
from tests.support.contest import write_bot
from tests.support.site import running_site

HOSTILE = "<img src=x> hw"
ROSTER = "Name,Student id,Login\nAda <img src=x> Abara,1001,aabara\nBo Brandt,1002,bbrandt\n"
OPEN_TO_ALL = ["/", "/ladders", "/matches", "/tournaments", "/status", "/play", "/rules"]
OPEN_TO_ALL += [f"/api/v1/{part}" for part in ("assignments", "ladders", "bots", "matches", "tournaments", "status")]


@pytest.fixture
def course(local_contest):
    course = Course(local_contest)
    course.enrol(ROSTER)
    course.set(HOSTILE, text="<img src=x> the task", practice_ladder=True, practice_a_day=1)
    local_contest.submit("adas-bot", ladders=[HOSTILE], by="aabara")
    local_contest.play(1, HOSTILE)
    with running_site(course.home) as course.site:
        yield course


def test_a_stranger_and_an_outsider_see_nothing_of_a_class(course, tmp_path):
    name, ada, bo = quote(HOSTILE), course.site.client("aabara"), course.site.client("bbrandt")
    source = write_bot(tmp_path, "bot").read_bytes()
    receipt = ada.post(f"/api/v1/assignments/{name}/hand-ins", content=source).json()
    course.grade_now(HOSTILE)
    decisions.comment(course.home, ORGANISER, HOSTILE, "aabara", "<img src=x> well done")
    course.release(HOSTILE)
    of_the_class = [
        f"{api}/{path}"
        for api in ("", "/api/v1")
        for path in (f"assignments/{name}", f"ladders/{name}", "bots/adas-bot")
    ] + [f"/ladders/{name}/standings.csv", f"/api/v1/ladders/{name}/leaderboard", f"/matches?ladder={name}"]
    adas = [
        f"/assignments/{name}/hand-ins/{receipt['id']}",
        f"/api/v1/assignments/{name}/hand-ins/{receipt['id']}",
        f"/bots/{quote(receipt['bot'])}/versions/1/files",
        f"/api/v1/tournaments/{name}",
    ]
    for client in (course.site.client(), outsider := course.site.client("outsider")):
        for path in OPEN_TO_ALL:
            answer = client.get(path, follow_redirects=True)
            assert answer.status_code == 200, path
            assert not any(word in answer.text for word in ("gt; hw", "> hw", "aabara", "adas-bot")), path
        for path in of_the_class + adas + [f"/api/v1/matches/{match.id}" for match in course.contest.matches()]:
            assert client.get(path).status_code in (401, 404), path
    assert outsider.post(f"/api/v1/assignments/{name}/hand-ins", content=source).status_code == 404
    assert outsider.post("/api/v1/submissions", params={"ladder": HOSTILE}, content=source).status_code == 404
    assert [bo.get(path).status_code for path in of_the_class + adas] == [200] * len(of_the_class) + [404] * len(adas)
    assert [row["account"] for row in bo.get(f"/api/v1/assignments/{name}").json()["students"]] == ["bbrandt"]

    staff, here = course.site.client("olga", organiser=True), f"/organiser/assignments/{name}"
    pages = [(ada, path) for path in ("/", *of_the_class, *adas) if "/api/" not in path and ".csv" not in path]
    pages += [(staff, path) for path in ("/organiser/assignments", here, f"{here}/settings", f"{here}/students/aabara")]
    for client, path in pages:
        answer = client.get(path)
        assert (answer.status_code, "<img src=x" in answer.text) == (200, False), path
