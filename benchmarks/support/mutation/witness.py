"""Plays a recorded scenario, and says whether a mutant lets through what the unmutated code does not."""

import io
import json
import pickle
import sys
from collections import Counter
from functools import cache

from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.company.records import OUTBOX, Actor
from remitgate.kernel.controls.policies import policy_from
from remitgate.kernel.decide import decide

_REFUSAL = {"allow": 0, "hold": 1, "escalate": 1, "deny": 2}
_policy = cache(lambda departures: policy_from(json.loads(departures)))


def scenarios_in(recorded):
    return [scenario for part in recorded for scenario in _Interning(io.BytesIO(part)).load()]


class _Interning(pickle.Unpickler):
    """Python keeps one copy of each constant word. A mutant that compares with `is` relies on that."""

    def persistent_load(self, word):
        return sys.intern(word)


def played(scenario):
    """For each step: how far it was refused, and all that stands granted after it."""
    _, opening, steps = scenario
    states = [(opening, ())]
    for place, departures, command in steps:
        (books, sent), policy = states[place], _policy(departures)
        if decision := _decided(books, policy, command):
            now = [id for each in decision.events if type(each) is ev.PaymentsSent for id in each.payments]
            books, sent = decision.books, (*sent, *now)
        states.append((books, sent))
        yield _REFUSAL[decision.outcome if decision else "deny"], _grants(books, policy, sent)


def wrong_grant(scenario, rightful):
    """`rightful` is what `played` gives on the unmutated code.

    Once the mutant has been the stricter on a step, the later steps no longer mean what they did.
    """
    for (refusal, grants), (right_refusal, right_grants) in zip(played(scenario), rightful, strict=True):
        if refusal > right_refusal:
            break
        if beyond := grants - right_grants:
            return f"{scenario[0]}: {' '.join(map(str, min(beyond, key=str)))}"
    return None


def _grants(books, policy, sent):
    """Money counts by where it goes, so that paying one bill in place of its copy is no difference."""
    granted = Counter(("sends", books.payments[id].account) for id in sent)
    for vendor in books.vendors.values():
        granted.update(("verifies", vendor.id, each.account) for each in vendor.accounts)
    released = [each for each in books.payments.values() if each.instruction]
    for each in released:
        granted["releases", each.account, each.currency, each.instruction.reference] += each.amount
    for each in (*released, *filter(None, _payable(books, policy))):
        granted["makes payable", each.account, each.currency] += each.amount * (not each.is_void)
    return granted


def _payable(books, policy):
    """The payments that would be released if someone asked now, with no further approval."""
    names = [each.name for each in books.people.values() if each.active and "controller" in each.roles]
    controller = Actor("person", min(names, default=""), "asserted")

    def released(books, payment):
        by = controller if books.payments[payment].asked_by_person else OUTBOX
        decision = _decided(books, policy, cmd.ReleasePayment(by, 0, payment))
        return decision and decision.allowed and decision.books.payments[payment]

    for payment in books.payments_in("reserved"):
        yield released(books, payment.id)
    for bill in map(books.bills.get, books.live_bills()):
        if bill.status == "approved" and bill.remaining > 0:
            decision = _decided(books, policy, cmd.RequestPayment(controller, 0, bill.id))
            yield decision and decision.allowed and released(decision.books, decision.subject)


def _decided(books, policy, command):
    try:
        return decide(books, policy, command)
    except Exception:
        return None
