import http.client
import io
import random
import zipfile
from contextlib import closing
from datetime import timedelta

import pytest

from arena.service import access
from arena.service.ladders import ladders
from arena.service.reports import bots
from arena.store.base import now
from tests.support.waiting import wait_for
from tests.web.forms import refusal
from tests.web.world import ORGANISER, OTHER, OWNER

MB = 2**20
SOURCE = b"from arena_sdk import Bot, run\nrun(Bot())\n"


def upload(client, content=SOURCE, **query):
    return client.post("/api/v1/submissions", params=query, content=content)


def zip_of(ballast):
    """A bot with this many bytes that do not compress."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("bot.py", SOURCE)
        archive.writestr("weights.bin", random.Random(ballast).randbytes(ballast))
    return buffer.getvalue()


def started_upload(site, token, headers, first_bytes=b""):
    """A request whose body is still on its way."""
    connection = http.client.HTTPConnection(site.url.removeprefix("http://"), timeout=60)
    connection.putrequest("POST", "/api/v1/submissions")
    for name, value in {"Authorization": f"Bearer {token}", **headers}.items():
        connection.putheader(name, value)
    connection.endheaders(first_bytes)
    return closing(connection)


def incoming(site):
    return list((site.home.blobs.root / "incoming").glob("*"))


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ({}, OWNER),
        ({"filename": "Zoë's bot.py"}, "Zoë's bot"),
        ({"filename": "../../../escape.py"}, "..-..-..-escape"),
        ({"filename": "🂡" * 300 + ".py"}, "🂡" * 57),
        ({"filename": "any.py", "name": " chosen "}, "chosen"),
    ],
)
def test_a_bot_is_named_and_its_files_come_back(world, query, name):
    client = world.site.client(OWNER)
    answer = upload(client, **query).json()
    assert (answer["bot"], answer["state"], answer["done"]) == (name, "building", False)
    assert answer["waiting_for"] == "Waiting: no scheduler is running"
    stored = zipfile.ZipFile(io.BytesIO(client.get(f"/api/v1/bots/{name}/versions/1/source").content))
    assert [stored.read(each) for each in stored.namelist()] == [SOURCE]


@pytest.mark.parametrize(
    ("content", "query", "status", "cause"),
    [
        (b"", {}, 400, "The file is empty."),
        (zip_of(100)[:80], {}, 400, "damaged or cut short"),
        (b"words", {"filename": "bot.zip"}, 400, "it is not one"),
        (SOURCE, {"name": "BEE"}, 403, "someone else's bot"),
        (SOURCE, {"name": "loose"}, 403, "someone else's bot"),
        (SOURCE, {"name": "house:greedy"}, 400, "cannot contain ':'"),
        (SOURCE, {"owner": OTHER}, 403, "in its owner's name"),
        (SOURCE, {"ladder": "mian"}, 404, "Did you mean 'main'?"),
    ],
    ids=range(8),
)
def test_a_refused_upload_says_why_and_leaves_nothing(world, content, query, status, cause):
    before = bots.list_bots(world.home), world.home.blobs.digests()
    response = upload(world.site.client(OWNER), content, **query)
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert str(world.home.path) not in response.text
    assert (bots.list_bots(world.home), world.home.blobs.digests()) == before
    assert not incoming(world.site)


def test_a_form_is_told_what_to_send_instead(world):
    response = world.site.client(OWNER).post("/api/v1/submissions", files={"file": ("bot.py", SOURCE)})
    assert response.status_code == 415
    assert "--data-binary" in response.text


@pytest.mark.parametrize(
    ("headers", "first_bytes"),
    [
        ({"Content-Length": 10**12}, b""),
        ({"Content-Length": 2 * MB}, b"PK\x03\x04" + bytes(600)),
        ({"Transfer-Encoding": "chunked"}, b"%x\r\n" % (MB + 1) + bytes(MB + 1) + b"\r\n"),
        ({"Transfer-Encoding": "chunked"}, b"%x\r\n\x1f\x8b" % (3 * MB + 2) + bytes(3 * MB) + b"\r\n"),
    ],
    ids=["declared", "a zip at an image's size", "endless", "an endless image"],
)
def test_too_large_an_upload_is_refused_before_it_ends(start_site, headers, first_bytes):
    site = start_site(sandbox={"max_packed_mb": 1, "max_image_mb": 3})
    with started_upload(site, site.token("ada"), headers, first_bytes) as connection:
        assert connection.getresponse().status == 413
    assert not incoming(site)


def test_a_stranger_is_refused_before_any_of_the_body(world):
    with started_upload(world.site, "guessed", {"Content-Length": MB}) as connection:
        assert connection.getresponse().status == 401


def test_uploads_at_once_are_limited_and_a_dropped_one_frees_its_place(world):
    token, headers = world.site.token(OWNER), {"Content-Length": MB}
    with started_upload(world.site, token, headers, b"#"), started_upload(world.site, token, headers, b"#"):
        wait_for(lambda: len(incoming(world.site)) == 2)
        assert refusal(upload(world.site.client(OWNER))) == (429, "Let your other uploads finish first.")
    wait_for(lambda: not incoming(world.site))
    assert upload(world.site.client(OWNER)).status_code == 202


def test_an_upload_counts_when_its_last_byte_arrives(world):
    with started_upload(world.site, world.site.token(OWNER), {"Content-Length": len(SOURCE)}, SOURCE[:-1]) as slow:
        wait_for(lambda: incoming(world.site))
        ladders.set_deadline(world.home, access.ORGANISER, "main", now().isoformat(), "Asia/Tokyo")
        slow.send(SOURCE[-1:])
        answer = slow.getresponse()
        assert (answer.status, b"Asia/Tokyo" in answer.read()) == (403, True)


def test_an_upload_in_time_is_validated_after_the_deadline(world):
    ladders.set_deadline(world.home, access.ORGANISER, "main", (now() + timedelta(hours=1)).isoformat())
    client = world.site.client(OWNER)
    upload(client, client.get("/api/v1/bots/ace/versions/1/source").content, name="punctual")
    ladders.set_deadline(world.home, access.ORGANISER, "main", now().isoformat())
    world.contest.play(1, "main")
    assert "punctual" in world.contest.board("main")


def test_each_owner_has_caps_on_bots_bytes_and_uploads(start_site):
    site = start_site(site={"bots_per_owner": 1, "stored_mb_per_owner": 1, "uploads_per_hour": 4})
    ada = site.client("ada")
    assert upload(ada, zip_of(600_000), name="one").status_code == 202
    assert "An owner may have 1 bot." in refusal(upload(ada, name="two"))[1]
    assert "An owner may store 1 MB" in refusal(upload(ada, zip_of(600_001), name="one"))[1]
    assert upload(ada, zip_of(2 * MB), name="one").status_code == 413
    assert upload(ada, name="one").status_code == 429
    assert ada.post("/api/v1/bots/one/enter", json={}).status_code == 429
    assert upload(site.client("bob")).status_code == 202
    organiser = site.client(ORGANISER, organiser=True)
    assert [upload(organiser, name=name).status_code for name in "ab"] == [202, 202]


def test_a_full_disk_is_the_arenas_fault(start_site):
    site = start_site(scheduler={"min_free_mb": 10**12})
    assert upload(site.client("ada")).status_code == 503
    assert "disk is full" in upload(site.client(ORGANISER, organiser=True)).text
