import re
import time
from contextlib import closing

import pytest

from arena.records.errors import ArenaError
from arena.service.access import ORGANISER
from arena.service.accounts import signing_in, users
from arena.service.course import merging
from arena.service.settings import Settings, checked
from arena.service.site_settings import change_settings
from tests.support.classes.course import enrol
from tests.support.outside.stand_ins import Provider
from tests.web.forms import PASSWORD, browser_client

pytestmark = pytest.mark.slow

ROSTER = "Name,Student ID,Email\nAda Abara,417,ada@example.edu\n"
VERIFIED = {"sub": "one", "email": "ADA@example.edu", "email_verified": True}


@pytest.fixture
def provider():
    with closing(Provider()) as provider:
        yield provider


@pytest.fixture
def arena(start_site, provider):
    return start_site(sign_in=provider.settings | {"student_id_claim": "matriculation"})


def sign_in(arena, path="/login/oidc?next=/account", browser=None):
    browser = browser or arena.client(headers={"Accept": "text/html"})
    page = browser.get(path, follow_redirects=True)
    page.browser, page.account = browser, browser.get("/api/v1/me", headers={"Accept": "*/*"}).json().get("name")
    return page


def test_it_is_off_until_it_is_set_up(start_site):
    client = start_site().client()
    assert ("/login/oidc" in client.get("/login").text, client.get("/login/oidc").status_code) == (False, 404)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"issuer": "http://login.example.edu"}, "must start with https"),
        ({"issuer": "http://127.0.0.1.example.edu"}, "must start with https"),
        ({"issuer": "https://login.example.edu", "client_secret": None}, "also needs client_secret"),
    ],
)
def test_unsafe_or_partial_settings_are_refused(table, message):
    with pytest.raises(ArenaError, match=message):
        checked(Settings, {"sign_in": {"client_id": "arena", "client_secret": "hush"} | table})


def test_a_person_is_known_by_their_subject_whatever_else_changes(arena, provider):
    provider.user = {"sub": "one", "preferred_username": "ada", "roles": ["admin"], "organiser": True}
    page = sign_in(arena)
    assert (page.account, page.url.path, users.get_user(arena.home, "ada").organiser) == ("ada", "/account", False)
    provider.user, provider.signs_with, provider.publishes = {"sub": "one", "preferred_username": "eve"}, "new", "new"
    assert sign_in(arena).account == "ada"
    provider.user = {"sub": "two", "preferred_username": "ada"}
    page = sign_in(arena, "/login/oidc?next=//elsewhere.example")
    assert (page.account, page.url) == ("ada-2", f"{arena.url}/")


@pytest.mark.parametrize(
    ("claims", "account"),
    [
        (VERIFIED, "ada"),
        ({"matriculation": "00417"}, "ada"),
        ({"name": "Ada Abara", "preferred_username": "ada", "student_id": "417"}, "ada-2"),
        ({"email": "ada@example.edu"}, None),
        (VERIFIED | {"email_verified": "false"}, None),
        (VERIFIED | {"matriculation": "418"}, None),
    ],
)
def test_only_a_trusted_claim_or_a_verified_address_ties_to_a_student(arena, provider, claims, account):
    enrol(arena.home, ROSTER)
    provider.user = {"sub": "one"} | claims
    assert sign_in(arena).account == account
    assert len(users.list_users(arena.home).items) == (2 if account == "ada-2" else 1)


def test_a_later_roster_finds_them_and_a_second_subject_does_not(arena, provider):
    provider.user = VERIFIED | {"preferred_username": "countess"}
    sign_in(arena)
    enrol(arena.home, ROSTER)
    assert [(each.name, each.student_id) for each in users.list_users(arena.home).items] == [("countess", "417")]
    provider.user = VERIFIED | {"sub": "two"}
    assert "has another sign-in" in sign_in(arena).text


def test_a_claim_opens_neither_a_staff_account_nor_one_with_a_password(arena, provider):
    (ada,) = enrol(arena.home, ROSTER).changes
    provider.user = VERIFIED
    users.set_role(arena.home, "ada", assistant=True)
    assert (sign_in(arena).account, "staff account" in sign_in(arena).text) == (None, True)
    users.set_role(arena.home, "ada")
    signing_in.finish_reset(arena.home, ada.link.partition("=")[2], PASSWORD)
    change_settings(arena.home, ORGANISER, {"passwords": False})
    page = sign_in(arena)
    state = re.search(r'name="state" value="(\w+)"', page.text)[1]
    tries = [(arena.client(), PASSWORD), (page.browser, "a wrong guess"), (page.browser, PASSWORD)]
    answers = [each.post("/login/connect", data={"state": state, "password": word}) for each, word in tries]
    assert (page.account, [each.status_code for each in answers]) == (None, [400, 400, 303])
    assert sign_in(arena).account == "ada"


@pytest.mark.parametrize("settings", [{"roster_only": True}, {"signup": "invitation"}, {"members_only": True}])
def test_a_closed_site_lets_in_only_its_roster(arena, provider, settings):
    enrol(arena.home, ROSTER)
    change_settings(arena.home, ORGANISER, settings)
    provider.user = {"sub": "stranger"}
    assert (sign_in(arena).status_code, len(users.list_users(arena.home).items)) == (403, 1)
    provider.user = VERIFIED
    assert sign_in(arena).account == "ada"


def test_an_organiser_connects_their_account_and_can_then_choose_a_password(arena, provider):
    arena.account("olga", organiser=True)
    browser = browser_client(arena, "olga")

    def link(purpose):
        return re.search(rf'"(/login/oidc\?purpose={purpose}[^"]*)"', browser.get("/account").text)[1].replace(
            "&amp;", "&"
        )

    assert "Start this from" in sign_in(arena, "/login/oidc?purpose=connect&check=guess", browser).text
    sign_in(arena, link("connect"), browser)
    assert sign_in(arena).account == "olga"
    provider.claims = {"auth_time": 1}
    assert "did not ask again" in sign_in(arena, link("password"), browser).text
    provider.claims = {}
    assert sign_in(arena, link("password"), browser).url.path == "/reset"


def test_unlinking_leaves_a_sign_in_with_the_account_that_it_made(arena, provider):
    provider.user = {"sub": "one", "preferred_username": "eve"}
    sign_in(arena)
    enrol(arena.home, ROSTER)
    merging.link(arena.home, ORGANISER, "eve", "417")
    merging.unlink(arena.home, ORGANISER, "eve")
    assert (sign_in(arena).account, users.get_user(arena.home, "eve").student_id) == ("eve", None)


@pytest.mark.parametrize(
    ("fault", "status", "cause"),
    [
        ({"claims": {"aud": "another"}}, 400, "aud"),
        ({"claims": {"aud": ["arena", "another"], "azp": "another"}}, 400, "azp"),
        ({"claims": {"iss": "https://elsewhere.example"}}, 400, "iss"),
        ({"claims": {"nonce": "old"}}, 400, "nonce"),
        ({"claims": {"exp": int(time.time()) - 3_600}}, 400, "expired"),
        ({"claims": {"sub": "another"}}, 400, "sub"),
        ({"signs_with": "own forged"}, 400, "bad_signature"),
        ({"metadata": {"issuer": "https://elsewhere.example"}}, 400, "calls itself"),
        ({"metadata": {"token_endpoint": "http://login.invalid/token"}}, 400, "not safe"),
        ({"down": True}, 502, "provider is down"),
    ],
)
def test_a_bad_answer_gives_a_page_with_its_cause_and_no_account(arena, provider, fault, status, cause):
    vars(provider).update(fault)
    page = sign_in(arena)
    assert (page.status_code, page.account, users.list_users(arena.home).items) == (status, None, [])
    assert cause in re.search(r'<p class="lines">(.*)</p>', page.text)[1]


def test_an_answer_works_once_and_only_in_the_browser_that_asked(arena):
    browser = arena.client()
    answer = browser.get(browser.get("/login/oidc").headers["location"]).headers["location"]
    copy = arena.client(cookies=dict(browser.cookies))
    assert "not started in this window" in arena.client().get(answer).text
    assert "provider refused: denied" in browser.get(f"{answer}&error=denied").text
    assert (browser.get(answer).status_code, "used already" in copy.get(answer).text) == (303, True)
