import gzip
import zlib

import pytest
from sqlalchemy import select

from arena.records import replay_file
from arena.records.errors import ArenaError, NotAllowedError, NotFoundError
from arena.referee.verify import verify
from arena.service.access import ORGANISER
from arena.service.accounts import invitations, users
from arena.service.bots.challenges import challenge
from arena.service.bots.renaming import rename_bot
from arena.service.operations.backup import back_up
from arena.service.operations.erasure import erase, plan_erasure
from arena.service.operations.removal import delete_tournament
from arena.service.reports.bots import list_bots
from arena.service.reports.matches import replay_data
from arena.service.scheduling.agendas import Challenges
from arena.service.scheduling.ratings import rebuild_ratings
from arena.service.tournaments.agenda import TournamentPlay
from arena.service.tournaments.creation import create_tournament
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.reports import list_tournaments, tournament_report
from arena.store import dump
from arena.store.matches import StoredLog, StoredReplay
from tests.support.classes.course import BOT, enrol, save, zipped
from tests.support.classes.people import member

ROSTER = "Name,Student ID,Login,Team\nQuilla Xanthe,7340417,qxanthe,\nBob Birch,2,bob,Blue\nCai Chen,3,cchen,Blue\n"
MARK = "\n# by Quilla Xanthe\n"


def run(contest, download=None, name="hw", **options):
    request = TournamentRequest(name=name, matches=1, deals=1, mirror=False, **options)
    create_tournament(contest.home, request, download=download)
    contest.run(TournamentPlay())


def everything_stored(home):
    """Every row and file, unpacked, as lower-case bytes."""
    with home.db.read() as session:
        connection = session.connection()
        parts = [repr(connection.execute(select(table)).all()).encode() for table in dump.own_tables(connection)]
        parts += map(gzip.decompress, session.scalars(select(StoredReplay.data)))
        parts += map(zlib.decompress, session.scalars(select(StoredLog.data)))
    return b"".join(parts + [path.read_bytes() for path in home.path.rglob("*") if path.is_file()]).lower()


def replays(contest):
    return [replay_file.decode(replay_data(contest.home, match.id, ORGANISER)) for match in contest.matches()]


@pytest.mark.slow
def test_an_erased_person_leaves_no_trace_and_others_results_stand(contest, tmp_path):
    home = contest.home
    enrol(home, ROSTER)
    invitations.invite(home, "Quilla Xanthe")
    contest.queue("xanthe-bot", "noting", by="qxanthe")
    contest.fill(2)
    contest.play(3)
    sent = {"xanthequilla_501_1_xanthe.py": BOT["noting"] + MARK, "birchbob_502_2_bot.py": BOT["random"]}
    run(contest, save(tmp_path / "sent", sent))
    run(contest, save(tmp_path / "broken", {"qxanthe.zip": "no zip", "other.py": BOT["lowest"]}), name="quiz")
    challenge(home, member(home, "qxanthe"), ["xanthe-bot", "bot0"])
    ratings = {name: row.rating for name, row in contest.board().items() if name != "xanthe-bot"}
    scores = [(row.rank, row.score) for row in tournament_report(home, "hw", ORGANISER).standings]
    files = len(home.blobs.digests())
    assert all(word in everything_stored(home) for word in (b"xanthe", b"7340417", b"my secret plan"))

    assert plan_erasure(home, "QXANTHE") == (erased := erase(home, "qxanthe"))
    assert (erased.bots, set(erased.entries)) == (["xanthe-bot", "hw:qxanthe"], {"hw: qxanthe", "quiz: qxanthe"})
    stored = everything_stored(home)
    assert [word for word in (b"xanthe", b"quilla", b"7340417", b"my secret plan") if word in stored] == []
    assert len(home.blobs.digests()) == files - 4
    assert {name: row.rating for name, row in contest.board().items()} == ratings
    assert [(row.rank, row.score) for row in tournament_report(home, "hw", ORGANISER).standings] == scores
    assert [each.changed for each in rebuild_ratings(home, check=True)] == [[]]
    assert {verify(replay) for replay in replays(contest)} == {None}
    assert [list(replay.bots) for replay in replays(contest)] == [match.bots for match in contest.matches()]
    assert contest.play(1) == 1
    back_up(home, tmp_path / "backup")


@pytest.mark.slow
def test_a_team_keeps_its_bots_until_its_last_member_is_erased(local_contest):
    contest, home = local_contest, local_contest.home
    enrol(home, ROSTER)
    contest.submit("cchen", by="cchen")
    run(contest, format="gauntlet")
    assert (erase(home, "cchen").team, b"chen" in everything_stored(home)) == ("Blue", False)
    (row,) = tournament_report(home, "hw", member(home, "bob")).standings
    assert (row.student_id, list(contest.board())) == ("2", [row.bot])
    assert erase(home, "bob").bots == [row.bot]


@pytest.mark.slow
def test_one_of_a_group_with_no_accounts_can_be_erased(local_contest, tmp_path):
    metadata = "submission_1:\n  :submitters:\n  - :name: Quilla Xanthe\n    :sid: '7340417'\n  - :name: Bob Birch\n"
    path = tmp_path / "export.zip"
    path.write_bytes(zipped({"submission_metadata.yml": metadata, "submission_1/bot.py": BOT["lowest"]}))
    run(local_contest, path)
    assert erase(local_contest.home, "7340417").bots == []
    assert b"xanthe" not in everything_stored(local_contest.home)
    assert tournament_report(local_contest.home, "hw", ORGANISER).standings[0].bot.startswith("Bob Birch")


def test_a_tournament_goes_on_without_someone_who_is_erased(local_contest, tmp_path):
    sent = save(tmp_path / "sent", {"ada.py": BOT["lowest"], "bob.py": BOT["random"]})
    create_tournament(local_contest.home, TournamentRequest(name="hw", matches=1, deals=1), download=sent)
    erase(local_contest.home, "ada")
    local_contest.run(TournamentPlay())
    report = tournament_report(local_contest.home, "hw", ORGANISER)
    assert (report.state, [row.rank for row in report.standings]) == ("finished", [1, None])


def test_nobody_and_the_last_organiser_cannot_be_erased(local_contest):
    users.add_user(local_contest.home, "olga", organiser=True)
    for name, message in (("olga", "last organiser"), ("olgs", "Did you mean 'olga'")):
        with pytest.raises(ArenaError, match=message):
            erase(local_contest.home, name)


@pytest.mark.slow
def test_a_renamed_bot_has_its_new_name_everywhere(local_contest):
    contest, home = local_contest, local_contest.home
    ada = member(home, "ada")
    contest.queue("rudename", actor=ada)
    contest.fill(1)
    contest.play(2)
    run(contest)
    challenge(home, ada, ["rudename"])
    for actor, name in ((member(home, "bob"), "mine"), (ada, "BOT0")):
        with pytest.raises(NotAllowedError):
            rename_bot(home, actor, "rudename", name)
    rename_bot(home, ada, "rudename", "Zoë")
    contest.run(Challenges())
    assert (
        {row.bot for row in tournament_report(home, "hw", ORGANISER).standings}
        == set(contest.board())
        == {"Zoë", "bot0"}
    )
    for match, replay in zip(contest.matches(), replays(contest), strict=True):
        assert (list(replay.bots), verify(replay)) == (match.bots, None)
        assert replay_file.encode(replay) == replay_data(home, match.id, ORGANISER)


@pytest.mark.slow
def test_a_deleted_tournament_takes_its_own_with_it_and_the_ladder_still_rebuilds(contest, tmp_path):
    home = contest.home
    contest.fill(2)
    files, shared = len(home.blobs.digests()), BOT["random"]
    run(contest, save(tmp_path / "sent", {"ada.py": BOT["lowest"], "bob.py": shared}), bots=["bot0"])
    run(contest, name="again", bots=["hw:bob"])
    delete_tournament(home, "hw")
    assert [bot.name for bot in list_bots(home, ORGANISER).items] == ["bot0", "bot1", "hw:bob"]
    assert [bot.name for bot in list_bots(home).items] == ["bot0", "bot1"]
    contest.play(1)
    run(contest, name="third")
    contest.submit("newcomer")
    for name in ("again", "third"):
        delete_tournament(home, name)
    contest.play(3)
    assert (list_tournaments(home, ORGANISER), len(home.blobs.digests())) == ([], files + 2)
    assert [each.changed for each in rebuild_ratings(home, check=True)] == [[]]
    with pytest.raises(NotFoundError):
        delete_tournament(home, "hw")
