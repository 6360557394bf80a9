"""Rate limits, the proxy, cookies and hosts."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi import HTTPException

from arena.service import access
from arena.service.accounts import invitations
from arena.service.site_settings import change_settings
from arena.web.guards.throttle import Hourly
from tests.web.forms import PASSWORD, log_in, refusal, sign_up
from tests.web.world import ORGANISER, OWNER

BEHIND_A_PROXY = {"trusted_proxies": ["127.0.0.0/8"]}


def coming_from(*addresses):
    return {"X-Forwarded-For": ", ".join(addresses)}


def test_a_turn_comes_back_an_hour_after_it_was_taken():
    clock = [0]
    limit = Hourly(2, "tries", lambda: clock[0])
    limit.take("a")
    clock[0] = 600
    limit.take("a")
    limit.take("b")
    with pytest.raises(HTTPException, match=r"Too many tries\. Try again in 50 minutes") as refused:
        limit.take("a")
    assert refused.value.headers == {"Retry-After": "3000"}
    clock[0] = 3_600
    limit.take("a")
    with pytest.raises(HTTPException):
        limit.take("a")


def test_sign_ups_are_limited_but_typing_errors_and_invitations_are_not(start_site):
    site = start_site(site={"signups_per_hour": 1})
    assert [sign_up(site, name).status_code for name in ("", "", "a", "b")] == [400, 400, 303, 429]
    assert sign_up(site, "b", invitation=invitations.invite(site.home)).status_code == 303


def test_a_forwarded_address_is_ignored_unless_the_proxy_is_trusted(start_site):
    site = start_site(site={"signups_per_hour": 1})
    assert [sign_up(site, f"u{n}", headers=coming_from(f"192.0.2.{n}")).status_code for n in (1, 2)] == [303, 429]


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        (["192.0.2.1"], ["192.0.2.2"], 303),
        (["192.0.2.1"], ["198.51.100.7", "192.0.2.1"], 429),
        (["192.0.2.1"], ["::ffff:192.0.2.1"], 429),
        (["2001:db8:0:1::1"], ["2001:db8:0:1::2"], 429),
        (["2001:db8:0:1::1"], ["2001:db8:0:2::1"], 303),
    ],
)
def test_behind_a_proxy_each_client_has_its_own_limit_and_cannot_forge_another(start_site, first, second, status):
    site = start_site(site={"signups_per_hour": 1, **BEHIND_A_PROXY})
    assert sign_up(site, "a", headers=coming_from(*first)).status_code == 303
    assert sign_up(site, "b", headers=coming_from(*second)).status_code == status


def test_guessing_is_stopped_in_a_burst_and_at_every_door_but_the_owner_still_gets_in(start_site):
    site = start_site(site={"failed_logins_per_hour": 3, **BEHIND_A_PROXY})
    guesser, owner = coming_from("192.0.2.1"), coming_from("192.0.2.2")
    sign_up(site, "ada")
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda name: log_in(site, name, "a guess", guesser).status_code, ["ada", "ADA"] * 4)
    assert sorted(answers) == [400] * 3 + [429] * 5
    by_api = site.client(headers=guesser).post("/api/v1/tokens", json={"name": "ada", "password": PASSWORD})
    assert by_api.status_code == 429
    assert 0 < int(by_api.headers["retry-after"]) <= 3_600
    assert {log_in(site, "ada", headers=owner).status_code for _ in range(5)} == {303}


def test_guessing_across_names_or_across_addresses_is_stopped_too(start_site):
    site = start_site(site={"failed_logins_per_hour": 1, **BEHIND_A_PROXY})
    names = [log_in(site, f"u{n}", headers=coming_from("192.0.2.1")).status_code for n in range(11)]
    addresses = [log_in(site, "ada", headers=coming_from(f"198.51.100.{n}")).status_code for n in range(11)]
    assert names == addresses == [400] * 10 + [429]


def test_challenges_are_limited_while_waiting_and_by_the_hour(world):
    change_settings(world.home, access.ORGANISER, {"challenges_per_hour": 3})
    ada = world.site.client(OWNER)

    def challenge(client=ada):
        return client.post("/api/v1/challenges", json={"bots": ["ace", "bee"]})

    assert [challenge().status_code for _ in range(2)] == [202, 202]
    assert refusal(challenge()) == (403, "You may have 3 challenges waiting. Let one finish first.")
    world.contest.play(1, "main")
    assert [challenge().status_code for _ in range(2)] == [202, 429]
    assert challenge(world.site.client(ORGANISER)).status_code == 202
    change_settings(world.home, access.ORGANISER, {"challenges_per_hour": None})


@pytest.mark.parametrize(
    ("settings", "headers", "secure"),
    [
        ({}, {}, False),
        ({}, {"X-Forwarded-Proto": "https"}, False),
        (BEHIND_A_PROXY, {"X-Forwarded-Proto": "https"}, True),
        ({"url": "https://arena.example"}, {}, True),
    ],
)
def test_the_cookie_is_secure_wherever_there_is_tls(start_site, settings, headers, secure):
    cookies = sign_up(start_site(site=settings), "ada", headers=headers).headers.get_list("set-cookie")
    name, *attributes = next(cookie for cookie in cookies if "arena_session" in cookie).split("; ")
    assert {"HttpOnly", "SameSite=lax", "Path=/"} <= set(attributes)
    assert ("Secure" in attributes, name.startswith("__Host-")) == (secure, secure)


def test_on_loopback_a_foreign_name_is_refused(start_site):
    client = start_site(site={"url": "https://arena.example/"}).client()
    hosts = {"localhost:8000": 200, "[::1]:8000": 200, "ARENA.example": 200, "rebound.example": 421, "[": 421}
    assert {host: client.get("/status", headers={"Host": host}).status_code for host in hosts} == hosts
    assert "pip install https://arena.example/start/president_arena-" in client.get("/start").text


@pytest.mark.parametrize("chunked", [False, True])
def test_a_huge_form_is_refused(world, chunked):
    body = b"name=" + b"x" * 300_000
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    response = world.site.client().post("/login", content=iter([body]) if chunked else body, headers=headers)
    assert refusal(response) == (413, "This is too large: the most that can be sent here is 256 KB.")
