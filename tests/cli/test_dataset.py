import gzip
import io
import json
from random import Random

import pytest
from typer.testing import CliRunner

from arena.cli.main import app
from arena.records import replay_file
from arena.records.replay_export import export
from arena.service.authoring.dataset import DatasetWriter
from arena_sdk import format_cards, parse_cards
from arena_sdk.president import PRESETS, PresidentError
from arena_sdk.replays import decisions, read_dataset
from arena_sdk.replays.dataset import row_of
from tests.support.cli import arena
from tests.support.pages import code_blocks
from tests.web.viewer.matches import failing, played

SEEN = ("kind", "seat", "hand", "legal_moves", "table", "counts", "history", "scores", "titles", "unseen", "rules")


def dataset(*words):
    return CliRunner().invoke(app, ["dataset", *words])


def written(replay, path, **options):
    with path.open("wb") as file:
        DatasetWriter(file, **options).add("one", replay)
    return path


@pytest.mark.parametrize("preset", ["classic", "party", "uecda", "red-three", "big-two"])
def test_a_row_gives_back_the_view_that_the_bot_had(preset, tmp_path):
    replay = played(preset, deals=2, mirror=False).replay
    examples = read_dataset(written(replay, tmp_path / "rows"))
    for example, decision in zip(examples, decisions(export(replay)), strict=True):
        assert [getattr(example.view, name) for name in SEEN] == [getattr(decision.view, name) for name in SEEN]
        assert (example.bot, example.answer, example.give) == (decision.name, decision.answer, decision.give)
        assert (example.place, example.points) == (decision.place, decision.points)


def with_hidden_cards_swapped(match, decision, luck):
    """The match up to this decision of its last deal, with the cards that others still hold dealt differently."""
    match = json.loads(json.dumps(match))
    deal = match["legs"][0]["deals"][-1]
    given = {card for gift in deal["exchange"] for card in parse_cards(gift["cards"])}
    # The best cards of the seat that owes them to this one are no secret from it.
    known = {decision.view.seat, *(gift["from"] for gift in deal["exchange"] if gift["to"] == decision.view.seat)}
    hidden = [
        (seat, card)
        for seat, hand in enumerate(decision.hands)
        for card in hand
        if seat not in known and card not in given
    ]
    cards = luck.sample([card for _, card in hidden], len(hidden))
    dealt = [list(parse_cards(hand)) for hand in deal["dealt"]]
    for (seat, old), new in zip(hidden, cards, strict=True):
        dealt[seat].remove(old)
        dealt[seat].append(new)
    deal["dealt"], deal["finish"] = list(map(format_cards, dealt)), []
    deal["moves"] = deal["moves"][: decision.move + 1]
    deal["think_ms"] = [luck.randrange(9) for _ in deal["moves"]]
    return match


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
def test_a_row_is_the_same_whatever_the_seat_cannot_see(preset):
    match, luck, compared = export(played(preset, deals=2, mirror=False).replay), Random(preset), 0
    turns = [each for each in decisions(match) if each.deal == 1 and each.view.kind == "turn"]
    for decision in turns[:16]:
        try:
            twin = list(decisions(with_hidden_cards_swapped(match, decision, luck), decision.bot))[-1]
        except PresidentError:
            # With those cards, the exchange or the moves so far could not have been.
            continue
        if twin.hands != decision.hands:
            compared += 1
            assert row_of(twin, "one") == row_of(decision, "one") | {"place": None, "points": None}
    assert compared


def test_a_row_tells_nothing_of_an_exchange_between_others():
    file = io.BytesIO()
    DatasetWriter(file).add("one", played(deals=2, mirror=False, exchange=[2, 1]).replay)
    rows = list(map(json.loads, file.getvalue().splitlines()))
    gifts = [(row["seat"], event) for row in rows for event in row["events"] if event["type"] == "cards_given"]
    assert {(seat in (gift["giver"], gift["receiver"]), bool(gift["cards"])) for seat, gift in gifts} == {
        (True, True),
        (False, False),
    }


@pytest.mark.slow
def test_files_and_folders_become_one_file_that_the_manuals_code_encodes(tmp_path, monkeypatch):
    (tmp_path / "kept").mkdir()
    replays = {
        "kept/a.replay": played(deals=2, mirror=False).replay,
        "kept/b.replay": played(deals=1, mirror=False, names=("w", "x", "y", "z")).replay,
        "cut.replay": played(deals=1, mirror=False, seats={0: failing(0, 2)}).replay,
    }
    for name, replay in replays.items():
        (tmp_path / name).write_bytes(replay_file.encode(replay))
    monkeypatch.chdir(tmp_path)
    summary = json.loads(dataset("kept", "cut.replay", "--bot", "ADA", "-o", "rows.jsonl.gz", "--json").stdout)
    examples = list(read_dataset("rows.jsonl.gz"))
    assert summary == {"file": "rows.jsonl.gz", "matches": 2, "rows": len(examples), "skipped": 1}
    assert {(each.match, each.bot, each.place is None) for each in examples} == {
        ("kept/a.replay", "ada", False),
        ("cut.replay", "ada", True),
    }
    exec(next(block for block in code_blocks("improving.md", "python") if "read_dataset" in block), scope := {})
    assert [seen["action_mask"][action] for seen, action in scope["pairs"]] == [
        1 for each in examples if each.view.kind != "exchange"
    ]

    before = (tmp_path / "rows.jsonl.gz").read_bytes()
    assert arena("dataset", "kept", "cut.replay", "--bot", "ada").stdout.encode() == gzip.decompress(before)
    (tmp_path / "kept/c.replay").write_bytes(b"not one")
    assert "c.replay: This is not a replay" in str(dataset("kept", "-o", "rows.jsonl.gz").exception)
    assert (tmp_path / "rows.jsonl.gz").read_bytes() == before
    assert "is one of the replays" in str(dataset("kept", "-o", "kept/a.replay").exception)


def test_a_damaged_dataset_names_its_line(tmp_path):
    rows = written(played(deals=1, mirror=False).replay, tmp_path / "rows").read_bytes()
    (tmp_path / "wrong").write_bytes(rows.splitlines()[0] + b'\n\n{"kind": "turn"}\n')
    with pytest.raises(PresidentError, match=r"line 3 of .*wrong is not a row"):
        list(read_dataset(tmp_path / "wrong"))
    (tmp_path / "cut.gz").write_bytes(gzip.compress(rows)[:-200])
    with pytest.raises(PresidentError, match="is cut short"):
        list(read_dataset(tmp_path / "cut.gz"))
