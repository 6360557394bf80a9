import re
from contextlib import closing

import pytest

from arena.service.access import ORGANISER
from arena.service.assignments import decisions, releasing
from arena.service.assignments.setting_up import Terms, create_assignment
from arena.service.lti import links, sites
from arena.service.lti.marks import send_marks
from arena.service.settings import checked
from arena.store.sign_in import SigningKey
from tests.support.outside.stand_ins import INSTRUCTOR, CourseSite, key


class Course:
    """An arena with the assignment hw1, and a course site that is registered with it."""

    def __init__(self, arena, site):
        self.arena, self.home, self.site = arena, arena.home, site
        create_assignment(self.home, ORGANISER, "hw1", Terms(scheme=["0=80"], matches=1, deals=1))
        self.register()
        site.add("teacher", [INSTRUCTOR], name="Tia Teacher")

    def register(self, site=None, **changes):
        return sites.register(
            self.home, ORGANISER, checked(sites.Registration, (site or self.site).registration | changes)
        )

    def tie(self):
        self.follow("teacher")
        links.tie_link(self.home, ORGANISER, 1, "hw1", 100)
        return self

    def token_for(self, user, browser, site=None):
        """The form that the site makes this browser post."""
        page = browser.post(
            "/lti/login", data=(site or self.site).start(user), headers={"Sec-Fetch-Site": "cross-site"}
        )
        return dict(re.findall(r'name="(\w+)" value="([^"]*)"', page.text))

    def browser(self):
        return self.arena.client(follow_redirects=True, headers={"Accept": "text/html"})

    def follow(self, user, site=None):
        """The page at which they arrive, with the `browser` that shows it."""
        browser = self.browser()
        form = self.token_for(user, browser, site)
        page = browser.post("/lti/launch", data=form, headers={"Origin": self.site.url})
        page.browser = browser
        return page

    def me(self, user, site=None):
        return self.follow(user, site).browser.get("/api/v1/me").json()

    def mark(self, **marks):
        for who, mark in marks.items():
            decisions.set_mark(self.home, ORGANISER, "hw1", who, mark, "As agreed")

    def release(self):
        releasing.grade(self.home, ORGANISER, "hw1")
        releasing.release(self.home, ORGANISER, "hw1", anyway=True)

    def send(self):
        """Each student's state afterwards."""
        send_marks(self.home)
        return {each.account: each.state for each in links.show_link(self.home, ORGANISER, 1).students}


@pytest.fixture
def course(start_site, monkeypatch):
    # Making a key is slow.
    monkeypatch.setattr(sites, "new_key", lambda: SigningKey(private_jwk=key("arena").as_dict(private=True)))
    arena = start_site(site={"members_only": True})
    with closing(CourseSite(arena.url)) as site:
        yield Course(arena, site)
