"""A running match as a spectator sees it."""

from collections import OrderedDict
from collections.abc import Sequence
from threading import Lock

from arena.records.errors import NotFoundError
from arena.referee.public import PublicEvent
from arena.service.live import LiveMatches
from arena.web.viewer.outline import Json, deal_outline, match_outline
from arena.web.viewer.script import DealScript, empty_table
from arena_sdk.president import Rules

_WATCHED_MATCHES_KEPT = 16


class LiveTimeline:
    """It is built from public events alone, so it has no hidden card to give away."""

    def __init__(self, events: Sequence[PublicEvent]) -> None:
        self._match = events[0].data
        self._rules = Rules.from_dict(self._match["rules"])
        self._result = events[-1].data if events[-1].kind == "match_ended" else None
        self._deals: list[list[PublicEvent]] = []
        leg_with_no_deal = None
        for event in events:
            if event.kind == "leg_started":
                leg_with_no_deal = event
            elif event.kind == "deal_started":
                self._deals.append([event])
                leg_with_no_deal = None
            elif event.kind not in ("match_started", "match_ended"):
                self._deals[-1].append(event)
        if self._result and leg_with_no_deal:
            self._deals.append([leg_with_no_deal])

    def outline(self) -> Json:
        deals = [
            deal_outline(first.leg, first.deal, first.data.get("players", ()), last.data.get("finish", ()))
            for first, last in ((events[0], events[-1]) for events in self._deals)
        ]
        outline = match_outline(self._rules, self._match["bots"], self._match["legs"], self._match["deals"], deals)
        if self._result:
            outline.update(running=False, points=self._result["points"], faults=self._result["faults"])
        return outline

    def deal(self, index: int) -> Json:
        if not 0 <= index < len(self._deals):
            raise NotFoundError("The match has not reached that deal.")
        first, *events = self._deals[index]
        dealt = first.kind == "deal_started"
        script = DealScript(self._rules, first.data, {}) if dealt else empty_table(self._rules)
        for event in events:
            script.add(event.kind, event.data)
        if self._result and self._result["faults"] and index == len(self._deals) - 1:
            script.fault(self._result["faults"])
        return script.to_json()


class WatchedMatches:
    """Holds on to what people are watching, as bots finish a match long before it has all been shown."""

    def __init__(self, live: LiveMatches) -> None:
        self._live = live
        self._lock = Lock()
        self._kept: OrderedDict[int, tuple[PublicEvent, LiveTimeline]] = OrderedDict()

    def timeline(self, job_id: int) -> LiveTimeline | None:
        events = self._live.events(job_id)
        with self._lock:
            if events and (job_id not in self._kept or self._kept[job_id][0] is not events[-1]):
                self._kept[job_id] = (events[-1], LiveTimeline(events))
            if job_id not in self._kept:
                return None
            self._kept.move_to_end(job_id)
            if len(self._kept) > _WATCHED_MATCHES_KEPT:
                self._kept.popitem(last=False)
            return self._kept[job_id][1]
