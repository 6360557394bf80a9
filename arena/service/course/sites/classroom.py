"""GitHub Classroom, as its command `gh classroom clone` leaves the checkouts. It has no sheet to fill in."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from arena.service.course.hand_ins import HandIn
from arena.service.course.identity import Identity
from arena.service.course.sites.site import Site, Sorted
from arena.service.course.unpacking import is_folder


class Classroom(Site):
    key, name, example = "github", "GitHub Classroom", "hw1-submissions/hw1-username"

    def sort_download(self, folder: Path, items: Sequence[Path]) -> Sorted | None:
        folders = [item for item in items if is_folder(item)]
        prefix = re.sub(r"[-_]submissions$", "-", folder.resolve().name)
        if not prefix.endswith("-") or not any(each.name.startswith(prefix) for each in folders):
            checkouts = [each.name for each in folders if os.path.lexists(each / ".git")]
            prefix = os.path.commonprefix(checkouts).rpartition("-")[0] + "-" if len(checkouts) > 1 else "-"  # noqa: RUF071
        logins = {
            each: each.name.removeprefix(prefix) for each in folders if prefix != "-" and each.name.startswith(prefix)
        }
        owners = {each: HandIn(login, [Identity(github=login)], whole=each) for each, login in logins.items() if login}
        return Sorted(owners) if owners else None
