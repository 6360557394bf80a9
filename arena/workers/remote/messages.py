"""The JSON between a worker and its server. Both must be of one release, so it may change in the next."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from arena.records.base import Record
from arena.records.jobs import Outcome, Task
from arena.records.program import SandboxKind
from arena.referee.public import PublicEvent
from arena.sandbox import SandboxSettings

PREFIX = "/cluster/v1"
RELEASE_HEADER = "Arena-Release"
MOST_SLOTS = 1_024
LARGEST_JOB_ID = 2**31 - 1

RandomId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]
"""The worker chooses its own id and its leases', so that it can repeat a request whose answer was lost."""

WorkerState = Literal["starting", "ready", "paused", "draining", "stopped"]


class Heartbeat(Record):
    host: str = Field(max_length=255)
    slots: int = Field(ge=1, le=MOST_SLOTS)
    sandbox: SandboxKind
    state: WorkerState
    problem: str | None = Field(max_length=2_000)
    leases: tuple[RandomId, ...] = Field(max_length=MOST_SLOTS)
    architecture: str | None = Field(default=None, max_length=32)
    test_ms: float | None = Field(default=None, gt=0, lt=10**9)
    """The CPU time that it needs for a fixed test. Like `architecture`, it is unknown until it has checked its host."""


class HeartbeatReply(Record):
    """The answer to a heartbeat."""

    name: str
    heartbeat_seconds: float
    too_slow: str | None = None
    """Why it is given no jobs."""
    sandbox: SandboxSettings


class Claim(Record):
    worker: RandomId
    job: int = Field(ge=1, le=LARGEST_JOB_ID)


class Grant(Record):
    task: Task
    sandbox: SandboxSettings


class Events(Record):
    events: tuple[PublicEvent, ...]


class EventsReply(Record):
    watched: bool
    """If not, the next events can wait a while."""


class Delivery(Record):
    outcome: Outcome
    hand_back: bool = False
    """The worker itself could not go on, so the void does not count against the job."""


class DeliveryReply(Record):
    refusal: str | None = None
    """Why the server's check turned the outcome into a void."""
