"""Is every upload that was sent in time accepted on a crowded night, while play goes on?

python -m benchmarks.server.deadline_night [--spectators 500] [--uploads 100] [--seconds 90]

`arena serve` plays a ladder and a tournament of 1,000 entries in Docker, on two workers. One user keeps three
challenges waiting with a bot that thinks for 150 ms a move. Spectators poll both pages as their browsers
would, and a third of them are signed in. The deadline comes after so many seconds. The uploads are spread over its last
ten seconds, and a fifth as many follow in the two seconds after it. The night goes on for half as long again.
"""

import argparse
import asyncio
import json
import sqlite3
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from benchmarks.server.crowded_arena import TOURNAMENT, Account, Server, fill, serving

BOT = """import time
from arena_sdk import Bot, run

class Player(Bot):
    def play(self, view):
        until = time.process_time() + {seconds}
        while time.process_time() < until:
            pass
        return view.legal_moves[0]

run(Player())
# {name}
"""
POLL_SECONDS = 4
PATIENCE_SECONDS = 300


@dataclass
class Reply:
    status: int = 0
    """0 if there was no answer."""
    tag: str = ""
    body: bytes = b""
    sending_at: float = 0.0
    sent_at: float = 0.0
    seconds: float = 0.0


class Browser:
    """One kept connection. A library's client would take more of the machine than the server does."""

    def __init__(self, port: int, headers: dict[str, str]) -> None:
        self._port, self._headers = port, {"Host": "localhost", **headers}
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def ask(self, path: str, body: bytes | None = None, **headers: str) -> Reply:
        reply, reused = Reply(), self._streams is not None
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self._exchange(reply, path, body, {name.replace("_", "-"): v for name, v in headers.items()})
        except (OSError, asyncio.IncompleteReadError):
            self.close()
            # As a browser does when the server has closed a connection that was idle.
            return await self.ask(path, body, **headers) if reused and body is None else Reply(sent_at=reply.sent_at)
        if body is not None:
            self.close()
        return reply

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None

    async def _exchange(self, reply: Reply, path: str, body: bytes | None, headers: dict[str, str]) -> None:
        reader, writer = self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self._port)
        headers = {**self._headers, **headers, "Content-Length": str(len(body or b""))}
        lines = [f"{'GET' if body is None else 'POST'} {path} HTTP/1.1", *map(": ".join, headers.items()), "", ""]
        # It is small, so the kernel takes all of it at once.
        reply.sending_at = time.time()
        writer.write("\r\n".join(lines).encode() + (body or b""))
        reply.sent_at = time.time()
        status, *fields = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        answered = dict(field.split(": ", 1) for field in fields)
        reply.body = await reader.readexactly(int(answered.get("content-length", 0)))
        reply.status, reply.tag = int(status.split()[1]), answered.get("etag", "")
        reply.seconds = time.time() - reply.sent_at


class Night:
    def __init__(self, server: Server, database: Path) -> None:
        self.server, self.database = server, database
        self.polls: list[tuple[int, float]] = []
        self.challenges = Counter[int]()

    def sql(self, query: str, *values: object) -> list[tuple]:
        with closing(sqlite3.connect(self.database, timeout=PATIENCE_SECONDS)) as database, database:
            return database.execute(query, values).fetchall()

    def user(self, account: Account) -> Browser:
        return Browser(self.server.port, {"Authorization": f"Bearer {account.token}"})

    async def upload(self, account: Account, name: str, at: float = 0.0, thinking: float = 0.0) -> Reply:
        await asyncio.sleep(at - time.time())
        source = BOT.format(seconds=thinking, name=name).encode()
        return await self.user(account).ask(f"/api/v1/submissions?name={name}", source)

    async def enter_slow_bot(self, account: Account) -> None:
        assert (await self.upload(account, "sloth", thinking=0.15)).status == 202
        browser, until = self.user(account), time.time() + 2 * PATIENCE_SECONDS
        while not (found := json.loads((await browser.ask("/api/v1/bots/sloth/versions/1")).body))["done"]:
            assert time.time() < until, found
            await asyncio.sleep(1)
        assert found["accepted"], found

    async def challenge(self, account: Account) -> None:
        body = json.dumps({"bots": ["sloth"] * 4}).encode()
        while True:
            reply = await self.user(account).ask("/api/v1/challenges", body, Content_Type="application/json")
            self.challenges[reply.status] += 1
            await asyncio.sleep(0 if reply.status == 202 else 10)

    async def watch(self, path: str, account: Account | None, delay: float) -> None:
        cookie = {"Cookie": f"arena_session={account.session}"} if account else {}
        browser, tag = Browser(self.server.port, {"Accept": "text/html", "X-Refresh": "1", **cookie}), '""'
        await asyncio.sleep(delay)
        with closing(browser):
            while True:
                reply = await browser.ask(path, If_None_Match=tag)
                self.polls.append((reply.status, reply.seconds))
                tag = reply.tag or tag
                await asyncio.sleep(POLL_SECONDS)

    def finishes(self, purpose: str, start: float, end: float) -> list[float]:
        query = "SELECT finished_at FROM matches WHERE job_id > 0 AND purpose = ? ORDER BY id"
        moments = (datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp() for (text,) in self.sql(query, purpose))
        return [moment for moment in moments if start <= moment <= end]


async def run(night: Night, accounts: list[Account], spectators: int, uploads: int, seconds: float) -> bool:
    rng, (sloth, *others) = Random(1), accounts
    await night.enter_slow_bot(sloth)
    start, cpu = time.time(), night.server.cpu_seconds()
    deadline, end = start + seconds, start + 1.5 * seconds
    night.sql("UPDATE ladders SET deadline = ?", f"{datetime.fromtimestamp(deadline, UTC):%Y-%m-%d %H:%M:%S.%f}")
    crowd = [asyncio.create_task(night.challenge(sloth))]
    for number in range(spectators):
        path = f"/tournaments/{TOURNAMENT}" if number % 2 else "/ladders/main"
        account = others[number // 3] if number % 3 == 0 else None
        crowd.append(asyncio.create_task(night.watch(path, account, rng.uniform(0, POLL_SECONDS))))
    moments = [deadline - 0.05 - 9.95 * n / uploads for n in range(uploads)]
    moments += [deadline + 0.02 + 10 * n / uploads for n in range(uploads // 5)]
    replies = await asyncio.gather(*(night.upload(others[n], f"entry{n}", at) for n, at in enumerate(moments)))
    await asyncio.sleep(end - time.time())
    for task in crowd:
        task.cancel()
    end = time.time()
    print(f"the server's own process used {(night.server.cpu_seconds() - cpu) / (end - start):.2f} of a core")
    return report(night, replies, start, deadline, end)


def report(night: Night, uploads: list[Reply], start: float, deadline: float, end: float) -> bool:
    punctual = Counter(reply.status for reply in uploads if reply.sent_at <= deadline)
    late = Counter(reply.status for reply in uploads if reply.sending_at > deadline)
    polls, waits = Counter(status for status, _ in night.polls), [seconds for _, seconds in night.polls]
    answers = [reply.seconds for reply in uploads]
    stored = night.sql("SELECT count(*) FROM entries JOIN bots ON bots.id = bot_id WHERE name LIKE 'entry%'")[0][0]
    print(f"uploads sent in time, by status: {dict(punctual)}; sent late: {dict(late)}; on the ladder: {stored}")
    print(f"an upload's answer took {median(answers):.2f} s at the median, and {max(answers):.2f} s at most")
    print(f"polls by status: {dict(polls)}; challenges: {dict(night.challenges)}")
    if len(waits) > 1:
        print(
            f"a poll took {1_000 * median(waits):.0f} ms at the median, {1_000 * quantiles(waits, n=20)[-1]:.0f} at 95%"
        )
    moving = True
    for purpose in ("ladder", "tournament", "validation", "challenge"):
        finishes = night.finishes(purpose, start, end)
        before = sum(moment <= deadline - 10 for moment in finishes)
        gap = max(later - earlier for earlier, later in pairwise([start, *finishes, end]))
        pause = f", with a longest pause of {gap:.0f} s" if purpose in ("ladder", "tournament") else ""
        print(f"{purpose} matches: {before} before the rush and {len(finishes) - before} from then on{pause}")
        moving &= not pause or 0 < before < len(finishes)
    failures = [status for status in punctual + late + polls + night.challenges if not 200 <= status < 500]
    judged_right = set(punctual) == {202} and set(late) == {403} and punctual[202] <= stored <= len(uploads) - late[403]
    return judged_right and moving and not failures and "Traceback" not in night.server.log.read_text()


def main(entries: int, spectators: int, uploads: int, seconds: float) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        accounts = fill(folder, entries, 2 + max(2 * uploads, spectators // 3))
        with serving(folder, "-m", "arena", "serve", "--port", "0", "--workers", "2") as server:
            passed = asyncio.run(run(Night(server, folder / "arena.db"), accounts, spectators, uploads, seconds))
            if not passed:
                print(server.log.read_text()[-2_000:])
    print("target: all that was in time and nothing late, no 5xx, and play throughout:", "met" if passed else "missed")
    raise SystemExit(not passed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=1_000)
    parser.add_argument("--spectators", type=int, default=500)
    parser.add_argument("--uploads", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=90)
    main(**vars(parser.parse_args()))
