"""The `[sign_in]` table of arena.toml."""

from contextlib import suppress
from ipaddress import ip_address
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from arena.records.base import Record


def safe_address(url: str) -> str:
    """Raises `ValueError` unless nobody on the way could read or change what is sent there."""
    parts = urlsplit(url := url.strip())
    is_local = parts.hostname == "localhost"
    with suppress(ValueError):
        is_local = ip_address(parts.hostname or "").is_loopback
    if not (url.isprintable() and parts.hostname and parts.port != 0 and parts.username is None) or "\\" in url:
        raise ValueError("write a whole address, such as https://login.example.edu")
    if parts.scheme != "https" and not (parts.scheme == "http" and is_local):
        raise ValueError("it must start with https://, as plain HTTP is only for this machine")
    return url


SafeAddress = Annotated[str, Field(max_length=2_000), AfterValidator(safe_address)]


class SignInSettings(Record):
    issuer: SafeAddress | None = Field(default=None, description="The address of an OpenID Connect provider")
    client_id: str | None = Field(default=None, description="From the provider")
    client_secret: str | None = Field(default=None, repr=False, description="From the provider")
    label: str = Field(default="your university", max_length=40, description="What the button calls the provider")
    scopes: str = Field(default="openid email profile", description="What to ask the provider for")
    student_id_claim: str | None = Field(default=None, description="The claim that holds a roster's student id")
    login_claim: str | None = Field(default=None, description="The claim that holds a roster's login")
    trust_email: bool = Field(default=False, description="Take every email address of the provider's as verified")

    @model_validator(mode="after")
    def _whole(self) -> Self:
        missing = [key for key in ("issuer", "client_id", "client_secret") if not getattr(self, key)]
        if 0 < len(missing) < 3:
            raise ValueError(f"it also needs {' and '.join(missing)}")
        if "openid" not in self.scopes.split():
            raise ValueError("scopes must include openid")
        return self
