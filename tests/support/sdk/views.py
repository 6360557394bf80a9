"""Compares views."""

from arena_sdk import View

_COMPUTED = [name for name, member in vars(View).items() if not name.startswith("_") and not callable(member)]
_NAMES = sorted({"kind", "rules", "seat", "history", "bank", *_COMPUTED} - {"time_left"})


def shown(view, but=()):
    """All that a view shows, apart from its clock and its random numbers."""
    return {name: getattr(view, name) for name in _NAMES if name not in but}
