"""What a probe of a sandbox's isolation found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    """A ladder runs without a check that is not `required`. `advice` is empty where the check holds."""

    name: str
    holds: bool
    required: bool
    found: str
    advice: str


@dataclass(frozen=True)
class Report:
    engine: str
    cgroup: str
    container_runtime: str
    rootless: bool
    image: str
    checks: tuple[Check, ...]
    referee: str = ""
    """Where the referee runs. It completes "The referee runs ..."."""
    product: str = "Docker"
    """What `engine` is a version of."""

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if check.required and not check.holds]
