import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from arena.records.errors import ArenaError, NotAllowedError, NotFoundError
from arena.service import access
from arena.service.access import Actor
from arena.service.accounts import credentials, invitations, signing_in, users
from arena.service.bots import participation, submissions
from arena.service.reports import bots
from arena.service.site_settings import change_settings
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.store.accounts import Credential, Invitation, User
from arena.store.base import now
from tests.support.classes.course import enrol
from tests.support.classes.people import member
from tests.support.contest import write_bot
from tests.web.forms import PASSWORD, browser_client, log_in, refusal, sign_up
from tests.web.world import ORGANISER, OTHER, OWNER


def link_in(response):
    return re.search(r"<code>http://[^/]+(/[^<]+)</code>", response.text)[1]


def test_no_secret_is_stored(start_site, real_hashes):
    site = start_site()
    secrets = [PASSWORD, sign_up(site, "ada").cookies["arena_session"], site.token("ada")]
    secrets += [invitations.invite(site.home), users.add_user(site.home, "bob")]
    stored = b"".join(file.read_bytes() for file in site.home.path.glob("arena.db*"))
    assert not [secret for secret in secrets if secret.encode() in stored]
    with site.home.db.read() as session:
        assert session.scalar(select(User.password_hash).where(User.name == "ada")).startswith("$argon2id$v=19$m=65536")


class TestSigningUpAndIn:
    def test_a_name_and_a_password_match_however_they_are_typed(self, start_site):
        site = start_site()
        assert sign_up(site, " Zoe\u0308  B ", "cafe\u0301 au lait").status_code == 303
        assert log_in(site, "ZOË b", "café au lait").status_code == 303
        assert refusal(sign_up(site, "zoë B")) == (400, "The name 'zoë B' is taken. Choose another.")

    @pytest.mark.parametrize(
        ("name", "password", "cause"),
        [
            ("", PASSWORD, "needs more than spaces"),
            ("a/b", PASSWORD, "cannot contain '/'"),
            ("a\x1b[2J", PASSWORD, r"cannot contain '\x1b'"),
            ("n" * 65, PASSWORD, "at most 64"),
            ("newcomer", "short", "from 8 to 256 characters"),
        ],
    )
    def test_bad_details_are_refused_with_their_cause(self, world, name, password, cause):
        status, detail = refusal(sign_up(world.site, name, password))
        assert status == 400
        assert cause in detail

    def test_a_wrong_name_and_a_wrong_password_look_alike(self, world):
        users.add_user(world.home, "new")
        answers = {refusal(log_in(world.site, name, "")) for name in (OWNER, "nobody", "new", "admin")}
        assert answers == {(400, "The name or the password is wrong.")}

    @pytest.mark.parametrize(
        "target", ["//evil.example", "https://evil.example", "/\\evil.example", "/\t/evil.example"]
    )
    def test_signing_in_never_leads_to_another_site(self, world, target):
        assert log_in(world.site, OWNER, next=target).headers["location"] == "/"

    def test_a_stranger_is_sent_to_sign_in_and_then_back(self, world):
        asked = world.site.client().get("/upload?bot=ace", headers={"Accept": "text/html"})
        assert asked.headers["location"] == "/login?next=%2Fupload%3Fbot%3Dace"
        assert log_in(world.site, OWNER, next="/upload?bot=ace").headers["location"] == "/upload?bot=ace"

    def test_the_first_to_sign_up_is_no_organiser_and_the_founding_link_works_once(self, start_site):
        site = start_site()
        lapsed, founding = invitations.founding_invitation(site.home), invitations.founding_invitation(site.home)
        sign_up(site, "early")
        assert sign_up(site, "stale", invitation=lapsed).status_code == 404
        assert sign_up(site, "olga", invitation=founding).headers["location"] == "/organiser"
        assert sign_up(site, "late", invitation=founding).status_code == 404
        assert {user.name: user.organiser for user in users.list_users(site.home).items} == {
            "early": False,
            "olga": True,
        }
        assert invitations.founding_invitation(site.home) is None

    def test_the_founding_link_dies_once_a_command_has_made_an_organiser(self, start_site):
        site = start_site()
        founding = invitations.founding_invitation(site.home)
        users.add_user(site.home, "olga", organiser=True)
        assert sign_up(site, "finder", invitation=founding).status_code == 404

    def test_by_invitation_only(self, start_site):
        site = start_site(site={"signup": "invitation"})
        assert sign_up(site, "ada").status_code == 403
        assert "<form" not in site.client().get("/signup").text
        secret = invitations.invite(site.home, uses=2)
        assert sign_up(site, "ada", "short", invitation=secret).status_code == 400
        with ThreadPoolExecutor(5) as pool:
            answers = pool.map(lambda number: sign_up(site, f"user{number}", invitation=secret).status_code, range(5))
        assert sorted(answers) == [303, 303, 404, 404, 404]

    def test_what_has_expired_no_longer_works(self, world):
        invitation, reset = invitations.invite(world.home), users.add_user(world.home, "new")
        client = browser_client(world.site, OWNER)
        with world.home.db.write() as session:
            for table in (Invitation, Credential):
                session.execute(update(table).values(expires_at=now() - timedelta(seconds=1)))
        assert sign_up(world.site, "late", invitation=invitation).status_code == 404
        assert world.site.client().post("/reset", data={"secret": reset, "password": PASSWORD}).status_code == 404
        assert client.get("/account").status_code == 401

    def test_one_kind_of_secret_is_no_other(self, world):
        reset = users.add_user(world.home, "new")
        for secret in (reset, world.sessions[OWNER]):
            assert world.site.client(headers={"Authorization": f"Bearer {secret}"}).get("/api/v1/me").status_code == 401
        for secret in (reset, world.token.token):
            assert world.site.client(cookies={"arena_session": secret}).get("/api/v1/me").status_code == 401
        assert world.site.client(OWNER).post("/account/tokens").status_code == 403

    def test_signing_out_ends_the_session_on_the_server(self, world):
        client = browser_client(world.site, OWNER)
        stolen = world.site.client(cookies=dict(client.cookies))
        client.post("/logout")
        assert stolen.get("/account").status_code == 401

    def test_changing_a_password_needs_the_old_one_and_signs_other_browsers_out(self, world):
        here, elsewhere = browser_client(world.site, OWNER), browser_client(world.site, OWNER)
        assert here.post("/account/password", data={"current": "a guess", "password": "a new one"}).status_code == 400
        assert here.post("/account/password", data={"current": PASSWORD, "password": "a new one"}).status_code == 303
        assert elsewhere.get("/account").status_code == 401
        assert [log_in(world.site, OWNER, each).status_code for each in (PASSWORD, "a new one")] == [400, 303]

    def test_the_form_for_a_new_password_revokes_tokens_unless_its_box_is_cleared(self, world):
        script, page = world.site.client(OWNER), browser_client(world.site, OWNER).get("/account").text
        assert 'name="revoke_tokens" type="checkbox" value="true" checked' in page
        for box, status in (({}, 200), ({"revoke_tokens": "true"}, 401)):
            form = {"current": PASSWORD, "password": PASSWORD, **box}
            browser_client(world.site, OWNER).post("/account/password", data=form)
            assert script.get("/api/v1/me").status_code == status

    def test_a_reset_ends_everything_and_its_link_works_once(self, world):
        held = [browser_client(world.site, OWNER), world.site.client(OWNER)]
        link = link_in(browser_client(world.site, ORGANISER).post(f"/organiser/users/{OWNER}/reset"))
        assert [client.get("/api/v1/me").status_code for client in held] == [401, 401]
        assert log_in(world.site, OWNER).status_code == 400
        assert world.site.client().get(link).status_code == 200
        form = {"secret": link.partition("=")[2], "password": "a new one"}
        assert [world.site.client().post("/reset", data=form).status_code for _ in range(2)] == [303, 404]
        assert log_in(world.site, OWNER, "a new one").status_code == 303

    def test_a_disabled_user_is_locked_out_and_their_bots_stop(self, world):
        organiser, token = browser_client(world.site, ORGANISER), world.site.client(OWNER)
        participation.disable_bot(world.home, "broken", "On its own account.")
        organiser.post(f"/organiser/users/{OWNER}/disable", data={"reason": "Copied."})
        assert token.get("/api/v1/me").status_code == 401
        assert refusal(log_in(world.site, OWNER)) == (403, "The organiser has disabled this account: Copied.")
        assert "ace" not in world.contest.board("main")
        organiser.post(f"/organiser/users/{OWNER}/enable")
        assert token.get("/api/v1/me").status_code == 200
        assert "ace" in world.contest.board("main")
        assert bots.get_bot(world.home, "broken").disabled == "On its own account."

    def test_an_organiser_cannot_lock_themselves_out(self, world):
        organiser = browser_client(world.site, ORGANISER)
        actions = ("disable", "reset", "role")
        assert {organiser.post(f"/organiser/users/OLGA/{action}").status_code for action in actions} == {400}


class TestOwnersWithNoAccount:
    def test_signing_up_as_an_owner_is_refused_until_the_organiser_hands_the_name_over(self, world, tmp_path):
        submissions.submit(world.home, write_bot(tmp_path, "homework"), owner="Grace H", actor=access.ORGANISER)
        for name in ("Grace H", "grace  h", "\uff27race H"):
            assert "ask the organiser" in refusal(sign_up(world.site, name))[1]
            assert sign_up(world.site, name, invitation=invitations.invite(world.home)).status_code == 400
        users.add_user(world.home, "grace h")
        assert world.site.client("grace h").get("/api/v1/bots/homework/versions/1/source").status_code == 200

    def test_the_organiser_is_told_when_an_owner_has_an_account(self, world, tmp_path):
        receipt = submissions.submit(
            world.home, write_bot(tmp_path, "homework"), owner=OTHER.upper(), actor=access.ORGANISER
        )
        assert receipt.warnings == ("The site's account 'bob' owns this bot, and can read its source and output.",)
        assert bots.get_bot(world.home, "homework").owner == OTHER

    def test_a_file_in_a_tournament_is_not_its_namesakes(self, world, tmp_path):
        files = [write_bot(tmp_path, name) for name in (OTHER, "later")]
        create_tournament(world.home, TournamentRequest(name="class"), files)
        assert sign_up(world.site, "later").status_code == 303
        for name in (OTHER, "later"):
            for route in ("logs", "versions/1", "versions/1/source"):
                assert world.site.client(name).get(f"/api/v1/bots/class:{name}/{route}").status_code == 404


def test_accounts_work_on_each_database(any_home):
    signing_in.sign_up(any_home, "100%_a", PASSWORD, invitations.founding_invitation(any_home))
    signing_in.sign_up(any_home, "100 ba", PASSWORD, invitations.invite(any_home))
    assert [user.name for user in users.list_users(any_home, "%_").items] == ["100%_a"]
    sessions = [credentials.open_session(any_home, "100 ba") for _ in range(51)]
    assert [credentials.session_actor(any_home, each) for each in sessions[:2]] == [None, member(any_home, "100 ba")]
    token = credentials.create_token(any_home, "100%_a", "script")
    assert credentials.token_actor(any_home, token.token) == replace(member(any_home, "100%_a"), by_token=True)
    assert credentials.list_tokens(any_home, Actor("100%_a"))[0].used_at is not None
    with pytest.raises(NotFoundError):
        credentials.revoke_token(any_home, Actor(organiser=True), 2**40)
    with pytest.raises(ArenaError, match="is wrong"):
        signing_in.check_password(any_home, "nul\0", PASSWORD)


def test_passwords_can_be_turned_off_for_all_but_organisers(world):
    home = world.home
    change_settings(home, access.ORGANISER, {"passwords": False})
    assert signing_in.check_password(home, ORGANISER, PASSWORD).organiser
    for attempt in (
        lambda: signing_in.check_password(home, OWNER, PASSWORD),
        lambda: signing_in.sign_up(home, "newcomer", PASSWORD, invitations.invite(home, "")),
        lambda: signing_in.finish_reset(home, users.reset_password(home, OTHER), PASSWORD),
    ):
        with pytest.raises(NotAllowedError, match="password"):
            attempt()
    assert [each.link for each in enrol(home, "Name\nNia New\n").changes] == [None]
    change_settings(home, access.ORGANISER, {"passwords": None})


def test_a_site_can_admit_only_its_roster_and_staff(world):
    home = world.home
    enrol(home, "Name\nAda Abara\n", link=[f"2={OWNER}"])
    change_settings(home, access.ORGANISER, {"roster_only": True})
    assert [name for name, secret in world.sessions.items() if not credentials.session_actor(home, secret)] == [OTHER]
    with pytest.raises(NotAllowedError, match="on the roster"):
        signing_in.check_password(home, OTHER, PASSWORD)
    change_settings(home, access.ORGANISER, {"roster_only": None})
