"""What all records share: they are frozen, checked on the way in, and travel as JSON."""

from typing import Annotated, Any

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    PlainSerializer,
    PlainValidator,
    StringConstraints,
    ValidationError,
    WithJsonSchema,
)

from arena_sdk.president import Rules
from arena_sdk.president.errors import NewerRulesError

_ALWAYS_WRITTEN = frozenset(Rules().to_dict())


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_bytes="base64", val_json_bytes="base64")


def later(default: Any, **constraints: Any) -> Any:
    """A field that a record gains after a release. It is written only when it is not at its default.

    The first release refuses a record with a key that it does not know, so this keeps its command working wherever
    the new option is not in use. Later releases read others' records with `extra="ignore"`.
    """
    return Field(default=default, exclude_if=lambda value: value == default, **constraints)


def _as_rules(value: Any) -> Rules:
    if isinstance(value, Rules):
        return value
    if not isinstance(value, dict):
        raise ValueError("rules must be a table of options")
    # Only a program writes out every option. In fewer, which a person sent, an unknown name is a typo.
    return Rules.from_stored(value) if value.keys() >= _ALWAYS_WRITTEN else Rules.from_dict(value)


def newer_rules(error: ValidationError) -> str | None:
    """What to tell the user, if a record was refused because its rules are from a later release."""
    causes = (each.get("ctx", {}).get("error") for each in error.errors(include_input=False))
    return next((str(cause) for cause in causes if isinstance(cause, NewerRulesError)), None)


RulesField = Annotated[
    Rules,
    PlainValidator(_as_rules),
    PlainSerializer(lambda rules: rules.to_dict(), return_type=dict[str, Any]),
    WithJsonSchema({"type": "object"}),
]

Digest = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
"""A SHA-256 hash in hex."""

ParameterValues = dict[str, int | FiniteFloat]
"""Values for a bot's tunable parameters, by name."""
