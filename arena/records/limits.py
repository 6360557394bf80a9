"""What a bot may use while it plays."""

from pydantic import Field

from arena.records.base import Record

MAX_BANK_MS = 3_600_000


class Limits(Record):
    move_ms: int = Field(default=200, ge=1, le=600_000, description="Time for each move")
    bank_ms: int = Field(default=2_000, ge=0, le=MAX_BANK_MS, description="Spare time for each leg")
    start_ms: int = Field(default=10_000, ge=100, le=600_000, description="Time to start and connect")
    memory_mb: int = Field(default=512, ge=16, le=262_144, description="Memory, with no swap")
    cpus: float = Field(default=1.0, ge=0.1, le=256, description="Processor cores")
    processes: int = Field(default=128, ge=16, le=32_768, description="Processes and threads")
    open_files: int = Field(default=256, ge=32, le=65_536, description="Open files for each process")
    tmp_mb: int = Field(default=64, ge=1, le=65_536, description="Size of /tmp, the only writable folder")
    output_kb: int = Field(default=64, ge=1, le=4_096, description="The end of its output that is kept for each leg")
