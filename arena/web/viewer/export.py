"""A replay as one HTML file that needs no server."""

import base64
import gzip
import json

from arena.records.replay import Replay
from arena.web.viewer.outline import Json
from arena.web.viewer.replay import ReplayTimeline
from arena.web.viewer.standalone import standalone_page


def export_html(replay: Replay) -> str:
    """The page is made to be passed on, so it holds no private notes."""
    timeline = ReplayTimeline(replay)
    outline = timeline.outline()
    lines = [_packed(outline), *(_packed(timeline.deal(index)) for index in range(len(outline["deals"])))]
    return standalone_page(replay, packed="\n".join(lines))


def _packed(value: Json) -> str:
    text = json.dumps(value, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
