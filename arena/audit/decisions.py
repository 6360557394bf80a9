"""Reads replays into a table of decisions for each bot: what it could see, what it chose, and whom that touched."""

from array import array
from collections.abc import Iterator, MutableMapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.records.replay import DealRecord, Replay
from arena_sdk.president import Deal, Move, Rules, parse_cards
from arena_sdk.president.tracing import takes_up_offer
from arena_sdk.replays.walk import listed_move

# Each is one byte. `last` made the play to beat, `next` moves next, and `short` has the fewest cards.
SITUATION = (
    *("version", "deal", "title", "last_title", "last_margin", "last_standing"),
    *("next_title", "next_margin", "next_standing", "last_distance", "last_cards", "next_cards"),
    *("short_cards", "short_title", "rivals", "table_size", "table_rank", "options"),
    *("cheapest", "cheapest_held", "cheapest_whole", "cards", "groups", "high_cards", "top_rank"),
)
PLAIN_CHOICES = ("lowest", "greedy", "whole")
"""Whether it chose the weakest move, or that with the rest of its rank on a lead, or the weakest unbroken set."""
TURN = (*SITUATION, "size", "rank", *PLAIN_CHOICES)
GIFT_SITUATION = ("version", "deal", "title", "standing", "margin", "their_standing", "lowest_set", "lowest_single")
GIFT = (*GIFT_SITUATION, "good")
NOBODY = -1

_NONE = 99
_WIDEST_MARGIN = 8


class Place(NamedTuple):
    """All count from 0. `move` counts the deal's plays and passes; a gift comes before move 0."""

    match: int
    leg: int
    deal: int
    move: int


class Player(NamedTuple):
    bot: int
    version: int


@dataclass
class Rows:
    """Packed, since an audit holds a million of them."""

    columns: Sequence[str]
    data: bytearray = field(default_factory=bytearray)
    places: "array[int]" = field(default_factory=lambda: array("i"))
    others: "array[int]" = field(default_factory=lambda: array("i"))
    """Three bots for each row: last, next and short. A gift's receiver is all three."""

    def __len__(self) -> int:
        return len(self.data) // len(self.columns)

    def column(self, name: str) -> bytes:
        return bytes(self.data[self.columns.index(name) :: len(self.columns)])

    def bots(self, role: str) -> Sequence[int]:
        return self.others[("last", "next", "short").index(role) :: 3]

    def place(self, row: int) -> Place:
        return Place(*self.places[4 * row : 4 * row + 4])

    def where(self, name: str, value: int) -> "Rows":
        kept, width = Rows(self.columns), len(self.columns)
        for row in (row for row, found in enumerate(self.column(name)) if found == value):
            kept.data += self.data[width * row : width * (row + 1)]
            kept.places += self.places[4 * row : 4 * row + 4]
            kept.others += self.others[3 * row : 3 * row + 3]
        return kept


@dataclass
class Decisions:
    turns: Rows = field(default_factory=lambda: Rows(TURN))
    gifts: Rows = field(default_factory=lambda: Rows(GIFT))
    versions: list[int] = field(default_factory=list)
    """What the column `version` indexes."""


class _Seat(NamedTuple):
    bot: int
    decisions: Decisions | None
    version: int
    title: int
    score: int
    standing: int


def read_match(match: int, replay: Replay, players: Sequence[Player], into: MutableMapping[int, Decisions]) -> None:
    """Add the decisions of the bots that are keys of `into`. Raises `PresidentError` if the replay breaks its rules."""
    for leg_number, leg in enumerate(replay.legs):
        scores, titles = [0] * len(players), [_NONE] * len(players)
        for number, record in enumerate(leg.deals):
            if not record.finish:
                break
            seats = [_seat(players[bot], into, titles[bot], scores[bot], scores) for bot in record.players]
            place = Place(match, leg_number, number, 0)
            _read_gifts(replay.rules, record, seats, place)
            _read_turns(replay.rules, record, seats, place)
            for title, seat in enumerate(record.finish):
                titles[record.players[seat]] = title
                scores[record.players[seat]] += len(players) - 1 - title


def _seat(player: Player, into: MutableMapping[int, Decisions], title: int, score: int, scores: list[int]) -> _Seat:
    decisions, version = into.get(player.bot), 0
    if decisions is not None:
        if player.version not in decisions.versions:
            decisions.versions.append(player.version)
        version = min(decisions.versions.index(player.version), 255)
    return _Seat(player.bot, decisions, version, title, score, sum(other > score for other in scores))


def _margin(own: _Seat, other: _Seat) -> int:
    return _WIDEST_MARGIN + max(-_WIDEST_MARGIN, min(_WIDEST_MARGIN, other.score - own.score))


def _read_gifts(rules: Rules, record: DealRecord, seats: Sequence[_Seat], place: Place) -> None:
    """Only what the upper title gives back is a choice."""
    if rules.communism or rules.exchange_return != "any":
        return
    for gift in record.exchange:
        own, other = seats[gift.giver], seats[gift.receiver]
        if own.decisions is None or own.title > other.title:
            continue
        given = [rules.strength(card) for card in parse_cards(gift.cards)]
        hand = sorted([*given, *map(rules.strength, parse_cards(record.hands[gift.giver]))])
        single = next((index for index, rank in enumerate(hand) if hand.count(rank) == 1), _NONE)
        good = 3 * hand.index(max(given)) >= len(hand)
        seen = (own.version, min(place.deal, 20), own.title, own.standing, _margin(own, other), other.standing)
        rows = own.decisions.gifts
        rows.data.extend((*seen, hand.count(hand[0]), single, good))
        rows.places.extend(place)
        rows.others.extend([other.bot] * 3)


def _turns(rules: Rules, record: DealRecord, later_deal: bool) -> Iterator[tuple[int, Deal, Move, int, int]]:
    """Each turn's number among the moves, the deal as it stood, the move, its rank and that of the last play."""
    # `DealWalk` needs a whole `Leg`, with its events and logs. An audit reads a million turns, and needs neither.
    deal, number, last_rank = Deal(rules, record.hands, record.leader or 0, later_deal=later_deal), 0, 0
    for seat, move in map(listed_move, record.moves):
        while deal.is_offer and not takes_up_offer(deal, seat, move):
            deal.decline()
        if move is None:
            deal.decline()
            continue
        rank = deal.effect(move).strength if move.cards else 0
        if not deal.is_offer:
            yield number, deal, move, rank, last_rank
        deal.play(move)
        number, last_rank = number + 1, rank if move.cards else last_rank


def _read_turns(rules: Rules, record: DealRecord, seats: Sequence[_Seat], place: Place) -> None:
    """An audit spends most of its time here, so all that lasts for a deal is packed before the first turn."""
    count, high, (match, leg, deal_number, _) = len(seats), rules.top_strength - 2, place
    after = [[(seat + step) % count for step in range(1, count)] for seat in range(count)]
    own_part = [bytes((own.version, min(deal_number, 20), own.title)) for own in seats]
    seen = [[bytes((other.title, _margin(own, other), other.standing)) for other in seats] for own in seats]
    bots, nobody = [seat.bot for seat in seats], bytes([_NONE] * 3)
    for number, deal, move, rank, beaten in _turns(rules, record, later_deal=deal_number > 0):
        seat = deal.to_move
        if (decisions := seats[seat].decisions) is None or (options := len(moves := deal.legal_moves())) == 1:
            continue
        held, counts, table, last = deal.rank_counts(seat), deal.counts, deal.table, deal.last_player
        rivals = [other for other in after[seat] if counts[other]]
        following, short, size = rivals[0], min(rivals, key=counts.__getitem__), len(move.cards)
        cheapest, least = deal.effect(moves[0]).strength, len(moves[0].cards)
        if table is None or last is None:
            table_size = beaten = last_cards = distance = 0
            last_bot, last_seen, whole_rank, whole_size = NOBODY, nobody, cheapest, held[cheapest]
        else:
            table_size, last_cards, distance = len(table.cards), counts[last], (seat - last) % count
            last_bot, last_seen, whole_rank, whole_size = (
                bots[last],
                seen[seat][last],
                held.find(least, cheapest),
                least,
            )
        rows, options = decisions.turns, options if options < _NONE else _NONE
        rows.data += own_part[seat] + last_seen + seen[seat][following]
        rows.data.extend(
            (
                distance,
                last_cards,
                counts[following],
                counts[short],
                seats[short].title,
                len(rivals),
                table_size,
                beaten,
                options,
                cheapest,
                held[cheapest],
                whole_rank & 0xFF,
                counts[seat],
                len(held) - held.count(0),
                sum(held[high:]),
                len(held.rstrip(b"\0")),
                size,
                rank,
                size == least and rank == cheapest,
                size == whole_size and rank == cheapest,
                size == whole_size and rank == (cheapest if whole_rank < 0 else whole_rank),
            )
        )
        rows.places.extend((match, leg, deal_number, number))
        rows.others.extend((last_bot, bots[following], bots[short]))
