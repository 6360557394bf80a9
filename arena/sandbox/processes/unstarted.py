"""A bot whose program could not be executed."""

from dataclasses import dataclass

from arena.sandbox.interface import Exit

_CANNOT_EXECUTE = 126


@dataclass(frozen=True)
class UnstartedBot:
    reason: str
    meter: None = None

    async def exited(self) -> Exit:
        return Exit(_CANNOT_EXECUTE)

    def output(self) -> str:
        return f"{self.reason}\n"

    async def stop(self) -> None:
        """There is nothing to stop."""
