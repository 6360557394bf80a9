"""Answers with the weakest legal move, and leads all that it has of its lowest rank."""

from arena_sdk import Bot, Move, View, run


class Greedy(Bot):
    def play(self, view: View) -> Move:
        weakest = view.legal_moves[0]
        if view.table is not None:
            return weakest
        natural = [effect for effect in map(view.effect, view.legal_moves) if not effect.wilds]
        lowest_sets = [e.move for e in natural if e.strength == natural[0].strength and not e.is_sequence]
        return lowest_sets[-1] if lowest_sets else weakest


if __name__ == "__main__":
    run(Greedy())
