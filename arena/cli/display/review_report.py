"""The reviews of one bot's matches, in words or as JSON."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from arena.cli.display.output import print_table, say
from arena.cli.display.reports import fault_line
from arena.records.replay import Replay
from arena.records.review import CAVEAT, Review, ReviewedDecision
from arena.records.text import counted
from arena.referee.playback import place
from arena.review.totals import Total, totals
from arena_sdk.president import Move, Rules
from arena_sdk.president.explanation import five_card_kind


class ReviewedMatch(NamedTuple):
    source: str
    replay: Replay
    reviews: Sequence[Review]
    """One for each copy of the bot."""
    page: str
    """The address of the viewer, with the marks."""

    def link(self, review: Review, at: ReviewedDecision) -> str:
        return self.page + review.fragment(at)


def review_json(matches: Sequence[ReviewedMatch]) -> dict[str, Any]:
    reviews = [review for match in matches for review in match.reviews]
    decisions = [
        {"replay": match.source, "bot": review.bot} | decision.model_dump() | {"link": match.link(review, decision)}
        for match, review, decision in _worst_first(matches)
    ]
    return {
        "caveat": CAVEAT,
        "deals": sum(review.deals for review in reviews),
        "loss": round(sum(mistake.loss for review in reviews for mistake in review.mistakes), 3),
        "totals": totals(reviews)._asdict(),
        "decisions": decisions,
    }


def print_review(matches: Sequence[ReviewedMatch], worst: int) -> None:
    reviews = [review for match in matches for review in match.reviews]
    names = " and ".join(dict.fromkeys(match.replay.bots[review.bot] for match in matches for review in match.reviews))
    deals, decisions = sum(review.deals for review in reviews), _worst_first(matches)
    mistakes = [each for each in decisions if each[2].confirmed]
    say(f"{names} made {counted(len(decisions), 'decision')} in {counted(deals, 'deal')}.", "bold")
    if mistakes:
        loss = sum(mistake.loss for _, _, mistake in mistakes) / deals
        say(f"{counted(len(mistakes), 'mistake')} cost about {loss:.2f} points a deal.", "bold")
        for number, (match, review, mistake) in enumerate(mistakes[:worst], 1):
            _print_mistake(number, match, review, mistake, with_source=len(matches) > 1)
        say()
        sums = totals(reviews)
        _print_totals("Title", sums.title, deals)
        _print_totals("Stage", sums.stage, deals)
        _print_totals("Kind of decision", [total for total in sums.kind if total.mistakes], deals, with_better=True)
    elif decisions:
        say("No mistake could be told from noise. A higher --effort, or more matches, may find some.")
    for match in matches:
        for fault in match.replay.faults:
            name = match.replay.bots[fault.bot]
            say(f"{match.source} was cut short by a fault of {name}: {fault_line(fault)}", "yellow")
    say(CAVEAT, "dim")


def _worst_first(matches: Sequence[ReviewedMatch]) -> list[tuple[ReviewedMatch, Review, ReviewedDecision]]:
    found = [(match, review, each) for match in matches for review in match.reviews for each in review.decisions]
    return sorted(found, key=lambda each: -each[2].loss)


def _print_mistake(
    number: int, match: ReviewedMatch, review: Review, mistake: ReviewedDecision, *, with_source: bool
) -> None:
    rules = match.replay.rules
    where = place(mistake.leg, mistake.deal, mistake.move)
    where = f"{match.source}, {where}" if with_source else where
    title = f", as {mistake.title}" if mistake.title else ""
    say(f"\n{number:>2}. Lost {mistake.loss:.2f} ± {mistake.margin:.2f} in {where}{title}: {mistake.kind}", "bold")
    if mistake.question == "exchange":
        choice = f"it gave back {mistake.played}. Better: {mistake.best}"
    else:
        table = f"on {_named(rules, mistake.table)}" if mistake.table else "on the lead"
        made = {"pass": "passed", "decline": "declined"}.get(mistake.played)
        choice = (
            f"{table}, it {made or f'played {_named(rules, mistake.played)}'}. Better: {_named(rules, mistake.best)}"
        )
    others = [*mistake.counts[mistake.seat + 1 :], *mistake.counts[: mistake.seat]]
    say(f"    Holding {mistake.hand} against {'/'.join(map(str, others))} cards, {choice}")
    say(f"    {match.link(review, mistake)}", "dim")


def _named(rules: Rules, move: str) -> str:
    kind = "" if move == "decline" else five_card_kind(rules, Move.parse(move))
    return f"{move} ({kind})" if kind else move


def _print_totals(heading: str, sums: Sequence[Total], deals: int, *, with_better: bool = False) -> None:
    columns = [heading, ">Decisions", ">Mistakes", ">Points lost a deal", "Mostly better"][: 4 + with_better]
    rows = [(each.name, each.decisions, each.mistakes, f"{each.loss / deals:.2f}", _better(each)) for each in sums]
    print_table(columns, [row[: len(columns)] for row in rows])


def _better(total: Total) -> str | None:
    return f"another {total.better}" if total.better == total.name else total.better
