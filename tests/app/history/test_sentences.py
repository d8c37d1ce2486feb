import pytest
from msgspec import inspect
from msgspec.structs import replace

from remitgate.app.history.commands import COMMANDS, in_the_past
from remitgate.app.history.events import NEWS, ROUTINE
from remitgate.app.history.scene import Scene, _parsed
from remitgate.app.payments.paying import pay
from remitgate.app.payments.releasing import PayOptions
from remitgate.app.readmodels.timelines import journal_page, moment, timeline
from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.agents.records import Budget, Mandate
from remitgate.kernel.books import DAY
from remitgate.kernel.company.records import Actor, Person
from remitgate.kernel.controls.policies import policy_from, policy_text
from tests.kernel.test_who_may_do_what import filler
from tests.support.company import remitgate
from tests.support.office import AGENT, OTHER, Office

KINDS = {kind.__name__: kind for kind in (*cmd.Command.__subclasses__(), *ev.Event.__subclasses__())}


def told(office, kind, id):
    """Oldest first."""
    moments = timeline(office.service, kind, id).moments[::-1]
    return [line for each in moments for line in (each.says, *each.details)]


def test_every_kind_of_command_and_event_has_a_sentence():
    """Add a line to `app/history/commands.py` or `app/history/events.py`."""
    assert sorted([*COMMANDS, *NEWS, *ROUTINE]) == sorted([*KINDS, "ResendPayment"])


def test_a_template_names_only_fields_that_exist():
    for name, wording in (COMMANDS | NEWS | ROUTINE).items():
        if isinstance(wording, str) and name in KINDS:
            record = filler(inspect.type_info(KINDS[name]))
            for _, get, namer in _parsed(wording):
                assert not namer or callable(getattr(Scene, namer)), name
                assert get is None or get(record) is not NotImplemented, name


def test_every_command_can_be_told_though_nothing_that_it_names_exists():
    books = Office().books
    for kind in cmd.Command.__subclasses__():
        phrase = Scene(books, books).say(COMMANDS[kind.__name__], filler(inspect.type_info(kind)))
        assert phrase[0].islower(), kind
        assert "None" not in phrase, kind


@pytest.mark.parametrize(
    "forms",
    ["approve approved", "enter entered", "verify verified", "cancel cancelled", "say said", "pay paid"],
)
def test_verbs_have_their_past(forms):
    verb, past = forms.split()
    assert in_the_past(f"{verb} it") == f"{past} it"


def test_a_bill_tells_who_changed_what_and_why(office):
    id = office.mail("F-1", 363)
    office.correct(id, total=3630)
    office.do("approver", cmd.RejectBill, id, "Not ours.")
    office.ask("clerk", cmd.ReopenBill, id, "It is ours")
    name = "bill F-1 from Birch Works GmbH (36.30 EUR)"
    assert told(office, "bill", id) == [
        "The mailroom entered bill F-1 from Birch Works GmbH (363.00 EUR). "
        "No order or contract stands behind this bill.",
        f"clerk corrected {name}.",
        f"Changed on {name}: total from 363.00 EUR to 36.30 EUR.",
        f"approver rejected {name}: “Not ours.”",
        f"clerk tried to reopen {name}: “It is ours”. Refused. "
        "This needs one of the roles cited, and the person has none of them (controller).",
    ]


def test_people_agents_and_vendors_show_old_and_new_values(office):
    office.do("controller", cmd.SetPerson, Person("clerk", ("clerk", "approver"), 50_000))
    for cap in (10_000, 2_500):
        office.do(
            "controller",
            cmd.IssueMandate,
            "bot",
            Mandate(("payment.transfer",), (Budget("EUR", cap, 10**6),)),
        )
    office.ask(AGENT, cmd.RequestTransfer, 9_000, "EUR", "JOB-1", account=OTHER)
    office.do("clerk", cmd.Halt, None, "Drill")
    office.do("controller", cmd.RejectChange, office.request_account(), "They never asked")
    assert (
        "Changed for clerk: roles from clerk to clerk and approver; approval limit from none to 500.00 EUR."
        in told(office, "person", "clerk")
    )
    *_, lowered, attempt, halt = told(office, "agent", "bot")
    assert "The most in one payment: 25.00 EUR (was 100.00 EUR)." in lowered
    assert attempt.startswith(
        "Agent bot tried to pay 90.00 EUR to account GB82WEST12345698765432 for “JOB-1”"
    )
    assert halt == "clerk halted every agent: “Drill”."
    assert told(office, "vendor", "V1")[-2] == (
        "controller dismissed the request to add account GB82WEST12345698765432 to Birch Works GmbH: "
        "“They never asked”."
    )


def test_a_policy_is_told_by_what_changed(office):
    weak = policy_from({"callback": {"channels": ["call_out", "video"]}, "split_bills": {"enabled": False}})
    office.do("controller", cmd.ActivatePolicy, policy_text(weak))
    (says,) = journal_page(office.service, most=1).moments[0].details
    assert "what counts as verifying from a call that you make to a call that you make, a video call" in says
    assert "Split bills from on to off" in says


def test_a_refusal_stays_one_though_time_changed_something_in_its_entry(office):
    id = office.ordered_bill("F-1", 100)
    with office.service.transaction(office.service.person("clerk")) as transaction:
        decision = transaction.submit(cmd.Approve(transaction.actor, transaction.at + DAY, id))
    assert decision.events
    assert told(office, "bill", id)[-1].startswith("clerk tried to approve bill F-1")


def test_a_release_that_only_recorded_the_click_is_not_told_as_done(office):
    mandate = Mandate(("payment.transfer",), (Budget("EUR", 10**7, 10**8),), trusted_sources=("unseen",))
    office.do("controller", cmd.IssueMandate, "bot", mandate)
    id = office.ask(AGENT, cmd.RequestTransfer, 3_000_000, "EUR", "JOB-1", "V1").subject
    assert office.ask("approver", cmd.ReleasePayment, id).events
    assert timeline(office.service, "payment", id).moments[0].says.startswith("approver tried to release")


def test_a_release_is_told_once_and_the_files_own_steps_stay_with_the_file(office, tmp_path):
    id, out = office.approved_bill("F-1", 120), tmp_path / "pay.xml"
    (run,) = pay(office.service, Actor("person", "controller", "asserted"), PayOptions(out)).runs
    commands = [each.command for each in timeline(office.service, "bill", id).moments]
    assert commands[:4] == ["Send", "ReleasePayment", "RequestPayment", "Approve"]
    assert (
        sum(" released " in f"{each[:-1]} " and "ready" not in each for each in told(office, "bill", id)) == 1
    )
    of_file = [each.command for each in timeline(office.service, "file", run.id).moments]
    assert of_file == ["DeliverRun", "RecordRun"]


def test_a_bills_history_does_not_name_another_bill(office):
    first, second = office.ordered_bill("F-1", 100), office.credit("CN-77", 10, names="F-1")
    office.do("approver", cmd.RejectBill, second, "A private matter")
    lines = told(office, "bill", first)
    assert lines[-2] == "approver acted on another record, which affected this one."
    assert "private" not in " ".join(lines)


def test_no_value_in_a_refused_command_stops_the_history(office):
    office.ask("clerk", cmd.NoteAccess, "no such kind")
    office.ask("clerk", cmd.SubmitBill, replace(office.claim("x" * 5000, 1), currency="", total=10**40))
    office.ask("clerk", cmd.RejectBill, "\0", "\x1b[2J")
    newest, *older = journal_page(office.service, most=3).moments
    assert newest.says.startswith("clerk tried to reject a bill that is not on file")
    assert max(len(each.says) for each in older) < 2000
    assert "\x1b" not in remitgate("admin", "audit", "log").out


def test_the_command_line_shows_the_same_sentences(office, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    id = office.approved_bill("F-1", 100)
    sentences = told(office, "bill", id)
    for words in (("books", "history", id[:8]), ("bills", "show", id), ("admin", "audit", "log", "F-1")):
        assert all(each in remitgate(*words).out for each in sentences), words
    assert "clerk added the vendor" in remitgate("books", "history", "Birch Works").out
    assert "Nothing has the id" in remitgate("books", "history", "nobody", exits=2).err


def test_an_opened_entry_has_its_routine_too(office):
    id = office.approved_bill("F-1", 100)
    listed = timeline(office.service, "bill", id).moments[0]
    booked = "Bill F-1 from Birch Works GmbH (100.00 EUR) is in the ledger."
    assert booked in moment(office.service, listed.seq).details
    assert booked not in listed.details
