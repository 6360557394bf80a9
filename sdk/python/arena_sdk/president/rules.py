"""A rule set: one frozen, checked value. docs/rules.md says what each option means."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import wraps
from types import MappingProxyType
from typing import Any, Literal

from arena_sdk.president.cards import JOKER, STANDARD_DECK, Card, as_card
from arena_sdk.president.errors import NewerRulesError, RulesError, quoted
from arena_sdk.president.presets import PRESET_OPTIONS
from arena_sdk.president.ranking import Ranking, ranking_for
from arena_sdk.president.validation import CHOICES, check_combination, checked, nearest

_TWO_DECKS_FROM = 9


def _usual_decks(players: int) -> int:
    return 2 if players >= _TWO_DECKS_FROM else 1


@dataclass(frozen=True, kw_only=True)
class Rules:
    """`Rules()` is the classic game. Anything that is not allowed raises `RulesError`."""

    players: int = 4
    decks: int = None  # type: ignore[assignment]
    """Left out, it is 1, or 2 from nine players."""
    jokers: int = 0
    joker: Literal["high", "wild"] = "high"
    order: Literal["two-high", "ace-high", "red-three-high"] = "two-high"
    dealer: Literal["president", "scum"] = "president"
    reseat: bool = True
    exchange: tuple[int, ...] = (1,)
    exchange_return: Literal["any", "lowest"] = "any"
    communism: bool = False
    first_lead: str = "left-of-dealer"
    later_lead: str = "president"
    trick: Literal["until-all-pass", "one-lap"] = "until-all-pass"
    pass_locks: bool = False
    beat_own: bool = False
    equal_rank: Literal["no", "allowed", "skips"] = "no"
    revolution: Literal["no", "lead", "any"] = "no"
    bomb_count: Literal["same", "one-fewer", "single"] = "same"
    bomb_clears: bool = False
    bomb_out_of_turn: bool = False
    pair_tops_bomb: bool = False
    lead_bomb: bool = True
    royal_bombs: bool = False
    finish_on_bomb: Literal["allowed", "scum"] = "allowed"
    quick_clear: bool = False
    ending: Literal["play-out", "count-cards", "count-values"] = "play-out"
    sequences: bool = False
    eight_cut: bool = False
    suit_lock: bool = False
    spade_three: bool = False
    plays: Literal["sets", "big-two"] = "sets"
    suits: Literal["CDHS", "DCHS", "CSHD"] = "CDHS"
    straights: Literal["two-high", "hong-kong", "poker"] = "two-high"
    flush: Literal["top-card", "suit-first"] = "top-card"
    triples: bool = True
    lead_card_played: bool = False

    def __post_init__(self) -> None:
        options = vars(self)
        if options["decks"] is None:
            options["decks"] = _usual_decks(checked("players", self.players))
        options.update({name: checked(name, value) for name, value in options.items()})
        check_combination(options, _DEFAULTS)

    @staticmethod
    def preset(name: str, /, **changes: Any) -> "Rules":
        """A preset, with any options changed. Its own `exchange` keeps the pairs that fit the table."""
        if not isinstance(name, str) or name not in PRESET_OPTIONS:
            raise RulesError(
                f"There is no preset {quoted(name)}.{nearest(name, PRESET_OPTIONS)} "
                f"The presets are {', '.join(PRESET_OPTIONS)}."
            )
        _check_names(changes)
        options = PRESET_OPTIONS[name] | changes
        if "exchange" in options and "exchange" not in changes:
            options["exchange"] = options["exchange"][: checked("players", options.get("players", Rules.players)) // 2]
        return Rules(**options)

    @staticmethod
    def from_dict(options: Mapping[str, Any]) -> "Rules":
        """Read options as in a TOML file. The key `preset` names what they change; by default, `classic`."""
        _check_mapping(options)
        changes = {str(name): value for name, value in options.items()}
        return Rules.preset(changes.pop("preset", "classic"), **changes)

    @staticmethod
    def from_stored(options: Mapping[str, Any]) -> "Rules":
        """Read what `to_dict` wrote, in this release or an earlier one.

        An option or a value that this release does not know raises `NewerRulesError`. For what a person wrote, use
        `from_dict`, which names their typos.
        """
        _check_mapping(options)
        for name, value in options.items():
            if name not in (*OPTIONS, "preset") or _is_later_choice(name, value):
                raise NewerRulesError(f"the rule {quoted(name)} set to {quoted(value)}")
        return Rules.from_dict(options)

    def to_dict(self) -> dict[str, Any]:
        """Every option, as plain JSON values."""
        return {name: getattr(self, name) for name in OPTIONS} | {"exchange": list(self.exchange)}

    def replace(self, /, **changes: Any) -> "Rules":
        """These rules with some options changed. A new `players` is followed as in `with_players`."""
        _check_names(changes)
        options = self.to_dict()
        players = checked("players", changes.get("players", self.players))
        options["exchange"] = self.exchange[: players // 2]
        if self.decks == _usual_decks(self.players) and not self.suit_lock and self.plays == "sets":
            options["decks"] = _usual_decks(players)
        return Rules(**options | changes)

    def with_players(self, players: int) -> "Rules":
        """These rules at another table. `exchange` keeps the pairs that fit, and a usual `decks` stays the usual."""
        return self if players == self.players else self.replace(players=players)

    def deck(self) -> list[Card]:
        """Every card in play, sorted."""
        return sorted([*STANDARD_DECK, *[JOKER] * self.jokers] * self.decks)

    def strength(self, card: Card | str, reversed: bool = False) -> int:
        """A card's rank in these rules' order, from 0 for the lowest. Suits do not count."""
        ranking = ranking_of(self)
        return ranking.strength(ranking.rank_of[card if type(card) is Card else as_card(card)], reversed)

    @property
    def top_strength(self) -> int:
        """The `strength` of the top rank, in either order. A set this strong or stronger is a bomb."""
        return ranking_of(self).top

    def __repr__(self) -> str:
        return f"Rules({', '.join(f'{name}={getattr(self, name)!r}' for name in changes_from_classic(self))})"


OPTIONS = tuple(option.name for option in fields(Rules))
_DEFAULTS = {option.name: option.default for option in fields(Rules)} | {"decks": 1}


def as_rules(rules: Rules | str, players: int | None = None) -> Rules:
    """Rules, or a preset's name. With `players`, they are fitted to that table."""
    if not isinstance(rules, Rules | str):
        raise TypeError(f"rules are a Rules object, or a preset's name such as 'classic', not {quoted(rules)}")
    chosen = Rules.preset(rules) if isinstance(rules, str) else rules
    return chosen if players is None else chosen.with_players(players)


def _refusing_a_name(init: Callable[..., None]) -> Callable[..., None]:
    @wraps(init)
    def checked_init(self: Rules, *names: object, **options: Any) -> None:
        if names:
            raise TypeError(f"Rules takes options by name; for a preset, write Rules.preset({quoted(names[0])})")
        init(self, **options)

    return checked_init


Rules.__init__ = _refusing_a_name(Rules.__init__)  # type: ignore[method-assign]


def differences(rules: Rules, other: Rules) -> dict[str, Any]:
    """The options of `rules` that have another value in `other`."""
    theirs = other.to_dict()
    return {name: value for name, value in rules.to_dict().items() if value != theirs[name]}


def changes_from_classic(rules: Rules) -> dict[str, Any]:
    """The fewest options that give these rules."""
    players = {} if rules.players == Rules.players else {"players": rules.players}
    return players | differences(rules, Rules(players=rules.players))


def ranking_of(rules: Rules) -> Ranking:
    return ranking_for(rules.order, rules.royal_bombs, rules.suits)


def lead_card(rules: Rules, *, later_deal: bool) -> Card | None:
    """The card whose holder leads a deal, if a card decides that."""
    option = "later_lead" if later_deal else "first_lead"
    rule = getattr(rules, option)
    return None if rule in CHOICES[option] else Card(rule)


def _is_later_choice(name: str, value: object) -> bool:
    if name not in CHOICES or not isinstance(value, str):
        return False
    try:
        checked(name, value)
    except RulesError:
        return True
    return False


def _check_mapping(options: object) -> None:
    if not hasattr(options, "items"):
        raise TypeError(f"options are a dict, not {quoted(options)}; for text, use Rules.preset or parse_rules")


def _check_names(options: Mapping[str, Any]) -> None:
    for name in options:
        if name not in OPTIONS:
            raise RulesError(f"There is no option {quoted(name)}.{nearest(name, (*OPTIONS, 'preset'))}")


PRESETS: Mapping[str, Rules] = MappingProxyType({name: Rules.preset(name) for name in PRESET_OPTIONS})
