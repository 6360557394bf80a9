"""What a client is told, cell by cell, and what becomes of its answers."""

import pytest

from arena_sdk import wire
from arena_sdk.bridge.failures import BridgeError
from arena_sdk.generated import president_v1_pb2 as pb
from arena_sdk.president import PRESETS, CardsGiven, Deal, DealStarted, PlayStarted, parse_cards, parse_listed_move
from arena_sdk.president.tracing import play_listed_move
from arena_sdk.uecda.server import CompetitionServer

UECDA = PRESETS["uecda"]
S, H, D, C = range(4)
OTHERS = ("3C 4D QC", "3H 4H QD", "4S QH", "QS KS")


class ScriptedClient:
    def __init__(self, *replies):
        self.replies, self.heard = list(replies), []

    def open(self):
        pass

    def send(self, *values):
        self.heard.append(values if len(values) > 1 else values[0])

    def receive(self):
        cells = self.replies.pop(0)
        return [cells.get(divmod(index, 15), 0) for index in range(120)]


def cards(table):
    return {divmod(index, 15): value for index, value in enumerate(table[:75]) if value}


def ask(client, events, **question):
    server = CompetitionServer(client)
    assert server.answer(pb.RefereeMessage(start=pb.Start(rules=wire.write_rules(UECDA)))).HasField("ready")
    assert client.heard.pop() == 0
    return server.answer(pb.RefereeMessage(events=map(wire.write_event, events), **question))


def turn_after(hands, moves, client, leader=0, seat=0):
    events = []
    deal = Deal(UECDA, hands, leader, events=events)
    start = DealStarted(0, seat, tuple(range(5)), 4, deal.counts, (), deal.hand(seat))
    for move in moves:
        play_listed_move(deal, *parse_listed_move(move))
    assert deal.to_move == seat
    reply = ask(client, [start, PlayStarted(leader), *events], turn=pb.Choice())
    deal.play(parse_listed_move(f"0: {reply.move}")[1])
    return reply


@pytest.mark.parametrize(
    ("sent", "move", "verdict", "note"),
    [
        ({(S, 5): 1, (D, 5): 1}, "7D 7S", 9, ""),
        ({(S, 5): 1, (H, 5): 2}, "7S JK=7H", 9, ""),
        ({(S, 5): 1, (H, 5): 1, (D, 5): 1, (C, 5): 1, (4, 5): 2}, "7C 7D 7H 7S JK=7", 9, ""),
        ({(S, 11): 2, (S, 12): 1, (S, 13): 1}, "JK=KS AS 2S", 9, ""),
        ({(D, 3): 2}, "JK", 9, ""),
        ({(S, 0): 2}, "JK", 9, ""),
        ({(S, 12): 1, (S, 13): 1, (S, 14): 2}, "JK=KS AS 2S", 9, "joker beyond the 3 or the 2"),
        ({}, "7C", 8, "the leader may not pass"),
        ({(S, 7): 1}, "7C", 8, "does not hold 9S"),
        ({(S, 5): 1, (S, 12): 1}, "7C", 8, "is not a set"),
        ({(S, 0): 1}, "7C", 8, "not cards"),
        ({(S, 5): -7}, "7C", 8, "not cards"),
        ({(S, 5): 2, (H, 5): 2}, "7C", 8, "does not hold JK"),
    ],
    ids=str,
)
def test_a_lead(sent, move, verdict, note, capsys):
    client = ScriptedClient(sent)
    reply = turn_after(["7C 7D 7H 7S AS 2S JK", *OTHERS], [], client)
    assert (reply.move, client.heard[-1]) == (move, verdict)
    assert note in reply.note and bool(note) == bool(reply.note)
    assert reply.note in capsys.readouterr().err


def test_an_overlapping_sequence_becomes_a_pass():
    client = ScriptedClient({(S, 3): 1, (S, 4): 1, (S, 5): 1})
    hands = ["5S 6S 7S 9S TS JS", *OTHERS[:3], "4C 5C 6C KS"]
    reply = turn_after(hands, ["4: 4C 5C 6C"], client, leader=4)
    assert (reply.move, client.heard[-1]) == ("pass", 8)
    assert "every card must be higher" in reply.note


def test_every_turn_is_acted_out_with_the_client_as_player_0():
    client = ScriptedClient({(S, 7): 1}, {})
    hands = ["5C 5D 5H 5S 8H KH", "3C", "9S TS", "4D QD", "6H JK 7C"]
    passes = ["1: pass", "2: pass", "3: pass", "4: pass", "0: pass"]
    reply = turn_after(hands, ["0: 5C 5D 5H 5S", *passes, "0: KH", "1: pass"], client, seat=2)
    deal, turn, field, end, *rest = client.heard
    assert (cards(deal), deal[75:83]) == ({(S, 7): 1, (S, 8): 1}, (1, 0, 0, 6, 0, 0, 0, 0))
    assert deal[90:105] == (2, 2, 3, 6, 1, 0, 0, 0, 0, 0, 3, 4, 0, 1, 2)
    assert (turn[75:83], field[75:83], field[93], end) == ((0, 0, 0, 3, 1, 0, 0, 0), (0, 0, 0, 3, 0, 0, 1, 0), 2, 0)
    assert cards(field) == cards(rest[1]) == {(suit, 3): 1 for suit in range(4)}
    # Its forced pass is a real turn, and the 9S that it sent there is refused.
    assert (rest[3][75:83], rest[4]) == ((0, 0, 1, 0, 0, 0, 1, 0), 8)
    assert "sent 9S, but pass was its only legal move" in reply.note


def test_a_lock_shows_before_an_eight_clears_it_and_a_lone_joker_lifts_it():
    client = ScriptedClient({})
    hands = ["3S 9S", "5H 6C", "8H 7C", "9C TC", "JK 4C"]
    turn_after(hands, ["1: 5H", "2: 8H", "2: 7C", "3: 9C", "4: JK"], client, leader=1)
    fields, turns = client.heard[2:-2:3], client.heard[1:-1:3]
    assert [field[82] for field in fields] == [0, 1, 0, 1, 0]
    assert [(turn[79], turn[82]) for turn in turns] == [(1, 0), (0, 0), (1, 0), (0, 0), (0, 1), (0, 0)]
    assert cards(fields[-1]) == {(S, 14): 2}


@pytest.mark.parametrize(
    ("sent", "gift"),
    [
        ({(C, 1): 1, (4, 1): 2}, "3C JK"),
        ({(C, 1): 1}, "2S JK"),
        ({(C, 1): 1, (C, 2): 1}, "2S JK"),
        ({(C, 0): 1}, "2S JK"),
    ],
    ids=str,
)
def test_a_bad_gift_is_replaced_by_the_best_cards(sent, gift, capsys):
    client = ScriptedClient(sent)
    start = DealStarted(1, 1, tuple(range(5)), 1, (11, 2, 11, 11, 11), (4, 0, 1, 2, 3), parse_cards("3C 9D"))
    reply = ask(client, [start, CardsGiven(0, 1, 2, parse_cards("2S JK"))], exchange=pb.Exchange(count=2))
    (deal,) = client.heard
    assert cards(deal) == {(C, 1): 1, (D, 7): 1, (S, 13): 1, (4, 1): 2}
    assert (deal[75:77], deal[90:100]) == ((1, 2), (2, 11, 11, 11, 11, 0, 1, 2, 3, 4))
    assert sorted(reply.give.split()) == sorted(gift.split())
    assert ("gave its best" in capsys.readouterr().err) == (gift == "2S JK")


def test_other_rules_are_refused_with_the_difference(capsys):
    rules = wire.write_rules(UECDA.replace(players=4, eight_cut=False))
    with pytest.raises(BridgeError):
        CompetitionServer(None).answer(pb.RefereeMessage(start=pb.Start(rules=rules)))
    assert (
        "only the preset uecda (--rules uecda), and this match has players = 4, eight_cut = false"
        in capsys.readouterr().err
    )
