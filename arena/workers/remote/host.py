"""The machine that a worker runs on: its sandbox and its disk."""

import shutil
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from arena.records.errors import PlatformError
from arena.records.program import SandboxKind
from arena.sandbox import Sandbox, SandboxSettings, open_sandbox
from arena.sandbox.doctor import require_isolation
from arena.workers.remote.cache import Cache

_TEST_ROUNDS = 5


def speed_test_ms() -> float:
    """The CPU time of a fixed piece of Python, at its best, since a busy machine slows some rounds down."""
    times = []
    for _ in range(_TEST_ROUNDS):
        started, counts = time.thread_time(), dict[int, int]()
        for number in range(300_000):
            key = number * number % 1_009
            counts[key] = counts.get(key, 0) + 1
        times.append(time.thread_time() - started)
    return max(1.0, 1_000 * min(times))


@dataclass(frozen=True)
class Host:
    kind: SandboxKind
    own_settings: SandboxSettings
    state_dir: Path
    cache: Cache
    min_free_mb: int

    def settings(self, servers: SandboxSettings) -> SandboxSettings:
        """The server's, so that all workers build alike, but for the keys that this machine sets itself."""
        return servers.model_copy(
            update={key: getattr(self.own_settings, key) for key in self.own_settings.model_fields_set}
        )

    def check(self, servers: SandboxSettings) -> str:
        """Raise `ArenaError` or `OSError` if bots cannot run here now. Returns the architecture that they run on."""
        self.state_dir.mkdir(parents=True, exist_ok=True)
        if (free_mb := shutil.disk_usage(self.state_dir).free // 2**20) < self.min_free_mb:
            raise PlatformError(
                f"The worker's disk is full: {free_mb:,} MB are free, and it needs {self.min_free_mb:,}."
            )
        with self._open(servers) as sandbox:
            require_isolation(sandbox)
            return sandbox.architecture()

    def trim(self, servers: SandboxSettings, in_use: Collection[str]) -> None:
        with self._open(servers) as sandbox:
            self.cache.trim(in_use, sandbox.uninstall)

    def _open(self, servers: SandboxSettings) -> Sandbox:
        return open_sandbox(self.kind, self.settings(servers), self.state_dir)
