"""Limits how often people may do what is costly or lets them guess. The counts are in this process's memory."""

import math
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from ipaddress import IPv6Address, IPv6Network, ip_address

from fastapi import HTTPException, Request

from arena.records.text import counted
from arena.service.accounts.settings import SiteSettings

_WINDOW_SECONDS = 3_600
# A whole class may share one address, and one account is used from several.
_CROWD = 10
_UPLOADS_AT_ONCE = 2
# Those that have arrived, and wait for a busy server, count only towards this larger limit.
_UNANSWERED_UPLOADS = 10
# A whole class may be behind one address. At this rate, guessing a code of `arena login` takes centuries.
_APPROVALS = 600


class Hourly:
    """At most so many turns for each key in any hour."""

    def __init__(self, most: int, what: str, clock: Callable[[], float] = time.monotonic) -> None:
        self.most = most
        self._what = what
        self._clock = clock
        self._turns: OrderedDict[Hashable, list[float]] = OrderedDict()
        self._lock = threading.Lock()

    def take(self, key: Hashable) -> None:
        with self._lock:
            now = self._clock()
            since = now - _WINDOW_SECONDS
            while self._turns and next(iter(self._turns.values()))[-1] <= since:
                self._turns.popitem(last=False)
            turns = [moment for moment in self._turns.get(key, ()) if moment > since]
            if len(turns) >= self.most:
                wait = math.ceil(turns[0] - since)
                message = f"Too many {self._what}. Try again in {counted(math.ceil(wait / 60), 'minute')}."
                raise HTTPException(429, message, {"Retry-After": str(wait)})
            self._turns[key] = [*turns, now]
            self._turns.move_to_end(key)

    def give_back(self, key: Hashable) -> None:
        with self._lock:
            if turns := self._turns.pop(key, [])[:-1]:
                self._turns[key] = turns

    @contextmanager
    def unless_refused(self, key: Hashable) -> Iterator[None]:
        """A turn that counts only if the block works. It is taken first, so that a burst cannot slip past."""
        self.take(key)
        try:
            yield
        except Exception:
            self.give_back(key)
            raise


class AtOnce:
    def __init__(self, most: int, message: str) -> None:
        self._most = most
        self._message = message
        self._open = Counter[str]()

    @contextmanager
    def holding(self, key: str) -> Iterator[None]:
        """Use it on the event loop only."""
        if self._open[key] >= self._most:
            raise HTTPException(429, self._message, {"Retry-After": "5"})
        self._open[key] += 1
        try:
            yield
        finally:
            self._open -= Counter([key])


class Throttles:
    def __init__(self, site: SiteSettings) -> None:
        self.signups = Hourly(0, "sign-ups from your address")
        self.logins = Hourly(0, "wrong passwords")
        self.logins_from_address = Hourly(0, "wrong passwords from your address")
        self.logins_to_account = Hourly(0, "wrong passwords for this account")
        self.uploads = Hourly(0, "uploads")
        self.running_uploads = AtOnce(_UPLOADS_AT_ONCE, "Let your other uploads finish first.")
        self.unanswered_uploads = AtOnce(_UNANSWERED_UPLOADS, "Let your other uploads finish first.")
        self.challenges = Hourly(0, "challenges")
        self.approvals = Hourly(_APPROVALS, "codes")
        self.follow(site)

    def follow(self, site: SiteSettings) -> None:
        """Take the limits from the settings. The turns so far still count."""
        self.signups.most, self.logins.most = site.signups_per_hour, site.failed_logins_per_hour
        self.logins_from_address.most = self.logins_to_account.most = site.failed_logins_per_hour * _CROWD
        self.uploads.most, self.challenges.most = site.uploads_per_hour, site.challenges_per_hour


def throttles(request: Request) -> Throttles:
    found: Throttles = request.app.state.throttles
    found.follow(request.app.state.home.site)
    return found


def client_address(request: Request) -> str:
    return network_of(request.client.host if request.client else "")


def network_of(host: str) -> str:
    """The address, or for IPv6 its /64 network, as one household has all of that."""
    try:
        address = ip_address(host)
    except ValueError:
        return host
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    return str(address)
