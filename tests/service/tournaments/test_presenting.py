import shutil
import sqlite3
from contextlib import closing
from itertools import groupby
from types import SimpleNamespace

import pytest

from arena.cli.commands.tournament_play import show_report
from arena.cli.display.tournament_report import print_tournaments
from arena.records.errors import ArenaError, NotFoundError
from arena.service.access import ORGANISER, STRANGER
from arena.service.home import Home
from arena.service.presenting import presenter
from arena.service.presenting.choosing import choose_deals, chosen_deals
from arena.service.presenting.deals import CountedDeal, deciding_deals
from arena.service.reports.logs import bot_logs
from arena.service.reports.matches import list_matches
from arena.service.reports.status import get_job, status
from arena.service.tournaments.agenda import TournamentPlay, cancel_tournament
from arena.service.tournaments.creation import create_tournament, start_tournament
from arena.service.tournaments.entering.late_entries import add_entries
from arena.service.tournaments.feedback import entrants_reports
from arena.service.tournaments.plan import TournamentRequest
from arena.service.tournaments.publishing import hold_results, publish_tournament, release_deals
from arena.service.tournaments.reports import list_tournaments, matches_in_play, tournament_report
from arena.service.views import MatchFilter
from arena.store.matches import Match
from arena.store.tournaments import Tournament
from tests.support.classes.people import member
from tests.support.cli import arena, arena_json
from tests.support.contest import Contest, write_bot
from tests.support.finals import BOTS, TIED_SEED, create_unmixed, enter, owner_of, play_held, present

pytestmark = pytest.mark.slow


def entrant(home):
    return member(home, owner_of("ace"))


@pytest.fixture(scope="module")
def _entered(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, closing(Home(tmp_path_factory.mktemp("entered"))) as home:
        patch.delenv("ARENA_DATABASE_URL", raising=False)
        (home.path / "arena.toml").write_text("[ladder]\nvalidation_deals = 1\n")
        enter(Contest(home, tmp_path_factory.mktemp("bots")))
    return home.path


@pytest.fixture
def field(_entered, arena_home, tmp_path):
    shutil.copytree(_entered, arena_home, dirs_exist_ok=True)
    with closing(Home(arena_home)) as home:
        yield Contest(home, tmp_path)


def public_matches(home, actor=STRANGER):
    return [match.id for match in list_matches(home, MatchFilter(), actor=actor).items]


def all_that_is_shown(home):
    shown = [
        list_tournaments(home, entrant(home)),
        tournament_report(home, "cup", entrant(home)),
        public_matches(home, entrant(home)),
    ]
    shown += [entrants_reports(home, "cup", entrant(home)), bot_logs(home, entrant(home), "ace", latest=20)]
    return [*shown, presenter.look(home, "cup")]


def with_another_future(home, folder):
    """A copy in which each match that is still hidden ended otherwise, and later."""
    folder.mkdir()
    with (
        closing(sqlite3.connect(home.path / "arena.db")) as real,
        closing(sqlite3.connect(folder / "arena.db")) as copy,
    ):
        real.backup(copy)
        hidden = "SELECT id FROM matches WHERE NOT presented AND purpose != 'validation' AND tournament_id"
        copy.execute(f"UPDATE seats SET points = 99 - points, presidents = 0 WHERE match_id IN ({hidden})")
        copy.execute(f"UPDATE seats SET verdict = 'crash' WHERE position = 0 AND match_id IN ({hidden})")
        copy.execute(f"UPDATE fixtures SET forfeits = '[0]' WHERE match_id IN ({hidden})")
        copy.execute("UPDATE tournaments SET ended_at = '2999-01-01 00:00:00.000000'")
        copy.commit()
    return Home(folder)


@pytest.mark.parametrize(
    ("options", "kinds"),
    [
        ({}, "opening round table deal scores table deal scores deal scores round table deal"),
        ({"format": "swiss", "rounds": 2}, "opening round table deal round table deal"),
        ({"format": "round-robin", "matches": 4}, "opening standings deal"),
        ({"format": "gauntlet", "bots": BOTS[:3], "marks": ["0=50"]}, "opening"),
    ],
    ids=["knockout", "swiss", "round-robin", "gauntlet"],
)
def test_what_is_shown_does_not_depend_on_what_is_to_come(field, tmp_path, options, kinds):
    home, whole, scenes = field.home, play_held(field, **options), []
    for scene in present(home):
        scenes.append(scene)
        placed = any(getattr(row, "rank", None) for each in scenes for row in each.ranks)
        # Which deals are shown does depend on the results, and so does a rank.
        if not (placed or scene.deal or "champion" in [each.kind for each in scenes]):
            with closing(with_another_future(home, tmp_path / scene.step)) as other:
                assert tournament_report(other, "cup", ORGANISER).standings != whole.standings
                assert all_that_is_shown(other) == all_that_is_shown(home), scene.step
    assert (
        " ".join(kind for kind, _ in groupby(each.kind for each in scenes)) == f"{kinds} standings champion standings"
    )
    assert [each.bot for each in scenes[-1].ranks] == [row.bot for row in whole.standings]
    seen = tournament_report(home, "cup", entrant(home))
    assert (seen.state, {row.mark for row in seen.standings}) == ("finished", {None})
    assert len(public_matches(home, entrant(home))) == (whole.matches_played if whole.bracket else 0)
    publish_tournament(home, "cup", held=False)
    assert len(public_matches(home)) == whole.matches_played
    if "marks" in options:
        release_deals(home, "cup")
    assert any(row.mark for row in tournament_report(home, "cup", entrant(home)).standings) == ("marks" in options)


def test_the_step_is_stored_and_going_back_hides_a_result_again(any_home, tmp_path):
    enter(contest := Contest(any_home, tmp_path))
    whole = play_held(contest)
    scene = next(each for each in present(any_home) if each.kind == "scores")
    assert public_matches(any_home) == whole.bracket[0].tables[0].matches
    with closing(Home(any_home.path, any_home.settings)) as restarted:
        assert presenter.look(restarted, "cup") == scene
        before = presenter.move(restarted, "cup", scene.step, -1)
        assert presenter.move(restarted, "cup", scene.step, -1) == before != scene
    assert public_matches(any_home) == []
    presenter.move(any_home, "cup", before.step, 1)
    hold_results(any_home, "cup", False)
    hold_results(any_home, "cup")
    assert (presenter.look(any_home, "cup").kind, public_matches(any_home)) == ("opening", [])


def test_a_held_tournament_is_played_out_of_sight_and_presented_only_once_it_has_finished(field):
    home, running = field.home, []
    cup = create_tournament(home, TournamentRequest(name="cup", format="knockout", bots=BOTS[:5], matches=1, hold=True))
    with pytest.raises(ArenaError, match="once it has finished"):
        presenter.move(home, "cup", "", 1)

    def look():
        running.extend(jobs := matches_in_play(home, cup.id, ORGANISER).get("1.2", []))
        assert (matches_in_play(home, cup.id, entrant(home)), status(home, entrant(home)).running) == ({}, [])
        for job in jobs:
            with pytest.raises(NotFoundError):
                get_job(home, job, entrant(home))
        assert [each.seats for each in tournament_report(home, "cup", entrant(home)).to_come] == [[3, 2], [3]]

    field.run(TournamentPlay(), on_step=look)
    assert running
    create_tournament(home, TournamentRequest(name="dropped", bots=BOTS))
    cancel_tournament(home, "dropped")
    with pytest.raises(ArenaError, match="cannot be presented"):
        presenter.move(home, "dropped", "", 1)


def test_the_commands_hold_a_tournament_and_publish_the_rest(field):
    assert arena_json("tournament", "run", *BOTS[:2], "--name", "ab", "--matches", 1, "--hold", "--no-wait")["held"]
    field.run(TournamentPlay())
    for flags, published, held in (
        (["--undo"], False, True),
        (["--hold"], True, True),
        ([], True, False),
    ):
        changed = arena_json("tournament", "publish", "ab", *flags)
        assert (changed["published"], changed["held"], bool(public_matches(field.home))) == (published, held, not held)
    assert "-author, is the champion." in arena("tournament", "show", "ab").stdout


def test_a_final_says_which_ladder_it_took_and_resuming_it_gives_no_result_away(field):
    started = arena("tournament", "run", "--name", "ab", "--top", 2, "--matches", 1, "--hold", "--no-wait")
    assert "come from the ladder main" in started.stderr
    field.run(TournamentPlay())
    resumed = arena("tournament", "resume", "ab")
    assert "no more matches" in resumed.stderr and "are held" in resumed.stdout and "Pts/deal" not in resumed.stdout


def test_the_terminal_names_a_held_tournaments_broken_entries_and_no_command_that_ends_the_hold(field, capsys):
    request = TournamentRequest(name="class", bots=BOTS[:2], matches=1, deals=1, mirror=False, hold=True)
    start_tournament(field.home, request, [write_bot(field.folder, "mistyped", "illegal")])
    field.run(TournamentPlay())

    show_report("class", None, as_json=False, spoil=False)
    printed = capsys.readouterr().out
    assert "  mistyped: illegal move" in printed and "tournament publish class --hold\n" in printed
    assert not any(bot in printed for bot in BOTS[:2])

    print_tournaments(list_tournaments(field.home, ORGANISER))
    assert "private, held" in capsys.readouterr().out
    show_report("class", None, as_json=False)
    assert capsys.readouterr().out.startswith("class: round-robin, finished, 1 match played\n")


def test_a_large_field_is_revealed_a_screen_at_a_time_and_a_broken_one_ends_too(field):
    enter(field, more := [f"more{number}" for number in range(3)])
    whole = play_held(field, format="round-robin", bots=[*BOTS, *more], matches=4)
    lit = [
        [r.bot for r in each.ranks if getattr(r, "lit", 0)] or [e.bot for e in each.entries if e.lit]
        for each in present(field.home)
    ]
    revealed = [bots for bots in lit[:-1] if bots]
    assert [bot for bots in reversed(revealed) for bot in bots] == [row.bot for row in whole.standings]
    assert len(revealed[0]) > 1
    (broken := field.folder / "broken.zip").write_text("not a zip")
    create_tournament(field.home, TournamentRequest(name="empty", format="knockout"), [broken])
    field.run(TournamentPlay())
    assert [each.kind for each in present(field.home, "empty")][-1] == "standings"


def test_chosen_deals_replace_the_deciding_ones_of_their_table(field):
    home, whole = field.home, play_held(field)
    (match,), usual = whole.bracket[0].tables[0].matches, [each for each in present(field.home) if each.deal]
    choose_deals(home, "cup", f"http://arena.example/matches/{match}#leg=1&deal=3&step=9\n/matches/{match}")
    assert chosen_deals(home, "cup") == [f"/matches/{match}#leg=1&deal={deal}" for deal in (1, 3)]
    presenter.start_again(home, "cup")
    first, second, *others = (each for each in present(home) if each.deal)
    assert (first.caption, second.caption, first.deal.points) == ("Match 1 · Deal 1", "Match 1 · Deal 3", [0] * 4)
    assert sum(second.deal.points) == 12
    assert others == [each for each in usual if each.deal.match != match]
    assert others[-1].deal.points == [None] * 4
    for links, problem in {
        "12": "not a link to a deal",
        "/matches/1": "not one that was played to its end",
        f"/matches/{match}#leg=2&deal=1": "has no deal 1 in leg 2",
        "/matches/1 " * 101: "at most 100",
    }.items():
        with pytest.raises(ArenaError, match=problem):
            choose_deals(home, "cup", links)
    assert len(chosen_deals(home, "cup")) == 2
    for step in ("x", "1.2.3.4.5.6"):
        with pytest.raises(ArenaError, match="not a step"):
            presenter.look(home, "cup", step)


def test_a_gauntlets_deal_is_shown_only_once_it_is_released(field):
    whole = play_held(field, format="gauntlet", bots=BOTS[:2])
    link = f"/matches/{field.matches(tournament_id=whole.id)[0].id}"
    with pytest.raises(ArenaError, match="secret"):
        choose_deals(field.home, "cup", link)
    release_deals(field.home, "cup")
    choose_deals(field.home, "cup", link)
    assert [len(each.deal.bots) for each in present(field.home) if each.deal] == [4]


def test_a_knockout_of_the_first_release_plays_no_further_match(field):
    request = TournamentRequest(
        name="old", format="knockout", bots=BOTS, matches=1, deals=4, mirror=False, seed=TIED_SEED
    )
    old = create_unmixed(field.home, request)
    with field.home.db.write() as session:
        stored = session.get_one(Tournament, old.id)
        stored.plan = {key: value for key, value in stored.plan.items() if key != "most_extra"}
    new, old = (
        report.bracket[0].tables[1] for report in (play_held(field), tournament_report(field.home, "old", ORGANISER))
    )
    assert (new.extra_matches, new.ties[0]) == (1, "It was tied, so the table played 1 further match.")
    assert (old.extra_matches, old.seats[1].points) == (0, old.seats[2].points)
    assert f"{old.seats[1].bot} is level with {old.seats[2].bot}, and wins the tie-break with" in " ".join(old.ties)


@pytest.mark.parametrize(
    ("leads", "decisive"),
    [([2, -2, -1, 2, 1, 1, 1], [3, 5]), ([2, 2, 2, 2], [0, 2]), ([-1, 2], [1]), ([2, -2], [1])],
)
def test_the_deciding_deals_are_the_last_change_of_lead_and_the_one_that_makes_it_safe(leads, decisive):
    table = SimpleNamespace(lineup=(0, 1, None))
    deals = [CountedDeal(table, at, 0, at, {0: max(lead, 0), 1: max(-lead, 0)}) for at, lead in enumerate(leads)]
    assert [deal.index for deal in deciding_deals([], deals, [1, 0], 1)] == decisive


def test_a_presented_gauntlet_does_not_show_who_was_late(field):
    play_held(field, format="gauntlet", bots=BOTS[1:3])
    add_entries(field.home, "cup", "ace", late=True)
    field.run(TournamentPlay())
    publish_tournament(field.home, "cup", held=True)
    expected = [(name, seed) for seed, name in enumerate(BOTS[:3], 1)]
    assert [(each.bot, each.seed) for each in presenter.look(field.home, "cup").entries] == expected
    assert [(row.bot, row.seed) for row in tournament_report(field.home, "cup", STRANGER).standings] == expected


def test_no_time_or_job_number_tells_of_a_tie_that_is_held(field):
    home = field.home
    play_held(field)
    next(each for each in present(home) if each.kind == "scores")
    (match,) = list_matches(home, MatchFilter(), actor=entrant(home)).items
    with home.db.read() as session:
        job = session.get_one(Match, match.id).job_id
    with pytest.raises(NotFoundError):
        get_job(home, job, entrant(home))
    logs = bot_logs(home, member(home, owner_of(match.bots[0])), match.bots[0]).matches
    assert (match.finished_at, [each.finished_at for each in logs if each.match == match.id]) == (None, [None])
    hold_results(home, "cup", False)
    assert all(each.finished_at for each in list_matches(home, MatchFilter()).items)
