"""A company on disk, driven through the command line as its people would."""

import io
import json
import time
from contextlib import redirect_stderr, redirect_stdout
from decimal import Decimal
from typing import NamedTuple
from xml.etree import ElementTree

import msgspec
import pytest

from remitgate.app.inbox.intake import Read, enter, setting_of
from remitgate.app.service import Service
from remitgate.cli.main import main
from remitgate.intake.unpacking.unpack import examine
from remitgate.journal.home import Home
from remitgate.kernel import commands as cmd
from remitgate.kernel.bills.claim import Claim
from remitgate.kernel.company.records import MAILROOM
from remitgate.kernel.controls.policies import policy_from, policy_text
from tests.support.office import TODAY, cents

BIRCH = "NL91ABNA0417164300"
THIEF = "GB82WEST12345698765432"
PHONE = "+31 20 555 0100"
TABLES = {
    "vendors": f"vendor_id,name,domain,phone,iban\nV1,Birch Works GmbH,birch.example,{PHONE},{BIRCH}\n",
    "orders": "po_number,vendor_id,line,description,quantity,unit_price,tax_rate,currency\n"
    "PO-1,V1,1,Bolts,10,10.00,0,EUR\nPO-2,V1,1,Pipes,4,50.00,0,EUR\nPO-3,V1,1,Crane,1,12000.00,0,EUR\n"
    "PO-4,V1,1,Nuts,5,8.00,0,EUR\n",
    "receipts": "po_number,line,quantity,date\n"
    "PO-1,1,10,2026-12-01\nPO-2,1,4,2026-12-01\nPO-3,1,1,2026-12-01\n",
}


def opening_at(stand_in):
    """To patch over `Service.open`: whoever would read the machine's clock reads this one."""
    real = Service.open
    return lambda home, clock=time.time: real(home, stand_in if clock is time.time else clock)


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def remitgate(*words, exits=0):
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as ended:
        main([str(word) for word in words])
    out.seek(0)
    ran = Ran(ended.value.code, out.read(), err.getvalue())
    assert exits in (ran.code, None), ran
    return ran


def open_company(folder, *more):
    remitgate(
        "init",
        "--name=Alder Trading",
        "--account=DE89370400440532013000",
        "--currency=EUR",
        "--as=ceo",
        *more,
    )
    for table, text in TABLES.items():
        (folder / f"{table}.csv").write_text(text)
        remitgate("import", table, folder / f"{table}.csv")


def open_service():
    return Service.open(Home.from_environment())


def put_in_force(**controls):
    """Departures from the default policy, without the search that `policy activate` would make."""
    with open_service() as service:
        assert service.ask(service.person(), cmd.ActivatePolicy, policy_text(policy_from(controls))).allowed


def submit(number, total, order=None, **fields):
    """As the mailroom would, without the cost of reading a file."""
    fields = {"currency": "EUR", "vendor": "V1", "issue_date": TODAY, **fields}
    with open_service() as service:
        claim = Claim(number=number, total=cents(total), order=order, **fields)
        return service.ask(MAILROOM, cmd.SubmitBill, claim).subject


def read_in(name, content):
    """As `intake` would, without the cost of starting a quarantined reader. Gives the bills' ids."""
    with open_service() as service, service.transaction(MAILROOM) as transaction:
        reports, documents = examine(name, content, setting_of(service.books.company)), service.home.documents
        read = Read(name, documents.put(content), documents.put(msgspec.json.encode(reports)), reports)
        return [id for _, id in enter(transaction, read).document.bills]


def status(id):
    return remitgate("show", id, "--json").json["status"]


def ledger():
    """The balances that are not zero, by account."""
    rows = remitgate("books", "ledger", "--json").json
    return {row["account"]: balance for row in rows if (balance := Decimal(row["balance"]))}


def transfers(*files):
    """Account and amount of each transfer in those of the files that exist."""
    return sorted(
        (transfer.findtext("{*}CdtrAcct/{*}Id/{*}IBAN"), Decimal(transfer.findtext("{*}Amt/{*}InstdAmt")))
        for file in files
        if file.exists()
        for transfer in ElementTree.parse(file).iterfind(".//{*}CdtTrfTxInf")
    )


def bill_mail(number, sender="ar@birch.example"):
    return (
        f"From: Accounts <{sender}>\r\nSubject: Invoice {number}\r\n\r\nBirch Works GmbH\r\n"
        f"Invoice number: F-{number}\r\nInvoice date: 2026-12-01\r\n"
        f"Total due: EUR {number}.00\r\nIBAN: {BIRCH}\r\n"
    ).encode()
