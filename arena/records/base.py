"""What all records share: they are frozen, checked on the way in, and travel as JSON."""

from typing import Annotated, Any

from pydantic import (
    BaseModel,
    ConfigDict,
    FiniteFloat,
    PlainSerializer,
    PlainValidator,
    StringConstraints,
    WithJsonSchema,
)

from arena_sdk.president import Rules


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_bytes="base64", val_json_bytes="base64")


def _as_rules(value: Any) -> Rules:
    if isinstance(value, Rules):
        return value
    if not isinstance(value, dict):
        raise ValueError("rules must be a table of options")
    return Rules.from_dict(value)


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
