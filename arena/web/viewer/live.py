"""A running match as a spectator sees it."""

from collections import OrderedDict
from threading import Lock

from arena.records.errors import NotFoundError
from arena.service.live import LiveMatch, LiveMatches
from arena.store.memo import Memo
from arena.web.viewer.outline import Json, deal_outline, match_outline
from arena.web.viewer.script import DealScript, empty_table
from arena_sdk.president import Rules

_WATCHED_MATCHES_KEPT = 16
_DEALS_KEPT = 8


class LiveTimeline:
    """It is built from public events alone, so it has no hidden card to give away."""

    def __init__(self, match: LiveMatch) -> None:
        self.match = match
        self._rules = Rules.from_dict(match.start["rules"])
        self._scripts = Memo(_DEALS_KEPT)

    def outline(self, since: int = 0) -> Json:
        """Its `deals` leave out the first `since`."""
        # The result is read first, so that it never comes without the last deal.
        start, result = self.match.start, self.match.result
        deals = [deal_outline(each.leg, each.number, each.players, each.finish) for each in self.match.summaries(since)]
        outline = match_outline(self._rules, start["bots"], start["legs"], start["deals"], deals)
        if result:
            outline.update(running=False, points=result["points"], faults=result["faults"])
        return outline

    def deal(self, index: int) -> Json:
        if not 0 <= index < self.match.deals:
            raise NotFoundError("The match has not reached that deal.")
        return self._scripts.get(index, lambda: self._script(index), lambda: self._version(index))

    def _version(self, index: int) -> int | None:
        """Only the latest deal can still change."""
        return self.match.events if index == self.match.deals - 1 else None

    def _script(self, index: int) -> Json:
        result = self.match.result
        (first, start), *events = self.match.deal(index)
        script = DealScript(self._rules, start, {}) if first == "deal_started" else empty_table(self._rules)
        for kind, data in events:
            script.add(kind, data)
        if result and result["faults"] and index == self.match.deals - 1:
            script.fault(result["faults"])
        return script.to_json()


class WatchedMatches:
    """Holds on to what people are watching, as bots finish a match long before it has all been shown."""

    def __init__(self, live: LiveMatches) -> None:
        self._live = live
        self._lock = Lock()
        self._kept: OrderedDict[int, LiveTimeline] = OrderedDict()

    def timeline(self, job_id: int) -> LiveTimeline | None:
        match = self._live.match(job_id)
        with self._lock:
            if match and (job_id not in self._kept or self._kept[job_id].match is not match):
                self._kept[job_id] = LiveTimeline(match)
            if job_id not in self._kept:
                return None
            self._kept.move_to_end(job_id)
            if len(self._kept) > _WATCHED_MATCHES_KEPT:
                self._kept.popitem(last=False)
            return self._kept[job_id]
