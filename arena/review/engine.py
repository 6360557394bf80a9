"""Reviews one bot's decisions in one match."""

from collections.abc import Iterator
from itertools import groupby, islice, takewhile
from random import Random

from arena.records.errors import ArenaError
from arena.records.replay import Replay
from arena.records.replay_export import export
from arena.records.review import Review, ReviewedDecision
from arena.review.budget import Budget, Progress
from arena.review.inquiry import Inquiry
from arena.review.kinds import kind_of, stage_of
from arena.review.models import Expert, Model, second_model
from arena_sdk.president import PASS, Move, Passed, Played, View, format_cards
from arena_sdk.replays import RecordedDecision, UnreadableReplayError, decisions

_DEALS_AT_ONCE = 50  # Deals that share their work. More would only take more memory.
_SURE = 2.5  # The standard errors by which a loss must exceed 0 to be confirmed.
_SMALLEST_MISTAKE = 0.05
_NATIVE_GUESSES = 4  # How many times as many guesses the second model makes in the native engine.


def review_match(
    replay: Replay,
    bot: int,
    *,
    seed: str = "",
    effort: float = 1.0,
    model: Model | None = None,
    most_deals: int | None = None,
    progress: Progress | None = None,
) -> Review:
    """The same arguments give the same review. Its time goes with `effort` and with the deals, up to `most_deals`.

    A loss is a mistake only if it is one under a second `model` too, which is by default the best at hand.
    `progress` is often given the work done and the work in all, and may raise an exception to cancel the review.
    Raises `ArenaError` if the replay breaks the rules.
    """
    played = [(at, number) for at, leg in enumerate(replay.legs) for number in range(len(leg.deals))]
    wanted = set(played[:most_deals])
    budget = Budget(replay.rules, len(wanted), effort, progress)
    by_deal = groupby(takewhile(lambda asked: _deal_of(asked) in wanted, _decisions(replay, bot)), key=_deal_of)
    found = []
    while batch := [list(deal) for _, deal in islice(by_deal, _DEALS_AT_ONCE)]:
        inquiries = [(asked, _inquiry(asked, f"{seed}/{nth}")) for deal in batch for nth, asked in enumerate(deal)]
        budget.spend([inquiry for _, inquiry in inquiries if inquiry.gains], len(batch))
        for asked, inquiry in inquiries:
            found.append(_finding(asked, inquiry, model or second_model(asked.view), effort))
            budget.advance(0)
    found.sort(key=lambda decision: -decision.loss)
    return Review(bot=bot, deals=len(wanted), complete=len(wanted) == len(played), decisions=tuple(found))


def _decisions(replay: Replay, bot: int) -> Iterator[RecordedDecision]:
    try:
        yield from decisions(export(replay), bot)
    except UnreadableReplayError as error:
        raise ArenaError(str(error)) from None


def _deal_of(asked: RecordedDecision) -> tuple[int, int]:
    return asked.leg, asked.deal


def _inquiry(asked: RecordedDecision, seed: str) -> Inquiry:
    choice = asked.answer if isinstance(asked.answer, Move) else Move(asked.answer) if asked.answer else PASS
    return Inquiry(asked.view, choice, Random(f"{seed}/{asked.leg}/{asked.deal}"))


def _finding(asked: RecordedDecision, inquiry: Inquiry, second: Model, effort: float) -> ReviewedDecision:
    view, played = inquiry.view, inquiry.played
    best, loss, error = inquiry.conclusion()
    effort *= _NATIVE_GUESSES if isinstance(second, Expert) else 1
    return ReviewedDecision(
        leg=asked.leg,
        deal=asked.deal,
        move=None if view.kind == "exchange" else asked.move,
        turns_before=sum(isinstance(event, Played | Passed) for event in view.history),
        question=view.kind,
        seat=view.seat,
        title=view.titles[view.seat] if view.titles else None,
        stage=stage_of(view),
        hand=format_cards(view.hand),
        counts=view.counts,
        table=view.table.text if view.table else None,
        played=_text(view, played),
        best=_text(view, best),
        loss=round(loss, 3),
        margin=round(1.96 * error, 3),
        confirmed=loss >= max(_SMALLEST_MISTAKE, _SURE * error) and inquiry.also_loses_under(second, effort),
        kind=kind_of(view, played),
        better=None if best is played else kind_of(view, best),
    )


def _text(view: View, choice: Move) -> str:
    return "decline" if view.kind == "offer" and choice.is_pass else choice.text
