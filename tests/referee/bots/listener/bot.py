"""Prints each call that it gets. An argument makes one of its hooks fail."""

import sys

from arena_sdk import ListeningBot, run


class Listener(ListeningBot):
    def __init__(self, say=print, flaw=""):
        self.say, self.flaw = say, flaw

    def on_start(self, setup):
        self.say(f"start {setup.rules.players} {setup.deals} {setup.random.random()}")
        self.events = 0
        assert self.flaw != "start"

    def on_event(self, event):
        self.events += 1
        assert self.flaw != "event"

    def play(self, view):
        assert self.events == sum(map(len, (*view.past_deals, view.history)))
        return view.legal_moves[0]

    def on_deal_end(self, result):
        self.say(
            f"deal {result.number} {result.seat} {result.place} {result.points} {len(result.history)} {self.events}"
        )

    def on_close(self):
        self.say("close")
        assert self.flaw != "close"
        while self.flaw == "linger":
            pass


if __name__ == "__main__":
    run(Listener(print, *sys.argv[1:]))
