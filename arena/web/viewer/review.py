"""A finished match, with the mistakes that reviews of it found."""

from collections.abc import Sequence

from arena.records.replay import Replay
from arena.records.review import CAVEAT, Review
from arena.web.viewer.outline import Json
from arena.web.viewer.replay import Notes, ReplayTimeline

_SHOWN = {"leg", "deal", "turns_before", "question", "seat", "title", "played", "best", "loss", "margin"}


class ReviewedTimeline(ReplayTimeline):
    def __init__(self, replay: Replay, notes: Notes | None = None, reviews: Sequence[Review] = ()) -> None:
        super().__init__(replay, notes)
        self._reviews = reviews

    def outline(self) -> Json:
        return super().outline() | ({"review": self._review()} if self._reviews else {})

    def _review(self) -> Json:
        marks = [
            mistake.model_dump(include=_SHOWN) | {"bot": review.bot}
            for review in self._reviews
            for mistake in review.mistakes
        ]
        return {
            "caveat": CAVEAT,
            "decisions": sum(len(review.decisions) for review in self._reviews),
            "only_deals": min((review.deals for review in self._reviews if not review.complete), default=None),
            "marks": sorted(marks, key=lambda mark: -mark["loss"]),
        }
