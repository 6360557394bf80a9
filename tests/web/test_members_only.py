import re

import pytest

from tests.web.expectations import EXPECTED

OPEN = {"/login", "/signup", "/reset", "/health", "/metrics", "/static", "/api/v1/about", "/api/v1/openapi.json"}
FROM_ELSEWHERE = {"/login/oidc", "/login/oidc/callback", "/lti/arrive", "/lti/keys", "/lti/login"}


@pytest.mark.slow
def test_a_site_for_members_shows_a_stranger_only_the_way_in(start_site):
    site = start_site(site={"members_only": True})
    stranger = site.client()
    paths = [route.removeprefix("GET ") for route in EXPECTED if route.startswith("GET ")]
    answered = {path for path in paths if stranger.get(re.sub(r"{\w+}", "1", path)).status_code != 401}
    assert answered == OPEN | FROM_ELSEWHERE | {"/start/{name}.whl"}
    assert stranger.get("/matches", headers={"Accept": "text/html"}).headers["location"] == "/login?next=%2Fmatches"
    assert stranger.post("/signup", data={"name": "eve", "password": "a long password"}).status_code == 403
    assert site.client("ada").get("/").status_code == 200
