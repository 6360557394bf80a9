"""Draws the hidden hands so that they agree with a seat's `Knowledge`. Cards are held here as their packed units."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from arena_sdk.president.cards import Card
from arena_sdk.president.errors import PresidentError
from arena_sdk.president.ranking import Ranking
from arena_sdk.president.sampling.knowledge import Knowledge, Split

_ATTEMPTS = 2000
_SWAPS = 40


class Sampler:
    """Where at most one hand is restricted and there is no `Split`, every deal that fits is equally likely."""

    def __init__(
        self, ranking: Ranking, knowledge: Knowledge, unseen: Sequence[Card], counts: Sequence[int], seat: int
    ) -> None:
        unit = ranking.unit
        held = [Counter() if other == seat else cards for other, cards in enumerate(knowledge.held)]
        self._pool = [unit[card] for card in (Counter(unseen) - sum(held, Counter())).elements()]
        self._needs = [0 if other == seat else counts[other] - cards.total() for other, cards in enumerate(held)]
        self._held = [ranking.pack(cards.elements()) for cards in held]
        self._possible = [{unit[card] for card in cards}.intersection(self._pool) for cards in knowledge.possible]
        self._fixed = [
            [unit[card] for card in (*cards.elements(), *played)]
            for cards, played in zip(held, knowledge.played, strict=True)
        ]
        self._splits = knowledge.splits
        hidden = sorted((s for s, need in enumerate(self._needs) if need), key=lambda s: len(self._possible[s]))
        self._restricted = [s for s in hidden if len(self._possible[s]) < len(set(self._pool))]
        self._free = [s for s in hidden if s not in self._restricted]

    def draw(self, random: Random) -> list[int]:
        """A packed hand for each seat; the asking seat's is empty."""
        for _ in range(_ATTEMPTS):
            hands = self._share_out(random)
            if hands is not None and (not self._splits or self._repair(hands, random)):
                return [held + sum(hand) for held, hand in zip(self._held, hands, strict=True)]
        raise PresidentError("no hidden hands agree with this view")

    def _share_out(self, random: Random) -> list[list[int]] | None:
        draw = random.random
        pool = sorted(self._pool, key=lambda _: draw())
        hands: list[list[int]] = [[] for _ in self._needs]
        for seat in self._restricted:
            possible, need = self._possible[seat], self._needs[seat]
            hand = hands[seat] = [card for card in pool if card in possible][:need]
            if len(hand) < need:
                return None
            for card in hand:
                pool.remove(card)
            # What the seat could not take would otherwise gather at the front.
            pool.sort(key=lambda _: draw())
        for seat in self._free:
            hands[seat], pool = pool[: self._needs[seat]], pool[self._needs[seat] :]
        return hands

    def _repair(self, hands: list[list[int]], random: Random) -> bool:
        """Swap cards until every split holds."""
        for _ in range(_SWAPS):
            if not any(self._mend(hands, split, way, random) for split in self._splits for way in (1, -1)):
                return True
        return False

    def _mend(self, hands: list[list[int]], split: Split, way: int, random: Random) -> bool:
        """If the best cards (`way` 1) or the worst (-1) are not where they must be, try a swap and return True."""
        owner, rival = (split.high, split.low) if way > 0 else (split.low, split.high)
        bar = sorted([way * card for card in hands[owner] + self._fixed[owner]])[-split.size]
        peak = max([way * card for card in hands[rival] + self._fixed[rival]])
        if peak <= bar:
            return False
        if way * peak in hands[rival]:
            seat, leaving = rival, [way * peak]
            wanted = {card for card in self._possible[seat] if way * card < peak}
        else:
            seat, leaving = owner, [card for card in hands[owner] if way * card < peak]
            wanted = {card for card in self._possible[seat] if way * card >= peak}
        if leaving:
            card = random.choice(leaving)
            others = [other for other in range(len(hands)) if other != seat and card in self._possible[other]]
            offers = [(other, index) for other in others for index, held in enumerate(hands[other]) if held in wanted]
            if offers:
                other, index = random.choice(offers)
                hands[seat][hands[seat].index(card)], hands[other][index] = hands[other][index], card
        return True
