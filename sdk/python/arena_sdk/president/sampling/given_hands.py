"""Hidden hands that an author names, checked against what a seat knows."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from arena_sdk.president.cards import Card, as_cards, format_cards
from arena_sdk.president.errors import PresidentError, quoted
from arena_sdk.president.ranking import Ranking
from arena_sdk.president.sampling.knowledge import Knowledge

Hands = Sequence[Iterable[Card] | str | None] | Mapping[int, Iterable[Card] | str]


def read_hands(hands: Hands, counts: Sequence[int]) -> dict[int, Counter[Card]]:
    """The hands that are named, by seat. Each must be whole."""
    if isinstance(hands, str) or not isinstance(hands, Iterable):
        raise TypeError(f"hands are a list with one for each seat, or a dict such as {{1: '3S'}}, not {quoted(hands)}")
    by_seat = hands if isinstance(hands, Mapping) else dict(enumerate(hands))
    if by_seat is not hands and len(by_seat) != len(counts):
        raise PresidentError(
            f"there are {len(counts)} seats but {len(by_seat)} hands: write None for one to be guessed"
        )
    named = {seat: Counter(as_cards(hand)) for seat, hand in by_seat.items() if hand is not None}
    for seat, hand in named.items():
        if seat not in range(len(counts)):
            raise PresidentError(f"the seats are 0 to {len(counts) - 1}, not {quoted(seat)}")
        if hand.total() != counts[seat]:
            raise PresidentError(
                f"seat {seat} holds {counts[seat]} card{'s' * (counts[seat] != 1)}, not {hand.total()}"
            )
    return named


def fix_hands(
    knowledge: Knowledge, ranking: Ranking, named: Mapping[int, Counter[Card]], unseen: Sequence[Card]
) -> None:
    """Add other seats' hands to `knowledge`, unless it rules them out."""
    if extra := sum(named.values(), Counter()) - Counter(unseen):
        raise PresidentError(f"these cards are named twice, played, your own or not in the deck: {_listed(extra)}")
    held = [named.get(seat, cards) for seat, cards in enumerate(knowledge.held)]
    spare = Counter(unseen) - sum(named.values(), Counter())
    for seat, certain in enumerate(knowledge.held):
        if missing := certain - named.get(seat, spare):
            raise PresidentError(
                f"seat {seat} is known to hold {_listed(missing)}, from the exchange or the first lead"
            )
    for seat, hand in named.items():
        if barred := Counter(card for card in hand - knowledge.held[seat] if card not in knowledge.possible[seat]):
            raise PresidentError(f"seat {seat} cannot hold {_listed(barred)}, after the exchange and the leads so far")
    for high, low, size in knowledge.splits:
        if high in named and low in named:
            best, worst = (
                sorted(map(ranking.unit.__getitem__, [*held[s].elements(), *knowledge.played[s]])) for s in (high, low)
            )
            if best[-size] < worst[-1] or worst[size - 1] > best[0]:
                raise PresidentError(f"after their exchange, seat {high} has the best cards and seat {low} the worst")
    knowledge.held = held


def _listed(cards: Counter[Card]) -> str:
    return format_cards(sorted(cards.elements()))
