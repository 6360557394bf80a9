"""One hand of play, from the first lead to the last place. This is the simulator too."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar

from arena_sdk.notebook import pictures
from arena_sdk.president.cards import JOKER, Card, as_hands, format_cards
from arena_sdk.president.effects import Effect
from arena_sdk.president.endings import counted_order
from arena_sdk.president.errors import IllegalMoveError, PresidentError, quoted
from arena_sdk.president.events import DealEnded, Event
from arena_sdk.president.moves import PASS, Move, as_move
from arena_sdk.president.rulebook import Step, rulebook_for
from arena_sdk.president.rules import Rules, as_rules, lead_card
from arena_sdk.president.simulation.origin import Origin
from arena_sdk.president.trick import Trick

if TYPE_CHECKING:
    from arena_sdk.president.simulation.views import Histories
    from arena_sdk.president.view import View

_ONLY_PASS = (PASS,)


class Deal(Trick):
    """A deal with every hand known. `hands` are as after the exchange, each as cards or as text.

    `rules` may be a preset's name, which is then fitted to the number of hands.
    Until `is_over`, seat `to_move` must `play` one of `legal_moves()`. If `is_offer`, it may `decline` instead.
    What happens is added to the list `events`, if one is given; a copy adds nothing to it.
    Under `lead_card_played`, a leader that holds the `first_lead` card must play it; in a `later_deal`, `later_lead`'s.
    """

    __slots__ = ("_hands", "_histories", "_moves", "_offered", "_origin", "is_offer")

    # A view is built on a deal, so this module cannot import one. The package supplies `view_of_deal`.
    _view_for: ClassVar[Callable[["Deal", int | None, Random | None, float | None], "View"]]

    def __init__(
        self,
        rules: Rules | str,
        hands: Sequence[Iterable[Card] | str],
        leader: int = 0,
        *,
        events: list[Event] | None = None,
        later_deal: bool = False,
    ) -> None:
        cards = as_hands(hands)
        if not isinstance(rules, Rules):
            rules = as_rules(rules, len(cards))
        book = rulebook_for(rules)
        _check_hands(rules, cards, leader)
        super().__init__(book, [len(hand) for hand in cards], leader)
        self._hands = [book.ranking.pack(hand) for hand in cards]
        bound = rules.lead_card_played and (card := lead_card(rules, later_deal=later_deal)) in cards[leader]
        if bound:
            self._target = book.first_lead(card)
        self._events = events
        self._offered = 0
        self.is_offer = False
        """Whether `to_move` is being offered a play out of turn."""
        self._moves: list[Move | None] = []
        self._histories: Histories | None = None
        first = object.__new__(Trick)
        self._copy_to(first)
        self._origin = Origin(first, self._hands[:], False, None, bound and not later_deal)

    def hand(self, seat: int) -> tuple[Card, ...]:
        """A seat's cards, worst first in the order without revolution."""
        return self._book.ranking.unpack(self._hands[seat])

    def rank_counts(self, seat: int) -> bytes:
        """How many cards a seat holds of each strength, in the order in force. It is much quicker than `hand`."""
        return self._book.ranking.rank_counts(self._hands[seat], self._target.pile.reversed)

    def unseen_counts(self, seat: int) -> bytes:
        """The same for all the other hands together, which a seat that counts cards would know."""
        return self._book.ranking.rank_counts(sum(self._hands) - self._hands[seat], self._target.pile.reversed)

    def copy(self) -> "Deal":
        """An independent deal in the same position."""
        twin = _deal_from(self, self._hands[:])
        twin._offered, twin.is_offer = self._offered, self.is_offer
        twin._origin, twin._moves = self._origin, self._moves[:]
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, Any]) -> "Deal":
        twin = self.copy()
        # Within a copy of its owner, such as a `Leg`, it adds to the copy of the list of events.
        twin._events = memo.get(id(self._events)) if self._events is not None else None
        return twin

    def view(self, seat: int | None = None, *, random: Random | None = None, move_ms: float | None = None) -> "View":
        """What a seat can see, by default `to_move`, so that a bot can choose its move. Other seats have no moves."""
        return self._view_for(seat, random, move_ms)

    def legal_moves(self) -> Sequence[Move]:
        """What `to_move` may play, weakest first, with `PASS` last where it is allowed. An offer has no pass.

        In Big Two they come by size, and then weakest first.
        """
        target = self._target
        hand = self._hands[self.to_move]
        if self.is_offer or self.is_over:
            return () if self.is_over else target.offers(hand)
        if not target.sets_only:
            moves = target.plays(hand)
        elif hand & target.in_turn.mask:
            moves = target.in_turn.moves(hand)
        else:
            return _ONLY_PASS
        if not target.is_lead:
            moves.append(PASS)
        return moves

    def leads(self, seat: int) -> list[Effect]:
        """Every play that a seat could lead with the cards that it holds now, for planning how to be rid of them."""
        lead = self._book.leads[self._target.pile.reversed]
        return [lead.step(move).effect for move in lead.plays(self._hands[seat])]

    def is_legal(self, move: Move | str) -> bool:
        """Whether `play` would accept a move, which need not be one of `legal_moves()`."""
        move = as_move(move)
        if not move.cards:
            return not (self._target.is_lead or self.is_offer or self.is_over)
        try:
            self.effect(move)
        except IllegalMoveError:
            return False
        return True

    def effect(self, move: Move | str) -> Effect:
        """What a play by `to_move` would do. Raises `IllegalMoveError` as `play` does, and for a pass."""
        if type(move) is not Move:
            move = as_move(move)
        step = self._target.steps.get(move.text)
        if step is None or self.is_offer or self.is_over or (self._hands[self.to_move] - step.cards) & step.veto:
            step = self._judge(move)
        return step.effect

    def play(self, move: Move | str) -> None:
        """Make a move for `to_move`. Raises `IllegalMoveError`, and then changes nothing."""
        if type(move) is not Move:
            move = as_move(move)
        if not move.cards:
            if self._target.is_lead or self.is_offer or self.is_over:
                raise IllegalMoveError(self._why_no_pass())
            self._moves.append(move)
            self._pass()
            return
        seat, hands = self.to_move, self._hands
        step = self._target.steps.get(move.text)
        if step is None or self.is_offer or self.is_over or (rest := hands[seat] - step.cards) & step.veto:
            step = self._judge(move)
            rest = hands[seat] - step.cards
        hands[seat] = rest
        self._moves.append(move)
        self._put(seat, step, self.is_offer)
        if not rest:
            self._go_out(seat, step.effect.demotes)
            if self._ends():
                return
        if step.plain and not self.is_offer:
            self._move_on(seat)
        elif step.effect.clears:
            self.is_offer = False
            self._clear()
        else:
            self._offered = self._holders & ~self._locked & ~(1 << seat)
            self._next_offer()

    def decline(self) -> None:
        """Turn down an offer. This is not a pass."""
        if not self.is_offer:
            raise IllegalMoveError("there is no offer to decline")
        self._moves.append(None)
        self._next_offer()

    def _judge(self, move: Move) -> Step:
        if self.is_over:
            raise IllegalMoveError("the deal is over")
        if not move.cards:
            raise IllegalMoveError("a pass is not a play")
        target, hand, ranking = self._target, self._hands[self.to_move], self._book.ranking
        # Packing is only safe for a few copies of a card, as in any move that has been listed.
        if move.text not in self._book.catalogue.settled or (hand - ranking.pack(move.cards)) & ranking.borrowed:
            missing = Counter(move.cards) - Counter(ranking.unpack(hand))
            if missing:
                raise IllegalMoveError(f"seat {self.to_move} does not hold {_some(missing)}")
        bombs = self.rules.lead_bomb or not target.is_lead or target.step(target.plays(hand)[0]).effect.is_bomb
        return target.judge(move, out_of_turn=self.is_offer, bombs=bombs)

    def _why_no_pass(self) -> str:
        if self.is_over:
            return "the deal is over"
        return "an offer is taken or declined, not passed" if self.is_offer else "the leader may not pass"

    def _next_offer(self) -> None:
        """Make the next offer that the last play is owed. After the last one, the trick goes on."""
        target, following = self._target, self._book.next_in[self._last]
        while self._offered and target.offer_mask:
            seat = following[self._offered]
            self._offered ^= 1 << seat
            if target.offers(self._hands[seat]):
                self.to_move, self.is_offer = seat, True
                return
        self.is_offer = False
        if self._top and self._top.effect.skips and self._waiting:
            self._skip(following[self._waiting])
        self._move_on(self._last)

    def _ends(self) -> bool:
        """End the deal if the seat that just went out was the last that it needed."""
        if self.rules.ending != "play-out":
            rest = counted_order(self.rules, [self.hand(seat) for seat in range(self.rules.players)], self._last)
        elif self._holders & self._holders - 1:
            return False
        else:
            rest = [self._holders.bit_length() - 1]
        self._finish = (*self._out, *rest, *self._demoted)
        self.is_over, self.is_offer = True, False
        if self._events is not None:
            self._events.append(DealEnded(self._finish, self.points))
        return True

    def _repr_html_(self) -> str:
        rows: list[Sequence[object]] = []
        for seat, place in enumerate(self.places):
            held = pictures.cards(format_cards(self.hand(seat))) if place is None else f"Out, in place {place + 1}"
            rows.append((f"Seat {seat}" + " ▶" * (seat == self.to_move and not self.is_over), held))
        if self.is_over:
            return pictures.table("The deal is over", (), rows)
        rows.append(("To beat", pictures.cards(self.table) if self.table else "Nothing: it leads"))
        return pictures.table(f"Seat {self.to_move} to move" + ", in a revolution" * self.reversed, (), rows)

    def __repr__(self) -> str:
        hands = " / ".join(format_cards(self.hand(seat)) or "-" for seat in range(self.rules.players))
        state = f"finish {list(self.finish)}" if self.is_over else f"seat {self.to_move} on {self.table or 'lead'}"
        return f"<Deal {hands}; {state}>"


def _deal_from(trick: Trick, hands: list[int]) -> Deal:
    deal = object.__new__(Deal)
    trick._copy_to(deal)
    deal._hands, deal._histories = hands, None
    return deal


def resume(origin: Origin) -> Deal:
    """The deal at the point that a seat has followed it to."""
    trick, hands = origin.trick, origin.hands[:]
    deal = _deal_from(trick, hands)
    deal.is_offer, deal._offered, deal._origin, deal._moves = origin.offer, 0, origin, []
    if origin.offer:
        # The seats between the player and this one have had their offers.
        seat = (trick.to_move + 1) % len(hands)
        while seat != trick._last:
            deal._offered |= 1 << seat & trick._holders & ~trick._locked
            seat = (seat + 1) % len(hands)
    return deal


def _some(cards: Counter[Card]) -> str:
    listed = sorted(cards.elements())
    return format_cards(listed[:8]) + (" ..." if len(listed) > 8 else "")


def _check_hands(rules: Rules, hands: Sequence[Sequence[Card]], leader: int) -> None:
    if len(hands) != rules.players:
        raise PresidentError(f"these rules are for {rules.players} players, but there are {len(hands)} hands")
    if type(leader) is not int or not 0 <= leader < rules.players:
        raise PresidentError(f"the leader must be a seat from 0 to {rules.players - 1}, not {quoted(leader)}")
    for seat, hand in enumerate(hands):
        if not hand:
            raise PresidentError(f"the hand of seat {seat} is empty")
    held = Counter([card for hand in hands for card in hand])
    if JOKER in held or max(held.values()) > rules.decks:
        extra = held - Counter(rules.deck())
        if extra:
            deck = f"decks = {rules.decks}, jokers = {rules.jokers}"
            raise PresidentError(f"the hands hold more than the deck has ({deck}): {_some(extra)}")
