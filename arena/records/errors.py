"""The errors that are meant for people. Any other exception is a bug."""


class ArenaError(Exception):
    """Something that the user can put right. The message names the cause and is shown as it is."""


class NotFoundError(ArenaError):
    """No bot, ladder, match or other thing has this name or id."""


class NotAllowedError(ArenaError):
    """The thing exists, but it belongs to someone else or is not public yet."""


class NotSignedInError(NotAllowedError):
    """It takes an account."""


class ProofNeededError(NotAllowedError):
    """A stolen token or session must not be enough."""

    def __init__(self) -> None:
        super().__init__("This needs your password again. On the site, give it in the form. Otherwise, see /me/proof.")


class SubmissionError(ArenaError):
    """An upload cannot be accepted or built. `log` is the build's output, for the owner alone."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log
        self.warnings: tuple[str, ...] = ()


class PlatformError(ArenaError):
    """Our own failure, such as a stopped Docker engine or a full disk. It voids the work and costs no bot anything."""

    public_cause = "The server cannot run bots safely now."
    """What anyone may be told while it pauses play. The message can name the server's files and hosts."""


class DiskFullError(PlatformError):
    public_cause = "The server's disk is full."


class DockerError(PlatformError):
    public_cause = "The server has no working Docker engine to run bots in."


class DockerUnavailableError(DockerError):
    """No usable Docker engine answers."""
