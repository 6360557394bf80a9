import os
import subprocess
import sys

import pytest

from arena.records import replay_file
from arena.records.replay_export import export
from arena.service.scheduling.agendas import Challenges
from tests.web.world import ORGANISER, OTHER, OWNER

LISTS = [
    "ladders",
    "ladders/main/leaderboard",
    "tournaments",
    "matches",
    "bots",
    "bots/ace/ratings",
    "bots/ace/head-to-head",
]
# Real names and ids, so that the requests get past the first look-up.
_SCHEMATHESIS = """
[dictionaries.names]
values = ["ace", "bee", "broken", "main", "empty", "running", "house:greedy"]
[dictionaries.numbers]
values = [1, 2, 7, 8, 12]
[parameters]
"path.name" = { dictionary = "names", probability = 0.8 }
"path.match_id" = { dictionary = "numbers", probability = 0.5 }
"path.number" = { dictionary = "numbers", probability = 0.5 }
"query.ladder" = { dictionary = "names", probability = 0.5 }
"query.bot" = { dictionary = "names", probability = 0.5 }
"""


@pytest.mark.parametrize("route", LISTS)
def test_pages_join_up_to_the_whole_list(world, route):
    client = world.site.client()
    whole = client.get(f"/api/v1/{route}").json()
    assert len(whole["items"]) > 1
    assert whole["next"] is None
    pages = [client.get(f"/api/v1/{route}", params={"limit": 1}).json()]
    while pages[-1]["next"] is not None:
        pages.append(client.get(f"/api/v1/{route}", params={"limit": 1, "cursor": pages[-1]["next"]}).json())
    assert [page["items"] for page in pages] == [[item] for item in whole["items"]]
    assert client.get(f"/api/v1/{route}", params={"cursor": 10**30}).status_code == 200


def test_a_bad_parameter_is_named(world):
    response = world.site.client().get("/api/v1/matches", params={"limit": 501})
    assert (response.status_code, response.json()) == (
        422,
        {"detail": "limit: Input should be less than or equal to 500"},
    )


def test_the_export_is_the_replay(world):
    client, path = world.site.client(), f"/api/v1/matches/{world.match}"
    exported = client.get(f"{path}/export").json()
    assert exported == export(replay_file.decode(client.get(f"{path}/replay").content))
    assert exported["points"] == client.get(path).json()["points"]


def test_a_challenge_is_unrated_and_leads_to_its_match(world):
    client, before = world.site.client(OWNER), world.contest.board("main")
    job = client.post("/api/v1/challenges", json={"bots": ["ace", "bee@1"]}).json()
    assert (job["state"], job["match"]) == ("queued", None)
    world.contest.run(Challenges())
    match = client.get(f"/api/v1/jobs/{job['id']}").json()["match"]
    assert {"ace", "bee"} < set(client.get(f"/api/v1/matches/{match}").json()["bots"])
    assert client.get(f"/jobs/{job['id']}").headers["location"] == f"/matches/{match}"
    assert world.contest.board("main") == before


def test_tokens_are_listed_to_their_owner_and_can_be_revoked(world):
    assert world.token.id not in [each["id"] for each in world.site.client(OTHER).get("/api/v1/tokens").json()["items"]]
    client = world.site.client(headers={"Authorization": f"Bearer {world.token.token}"})
    assert client.get("/api/v1/tokens").json()["items"][0]["id"] == world.token.id
    assert client.delete("/api/v1/tokens/current").status_code == 204
    # Which ladders are listed depends on who asks, so a bad token must not pass for a stranger.
    assert client.get("/api/v1/ladders").status_code == 401
    refused = client.get("/api/v1/me")
    assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(world, tmp_path):
    """SCHEMATHESIS_EXAMPLES=200 looks harder. Revoking tokens is left out, as it would end the run's own.

    So is the archive, which is slow and takes only numbers.
    """
    (tmp_path / "schemathesis.toml").write_text(_SCHEMATHESIS)
    examples = os.environ.get("SCHEMATHESIS_EXAMPLES")
    options = {
        "--header": f"Authorization: Bearer {world.site.token(ORGANISER)}",
        "--checks": "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance",
        "--phases": "coverage,fuzzing" if examples else "fuzzing",
        "--max-examples": examples or "3",
        "--exclude-path": "/api/v1/archives",
        "--exclude-method": "DELETE",
        "--suppress-health-check": "all",
        "--request-timeout": "60",
        "--seed": "1",
    }
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{world.site.url}/api/v1/openapi.json"]
    command += [word for option in options.items() for word in option]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"NO_PROXY": "*"})
    assert done.returncode == 0, done.stdout + done.stderr
    assert " passed" in done.stdout
