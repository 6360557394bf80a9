"""How many bytes does a stored replay take for each deal?

Each preset plays a default match among randomised bots, so that no two legs repeat. Every decision is then given a
random think time up to the move limit, which is the worst case for compression, and every bot a hash.
"""

import asyncio
import secrets
import sys
from random import Random

from arena.records import replay_file
from arena.records.match import Entrant, MatchSpec
from arena.referee.in_process import InProcessSeat
from arena.referee.match import play_match
from arena.referee.seat import Answer, Request
from arena_sdk import Bot, Move, Rules, View
from arena_sdk.president import PRESETS

TARGET = 300


class Varied(Bot):
    def play(self, view: View) -> Move:
        return view.random.choice(view.legal_moves[:3])


def bytes_a_deal(rules: Rules, *, slow: bool, mirror: bool = True) -> float:
    luck = Random(0)

    class Thinker(InProcessSeat):
        async def ask(self, request: Request) -> Answer:
            return (await super().ask(request))._replace(think_ms=luck.randrange(200 if slow else 2))

    entrants = tuple(Entrant(name=f"bot-{bot}", digest=secrets.token_hex(32)) for bot in range(rules.players))
    spec = MatchSpec(rules=rules, entrants=entrants, seed="size", mirror=mirror)
    seats = dict.fromkeys(range(rules.players), lambda: Thinker(Varied()))
    replay = asyncio.run(play_match(spec, None, seats=seats)).replay
    return len(replay_file.encode(replay)) / sum(len(leg.deals) for leg in replay.legs)


def main() -> int:
    print(f"Bytes a deal, header included (at most {TARGET} for a match)")
    print(f"{'':<12}{'quick bots':>12}{'slow bots':>12}{'slow, one leg':>16}")
    largest = 0.0
    for name, rules in PRESETS.items():
        quick, slow = bytes_a_deal(rules, slow=False), bytes_a_deal(rules, slow=True)
        print(f"{name:<12}{quick:>12.0f}{slow:>12.0f}{bytes_a_deal(rules, slow=True, mirror=False):>16.0f}")
        largest = max(largest, slow)
    return 0 if largest <= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
