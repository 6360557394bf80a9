"""Always plays the weakest legal move."""

from arena_sdk import Bot, Move, View, run


class Lowest(Bot):
    def play(self, view: View) -> Move:
        return view.legal_moves[0]


if __name__ == "__main__":
    run(Lowest())
