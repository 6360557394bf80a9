"""What does a view cost the server when it has been asked for before?

python -m benchmarks.server.repeated_views [--entries 1000] [--seconds 3]

The figures are the server's CPU time for each request, with no scheduler running. "Another member" is a signed-in
viewer who was not answered since the last change. "After a change" follows a commit that does not touch the tournament,
and "after its match" follows one of its own results.
"""

import argparse
import http.client
import itertools
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.server.crowded_arena import TOURNAMENT, Server, fill, serving

SITE_ALONE = """
import gc
from arena.service.home import Home
from arena.web.app import create_app
from arena.web.server import http_server, listen
server, listener = http_server(create_app(Home.default())), listen("127.0.0.1", 0)
print("http://127.0.0.1:%d" % listener.getsockname()[1])
gc.freeze()
server.run(sockets=[listener])
"""
VIEWS = {
    "leaderboard": "/ladders/main",
    "tournament page": f"/tournaments/{TOURNAMENT}",
    "tournament JSON": f"/api/v1/tournaments/{TOURNAMENT}",
}
MEMBERS = 400
CHANGE = "UPDATE ladders SET matches = matches + 1;"
RESULT = """
INSERT INTO matches (job_id, purpose, tournament_id, finished_at, deals, faulted, annulled, secret)
    SELECT -max(id) - 1, 'tournament', 1, max(finished_at), 40, 0, 0, 0 FROM matches;
INSERT INTO seats (match_id, position, bot_id, version_id, points, presidents, scums)
    SELECT (SELECT max(id) FROM matches), position, bot_id, version_id, points, 10, 10 FROM seats WHERE match_id = 1;
UPDATE fixtures SET match_id = (SELECT max(id) FROM matches)
    WHERE id = (SELECT min(id) FROM fixtures WHERE match_id IS NULL);
"""


class Viewer:
    def __init__(self, server: Server, folder: Path, sessions: list[str]) -> None:
        self._server, self._database, self._sessions = server, folder / "arena.db", sessions
        self._connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=600)
        self.size = 0

    def get(self, path: str, headers: dict[str, str]) -> str:
        self._connection.request("GET", path, headers={"Accept": "text/html", **headers})
        response = self._connection.getresponse()
        self.size = len(response.read()) or self.size
        assert response.status in (200, 304), response.status
        return response.headers.get("etag", '""')

    def commit(self, script: str) -> None:
        with closing(sqlite3.connect(self._database)) as database:
            database.executescript(f"BEGIN; {script} COMMIT;")

    def cases(self, path: str) -> dict[str, Callable[[], object]]:
        self._connection.close()
        tag, sessions = self.get(path, {}), itertools.cycle(self._sessions)
        return {
            "repeated": lambda: self.get(path, {}),
            "polled with its tag": lambda: self.get(path, {"If-None-Match": tag}),
            "another member": lambda: self.get(path, {"Cookie": f"arena_session={next(sessions)}"}),
            "after a change": lambda: (self.commit(CHANGE), self.get(path, {})),
            **({"after its match": lambda: (self.commit(RESULT), self.get(path, {}))} if TOURNAMENT in path else {}),
        }

    def milliseconds(self, ask: Callable[[], object], seconds: float) -> float:
        # It has been idle, and the server may have closed it.
        self._connection.close()
        before, until, count = self._server.cpu_seconds(), time.monotonic() + seconds, 0
        while count < 2 or (time.monotonic() < until and count < MEMBERS):
            ask()
            count += 1
        return 1_000 * (self._server.cpu_seconds() - before) / count


def main(entries: int, seconds: float) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sessions = [account.session for account in fill(folder, entries, min(entries, MEMBERS))]
        with serving(folder, "-c", SITE_ALONE) as server:
            viewer = Viewer(server, folder, sessions)
            for view, path in VIEWS.items():
                cases = viewer.cases(path)
                print(f"The {view}, of {viewer.size / 1_024:.0f} KB, in CPU ms for each view")
                for case, ask in cases.items():
                    print(f"  {case:30}{viewer.milliseconds(ask, seconds):9.1f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=1_000)
    parser.add_argument("--seconds", type=float, default=3, help="for each figure")
    main(**vars(parser.parse_args()))
