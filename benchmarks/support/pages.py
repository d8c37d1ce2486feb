"""A controller's way through the console, read off the table of routes, so that no new page is left out."""

import html
import re
from pathlib import PurePosixPath
from urllib.parse import urlsplit

import httpx2

import remitgate.console.pages  # noqa: F401 (they register their routes)
from benchmarks.support.large_company import HUGE_VENDOR
from remitgate.console.routes import ROUTES, Route

# What the first link to a page would not show: all of history, and the vendor who has most of it.
_HARDEST = (
    "/bills?tab=all",
    "/bills?tab=all&q=inv-9931",
    "/bills?tab=all&q=supplier+0",
    f"/vendor?id={HUGE_VENDOR}",
    "/bills?tab=all&sort=-amount",
    "/books/entries?account=payables",
    "/payments/all?state=unknown",
    f"/orders?vendor={HUGE_VENDOR}",
    "/audit?q=INV-77",
    "/search?q=supplier+0",
    "/search?q=nowhere",
    # By then the open bills are all dated, at any size.
    *[f"/books{page}?day=2026-12-31" for page in ("", "/accruals", "/ageing", "/unbilled")],
)


def page_routes() -> list[Route]:
    """Downloads are left out: an export is as long as what it lists."""
    return [
        each
        for each in ROUTES
        if each.method == "GET" and "controller" in each.roles and not PurePosixPath(each.path).suffix
    ]


def visit(http: httpx2.Client, address: str) -> str | None:
    """The page, unless the answer is an error, a stream or no page at all."""
    with http.stream("GET", address) as response:
        assert response.status_code < 500, address
        is_page = response.is_success and response.headers.get("content-type", "").startswith("text/html")
        return response.read().decode() if is_page else None


def walk(http: httpx2.Client) -> dict[str, str]:
    """An address for each page, by its name. One that needs a record gets the first link that leads to it."""
    routes, found = page_routes(), dict[str, str]()
    queue = [*[each.path for each in routes if "{" not in each.path], *_HARDEST]
    tried = set[str]()
    for address in queue:
        path = urlsplit(address).path
        route = next((each for each in ROUTES if each.method == "GET" and each.match(path) is not None), None)
        if route not in routes or address in tried:
            continue
        name = address if address in _HARDEST else route.path
        if path == "/audit/proof":  # a bank file's is as long as those of all its payments
            name += " of a file" * ("id=R-" in address)
        if name not in found:
            tried.add(address)
            if text := visit(http, address):
                found[name] = address
                queue += map(html.unescape, re.findall(r'href="(/[^"#]*)', text))
    return found
