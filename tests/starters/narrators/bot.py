"""Says in a note what it sees, as main.rs beside it does."""

import math

from arena_sdk import PASS, Bot, run


def listed(cards):
    return f"[{', '.join(map(str, cards))}]"


class Narrator(Bot):
    def play(self, view):
        place = (view.deal_number, view.deals, view.seat, list(view.players), list(view.counts), len(view.history))
        flags = f"{view.reversed} {math.isfinite(view.time_left) and view.bank > 0}".lower()
        seats = (-1 if view.last_player is None else view.last_player, list(view.waiting), list(view.scores))
        past, sample = [len(events) for events in view.past_deals], view.sample()
        known = f"{seats} {past} {listed(view.given)} {listed(view.received)} {listed(sample.legal_moves()[:9])}"
        view.note(f"{known} {place} {view.table or PASS} {listed(view.played)} {listed(view.unseen)} {flags}")
        return view.legal_moves[len(view.history) % len(view.legal_moves)]

    interject = play


if __name__ == "__main__":
    run(Narrator())
