"""`arena replay`, as a user runs it."""

import json
import re
import signal
import subprocess
import urllib.request
from itertools import pairwise
from pathlib import Path

import pytest

from arena.cli.replay_source import save_replay
from arena.records import replay_file
from arena_sdk import Deal, Rules
from arena_sdk.president.tracing import trace
from tests.support.cli import ARENA, arena, arena_json
from tests.support.sandboxed_matches import Lowest, play_here, spec_for

SAMPLE = Path(__file__).parents[1] / "records" / "samples" / "format-1.replay"
REPLAY = replay_file.decode(SAMPLE.read_bytes())


def test_show_goes_to_the_fault():
    shown = arena("replay", "show", SAMPLE).stdout
    assert shown.startswith("party rules with jokers = 2, joker = wild")
    assert "Leg 2, deal 2" in shown and "Leg 1" not in shown
    moves = len(REPLAY.legs[1].deals[1].moves)
    assert re.search(rf"{moves + 1}  Zoë (led|played) 3S 4S.*\(illegal move\)", shown)


@pytest.mark.slow
def test_show_prints_every_deal_with_notes_and_no_control_codes(tmp_path):
    class Chatty(Lowest):
        def play(self, view):
            view.note("[bold]why \x1b[2Jnot")
            return super().play(view)

    save_replay(tmp_path / "m.replay", play_here(spec_for(), Chatty))
    shown = arena("replay", "show", tmp_path / "m.replay", "--all", "--leg", 3).stdout
    assert re.findall(r"Leg \d, deal \d", shown) == ["Leg 3, deal 1", "Leg 3, deal 2"]
    assert r"| [bold]why \x1b[2Jnot" in shown and "out as President" in shown and " gives " in shown
    as_json = arena_json("replay", "show", tmp_path / "m.replay", "--deal", 2)
    assert [(deal["leg"], deal["deal"]) for deal in as_json["shown"]] == [(0, 1)]
    assert {(note["leg"], note["deal"]) for note in as_json["notes"]} == {(0, 1)}


@pytest.mark.slow
def test_show_puts_a_skip_beside_its_play_though_an_offer_came_between(tmp_path):
    save_replay(tmp_path / "m.replay", play_here(spec_for(rules=Rules.preset("party"), deals=10), Lowest))
    plays = re.findall(
        r"^ +\d+  \S+ +([2-9TJQKA])[CDHS](.*)", arena("replay", "show", tmp_path / "m.replay", "--all").stdout, re.M
    )
    skips = [(before, rank) for (before, _), (rank, rest) in pairwise(plays) if "is skipped" in rest]
    assert skips and all(before == rank for before, rank in skips)


def test_show_names_a_deal_that_is_not_there():
    assert "There is no leg 3: the replay has 2 legs" in arena("replay", "show", SAMPLE, "--leg", 3, status=1).stderr


@pytest.mark.slow
def test_a_forged_replay_fails_verify_but_can_still_be_shown(tmp_path):
    assert arena_json("replay", "verify", SAMPLE)["ok"] is True
    forged = REPLAY.model_dump(mode="json")
    forged["legs"][0]["deals"][0]["moves"][0] = "0: pass"
    (tmp_path / "forged").write_bytes(replay_file.encode(type(REPLAY)(**forged)))
    verdict = arena_json("replay", "verify", tmp_path / "forged", status=1)
    assert verdict["ok"] is False and "leg 1, deal 1, move 1" in verdict["difference"]
    assert "not legal by these rules" in arena("replay", "show", tmp_path / "forged", "--deal", 1).stdout


@pytest.mark.slow
def test_export_gives_deals_that_trace(tmp_path):
    copy, page = tmp_path / "copy.replay", tmp_path / "page.html"
    exported = arena_json("replay", "export", SAMPLE, "--replay", copy, "--html", page, "-o", tmp_path / "out.json")
    assert exported == json.loads((tmp_path / "out.json").read_text()) and exported["bots"][2] == "小明"
    assert set(exported["faults"][0]) == {"bot", "leg", "verdict", "detail"}
    deal = exported["legs"][0]["deals"][1]
    assert set(deal["exchange"][0]) == {"from", "to", "cards"}
    traced = trace(Deal(Rules.from_dict(exported["rules"]), deal["hands"], deal["leader"]), deal["moves"])
    assert (traced["illegal"], traced["finish"]) == (None, deal["finish"])
    assert replay_file.decode(copy.read_bytes()) == REPLAY and "<html" in page.read_text(encoding="utf-8")
    assert "is the replay itself" in arena("replay", "export", copy, "-o", copy, status=1).stderr
    assert replay_file.decode(copy.read_bytes()) == REPLAY


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "cut.replay").write_bytes(SAMPLE.read_bytes()[:200])
    error = arena("replay", "export", tmp_path / "cut.replay", status=1)
    assert error.stdout == "" and "cut.replay: This replay is damaged: it is cut short." in error.stderr


@pytest.mark.slow
def test_watch_serves_until_ctrl_c():
    with subprocess.Popen([*ARENA, "replay", "watch", SAMPLE, "--no-open"], stdout=subprocess.PIPE, text=True) as watch:
        try:
            url = re.search(r"http://127\.0\.0\.1:\S+", watch.stdout.readline())[0]
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}match") as response:
                assert "ada" in response.read().decode()
        finally:
            watch.send_signal(signal.SIGINT)
    assert watch.returncode == 0
