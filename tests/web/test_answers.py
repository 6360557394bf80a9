"""The cache of answers on its own, in front of a page that counts how often it is worked out."""

import asyncio
from itertools import count
from types import SimpleNamespace

import httpx
import pytest
from fastapi import FastAPI, Request, Response

from arena.web import caching

POLL = {"x-refresh": "1", "if-none-match": '"what the page has"'}


class Cache:
    def __init__(self):
        self.version, self.now, self.cost, self.status, self._answers_made = 0, 1_000.0, 0.0, 200, count(1)
        self.headers = {}
        self._answers = caching.Answers(SimpleNamespace(version=lambda: self.version))

    def get(self, headers=(), **scope):
        """The answer's number, or its status if it has no body."""
        sent = [(name.encode(), value.encode()) for name, value in dict(headers).items()]
        scope = {"type": "http", "scheme": "http", "path": "/", "query_string": b"", "headers": sent, **scope}
        response = asyncio.run(self._answers.to(Request(scope), self._page))
        return int(response.body or response.status_code)

    async def _page(self, request):
        self.now += self.cost
        return Response(str(next(self._answers_made)), self.status, self.headers)


@pytest.fixture
def cache(monkeypatch):
    cache = Cache()
    monkeypatch.setattr(caching, "time", SimpleNamespace(monotonic=lambda: cache.now))
    return cache


@pytest.mark.parametrize(
    "other",
    [
        *({"headers": {name: "x"}} for name in ("host", "cookie", "authorization", "accept", "x-refresh")),
        {"scheme": "https"},
        {"path": "/other"},
        {"query_string": b"page=2"},
    ],
    ids=str,
)
def test_a_request_that_may_get_another_answer_gets_its_own(cache, other):
    assert [cache.get(), cache.get(**other), cache.get({"user-agent": "x"}), cache.get(**other)] == [1, 2, 1, 2]
    cache.version += 1
    assert [cache.get(**other), cache.get()] == [3, 4]


def test_an_error_is_not_kept(cache):
    cache.status = 503
    assert [cache.get(), cache.get()] == [1, 2]


def test_the_answer_that_was_used_longest_ago_makes_room(cache, monkeypatch):
    monkeypatch.setattr(caching, "_MOST_ANSWERS", 2)
    assert [cache.get(path=path) for path in "abacab"] == [1, 2, 1, 3, 1, 4]


@pytest.mark.parametrize(
    ("cost", "later", "headers", "answer"),
    [
        (2, 0, POLL, 304),
        (1, 0, POLL, 2),
        (2, 2, POLL, 2),
        (60, 16, POLL, 304),
        (60, 18, POLL, 2),
        (2, 0, {"x-refresh": "1"}, 2),
        (2, 0, {"if-none-match": POLL["if-none-match"]}, 2),
    ],
)
def test_a_poll_skips_an_update_only_while_answers_take_much_of_the_time(cache, cost, later, headers, answer):
    cache.cost = cost
    cache.get(headers)
    cache.version, cache.now = 1, cache.now + later
    assert cache.get(headers) == answer


def test_a_poll_is_never_left_far_behind(cache):
    cache.get(POLL)
    cache.version, cache.cost = 1, 21
    assert [cache.get(path="/costly"), cache.get(POLL)] == [2, 3]


def test_an_answer_that_sets_a_cookie_is_not_kept(cache):
    cache.headers = {"set-cookie": "a=b"}
    assert [cache.get(), cache.get()] == [1, 2]


def test_answers_that_are_replaced_or_dropped_give_their_bytes_back(cache, monkeypatch):
    monkeypatch.setattr(caching, "_MOST_BYTES", 2)
    assert [cache.get(path=path) for path in "ab"] == [1, 2]
    cache.version = 1
    assert [cache.get(path=path) for path in "ababcbca"] == [3, 4, 3, 4, 5, 4, 5, 6]


def test_only_a_get_is_answered_from_memory():
    app, numbers = FastAPI(), count(1)
    app.router.route_class, app.state.answers = caching.CachedRoute, caching.Answers(SimpleNamespace(version=int))
    app.api_route("/", methods=["GET", "POST"])(lambda: next(numbers))

    async def ask():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://site") as client:
            answers = [await client.request(method, "/") for method in ("GET", "POST", "GET", "POST")]
            return answers, await client.get("/", headers={"if-none-match": answers[0].headers["etag"]})

    answers, again = asyncio.run(ask())
    assert [each.json() for each in answers] == [1, 2, 1, 3]
    assert (again.status_code, again.headers["etag"]) == (304, answers[0].headers["etag"])


def test_the_kept_answers_never_outgrow_their_bytes(cache, monkeypatch):
    monkeypatch.setattr(caching, "_MOST_BYTES", 3)
    assert [cache.get(path=f"/{page}") for page in "abcdefdc"] == [1, 2, 3, 4, 5, 6, 4, 7]
