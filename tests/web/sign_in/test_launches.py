import re
import time
from contextlib import closing

import pytest
from playwright.sync_api import expect

from arena.records.errors import ArenaError, NotAllowedError
from arena.service.access import ORGANISER
from arena.service.accounts import signing_in, users
from arena.service.lti import links, sites
from arena.service.operations.erasure import erase
from tests.support.classes.course import enrol
from tests.support.classes.people import member
from tests.support.outside.stand_ins import CLAIM, INSTRUCTOR, LEARNER, MEMBERSHIP, CourseSite
from tests.web.forms import PASSWORD

pytestmark = pytest.mark.slow

ASSISTANT = [INSTRUCTOR, f"{MEMBERSHIP}/Instructor#TeachingAssistant"]
ELSEWHERE = [
    f"http://purl.imsglobal.org/vocab/lis/v2/institution/person#{each}" for each in ("Instructor", "Administrator")
]


def accounts(course):
    return [each.name for each in users.list_users(course.home).items]


def test_a_student_arrives_on_the_assignment_once_the_link_is_tied(course):
    course.site.add("ada", [LEARNER, *ELSEWHERE], name="Ada Abara", email="ada@example.edu")
    assert "not tied to an assignment" in course.follow("ada").text
    assert ("noted this link" in course.follow("teacher").text, accounts(course)) == (True, [])
    with pytest.raises(NotAllowedError, match="not admitted"):
        links.tie_link(course.home, member(course.home, "tess", assistant=True), 1, "hw1", 100)
    with pytest.raises(ArenaError, match="out of"):
        links.tie_link(course.home, ORGANISER, 1, "hw1")
    course.register(instructors="organiser")
    page = course.tie().follow("ada")
    assert (page.status_code, page.url.path) == (200, "/assignments/hw1")
    assert [course.me("ada")[key] for key in ("name", "organiser", "assistant")] == ["ada", False, False]


def test_instructors_get_only_the_role_that_is_allowed_and_only_in_an_admitted_course(course):
    course.site.add("helper", ASSISTANT, name="Hal Helper")
    member(course.home, "olga", organiser=True)

    def roles():
        return [[each.get("organiser"), each.get("assistant")] for each in map(course.me, ("teacher", "helper"))]

    course.register(instructors="organiser")
    assert roles() == [[None, None], [None, None]]
    sites.admit_course(course.home, ORGANISER, 1)
    assert roles() == [[True, False], [False, True]]
    course.register(instructors="assistant")
    assert (users.get_user(course.home, "Tia Teacher").organiser, roles()) == (False, [[False, True], [False, True]])
    users.set_role(course.home, "Hal Helper", organiser=True)
    sites.remove_site(course.home, ORGANISER, 1)
    assert [each.name for each in users.list_users(course.home).items if each.organiser or each.assistant] == [
        *("olga", "Hal Helper")
    ]


def test_schools_that_share_an_issuer_and_user_ids_stay_apart(course):
    with closing(CourseSite(course.arena.url, "other")) as other:
        course.register(other)
        for site in (course.site, other):
            site.add("1")
            site.add("teacher", [INSTRUCTOR])
        course.tie().follow("teacher", other)
        links.tie_link(course.home, ORGANISER, 2, "hw1", 100)
        assert [course.me("1", site)["name"] for site in (course.site, other, other)] == [
            "student",
            "student-2",
            "student-2",
        ]
        assert "gave no client id" in course.browser().get("/lti/login", params={"iss": "https://shared.example"}).text


def test_a_launch_is_tied_to_a_student_by_id_and_never_past_a_password(course):
    roster = "Name,Student ID,Email\nAda,417,ada@example.edu\nBob Birch,418,bob@example.edu\nCat,419,c@example.edu\n"
    *_, cat = enrol(course.tie().home, roster).changes
    signing_in.finish_reset(course.home, cat.link.partition("=")[2], PASSWORD)
    course.site.add("a", lis_person_sourcedid="417")
    course.site.add("b", email="bob@example.edu")
    course.site.add("c", lis_person_sourcedid="419")
    course.site.add("d", name="Bob Birch")
    assert [course.me(user).get("student_id", "refused") for user in "abcd"] == ["417", "refused", "refused", None]
    course.register(trust_email=True)
    page = course.follow("c")
    page.browser.post(
        "/login/connect", data={"state": re.search(r'"state" value="(\w+)"', page.text)[1], "password": PASSWORD}
    )
    assert [course.me(user)["student_id"] for user in "bc"] == ["418", "419"]
    erase(course.home, "ada")
    assert course.me("a")["name"] == "417"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"claims": {"aud": "another"}}, "audience is another tool"),
        ({"claims": {"aud": ["arena", "another"]}}, "audience is another tool"),
        ({"claims": {"iss": "https://elsewhere.example"}}, "another issuer"),
        ({"claims": {"nonce": "old"}}, "made for another visit"),
        ({"claims": {"exp": int(time.time()) - 3_600}}, "has run out"),
        ({"claims": {"exp": None}}, "has run out"),
        ({"claims": {"sub": None}}, "did not say who"),
        ({"claims": {f"{CLAIM}deployment_id": "d2"}}, "deployment &#39;d2&#39; of this course site is not registered"),
        ({"claims": {f"{CLAIM}message_type": "LtiDeepLinkingRequest"}}, "only plain LTI 1.3 links"),
        ({"claims": {f"{CLAIM}roles": ELSEWHERE}}, "neither a student nor an instructor"),
        (
            {"claims": {f"{CLAIM}roles": [LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"]}},
            "test student",
        ),
        ({"signs_with": "own forged"}, "not signed by it"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_launch_gives_a_page_with_its_cause_and_no_account(course, fault, cause):
    course.tie().site.add("ada")
    vars(course.site).update(fault)
    page = course.follow("ada")
    assert (page.status_code, cause in page.text, accounts(course)) == (400, True, [])


def test_a_site_that_refuses_is_down_or_is_unknown_is_named(course):
    browser = course.browser()
    form = course.token_for("teacher", browser)
    assert "refused: &lt;b&gt;" in browser.post("/lti/launch", data={"error": "<b>", "state": form["state"]}).text
    assert "It is not registered" in browser.get("/lti/login", params={"iss": "https://elsewhere.example"}).text
    course.site.down = True
    assert "answered 503" in browser.post("/lti/launch", data=form).text
    course.site.down = False
    assert "The link works" in browser.post("/lti/launch", data=form).text


def test_a_token_works_once_and_only_in_the_browser_that_began(course):
    course.tie().site.add("ada")
    began, other = course.browser(), course.browser()
    form = course.token_for("ada", began)
    assert "not started in this window" in other.post("/lti/launch", data=form).text
    assert "used already" in began.post("/lti/launch", data=form).text
    assert accounts(course) == []


def test_a_link_in_another_sites_frame_opens_a_window_of_its_own(course, open_page):
    course.tie().site.add("ada", name="Ada Abara")
    # To a browser, localhost and 127.0.0.1 are two sites.
    course.register(auth_url=course.site.url.replace("127.0.0.1", "localhost") + "/auth")
    page = open_page(course.site.url.replace("127.0.0.1", "localhost") + "/course?user=ada")
    with page.context.expect_page() as opened:
        page.frame_locator("iframe").get_by_role("link", name="Open it in a new window").click()
    expect(opened.value.get_by_role("heading", name="hw1")).to_be_visible()
    expect(opened.value.get_by_role("link", name="Ada Abara")).to_be_visible()
