"""Reviews one bot's decisions in one match."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from random import Random
from typing import NamedTuple

from arena.records.replay import Replay
from arena.records.review import Review, ReviewedDecision
from arena.referee.playback import Playback
from arena.review.budget import Budget, Progress
from arena.review.inquiry import Inquiry
from arena.review.kinds import kind_of, stage_of
from arena_sdk.president import PASS, Move, Observer, Passed, Played, View, format_cards

_DEALS_AT_ONCE = 50
_SURE = 2.5  # The standard errors by which a loss must exceed 0 to be confirmed.
_SMALLEST_MISTAKE = 0.05


class _Question(NamedTuple):
    leg: int
    move: int
    view: View
    answer: Move


def review_match(
    replay: Replay,
    bot: int,
    *,
    seed: str = "",
    effort: float = 1.0,
    most_deals: int | None = None,
    progress: Progress | None = None,
) -> Review:
    """The same arguments give the same review. Its time goes with `effort` and with the deals, up to `most_deals`.

    `progress` is often given the work done and the work in all, and may raise an exception to cancel the review.
    Raises `ArenaError` if the replay breaks the rules.
    """
    played = sum(len(leg.deals) for leg in replay.legs)
    deals = played if most_deals is None else min(played, most_deals)
    wanted = [(at, number) for at, leg in enumerate(replay.legs) for number in range(len(leg.deals))][:deals]
    budget = Budget(replay.rules, deals, effort, progress)
    by_deal = groupby(_questions(replay, bot, wanted), key=lambda asked: (asked.leg, asked.view.deal_number))
    decisions = []
    while batch := [list(questions) for _, questions in islice(by_deal, _DEALS_AT_ONCE)]:
        inquiries = [
            (asked, Inquiry(asked.view, asked.answer, Random(f"{seed}/{asked.leg}/{asked.view.deal_number}/{number}")))
            for questions in batch
            for number, asked in enumerate(questions)
        ]
        budget.spend([inquiry for _, inquiry in inquiries if inquiry.gains], len(batch))
        decisions += [_finding(asked, inquiry) for asked, inquiry in inquiries]
    decisions.sort(key=lambda decision: -decision.loss)
    return Review(bot=bot, deals=deals, complete=deals == played, decisions=tuple(decisions))


def _questions(replay: Replay, bot: int, wanted: Sequence[tuple[int, int]]) -> Iterator[_Question]:
    for leg in sorted({leg for leg, _ in wanted}):
        observer = Observer(replay.rules)
        for step in Playback(replay, leg, follow=bot):
            if (leg, step.deal) > wanted[-1]:
                return
            if step.request and step.answer:
                observer.see(step.request.events)
                choice = step.answer.choice
                answer = choice if isinstance(choice, Move) else Move(choice) if choice else PASS
                yield _Question(leg, step.move, observer.view(step.decision.kind), answer)


def _finding(asked: _Question, inquiry: Inquiry) -> ReviewedDecision:
    view, played = asked.view, asked.answer
    best, loss, error = played, 0.0, 0.0
    if inquiry.proven:
        best, loss = inquiry.proven, 1.0
    elif inquiry.gains and (gain := inquiry.gains[inquiry.best]).mean > 0:
        best, loss, error = inquiry.best, gain.mean, gain.error
    return ReviewedDecision(
        leg=asked.leg,
        deal=view.deal_number,
        move=None if view.kind == "exchange" else asked.move,
        turns_before=sum(isinstance(event, Played | Passed) for event in view.history),
        question=view.kind,
        seat=view.seat,
        title=view.titles[view.seat] if view.titles else None,
        stage=stage_of(view),
        hand=format_cards(view.hand),
        table=view.table.text if view.table else None,
        played=_text(view, played),
        best=_text(view, best),
        loss=round(loss, 3),
        margin=round(1.96 * error, 3),
        confirmed=loss >= max(_SMALLEST_MISTAKE, _SURE * error),
        kind=kind_of(view, played),
        better=None if best is played else kind_of(view, best),
    )


def _text(view: View, choice: Move) -> str:
    return "decline" if view.kind == "offer" and choice.is_pass else choice.text
