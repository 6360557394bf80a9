"""A replay as one HTML file that needs no server."""

import base64
import gzip
import json
from collections.abc import Sequence

from arena.records.replay import Replay
from arena.records.review import Review
from arena.web.viewer.outline import Json
from arena.web.viewer.review import ReviewedTimeline
from arena.web.viewer.standalone import standalone_page


def export_html(replay: Replay, reviews: Sequence[Review] = ()) -> str:
    """The page is made to be passed on, so it holds no private notes."""
    return standalone_page(replay, packed=packed_match(replay, reviews))


def packed_match(replay: Replay, reviews: Sequence[Review] = ()) -> str:
    """The whole match, as the viewer reads it from its own page."""
    timeline = ReviewedTimeline(replay, reviews=reviews)
    outline = timeline.outline()
    lines = [_packed(outline), *(_packed(timeline.deal(index)) for index in range(len(outline["deals"])))]
    return "\n".join(lines)


def _packed(value: Json) -> str:
    text = json.dumps(value, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
