"""Views for a bot's tests, written in card notation."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Literal

from arena_sdk.answers import Reply, reply_of
from arena_sdk.bot import Bot
from arena_sdk.hooks import Hooks
from arena_sdk.president import (
    Card,
    Deal,
    DealStarted,
    Event,
    IllegalMoveError,
    Move,
    Played,
    PlayStarted,
    PresidentError,
    Revolution,
    Rules,
    View,
    format_cards,
    parse_listed_move,
)
from arena_sdk.president.cards import as_cards, as_hands
from arena_sdk.president.moves import as_move
from arena_sdk.president.observer import staged_view
from arena_sdk.president.rulebook import rulebook_for
from arena_sdk.president.rules import as_rules, lead_card
from arena_sdk.president.tracing import play_listed_move

__all__ = ["ask", "view_after", "view_of"]


def ask(bot: Bot, view: View, count: int | None = None) -> Reply:
    """A new bot's answer to a view: a move, the `count` cards that it gives back, or None if it declines an offer.

    Its hooks are called as in a leg that stops at this decision. By default it gives back as many cards as it received.
    """
    if isinstance(bot, type):
        raise TypeError(f"ask needs a bot and not its class, as in ask({bot.__name__}(), view)")
    with closing(Hooks(bot)) as hooks:
        hooks.start(view.rules, view.deals, view.random)
        for history in (*view.past_deals, view.history):
            hooks.see(history)
        return reply_of(bot, view, (len(view.received) or 1) if count is None else count)


def view_of(
    hand: str | Iterable[Card],
    table: str | Move | None = None,
    *,
    rules: Rules | str = "classic",
    counts: Sequence[int] | None = None,
    played: str | Iterable[Card] = "",
    reversed: bool = False,
    kind: Literal["turn", "offer", "exchange"] = "turn",
    seed: int = 0,
    move_ms: float | None = None,
) -> View:
    """The view of seat 0 with `hand`, when the last seat has just led `table`, or else on its own lead.

    `played` are cards from earlier tricks, and `reversed` says that a revolution is in force. `counts` has every
    seat's number of cards, this one's first; by default the others share the unseen cards evenly. A lead with nothing
    `played` is the first of a leg, which matters under `lead_card_played`.
    """
    rules = as_rules(rules, len(counts) if counts else None)
    own, earlier = as_cards(hand), as_cards(played)
    plays = _plays(rules, as_move(table), reversed) if table else [Revolution(True)] * reversed
    on_table = [card for event in plays if type(event) is Played for card in event.move.cards]
    unseen = len(_rest_of_deck(rules, [*own, *earlier, *on_table]))
    others = rules.players - 1
    sizes = list(counts or [len(own), *[(unseen + seat) // others for seat in range(others)]])
    if not own or sizes[0] != len(own):
        raise PresidentError(f"the hand must hold cards, and counts must start with their number ({len(own)})")
    if min(sizes) < 0 or not 0 < sum(sizes[1:]) <= unseen:
        raise PresidentError(f"the other seats must hold from 1 to {unseen} cards between them, not {sizes[1:]}")
    sizes[-1] += len(on_table)
    start = DealStarted(0, 0, tuple(range(rules.players)), others, tuple(sizes), (), own)
    if not (plays or earlier) and kind == "turn":
        plays = _first_lead(rules, 0, own)
    return _checked(staged_view(rules, [start, *plays], earlier, kind, seed, move_ms))


def view_after(
    hands: Sequence[str | Iterable[Card]],
    moves: Iterable[str] = (),
    *,
    rules: Rules | str = "classic",
    leader: int = 0,
    seed: int = 0,
    move_ms: float | None = None,
) -> View:
    """The view of the seat that decides next, after `moves` such as `"0: 3S"` from these `hands`, as in a trace.

    Cards that are in no hand count as played.
    """
    hands = as_hands(hands)
    rules = as_rules(rules, len(hands))
    events: list[Event] = []
    deal = Deal(rules, hands, leader, events=events)
    dealt, counts = [deal.hand(seat) for seat in range(rules.players)], deal.counts
    events += _first_lead(rules, leader, dealt[leader])
    for move in [moves] if isinstance(moves, str) and moves else moves:
        try:
            play_listed_move(deal, *parse_listed_move(move))
        except IllegalMoveError as error:
            raise IllegalMoveError(f"{move!r}: {error}") from None
    if deal.is_over:
        raise PresidentError("the deal is over after these moves, so no seat has a view")
    seats = tuple(range(rules.players))
    start = DealStarted(0, deal.to_move, seats, seats[leader - 1], counts, (), dealt[deal.to_move])
    earlier = _rest_of_deck(rules, [card for hand in dealt for card in hand])
    return staged_view(rules, [start, *events], earlier, "offer" if deal.is_offer else "turn", seed, move_ms)


def _rest_of_deck(rules: Rules, cards: Sequence[Card]) -> tuple[Card, ...]:
    deck, named = Counter(rules.deck()), Counter(cards)
    if named - deck:
        raise PresidentError(f"the deck of these rules has too few of {format_cards(named - deck)}")
    return tuple((deck - named).elements())


def _plays(rules: Rules, table: Move, reversed: bool) -> list[Event]:
    """The events that leave `table` to be beaten, in the order asked for."""
    if table.is_pass:
        raise PresidentError("the table is a play to beat; leave it out for a lead")
    _rest_of_deck(rules, table.cards)
    effect = rulebook_for(rules).leads[reversed].judge(table).effect
    if effect.clears:
        raise PresidentError(f"{table} clears the trick at once, so it is never left to be beaten")
    before = [Revolution(True)] * (reversed != effect.reverses)
    return [*before, Played(rules.players - 1, effect.move), *[Revolution(reversed)] * effect.reverses]


def _first_lead(rules: Rules, leader: int, hand: Sequence[Card]) -> list[Event]:
    """The event that binds a leader to play the card that chose it, if the rules do that and it holds the card."""
    return [PlayStarted(leader)] if rules.lead_card_played and lead_card(rules, later_deal=False) in hand else []


def _checked(view: View) -> View:
    if view.kind == "offer" and not view.legal_moves:
        raise PresidentError("this hand has no play out of turn here, so it would get no offer")
    return view
