"""Writes the archive of the journal's current format, unless that has been released."""

import json
import os
import sys
import tarfile
import tempfile
from pathlib import Path
from unittest.mock import patch

from remitgate.app.service import Service
from remitgate.journal.upgrades import FORMAT
from tests.release.stored import rarities
from tests.release.stored.kinds import examples
from tests.release.stored.work import NOW, StoredOffice, leave_work_undone
from tests.support.company import opening_at, remitgate

NEWEST_RELEASED_FORMAT = 2
VIEWS = (
    "bills --all",
    "vendors list",
    "payments list",
    "ledger",
    "agents list",
    "people list",
    "policy show",
)
KEPT = ("home", "state/checkpoints", "backup.zip", "*.json", "second.xml", "part.xml")


def write(folder, archive):
    os.environ.update(REMITGATE_HOME=str(folder / "home"), REMITGATE_STATE=str(folder / "state"))
    (office := StoredOffice()).found()
    rarities.before_the_first_bill(office)
    ids = leave_work_undone(office)
    rarities.after(office)
    views = {words: remitgate(*words.split(), "--json").json for words in VIEWS}
    for name, content in (("ids", ids), ("views", views), ("kinds", examples())):
        (folder / f"{name}.json").write_text(json.dumps(content))
    remitgate("backup", folder / "backup.zip")
    with tarfile.open(archive, "w:xz") as tar:
        for path in [each for pattern in KEPT for each in sorted(folder.glob(pattern))]:
            tar.add(path, path.relative_to(folder))
    print(f"Wrote {archive}.")


if __name__ == "__main__":
    if FORMAT <= NEWEST_RELEASED_FORMAT:
        sys.exit(f"Format {FORMAT} is released, so its archive stays. Raise FORMAT in journal/upgrades.py.")
    with (
        tempfile.TemporaryDirectory() as scratch,
        patch.object(Service, "open", opening_at(lambda: NOW)),
    ):
        write(Path(scratch).resolve(), Path(__file__).with_name(f"format-{FORMAT}.tar.xz"))
