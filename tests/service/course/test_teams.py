from datetime import timedelta

import pytest

from arena.records.errors import ArenaError, NotAllowedError
from arena.service.access import ORGANISER, STRANGER, Actor
from arena.service.accounts import users
from arena.service.accounts.extensions import list_extensions, own_ladders, set_extension
from arena.service.accounts.signing_in import sign_up
from arena.service.accounts.teams import move_bot, rename_team, set_team
from arena.service.bots.submissions import Quota
from arena.service.ladders import ladders
from arena.service.reports.bots import get_bot
from arena.service.reports.logs import bot_logs
from arena.store.base import now
from tests.support.classes.people import member


@pytest.fixture
def course(local_contest):
    for name in ("ada", "bob", "cat"):
        users.add_user(local_contest.home, name)
    set_team(local_contest.home, ORGANISER, "ada", "Blue")
    set_team(local_contest.home, ORGANISER, "bob", "BLUE")
    local_contest.queue("ace", by="ada")
    return local_contest


def test_a_team_shares_its_bots_their_output_and_its_quota(course):
    assert course.queue("ace", by="bob").version == 2
    assert get_bot(course.home, "ace").owner == "Blue"
    assert bot_logs(course.home, member(course.home, "bob"), "ace", 1).version == 1
    with pytest.raises(NotAllowedError):
        bot_logs(course.home, member(course.home, "cat"), "ace")
    with pytest.raises(NotAllowedError, match="may have 1 bot"):
        course.queue("second", by="bob", quota=Quota(bots=1, stored_mb=1))
    assert course.queue("ace", owner="BOB").version == 3


def test_a_team_that_ends_gives_each_bot_to_its_last_sender(course):
    set_team(course.home, ORGANISER, "ada", None)
    assert get_bot(course.home, "ace").owner == "Blue"
    with pytest.raises(NotAllowedError, match="someone else's"):
        course.queue("ace", by="ada")
    set_team(course.home, ORGANISER, "bob", None)
    assert get_bot(course.home, "ace").owner == "ada"


def test_a_bot_moves_only_when_its_author_or_the_organiser_says_so(course):
    home = course.home
    course.queue("cub", by="cat")
    set_team(home, ORGANISER, "cat", "Blue")
    course.queue("cub", by="cat")
    for name, bot, to in (("ada", "cub", "Blue"), ("cat", "cub", "ada"), ("cat", "ace", "cat")):
        with pytest.raises(NotAllowedError):
            move_bot(home, member(home, name), bot, to)
    move_bot(home, member(home, "cat"), "cub", "blue")
    course.queue("cub", by="bob")
    assert [each.own for each in get_bot(home, "cub", member(home, "ada")).versions] == [False, False, True]


def test_a_renamed_team_or_account_keeps_its_work_and_the_old_name_brings_nothing(course):
    home = course.home
    rename_team(home, ORGANISER, "Blue", "Navy")
    users.rename_user(home, ORGANISER, "ada", "augusta")
    set_team(home, ORGANISER, "cat", "Blue")
    assert get_bot(home, "ace").owner == "Navy"
    assert [get_bot(home, "ace", member(home, name)).versions[0].own for name in ("augusta", "ada", "cat")] == [
        *(True, False, False)
    ]


def test_a_user_and_a_team_never_share_a_name(course):
    with pytest.raises(ArenaError, match="a user is called 'cat'"):
        set_team(course.home, ORGANISER, "ada", "Cat")
    set_team(course.home, ORGANISER, "cat", "Red")
    with pytest.raises(ArenaError, match="A team is called 'Red'"):
        sign_up(course.home, "red", "a long password")


def test_a_members_extension_holds_for_the_team_alone_and_ends(course):
    with pytest.raises(ArenaError, match="no deadline to extend"):
        set_extension(course.home, "main", "ada", "2999-01-01", "UTC")
    ladders.set_deadline(course.home, ORGANISER, "main", "2020-01-01 17:00", "Europe/Paris")
    with pytest.raises(ArenaError, match="must end after 2020-01-01 17:00 Europe/Paris"):
        set_extension(course.home, "main", "ada", "2019-01-01")
    set_extension(course.home, "main", "ada", "2999-01-01 12:00")
    (extension,) = list_extensions(course.home, "main")
    assert extension.deadline.hour == 11
    course.queue("ace", by="bob")
    assert [
        own_ladders(course.home, actor)[0].accepts_entries
        for actor in (member(course.home, "bob"), member(course.home, "cat"))
    ] == [True, False]
    with pytest.raises(NotAllowedError, match="passed at 2020-01-01"):
        course.queue("cub", by="cat")
    with pytest.raises(NotAllowedError, match="passed at 2999-01-01"):
        course.queue("ace", by="ada", received_at=extension.deadline + timedelta(seconds=1))
    set_extension(course.home, "main", "ada", None)
    with pytest.raises(NotAllowedError):
        course.queue("ace", by="ada")


def test_only_the_organiser_submits_late_and_it_is_on_the_record(course):
    ladders.set_deadline(course.home, ORGANISER, "main", "2020-01-01", "UTC")
    for actor in (member(course.home, "cat"), Actor("tess", assistant=True)):
        with pytest.raises(NotAllowedError, match="Only the organiser"):
            course.queue("cub", actor=actor, late=True)
    course.queue("cub", actor=Actor("olga", organiser=True), owner="cat", late=True)
    set_extension(course.home, "main", "Blue", (now() + timedelta(days=1)).isoformat())
    course.queue("ace", owner="ada", late=True)

    def late_by(bot, actor):
        return get_bot(course.home, bot, actor).versions[-1].entries[0].late_by

    assert [late_by("cub", member(course.home, "cat")), late_by("cub", STRANGER), late_by("ace", ORGANISER)] == [
        "olga",
        None,
        None,
    ]


def test_the_last_organiser_stays(course):
    for name in ("ada", "bob"):
        users.set_role(course.home, name, organiser=True)
    users.set_role(course.home, "ada", assistant=True)
    with pytest.raises(ArenaError, match="bob is the last organiser"):
        users.set_role(course.home, "bob")
    assert [(user.organiser, user.assistant) for user in users.list_users(course.home).items[:2]] == [
        (False, True),
        (True, False),
    ]
