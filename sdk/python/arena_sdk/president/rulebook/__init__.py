"""A rule set worked out into tables, each entry the first time that it is needed, so that a turn is a few look-ups.

No rule is decided here: `plays` and `effects` do that, and this remembers what they said. A copy or a pickle of
anything here is a look-up again, and carries no tables.
"""

from arena_sdk.president.rulebook.book import Rulebook, Step, rulebook_for

__all__ = ["Rulebook", "Step", "rulebook_for"]
