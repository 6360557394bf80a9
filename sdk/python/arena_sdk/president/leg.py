"""A run of deals from one seating: dealing, exchanges, reseating, and what each player is told."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from arena_sdk.president.cards import Card, as_cards, as_hands, format_cards
from arena_sdk.president.deal import Deal
from arena_sdk.president.errors import IllegalMoveError, PresidentError
from arena_sdk.president.events import CardsGiven, DealStarted, Event, Played, PlayStarted
from arena_sdk.president.moves import Move, as_move
from arena_sdk.president.rules import Rules, as_rules, ranking_of


class Decision(NamedTuple):
    """The question that a leg is waiting on, with nothing in it that the seat could not see."""

    kind: Literal["turn", "offer", "exchange"]
    seat: int
    player: int
    """The seat that this player had in the first deal."""
    hand: tuple[Card, ...]
    """Worst first."""
    legal_moves: Sequence[Move]
    table: Move | None
    counts: tuple[int, ...]
    give: int
    """How many cards to give back in an exchange."""

    @property
    def is_forced(self) -> bool:
        """Whether this is a turn with one legal move."""
        return self.kind == "turn" and len(self.legal_moves) == 1


@dataclass(slots=True)
class DealLog:
    """One deal so far, with every card shown. Tuples go by seat."""

    players: tuple[int, ...]
    dealer: int
    places: tuple[int, ...]
    """From the last deal; empty in the first."""
    dealt: tuple[tuple[Card, ...], ...]
    exchange: list[CardsGiven] = field(default_factory=list)
    hands: tuple[tuple[Card, ...], ...] = ()
    """After the exchange; empty until play begins."""
    leader: int | None = None
    moves: list[str] = field(default_factory=list)
    """As in a trace. A `SEAT: decline` is added together with the move that needs it, just before it."""
    finish: tuple[int, ...] = ()


class Leg:
    """One deal for each of `shuffles`. Answer `decision` with `play`, `decline` or `give` until it is None.

    An illegal answer raises `IllegalMoveError` and changes nothing. Forced turns are decisions too; an exchange with
    no choice is not.
    """

    def __init__(self, rules: Rules | str, shuffles: Iterable[Sequence[Card] | str]) -> None:
        self.rules = rules = as_rules(rules)
        self.deals: list[DealLog] = []
        """The deals that have begun."""
        self.points = [0] * rules.players
        """By player."""
        self._shuffles = map(as_cards, shuffles)
        self._deck = rules.deck()
        self._ranking = ranking_of(rules)
        self._events: list[Event] = []
        self._told: dict[int | None, int] = {}
        self._told_seat: dict[int | None, int | None] = {}
        self._last_secret = 0
        """The index of the latest event that is not the same for everyone."""
        self._hands: list[list[Card]] = []
        self._trades: list[tuple[int, int, int]] = []
        self._deal: Deal | None = None
        self._declined: dict[int, Deal] = {}
        self._begin()

    @staticmethod
    def from_hands(
        rules: Rules | str,
        dealt: Iterable[Sequence[Sequence[Card] | str]],
        *,
        after: tuple[Sequence[int], Sequence[int]] | None = None,
    ) -> "Leg":
        """A leg from each deal's hands as they were dealt, by seat, as a replay holds them.

        Hands that no shuffle could give raise `PresidentError` when their deal begins. To start part-way through
        a leg, give the `players` and the `finish` of the deal before as `after`.
        """
        return _RedealtLeg(as_rules(rules), list(map(as_hands, dealt)), after)

    def _begin(self) -> None:
        self._start_deal(tuple(range(self.rules.players)), ())

    @property
    def is_over(self) -> bool:
        return self._deal is None and not self._trades

    @property
    def turn(self) -> int | None:
        """The seat of `decision` if that is a turn. It is much quicker."""
        deal = self._deal
        return None if deal is None or deal.is_offer else deal.to_move

    @property
    def decision(self) -> Decision | None:
        if self._deal is not None:
            return self._decision_in(self._deal, self._deal.legal_moves())
        if not self._trades:
            return None
        seat, _, count = self._trades[0]
        counts = tuple(map(len, self._hands))
        return Decision(
            "exchange", seat, self.deals[-1].players[seat], tuple(self._hands[seat]), (), None, counts, count
        )

    def next_choice(self) -> Decision | None:
        """Play any forced turns, and give the `decision` that follows them."""
        while (deal := self._deal) is not None:
            moves = deal.legal_moves()
            if len(moves) > 1 or deal.is_offer:
                return self._decision_in(deal, moves)
            self.play(moves[0])
        return self.decision

    def _decision_in(self, deal: Deal, moves: Sequence[Move]) -> Decision:
        seat = deal.to_move
        kind: Literal["turn", "offer"] = "offer" if deal.is_offer else "turn"
        return Decision(kind, seat, self.deals[-1].players[seat], deal.hand(seat), moves, deal.table, deal.counts, 0)

    def hand(self, seat: int) -> tuple[Card, ...]:
        """What a seat of the current deal holds now, worst first."""
        return self._deal.hand(seat) if self._deal else tuple(self._hands[seat])

    def take_events(self, player: int | None) -> list[Event]:
        """What a player, or with None a spectator, has seen since the last such call."""
        told = self._told.get(player, 0)
        events = self._events[told:]
        self._told[player] = len(self._events)
        if told > self._last_secret:
            return events
        for index, event in enumerate(events):
            if type(event) is DealStarted and player is not None:
                seat = self._told_seat[player] = event.players.index(player)
                events[index] = replace(event, seat=seat, hand=self.deals[event.number].dealt[seat])
            elif type(event) is CardsGiven and self._told_seat.get(player) not in (event.giver, event.receiver):
                events[index] = replace(event, cards=())
        return events

    def play(self, move: Move | str) -> None:
        """Answer a turn, or take an offer."""
        move = move if type(move) is Move else as_move(move)
        deal, told = self._deal or self._deal_in_play(), len(self._events)
        log, seat = self.deals[-1], deal.to_move
        deal.play(move)
        recorded = event.move if type(event := self._events[told]) is Played else move
        if self._declined:
            if seat in self._declined and self._declined[seat].is_legal(recorded):
                log.moves.append(f"{seat}: decline")
            self._declined.clear()
        log.moves.append(f"{seat}: {recorded.text}")
        if deal.is_over:
            self._end_deal(deal)

    def decline(self) -> None:
        """Turn down an offer."""
        deal = self._deal_in_play()
        offer = deal.copy()
        deal.decline()
        self._declined[offer.to_move] = offer

    def give(self, cards: Iterable[Card] | str) -> None:
        """Answer an exchange."""
        if not self._trades:
            raise IllegalMoveError("no cards are to be given now")
        upper, lower, count = self._trades[0]
        cards = as_cards(cards)
        if len(cards) != count:
            raise IllegalMoveError(f"the exchange needs {count} card{'s' * (count != 1)} back, not {len(cards)}")
        missing = Counter(cards) - Counter(self._hands[upper])
        if missing:
            raise IllegalMoveError(f"seat {upper} does not hold {format_cards(missing.elements())}")
        self._hand_over(upper, lower, cards)
        del self._trades[0]
        self._exchange()

    def _deal_in_play(self) -> Deal:
        if self._deal is None:
            raise IllegalMoveError("cards must be given back first" if self._trades else "the leg is over")
        return self._deal

    def _start_deal(self, players: tuple[int, ...], places: tuple[int, ...]) -> None:
        shuffle = next(self._shuffles, None)
        if shuffle is None:
            return
        if sorted(shuffle) != self._deck:
            raise PresidentError(f"the cards of deal {len(self.deals)} are not the deck of these rules")
        seats = len(players)
        dealer = places.index(0 if self.rules.dealer == "president" else seats - 1) if places else seats - 1
        hands = self._share_out(shuffle, players, dealer)
        self._hands = [self._ranking.worst_first(hand) for hand in hands]
        self._add_secret(DealStarted(len(self.deals), None, players, dealer, tuple(map(len, hands)), places, ()))
        self.deals.append(DealLog(players, dealer, places, tuple(map(tuple, self._hands))))
        pairs = enumerate(self.rules.exchange if places else ())
        self._trades = [(places.index(top), places.index(seats - 1 - top), count) for top, count in pairs if count]
        self._exchange()

    def _share_out(self, shuffle: Sequence[Card], players: Sequence[int], dealer: int) -> Sequence[Sequence[Card]]:
        # The even share goes by player, so that a mirrored leg deals the same hands whoever has won.
        share = len(shuffle) // len(players)
        hands = [list(shuffle[player * share : (player + 1) * share]) for player in players]
        for step, spare in enumerate(shuffle[len(players) * share :], start=1):
            hands[(dealer + step) % len(players)].append(spare)
        return hands

    def _exchange(self) -> None:
        """Trade until a seat has a choice to make, or else begin play."""
        while self._trades:
            upper, lower, count = self._trades[0]
            if self.rules.communism:
                best = self._hands[upper][-count:]
                self._hand_over(lower, upper, self._hands[lower][:count])
                self._hand_over(upper, lower, best)
            else:
                self._hand_over(lower, upper, self._hands[lower][-count:])
                if self.rules.exchange_return == "any":
                    return
                self._hand_over(upper, lower, self._hands[upper][:count])
            del self._trades[0]
        log = self.deals[-1]
        log.hands, log.leader = tuple(map(tuple, self._hands)), self._leader(log)
        self._events.append(PlayStarted(log.leader))
        self._deal = Deal(self.rules, log.hands, log.leader, events=self._events, later_deal=bool(log.places))

    def _hand_over(self, giver: int, receiver: int, cards: Sequence[Card]) -> None:
        gift = CardsGiven(giver, receiver, len(cards), tuple(self._ranking.worst_first(cards)))
        for card in cards:
            self._hands[giver].remove(card)
        self._hands[receiver] = self._ranking.worst_first([*self._hands[receiver], *cards])
        self._add_secret(gift)
        self.deals[-1].exchange.append(gift)

    def _add_secret(self, event: DealStarted | CardsGiven) -> None:
        self._last_secret = len(self._events)
        self._events.append(event)

    def _leader(self, log: DealLog) -> int:
        seats = self.rules.players
        rule = self.rules.later_lead if log.places else self.rules.first_lead
        if rule in ("president", "scum"):
            return log.places.index(0 if rule == "president" else seats - 1)
        from_left = [(log.dealer + step) % seats for step in range(1, seats + 1)]
        return next(seat for seat in from_left if rule == "left-of-dealer" or Card(rule) in self._hands[seat])

    def _end_deal(self, deal: Deal) -> None:
        log, seats = self.deals[-1], range(self.rules.players)
        log.finish = deal.finish
        for player, points in zip(log.players, deal.points, strict=True):
            self.points[player] += points
        self._deal, self._hands = None, [list(deal.hand(seat)) for seat in seats]
        self._deal_after(log.players, deal.finish)

    def _deal_after(self, players: Sequence[int], finish: Sequence[int]) -> None:
        seats = range(self.rules.players)
        if self.rules.reseat:
            self._start_deal(tuple(players[seat] for seat in finish), tuple(seats))
        else:
            self._start_deal(tuple(players), tuple(finish.index(seat) for seat in seats))


class _RedealtLeg(Leg):
    def __init__(
        self, rules: Rules, dealt: Sequence[Sequence[Sequence[Card]]], after: tuple[Sequence[int], Sequence[int]] | None
    ) -> None:
        self._dealt, self._after = dealt, after
        super().__init__(rules, ([card for hand in hands for card in hand] for hands in dealt))

    def _begin(self) -> None:
        if self._after:
            self._deal_after(*self._after)
        else:
            super()._begin()

    def _share_out(self, shuffle: Sequence[Card], players: Sequence[int], dealer: int) -> Sequence[Sequence[Card]]:
        hands = self._dealt[len(self.deals)]
        sizes = [len(hand) for hand in super()._share_out(shuffle, players, dealer)]
        if [len(hand) for hand in hands] != sizes:
            raise PresidentError(f"the hands of deal {len(self.deals)} must have {sizes} cards")
        return hands
