"""The manual, as the site serves it."""

import html
import re
from urllib.parse import urljoin

import pytest

from tests.support.pages import ROOT


@pytest.mark.slow
def test_the_contents_lead_to_every_page_and_every_link_and_anchor_works(world):
    client, answers, waiting = world.site.client(), {}, ["/manual"]
    assert 'href="/manual"' in client.get("/").text
    for address in waiting:
        path, _, anchor = address.partition("#")
        if path not in answers:
            answer = answers[path] = client.get(path)
            assert answer.status_code == 200, address
            if "html" in answer.headers["content-type"]:
                main = answer.text.partition("<main")[2].partition("</main>")[0]
                assert not re.search("<[^>]* style=", main), path
                targets = (urljoin(path, html.unescape(each)) for each in re.findall('(?:href|src)="(.*?)"', main))
                waiting += [target for target in targets if not target.startswith("http")]
        assert not anchor or f'id="{anchor}"' in answers[path].text, address
    assert {f"/manual/{page.stem}" for page in (ROOT / "docs").glob("*.md")} < set(answers)
    assert answers["/manual/files/docs-images/viewer.png"].headers["content-type"] == "image/png"
    assert '<img src="/manual/files/docs-images/viewer.png"' in answers["/manual/viewer"].text
    assert "\nservice " in answers["/manual/files/proto/president_v1.proto"].text
    assert all(part in answers["/manual/api"].text for part in ("<td>404</td>", '<pre><code class="language-sh">'))


def test_a_file_that_is_not_shipped_is_named_but_not_served(world):
    client = world.site.client()
    assert "<p><code>deploy/arena.service</code> is a" in client.get("/manual/operating").text
    for path in ("files/deploy/arena.service", "files/%2e%2e/pyproject.toml", "files/docs/api.md", "README"):
        assert client.get(f"/manual/{path}").status_code == 404
    assert "Did you mean 'rules'?" in client.get("/manual/rules.md").json()["detail"]
