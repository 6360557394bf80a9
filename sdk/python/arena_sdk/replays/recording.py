"""A leg's deals as a replay holds them, and a replay in an author's own program."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from arena_sdk.president import DealLog, Leg, format_cards
from arena_sdk.replays import file


class Recording:
    """The time that each answer took, which a `Leg` does not keep. `seating` gives each player's bot."""

    def __init__(self, leg: Leg, seating: Sequence[int]) -> None:
        self._leg, self._seating = leg, seating
        self._think_ms: defaultdict[int, dict[int, int]] = defaultdict(dict)
        self._aside_ms: defaultdict[int, list[int]] = defaultdict(list)

    def note(self, deal: int, was_move: bool, think_ms: int) -> None:
        """The leg has just taken an answer in this deal: a move, or else a gift or the refusal of an offer."""
        if not was_move:
            self._aside_ms[deal].append(think_ms)
        elif think_ms:
            self._think_ms[deal][len(self._leg.deals[deal].moves) - 1] = think_ms

    def deals(self) -> list[dict[str, Any]]:
        return [self._deal(number, log) for number, log in enumerate(self._leg.deals)]

    def _deal(self, number: int, log: DealLog) -> dict[str, Any]:
        think_ms = [0] * len(log.moves)
        for move, cost in self._think_ms[number].items():
            think_ms[move] = cost
        return {
            "players": [self._seating[player] for player in log.players],
            "dealt": list(map(format_cards, log.dealt)),
            "exchange": [
                {"giver": g.giver, "receiver": g.receiver, "cards": format_cards(g.cards)} for g in log.exchange
            ],
            "hands": list(map(format_cards, log.hands)),
            "leader": log.leader,
            "moves": log.moves,
            "finish": log.finish,
            "think_ms": think_ms,
            "aside_ms": self._aside_ms[number],
        }


@dataclass(frozen=True, repr=False)
class Replay:
    """A match. As the value of a notebook's cell, it shows the viewer."""

    data: bytes
    """The bytes of its `.replay` file."""

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        with Path(path).open("rb") as opened:
            data = opened.read(file.MAX_FILE_BYTES + 1)
        file.unpack(data)
        return cls(data)

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(self.data)

    def _repr_html_(self) -> str:
        from arena_sdk.notebook.viewer import viewer_frame

        return viewer_frame(self.data)

    def __repr__(self) -> str:
        return f"<Replay of {' v '.join(file.parse(file.unpack(self.data))['bots'])}>"
