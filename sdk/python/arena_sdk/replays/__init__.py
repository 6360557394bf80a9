"""A replay as a stream of decisions: what the seat saw, what it did, and how the deal ended for it."""

from arena_sdk.replays.dataset import Example, read_dataset
from arena_sdk.replays.file import UnreadableReplayError
from arena_sdk.replays.recording import Replay
from arena_sdk.replays.stream import RecordedDecision, decisions

__all__ = ["Example", "RecordedDecision", "Replay", "UnreadableReplayError", "decisions", "read_dataset"]
