"""Gradescope's export, as other programs that read it describe it. It has no sheet to fill in."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import yaml

from arena.records.saved_text import decode
from arena.service.course.hand_ins import HandIn, files_in
from arena.service.course.identity import Identity
from arena.service.course.sites.site import Site, Sorted
from arena.service.course.unpacking import is_folder

_METADATA = "submission_metadata.yml"


class Gradescope(Site):
    key, name, example = "gradescope", "Gradescope", f"submission_123, beside {_METADATA}"

    def sort_download(self, folder: Path, items: Sequence[Path]) -> Sorted | None:
        folders = [item for item in items if item.name.startswith("submission_") and is_folder(item)]
        if not folders or not (folder / _METADATA).is_file():
            return None
        # Each submission's part is read by itself: it holds what that student's code printed, and may end in `...`.
        parts = re.split(r"(?m)^(?=submission_\S+:)", decode((folder / _METADATA).read_bytes()).text)
        facts = {part.partition(":")[0]: part for part in parts}
        owners = {item: _hand_in(item, facts.get(item.name, "")) for item in folders}
        return Sorted(owners, {folder / _METADATA: "Gradescope's list of who sent what"})


def _hand_in(folder: Path, text: str) -> HandIn:
    try:
        # This loader gives only text, so an id keeps its zeros, and no tag can run anything.
        facts = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))[folder.name]
        people = [
            Identity(name=each.get(":name", ""), student_id=each.get(":sid", ""), email=each.get(":email", ""))
            for each in facts[":submitters"]
        ]
        name = " & ".join(person.label for person in people) or folder.name
        return HandIn(name, people, files_in(folder), sent_at=_moment(facts.get(":created_at", "")))
    except (yaml.YAMLError, AttributeError, LookupError, ValueError, TypeError):
        return HandIn(folder.name, [], files_in(folder), problem=f"{_METADATA} does not say who sent it.")


def _moment(text: str) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(re.sub(r" (?=Z$|[+-]\d)", "", text))
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
