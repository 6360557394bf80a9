"""Writes a readable two-deal leg for each preset. To renew the files: `python -m tests.sdk.president.playthrough`."""

from pathlib import Path
from random import Random

from arena_sdk.president import PRESETS, Leg, events, format_cards, title
from arena_sdk.seeds import shuffles

FOLDER = Path(__file__).with_name("playthroughs")


def playthrough(preset):
    rules, random = PRESETS[preset], Random(preset)
    leg, lines = Leg(rules, shuffles(preset, rules, 2)), [repr(rules)]
    while True:
        lines += [line for event in leg.take_events(None) for line in describe(event, leg)]
        decision = leg.decision
        if decision is None:
            return "\n".join([*lines, f"Points by player: {leg.points}", ""])
        if decision.kind == "exchange":
            leg.give(decision.hand[: decision.give])
            continue
        moves = decision.legal_moves
        # Mostly a weak move, with as many cards as that rank has. `random()` is the same in every Python.
        move = max(moves[: 1 + int(random.random() ** 2 * 5)], key=lambda move: len(move.cards))
        declines = decision.kind == "offer" and random.random() < 0.3
        choice = "declines" if declines else f"{'out of turn ' * (decision.kind == 'offer')}{move}"
        lines.append(f"  {decision.seat}: {choice}" + f"   of {', '.join(map(str, moves))}" * (len(moves) > 1))
        if declines:
            leg.decline()
        else:
            leg.play(move)


def describe(event, leg):
    match event:
        case events.DealStarted(number=number, players=players, dealer=dealer):
            yield f"\nDeal {number + 1}: seat {dealer} deals"
            for seat, hand in enumerate(leg.deals[number].dealt):
                yield f"  seat {seat}, player {players[seat]}: {format_cards(hand)}"
        case events.CardsGiven(giver, receiver):
            gift = next(gift for gift in leg.deals[-1].exchange if gift.giver == giver)
            yield f"Seat {giver} gives seat {receiver} {format_cards(gift.cards)}"
        case events.PlayStarted(leader) | events.Cleared(leader):
            yield f"Seat {leader} leads"
        case events.Skipped(seat):
            yield f"  seat {seat} is skipped"
        case events.Revolution(reversed):
            yield f"  the order is {'reversed' if reversed else 'restored'}"
        case events.WentOut(seat, place):
            yield f"  seat {seat} is out as {title(place, leg.rules.players)}"
        case events.DealEnded(finish):
            yield f"Finish: {list(finish)}"


if __name__ == "__main__":
    for name in PRESETS:
        (FOLDER / f"{name}.txt").write_text(playthrough(name), encoding="utf-8")
