"""The numbers that a bot lets `arena play`, `arena compare` and `arena tune` change."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Generic, Self, TypeVar, overload

from arena_sdk import _given
from arena_sdk.bot import Bot
from arena_sdk.president import PresidentError

__all__ = ["Parameter", "parameters_of", "with_parameters"]

_Number = TypeVar("_Number", int, float)


class Parameter(Generic[_Number]):
    """Declare it in a bot's class, as `caution = Parameter(0.5, 0, 2)`, and read it as `self.caution`.

    It is a whole number if the default and both ends of the range are written as whole numbers.
    """

    def __init__(self, default: _Number, low: _Number, high: _Number) -> None:
        numbers = (default, low, high)
        if not all(map(_is_number, numbers)):
            raise TypeError(f"a Parameter needs three finite numbers (default, low, high), not {numbers!r}")
        if not low <= default <= high or low == high:
            raise ValueError(f"a Parameter is (default, low, high), with the default in the range, not {numbers!r}")
        self.is_whole = all(isinstance(number, int) for number in numbers)
        kind: Any = int if self.is_whole else float
        self.default: _Number = kind(default)
        self.low: _Number = kind(low)
        self.high: _Number = kind(high)
        self._name = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, bot: None, owner: type) -> Self: ...
    @overload
    def __get__(self, bot: object, owner: type) -> _Number: ...
    def __get__(self, bot: object, owner: type) -> Any:
        if bot is None:
            return self
        if waiting := _given.waiting():
            # The bot's `__init__` runs before `run` knows which object is the bot.
            return waiting.get(self._name, self.default)
        # From now on it is read as quickly as any other attribute.
        return vars(bot).setdefault(self._name, self.default)

    def __repr__(self) -> str:
        return f"Parameter({self.default}, {self.low}, {self.high})"


def parameters_of(bot: type) -> dict[str, Parameter[Any]]:
    """The parameters that a class declares or inherits, by name."""
    attributes = {name: value for base in reversed(bot.__mro__) for name, value in vars(base).items()}
    return {name: value for name, value in attributes.items() if isinstance(value, Parameter)}


def with_parameters(bot: type[Bot] | str, /, **values: float) -> Callable[[], Bot]:
    """A function that makes a bot with these values, for `play_matches`. `bot` is a class or an example's name."""
    if isinstance(bot, str):
        from arena_sdk.examples import bot_class

        bot = bot_class(bot)
    if not isinstance(bot, type):
        raise TypeError(f"with_parameters needs a bot's class or an example's name, not {bot!r}")
    return partial(_made, bot, checked(parameters_of(bot), values, bot.__name__))


def checked(declared: Mapping[str, Parameter[Any]], values: Mapping[str, float], bot: str) -> dict[str, float]:
    """`values`, each as the kind of number that was declared. Raises `PresidentError` if `bot` cannot take one."""
    for name, value in values.items():
        if name not in declared:
            offer = f"It has: {', '.join(declared)}." if declared else "It declares none."
            raise PresidentError(f"{bot} has no parameter called {name!r}. {offer}")
        wanted = declared[name]
        if not (_is_number(value) and wanted.low <= value <= wanted.high) or (wanted.is_whole and value % 1):
            kind = "a whole number" if wanted.is_whole else "a number"
            raise PresidentError(f"{name} of {bot} must be {kind} from {wanted.low} to {wanted.high}, not {value!r}.")
    return {name: int(value) if declared[name].is_whole else float(value) for name, value in values.items()}


def settled(declared: Mapping[str, Parameter[Any]], values: Mapping[str, float], bot: str) -> dict[str, float]:
    """As `checked`, in a bot that is starting. It exits if it cannot take the values, or was asked for a listing."""
    if values == _given.LIST_THEM:
        import json

        listing = {name: (each.default, each.low, each.high) for name, each in declared.items()}
        raise SystemExit(_given.LISTING + json.dumps(listing))
    try:
        return checked(declared, values, bot)
    except PresidentError as error:
        raise SystemExit(str(error)) from None


def _made(kind: type[Bot], values: Mapping[str, float]) -> Bot:
    bot = kind.__new__(kind)
    vars(bot).update(values)
    kind.__init__(bot)
    return bot


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and -math.inf < value < math.inf
