"""Commands and console pages on a large company beside a small one, with as many bills open.

Over half of the bills are one vendor's. `python -m benchmarks.scale 1000000` gives the large one another
size, and names after it, such as `pay` or `pages`, choose what is measured. Companies are built once, and
kept in `.companies`. Times are the processor's, which other work on the machine disturbs least.
"""

import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import httpx2

from benchmarks.support.figures import REMITGATE, Figure, Usage, usage_of
from benchmarks.support.large_company import KEPT, OPEN_BILLS, copy_of_kept_home
from benchmarks.support.pages import page_routes, visit, walk
from benchmarks.support.servers import listening
from remitgate.app.service import Service
from remitgate.console.auth.sessions import Sessions
from remitgate.journal.home import Home

SMALL, LARGE = 10_000, 100_000
_MOST = 1.5
_VISITS, _MOST_SECONDS_ON_A_PAGE = 30, 10  # the system counts processor time in hundredths of a second
_ROUNDS = 4
_COMMANDS = {
    "bills": "bills --status ready",
    "history": "bills --all",
    "show": "show {first}",
    "approve": "approve {all}",
    "pay": "pay --out {folder}/{first}.xml",
    "ledger": "ledger",
    "ageing": "month-end ageing",
}


def _growth(name: str, few: float, many: float, unit: str, also: str = "") -> Figure:
    return Figure(name, many / few, at_most=_MOST, peer=f"{many:,.2f} {unit}, against {few:,.2f}{also}")


def _commands(homes: list[Home], names: list[str]) -> Iterator[Figure]:
    """Each round approves and pays its share of the open bills. The sizes alternate, so noise hits both."""
    folders, open_bills = [home.folder.parent for home in homes], []
    for home in homes:
        with Service.open(home) as service:
            open_bills.append(service.books.live_bills())
    usages: dict[str, list[list[Usage]]] = {name: [[], []] for name in names}
    for round in range(_ROUNDS):
        for name in names:
            for folder, ids, found in zip(folders, open_bills, usages[name], strict=True):
                share = ids[round::_ROUNDS]
                words = [
                    each
                    for word in _COMMANDS[name].split()
                    for each in (share if word == "{all}" else [word.format(first=share[0], folder=folder)])
                ]
                found.append(usage_of(words, folder))
    for folder in folders if "pay" in names else ():
        paid = sum(path.read_text().count("<CdtTrfTxInf>") for path in folder.glob("*.xml"))
        assert paid == OPEN_BILLS, f"{paid} bills were paid"
    for name, both in usages.items():
        few, many = (Usage(*map(median, zip(*each, strict=True))) for each in both)
        elapsed = f"; by the clock {many.seconds:.2f} and {few.seconds:.2f}"
        yield _growth(f"{name}, time", few.processor_seconds, many.processor_seconds, "s", elapsed)
        yield _growth(f"{name}, memory", few.peak_megabytes, many.peak_megabytes, "MB")


def _pages(homes: list[Home]) -> Iterator[Figure]:
    """The first visits are a figure of their own, so that a cache cannot hide a scan."""
    with ExitStack() as running:
        servers, clients, addresses, first = [], [], [], []
        for home in homes:
            with Service.open(home) as service:
                link = Sessions(home, service.books.company.id).issue("link", "controller")
            servers.append(
                server := running.enter_context(listening([*REMITGATE, "serve"], home.folder.parent))
            )
            http = httpx2.Client(base_url=f"http://127.0.0.1:{server.port}", timeout=900)
            clients.append(running.enter_context(http))
            before = server.processor_seconds
            http.post(f"/link/{link}")
            addresses.append(walk(http))
            first.append(server.processor_seconds - before)
        assert addresses[0].keys() == addresses[1].keys() >= {"/today", "/bills/{id}", "/payments/{id}"}
        yield _growth(f"signing in and first seeing {len(addresses[0])} pages", *first, "s")
        for name in sorted(addresses[0]):
            used = [each.processor_seconds for each in servers]
            visits, until = 0, time.monotonic() + _MOST_SECONDS_ON_A_PAGE
            while visits < _VISITS and time.monotonic() < until:
                for http, found in zip(clients, addresses, strict=True):
                    visit(http, found[name])
                visits += 1
            few, many = (each.processor_seconds - start for each, start in zip(servers, used, strict=True))
            yield _growth(name, 1000 * few / visits, 1000 * many / visits, "ms")
        yield _growth("the server's memory after that", *[each.megabytes for each in servers], "MB")
    if unseen := [each.path for each in page_routes() if each.path not in addresses[0]]:
        yield Figure("routes that gave no page", None, peer=" ".join(unseen))


def figures(large: int = LARGE, only: Sequence[str] = ()) -> Iterator[Figure]:
    wanted = {*only, *["approve"] * ("pay" in only)} or {*_COMMANDS, "pages"}
    KEPT.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=KEPT) as root:
        homes = [
            copy_of_kept_home(size, Path(root, name)) for size, name in ((SMALL, "small"), (large, "large"))
        ]
        yield Figure("bills", large / SMALL, peer=f"{large:,}, against {SMALL:,}")
        if "pages" in wanted:
            yield from _pages(homes)
        yield from _commands(homes, [name for name in _COMMANDS if name in wanted])


if __name__ == "__main__":
    if unknown := {*sys.argv[2:]} - {*_COMMANDS, "pages"}:
        sys.exit(f"There is no {unknown.pop()!r} to measure. Choose from: {', '.join(_COMMANDS)}, pages.")
    for figure in figures(int(sys.argv[1]) if sys.argv[1:] else LARGE, sys.argv[2:]):
        print(figure, flush=True)
