"""`remitgate import bills`, start to exit and in processor time, beside the first release."""

import tempfile
from collections.abc import Callable, Iterator
from datetime import timedelta
from pathlib import Path

from benchmarks.support.figures import Figure, usage_of
from benchmarks.support.large_company import TODAY
from benchmarks.support.release import RELEASE, release_folder, skipped
from remitgate.sample.company import made_up_iban

BILLS, _VENDORS = 15_000, 300
_PATIENCE = 120  # seconds; the release is quadratic in bills that are alike


def _paid(n: int) -> str:
    """Half are one vendor's."""
    return f"V{n // 2 % _VENDORS * (n % 2)},INV-{n},{TODAY - timedelta(n // 40)},{200 + n % 997}.00,paid"


def _alike(n: int) -> str:
    """The worst for the search for duplicates: one vendor, one amount, a hundred to a day."""
    return f"V0,{70_000 + 7 * n},{TODAY - timedelta(n // 100)},50.00,open"


def _seconds_and_bytes(
    bills: int, row: Callable[[int], str], source: Path | None = None
) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        vendors = [f"V{n},Supplier {n},{made_up_iban(1000 + n)}" for n in range(_VENDORS)]
        (folder / "vendors.csv").write_text("\n".join(["vendor_id,name,iban", *vendors]))
        header = "vendor_id,invoice_number,invoice_date,total,status"
        (folder / "bills.csv").write_text("\n".join([header, *map(row, range(bills))]))
        company = ["--name=Large", "--currency=EUR", f"--account={made_up_iban(1)}", "--as=ceo"]
        usage_of(["init", *company], folder, source)
        usage_of(["import", "vendors", folder / "vendors.csv"], folder, source)
        before = (journal := folder / "home" / "journal.db").stat().st_size
        usage = usage_of(["import", "bills", folder / "bills.csv"], folder, source, _PATIENCE)
        return usage.processor_seconds, journal.stat().st_size - before


def figures() -> Iterator[Figure]:
    release = release_folder()
    for name, row in ((f"paid bills of {_VENDORS} vendors", _paid), ("open bills, all alike", _alike)):
        (few, few_bytes), (many, size) = (_seconds_and_bytes(count, row) for count in (BILLS // 3, BILLS))
        assert size > few_bytes, "the import must run to its end"
        yield Figure(f"{BILLS:,} {name}, a second", BILLS / many)
        yield Figure("  time for each, over that among a third as many", many / few / 3, at_most=1.2)
        yield Figure("  journal for each, likewise", size / few_bytes / 3, at_most=1.2)
        title = f"  the rate over that of {RELEASE}"
        if release is None:
            yield skipped(title)
        else:
            before = _seconds_and_bytes(BILLS, row, release / "src")[0]
            peer = f"{many:.1f} s, against {before:.1f}" + ", when it was stopped" * (before > _PATIENCE - 1)
            yield Figure(title, before / many, at_least=4, peer=peer)
