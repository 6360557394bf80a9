"""What the rules raise. Every message is meant for people."""


class PresidentError(ValueError):
    """Cards, a move or a rule set that the game does not allow."""


class NotationError(PresidentError):
    """Text that cannot be read as cards or as a move."""


class IllegalMoveError(PresidentError):
    """A well-formed move that may not be made now. The position is left as it was."""


class RulesError(PresidentError):
    """An unknown option, a value out of range or options that cannot be combined."""


class NewerRulesError(RulesError):
    """Rules that a later release wrote, with something switched on that this one cannot play."""

    def __str__(self) -> str:
        return f"This release of president-arena does not know {self.args[0]}: upgrade to read this."


def quoted(value: object, limit: int = 40) -> str:
    """Someone's input, cut short and escaped for a message."""
    text = repr(value)
    return text if len(text) <= limit else text[: limit - 3] + "..."
