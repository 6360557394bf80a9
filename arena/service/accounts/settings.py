"""The `[site]` table of arena.toml."""

from ipaddress import ip_network
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from arena.records.base import Record


class SiteSettings(Record):
    name: str = Field(default="President Arena", min_length=1, max_length=60, description="Shown on every page")
    url: str | None = Field(default=None, description="The site's public address, for links and secure cookies")
    trusted_proxies: tuple[str, ...] = Field(default=(), description="Addresses whose X-Forwarded-For is believed")
    signup: Literal["open", "invitation"] = Field(default="open", description="Who may sign up: open or invitation")
    members_only: bool = Field(default=False, description="Show nothing to those who are not signed in")
    passwords: bool = Field(default=True, description="Let others than organisers sign in with a password")
    roster_only: bool = Field(default=False, description="Let in only the staff and the students of a roster")
    session_days: int = Field(default=30, ge=1, le=400, description="How long a browser stays signed in")

    signups_per_hour: int = Field(default=40, ge=1, description="From one address, without an invitation")
    failed_logins_per_hour: int = Field(default=10, ge=1, description="For one name from one address")
    uploads_per_hour: int = Field(default=30, ge=1, description="For each user; a rollback or entry counts too")
    challenges_per_hour: int = Field(default=30, ge=1, description="For each user")
    pending_challenges: int = Field(default=3, ge=1, description="Challenges that one user may have waiting")
    reviews_per_day: int = Field(default=10, ge=0, le=10**6, description="For each user; 0 turns reviews off")
    review_deals: int = Field(default=40, ge=1, description="A review of a longer match covers only its first deals")
    bots_per_owner: int = Field(default=5, ge=1, description="Bots that are not retired")
    stored_mb_per_owner: int = Field(default=500, ge=1, description="All of an owner's stored uploads")

    @property
    def anyone_signs_up(self) -> bool:
        return self.signup == "open" and self.passwords and not self.roster_only

    @model_validator(mode="before")
    @classmethod
    def _closed_to_strangers(cls, table: Any) -> Any:
        """If anyone could sign up, nothing would be hidden. So that must be asked for."""
        members_only = isinstance(table, dict) and table.get("members_only")
        return {"signup": "invitation", **table} if members_only else table

    @field_validator("url")
    @classmethod
    def _origin(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/") or parts.query:
            raise ValueError("write it as https://arena.example.org, with no path")
        return f"{parts.scheme}://{parts.netloc.lower()}"

    @field_validator("trusted_proxies")
    @classmethod
    def _networks(cls, proxies: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(str(ip_network(proxy.strip(), strict=False)) for proxy in proxies)
