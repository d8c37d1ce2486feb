"""Taking in mail and documents, and what became of each."""

import re
from typing import NamedTuple
from urllib.parse import urlencode

from starlette.responses import Response

from remitgate.app.history.scene import counted
from remitgate.app.inbox.evidence import item_id, part_of, parts_of, reports_of, set_aside_items
from remitgate.app.inbox.fetching import fetch_all, waiting_mail
from remitgate.app.inbox.intake import opened, take_in
from remitgate.app.models import OptionalModel
from remitgate.app.readmodels.lists import Selection, count_by_status, list_records
from remitgate.app.settings import load_settings
from remitgate.app.views.consequences import bill_in_words
from remitgate.app.views.wording import timestamp
from remitgate.console.auth.sessions import Notice
from remitgate.console.forms import Choice, Files, Form
from remitgate.console.lists import Column, Found, Listing, Query
from remitgate.console.lists.columns import folded
from remitgate.console.pages.bills.adding import set_aside
from remitgate.console.pages.bills.document import original_of, page_of, shown
from remitgate.console.routes import READERS, page
from remitgate.console.visit import Visit
from remitgate.intake.normalize.results import ROUTINE
from remitgate.kernel import commands as cmd
from remitgate.kernel.books import DAY, date_of
from remitgate.kernel.company.records import Document

_TABS = {"set_aside": "Set aside", "all": "Everything that came in"}
# Senders and subjects are in the stored readings, and in no index.
_MOST_SEARCHED = 500
_MOST_REPEATS = 20


class Arrived(NamedTuple):
    document: Document
    name: str
    sender: str
    outcome: str
    address: str | None


@page("/inbox", READERS, tab="Inbox")
def inbox(visit: Visit) -> Response:
    tab, service = visit.choice("tab", (None, *_TABS)) or "set_aside", visit.service

    def find(query: Query) -> Found[Arrived]:
        selection = Selection(() if tab == "all" else (tab,), start=query.offset, most=query.limit)
        if not (words := [*map(folded, query.words.split())]):
            found = list_records(service, "document", selection)
            return Found([_arrived(visit, each) for each in found.items], found.total, found.is_total_exact)
        newest = list_records(service, "document", selection._replace(start=0, most=_MOST_SEARCHED)).items
        rows = [_arrived(visit, each) for each in newest]
        rows = [it for it in rows if all(each in folded(it.name + it.sender + it.outcome) for each in words)]
        return Found(rows[query.offset : query.offset + query.limit], len(rows))

    listing = Listing[Arrived](
        "Documents",
        Column("name", "Subject or file", lambda it: it.name, link=lambda it: it.address, sorts=False),
        Column("sender", "From", lambda it: it.sender, sorts=False),
        Column("day", "Received", lambda it: date_of(it.document.at // DAY), sorts=False),
        Column("outcome", "What became of it", lambda it: it.outcome, sorts=False),
    )
    counts = count_by_status(service, "document")
    counts["all"] = sum(counts.values())
    digests = re.findall(r"[0-9a-f]{64}", visit.text("again"))[:_MOST_REPEATS]
    return visit.show(
        "bills/inbox",
        tabs=[(name, label, counts.get(name, 0)) for name, label in _TABS.items()],
        tab=tab,
        documents=listing.of(visit, find),
        searched=_MOST_SEARCHED if visit.text("q") and counts.get(tab, 0) > _MOST_SEARCHED else None,
        repeats=[_arrived(visit, each) for each in map(visit.books.documents.get, digests) if each],
        waiting=waiting_mail(service),
    )


@page("/inbox/{id}", READERS)
def item(visit: Visit) -> Response:
    source = set_aside(visit, visit.id)
    document, bills = source.document, dict(source.document.bills)
    why = {each["id"]: each for each in set_aside_items(visit.service, document, routine_too=True)}
    others = [
        (part.name, f"/bills/{bills[number]}" if number in bills else f"/inbox/{item_id(document, number)}")
        for number, (_, part) in parts_of(source.reports).items()
        if number != source.part and (number in bills or item_id(document, number) in why)
    ]
    return visit.show(
        "bills/set_aside",
        item=why.get(item_id(document, source.part)),
        bill=bills.get(source.part),
        received=timestamp(document.at),
        others=others,
        place=f"{document.digest}-{source.part}",
        changes=[id for id, each in visit.books.changes.items() if each.document == document.digest],
        document=shown(visit, f"/inbox/{visit.id}", document, *part_of(visit.service, document, source.part)),
    )


@page("/inbox/{id}/page.png", READERS)
def picture(visit: Visit) -> Response:
    document, _, number = set_aside(visit, visit.id)
    return page_of(visit, document, part_of(visit.service, document, number)[1])


@page("/inbox/{id}/original", READERS)
def original(visit: Visit) -> Response:
    document, _, number = set_aside(visit, visit.id)
    return original_of(visit, document, part_of(visit.service, document, number)[0])


class Upload(Form, path="/inbox", roles=cmd.SubmitBill.roles, button="Upload", slow=True):
    files = Files("Mails, PDFs, e-invoices or scans", several=True)

    def act(self) -> Response:
        visit, notices = self.visit, list[Notice]()
        visit.ask(cmd.NoteAccess, "uploaded", f"{len(self.files)} files")
        with OptionalModel(visit.service.home, lambda says: notices.append(Notice("warn", says))) as model:
            arrivals = list(take_in(visit.service, opened(self.files), model))
        new = [each.document for each in arrivals if each.document and not each.seen_before]
        again = [each.document.digest for each in arrivals if each.document and each.seen_before]
        bills = [self.books.bills[id] for id in dict.fromkeys(id for each in new for _, id in each.bills)]
        refused = sum(each.rejected for each in bills)
        if new:
            says = f"Took in {counted(len(new), 'file')}, with {counted(len(bills) - refused, 'bill')}."
            notices.insert(0, Notice("good" if len(bills) > refused else "warn", says))
        for count, says in (
            (refused, "Rejected on arrival, as a copy or by a rule: {:,}. See the rejected bills."),
            (
                sum(any(why not in ROUTINE for _, why in each.set_aside) for each in new),
                "Set aside in the inbox: {:,}.",
            ),
            (
                len({id for each in arrivals for id in each.changes}),
                "Calls to make about new vendors or accounts: {:,}.",
            ),
            (len(again), "Had come in before, and changed nothing: {:,}."),
        ):
            notices += [Notice("warn", says.format(count))] * bool(count)
        notices += [
            Notice("bad", f"A file was not taken in. {each.problem}") for each in arrivals if each.problem
        ]
        is_shown = again and visit.may("/inbox", "GET")
        return visit.redirect(
            f"/inbox?{urlencode({'again': ','.join(again[:_MOST_REPEATS])})}" if is_shown else None, *notices
        )


def _senders(form: Form) -> dict[str, str]:
    return {sender: sender for lanes in waiting_mail(form.visit.service).values() for sender in lanes}


class Fetch(Form, path="/inbox/fetch", roles=cmd.SubmitBill.roles, button="Fetch mail now", slow=True):
    release = Choice(
        "Also take in all that waits from", _senders, "Nobody", when=lambda form: bool(_senders(form))
    ).optional()

    def is_offered(self) -> bool:
        return bool(load_settings(self.visit.service.home).mailboxes)

    def act(self) -> Response:
        service, notices = self.visit.service, list[Notice]()
        with OptionalModel(service.home, lambda says: notices.append(Notice("warn", says))) as model:
            fetched = fetch_all(service, model, self.release)
        for each in fetched:
            says = f"{each.mailbox}: took in {counted(each.taken, 'message')}."
            notices += [Notice("good", says)] * bool(each.taken or not each.problems)
            notices += [Notice("bad", f"{each.mailbox}: {problem}") for problem in each.problems]
        return self.visit.redirect(None, *notices or [Notice("warn", "No mailbox is set up.")])


def _arrived(visit: Visit, document: Document) -> Arrived:
    books, report = visit.books, next(iter(reports_of(visit.service, document)), None)
    items = list(set_aside_items(visit.service, document))
    made = [f"It became {bill_in_words(books, books.bills[id])}." for _, id in document.bills[:3]]
    made += [f"And {len(document.bills) - 3:,} more."] * (len(document.bills) > 3)
    addresses = [f"/inbox/{each['id']}" for each in items] + [f"/bills/{id}" for _, id in document.bills]
    addresses += [f"/inbox/{item_id(document, number)}" for number, _ in document.set_aside]
    envelope = report and report.envelope
    return Arrived(
        document,
        (envelope and envelope.subject) or (report and report.name) or "(erased)",
        envelope.sender if envelope else "",
        " ".join([*dict.fromkeys(each["explanation"] for each in items), *made]),
        next(iter(addresses), None),
    )
