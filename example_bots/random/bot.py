"""Plays any legal move, passes included, with equal chance."""

from arena_sdk import Bot, Move, View, run


class Random(Bot):
    def play(self, view: View) -> Move:
        return view.random.choice(view.legal_moves)


if __name__ == "__main__":
    run(Random())
