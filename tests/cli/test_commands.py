import re
import shlex
import subprocess
import sys
from decimal import Decimal
from itertools import takewhile

import pytest

from remitgate.cli import decisions
from remitgate.cli.command_table import COMMANDS, FIRST_WORDS
from remitgate.kernel.engine.findings import REASONS
from tests.support.company import BIRCH, PHONE, THIEF, remitgate, status, submit, transfers


@pytest.mark.parametrize("name", sorted({*COMMANDS, *FIRST_WORDS}))
def test_every_spelling_of_a_command_has_help(name):
    assert f"Usage: remitgate {name}" in remitgate(*name.split(), "--help").out


def test_help_lists_twenty_commands_at_most_and_leads_to_all_the_others():
    def listed(*words):
        return re.findall(r"^ +([a-z][a-z-]+)  ", remitgate(*words, "--help").out, re.MULTILINE)

    first = listed()
    assert first[0] == "init" and len(first) <= 20
    assert {*first, *[f"{group} {word}" for group in first for word in listed(group)]} >= set(COMMANDS)


def test_no_two_commands_share_a_last_word():
    assert set(FIRST_WORDS.values()) == set(COMMANDS)


def test_a_command_does_the_same_in_its_group_and_alone(company):
    id = submit("1", 100, "PO-1")
    assert remitgate("--json", "bills", "show", id).json == remitgate("show", id, "--json").json
    remitgate("bills", "reject", id)
    assert status(id) == "rejected"


def test_help_loads_none_of_the_product():
    code = (
        "import sys; from remitgate.cli.main import main\ntry: main(['--help'])\nfinally: print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "typer" in loaded
    assert {"sqlalchemy", "msgspec", "rich"}.isdisjoint(loaded)


@pytest.mark.parametrize(("code", "template"), decisions._NEXT_COMMAND.items())
def test_every_suggested_command_exists(code, template):
    words = shlex.split(template.format("total", id="ID"))
    help = remitgate(*takewhile(re.compile("[a-z][a-z-]*").fullmatch, words), "--help").out
    assert code in REASONS
    assert all(word in help for word in words if word.startswith("--"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("bills", "remitgate init"),
        ("init --name A --account DE89370400440532013001 --currency EUR", "not a valid IBAN"),
        ("init --name A --account 12345678 --currency USD", "--routing"),
        ("init --name A --account DE89370400440532013000 --currency EURO", "not a currency"),
        ("init --name= --account DE89370400440532013000 --currency EUR", "[name]"),
        ("read missing.pdf", "missing.pdf"),
        ("policy show strict", "neither a file nor a built-in"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(words, cause, tmp_path):
    assert cause in remitgate(*words.split(), "--json", exits=2).json["error"]
    assert not (tmp_path / "home").exists()


def test_a_us_company_gives_routing_and_account_numbers_and_only_once():
    init = ("init", "--name=Elm Inc", "--routing=021000021", "--account=12345678", "--currency=usd", "--json")
    assert remitgate(*init).json["accounts"][0]["account"] == "021000021:12345678"
    assert "already holds Elm Inc" in remitgate(*init, exits=2).err


def test_bills_follows_the_contract(company):
    id = submit("7", "40.00", "PO-4")
    (bill,) = remitgate("--json", "bills", "--status", "held").json
    expected = {"id": id, "vendor_id": "V1", "invoice_number": "7", "total": "40.00", "currency": "EUR"}
    assert expected.items() < bill.items()
    assert [finding["code"] for finding in bill["findings"]] == ["awaiting_receipt"]
    assert remitgate("bills", "--status", "ready", "--json").json == []


def test_one_refusal_does_not_stop_the_rest_and_credits_go_first(company, tmp_path):
    bill, held = submit("1", 100, "PO-1"), submit("2", 40, "PO-4")
    credit = submit("C-1", 30, kind="credit_note", credited_number="1")
    ran = remitgate("approve", held, "B-unknown", bill, credit, exits=1)
    assert "remitgate orders receive PO-4" in ran.out
    remitgate("pay", "--out", tmp_path / "run.xml")
    assert transfers(tmp_path / "run.xml") == [(BIRCH, 70)]


def test_ready_leaves_large_bills_and_those_with_findings(company):
    small, large, unordered = submit("1", 100, "PO-1"), submit("2", 12000, "PO-3"), submit("3", 50)
    assert f"remitgate approve {large}" in remitgate("approve", "--ready").out
    assert [status(id) for id in (small, large, unordered)] == ["approved", "ready", "review"]
    remitgate("approve", large[:8])
    remitgate("attest", unordered)
    assert [status(id) for id in (large, unordered)] == ["approved", "approved"]


@pytest.mark.parametrize(
    ("claim", "way_out"),
    [
        ({"total": 40, "order": "PO-4"}, "receive PO-4"),
        ({"total": 16, "order": "PO-4"}, "receive PO-4 --line 1=2"),
        ({"total": 110, "order": "PO-1"}, "resolve {} over_order --reason Freight"),
        ({"total": 110, "order": "PO-1"}, "orders amend PO-1 --line 1 --price 11"),
        ({"total": 110, "order": "PO-1"}, "correct {} --total 100.00"),
        ({"total": 100, "order": "PO-7"}, "correct {} --order PO-1"),
        ({"total": 100, "order": "PO-1", "currency": "JPY"}, "correct {} --currency EUR --total 100"),
        ({"total": 1, "order": "PO-1", "currency": "JPY"}, "correct {} --currency EUR"),
        ({"total": 100, "order": "PO-1", "vendor": None}, "correct {} --vendor 'Birch Works'"),
        ({"total": 100, "order": "PO-1", "accounts": (f"iban:{THIEF}",)}, "correct {} --account ''"),
        ({"total": 100, "order": "PO-1", "signals": ("amount_ambiguous",)}, "correct {} --total 100"),
    ],
)
def test_every_hold_has_a_way_out(company, claim, way_out):
    bill = submit("1", **claim)
    assert status(bill) in ("held", "review")
    remitgate(*shlex.split(way_out.format(bill)))
    assert status(bill) == "ready"


def test_reject_and_reopen(company):
    bill = submit("1", 100, "PO-1")
    remitgate("reject", bill, "--reason", "Not ours.")
    assert "remitgate bills reopen" in remitgate("approve", bill, exits=1).out
    remitgate("reopen", bill, "--reason", "It is ours.")
    assert "Not ours." in remitgate("show", bill).out
    assert status(bill) == "ready"


def test_people_owners_and_vendors_are_managed(company):
    bill = submit("1", 100)
    remitgate("people", "add", "Facilities", "--role", "owner", "--limit", "500")
    remitgate("owners", "add", "facilities", "--vendor", "V1")
    remitgate("attest", bill, exits=1)
    remitgate("--as", "FACILITIES", "attest", bill)
    remitgate("vendors", "block", "V1")
    assert status(bill) == "held"
    remitgate("vendors", "unblock", "V1")
    remitgate("people", "deactivate", "Facilities")
    assert status(bill) == "ready"
    assert [person["active"] for person in remitgate("people", "list", "--json").json] == [False, True]


def test_a_dismissed_change_leaves_the_account_on_file(company):
    submit("1", 100, "PO-1")
    change = remitgate("vendors", "change", "V1", "--account", THIEF, "--json").json["id"]
    assert PHONE in remitgate("changes").out
    remitgate("dismiss", change, "--reason", "They know nothing of it.")
    assert remitgate("changes", "--json").json == []
    assert remitgate("vendors", "list", "--json").json[0]["accounts"] == [BIRCH]


def test_the_ledger_balances(company, tmp_path):
    remitgate("approve", submit("1", 100, "PO-1"), submit("2", 200, "PO-2"))
    (run,) = remitgate("pay", "--out", tmp_path / "run.xml", "--json").json["files"]
    settled = min(run["payments"], key=lambda payment: payment["amount"])
    remitgate("payments", "settled", settled["id"], "--evidence", "Statement 1.")
    balances = {row["account"]: Decimal(row["balance"]) for row in remitgate("ledger", "--json").json}
    assert balances == {"expenses": 300, "payables": 0, "in_transit": -300}


def test_a_shown_policy_can_be_edited_and_activated(company, tmp_path, few_scripts):
    bill, policy = submit("1", 12000, "PO-3"), remitgate("policy", "show").out
    assert policy == remitgate("policy", "show", "default").out
    (tmp_path / "policy.toml").write_text(policy.replace('named_above = "10000"', "named_above = 15000"))
    remitgate("policy", "activate", tmp_path / "policy.toml", "--depth=1", "--workers=1")
    remitgate("approve", "--ready")
    assert status(bill) == "approved"
    remitgate("policy", "activate", "none", exits=1)


def test_a_vendors_text_reaches_the_terminal_as_text(company):
    remitgate("vendors", "change", "V1", "--name", "[red]Birch[/red] \x1b[2J \u202eWorks")
    submit("1", 100, "PO-1")
    assert "[red]Birch[/red] ?[2J ?Works" in remitgate("bills").out
