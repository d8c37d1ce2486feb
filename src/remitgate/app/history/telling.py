"""One journal entry in words."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import msgspec

from remitgate.app.history.commands import COMMANDS, in_the_past
from remitgate.app.history.events import NEWS, ROUTINE
from remitgate.app.history.scene import Scene, Wording, about, who
from remitgate.journal.entries import Entry
from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.books import Books
from remitgate.kernel.company.records import Actor

# The passing of time brings these about, even in an entry whose command is refused.
_OF_TIME = (
    ev.ClockAdvanced,
    ev.Answered,
    ev.BillJudged,
    ev.ApprovalVoided,
    ev.BillBooked,
    ev.BillUnbooked,
    ev.PaymentMoved,
    ev.BillCharged,
    ev.RateFixed,
    ev.AccountRetried,
)
_MAKE_RECORDS = {"SubmitBill", "BillPeriod", "RequestPayment", "RequestTransfer", "RequestRefund"}
# The entry that lets a payment out already tells its records that it is in a file.
_OF_THE_FILE = {"RecordRun", "DeliverRun"}
_IN_A_FILE = tuple(about(kind, "") for kind in ("bill", "payment", "vendor"))
_TWO_STOPS = re.compile(r"(?<=\w)\.\.(?= |$)")  # after a name such as B.V.
_NAMES_A_RECORD = re.compile(r"(the|an?|bill|credit note|order|contract|agent|account|tax code) ")


class Step(NamedTuple):
    event: ev.Event
    before: Books
    after: Books


class Detail(NamedTuple):
    says: str
    about: list[str]
    is_news: bool


class Told(NamedTuple):
    actor: Actor
    command: str
    is_refused: bool
    says: str
    about: list[str]  # what `says` names
    details: list[Detail]


class _Envelope(msgspec.Struct):
    type: str
    actor: Actor


class _Retired(msgspec.Struct):
    """A command that only an earlier format has."""

    payment: str = ""


_envelopes = msgspec.json.Decoder(_Envelope)


def tell(entry: Entry, before: Books, after: Books, steps: list[Step]) -> Told:
    envelope = _envelopes.decode(entry.command)
    kind, actor, scene = envelope.type, envelope.actor, Scene(before, after, entry.subject)
    try:
        command = _decoder(kind).decode(entry.command)
    except msgspec.ValidationError:  # a refused command is journalled with whatever values it had
        command = None
    phrase = _worded(scene, COMMANDS.get(kind), command, f"send the command “{_spaced(kind)}”").strip()
    is_refused = not _was_carried_out(kind, entry, steps) or getattr(command, "what", None) == "refused"
    says = f"{who(actor.id)} {f'tried to {phrase}' if is_refused else in_the_past(phrase)}".removesuffix(".")
    reason = getattr(command, "reason", None)
    says += scene.because(reason)
    details = _details(steps, kind)
    why = scene.findings(entry.findings)
    if is_refused:
        is_repeat = kind in _MAKE_RECORDS and any(scene.subject in x for x in (before.bills, before.payments))
        says += f" {'It was on file already' if is_repeat else 'Refused'}. {why}".rstrip()
    elif why and not any(why in each.says for each in details):
        says += f" {why}"
    scene.about |= {about(actor.kind, actor.name), about("by", actor.kind)}
    if entry.subject and entry.subject in after.bills:
        scene.about.add(about("bill", entry.subject))
    return Told(actor, kind, is_refused, says, sorted(scene.about), details)


def timelines_of(told: Told) -> Iterable[str]:
    keys = {*told.about, *[key for each in told.details if each.is_news for key in each.about]}
    if told.command in _OF_THE_FILE and not told.is_refused:
        return {key for key in keys if not key.startswith(_IN_A_FILE)}
    return keys


def _was_carried_out(kind: str, entry: Entry, steps: list[Step]) -> bool:
    """A bill that is held was still entered, and the first of two approvals was still given."""
    if entry.outcome == "allow":
        return True
    # These may record something on their way to a refusal, such as the click or that the bill is owed.
    if kind == "ReleasePayment" or (kind in ("Approve", "ApprovePayment") and entry.outcome == "deny"):
        return False
    return any(map(_is_the_commands_own, steps))


def _is_the_commands_own(step: Step) -> bool:
    match step.event:
        case ev.PaymentRequested(payment=payment) | ev.PaymentReserved(payment=payment):
            return payment.id not in step.before.payments
        case ev.ProposalSet(proposal=proposal):
            return proposal.id not in step.before.proposals
    return not isinstance(step.event, _OF_TIME)


def _details(steps: list[Step], command: str) -> list[Detail]:
    """A bill may be judged several times on the way, and only the last verdict ever stood."""
    found: dict[object, Detail] = {}
    for place, step in enumerate(steps):
        if (detail := _detail(step)).says:
            key = step.event.bill if isinstance(step.event, ev.BillJudged) else place
            found.pop(key, None)
            found[key] = detail._replace(is_news=False) if _repeats(command, step.event) else detail
    return [*found.values()]


def _repeats(command: str, event: ev.Event) -> bool:
    return command == "ReleasePayment" and isinstance(event, ev.PaymentMoved) and event.state == "dispatched"


def _detail(step: Step) -> Detail:
    kind, scene = type(step.event).__name__, Scene(step.before, step.after)
    wording = NEWS.get(kind) or ROUTINE.get(kind)
    says = _worded(scene, wording, step.event, f"The event “{_spaced(kind)}” is recorded.").strip()
    # A person's or vendor's name keeps its own case.
    says = says[0].upper() + says[1:] if _NAMES_A_RECORD.match(says) else says
    return Detail(says, sorted(scene.about), kind in NEWS)


def intent_of(books: Books, command: cmd.Command) -> str:
    """What a command that has not been decided yet would do."""
    kind = type(command).__name__
    return _worded(Scene(books, books), COMMANDS.get(kind), command, _spaced(kind))


def _worded(scene: Scene, wording: Wording | None, record: Any, otherwise: str) -> str:
    """No entry may stop the history, whatever a refused command held."""
    try:
        said = otherwise if wording is None or record is None else scene.say(wording, record)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return otherwise
    return _TWO_STOPS.sub(".", said)


@cache
def _decoder(kind: str) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(getattr(cmd, kind, _Retired))


@cache
def _spaced(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", " ", name).lower()
