"""Fields of forms. One that is left empty takes its parameter's default."""

from typing import Annotated

from fastapi import Form

Text = Annotated[str, Form()]
OptionalText = Annotated[str | None, Form()]
Number = Annotated[int, Form()]
OptionalNumber = Annotated[int | None, Form()]
Checkbox = Annotated[bool, Form()]
