from collections.abc import Mapping
from datetime import UTC, datetime, time, timedelta
from typing import Annotated

import typer
from msgspec.structs import replace

from remitgate.app.agents.agent_keys import issue_key
from remitgate.app.agents.mandates.checking import (
    SOURCES,
    limit_faults,
    not_set_up,
    require_sources,
    require_tools,
)
from remitgate.app.agents.request_views import agent_view
from remitgate.app.lookup import find_vendor, record
from remitgate.app.parsing import parse_amount, parse_date
from remitgate.app.settings import load_settings
from remitgate.app.views.records import View
from remitgate.cli.agents import mandate_files
from remitgate.cli.decisions import conclude, submit
from remitgate.cli.invocation import Invocation
from remitgate.cli.terminal import Columns, facts, listing, money, money_in, warn
from remitgate.cli.values import GraceHours
from remitgate.kernel import commands as cmd
from remitgate.kernel.agents.records import Budget, Mandate, PayeeBudget
from remitgate.kernel.books import Books
from remitgate.kernel.engine.capabilities import (
    READ_RECORDS,
    kept_for_people,
    open_to_agents,
)
from remitgate.kernel.errors import InputError
from remitgate.kernel.values.money import parse_currency

_Name = Annotated[str, typer.Argument(metavar="AGENT", help="The agent's name.")]
_USUAL_TOOLS = (READ_RECORDS, "bill.submit", "bill.code", "approval.request", "payment.request")
_MONEY = "AMOUNT[:CURRENCY]"
_PayeeLimit = Annotated[
    list[str] | None,
    typer.Option(metavar=f"[VENDOR=]{_MONEY}", help="The same limit for one vendor, or for each payee."),
]


def _list(call: Invocation) -> None:
    """List agents, with what is left of their budgets."""
    books = call.books()
    views = [agent_view(books, agent) for _, agent in sorted(books.agents.items())]
    columns: Columns = {
        "Agent": "name",
        "State": "state",
        ">Keys": lambda view: len(view["keys"]),
        ">Budget left": lambda view: "\n".join(
            map(money_in("left"), (view["mandate"] or {}).get("budgets", ()))
        ),
    }
    call.answer(views, lambda: listing(views, columns))


def _show(call: Invocation, name: _Name) -> None:
    """Show an agent's mandate and keys."""
    with call.service() as service:
        view = agent_view(service.books, record(service.books.agents, name, "agent"))
    call.answer(view, lambda: _print_agent(view))


def _mandate(
    call: Invocation,
    name: _Name,
    tools: Annotated[
        list[str] | None,
        typer.Option(
            "--tool", help=f"A capability, SERVER:TOOL or SERVER:*. By default {', '.join(_USUAL_TOOLS)}."
        ),
    ] = None,
    caps: Annotated[list[str] | None, typer.Option("--cap", metavar=_MONEY, help="For one payment.")] = None,
    totals: Annotated[
        list[str] | None, typer.Option("--total", metavar=_MONEY, help="All it ever spends.")
    ] = None,
    rolling: Annotated[
        list[str] | None, typer.Option(metavar=_MONEY, help="In any window of --days.")
    ] = None,
    days: Annotated[int, typer.Option(min=1, max=366)] = 30,
    per_hour: Annotated[int | None, typer.Option(min=1, help="Payments in any hour.")] = None,
    payees: Annotated[
        list[str] | None, typer.Option("--payee", metavar="VENDOR", help="By default, any verified vendor.")
    ] = None,
    trusted: Annotated[
        list[str] | None,
        typer.Option("--trust", metavar="SOURCE", help=f"{', '.join(SOURCES)} or SERVER:TOOL."),
    ] = None,
    colleagues: Annotated[list[str] | None, typer.Option("--takes-work-from", metavar="AGENT")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Its last day, in UTC.")] = None,
    standing: Annotated[bool, typer.Option("--standing", help="Payments within it need no click.")] = False,
    new_payees: Annotated[
        bool, typer.Option("--asks-for-new-payees", help="A payment to a stranger waits, and is not denied.")
    ] = False,
    judge: Annotated[
        str | None, typer.Option(metavar="PURPOSE", help="Have the model check each payment.")
    ] = None,
    approval_above: Annotated[
        list[str] | None, typer.Option(metavar=_MONEY, help="With --standing: more than this needs a click.")
    ] = None,
    payee_cap: _PayeeLimit = None,
    payee_total: _PayeeLimit = None,
    payee_rolling: _PayeeLimit = None,
) -> None:
    """Issue an agent's mandate, whole: it replaces the one in force. A new name enrols the agent."""
    require_tools(tools or (), "--tool")
    require_sources(trusted or (), "--trust")
    last_day = datetime.combine(parse_date(until, "--until"), time.max, UTC) if until else None
    with call.service() as service:
        books = service.books
        limits = [
            _by_currency(texts, books.company.currency, flag)
            for flag, texts in (("--cap", caps), ("--total", totals), ("--rolling", rolling))
        ]
        budgets = _budgets(limits[0], limits[1], limits[2], days)
        for currency, most in _by_currency(
            approval_above, books.company.currency, "--approval-above"
        ).items():
            budgets[currency] = replace(
                _budget_in(budgets, currency, "--approval-above"), approval_above=most
            )
        for limit, texts in (("cap", payee_cap), ("total", payee_total), ("rolling", payee_rolling)):
            for text in texts or ():
                _add_payee_limit(books, budgets, limit, text)
        mandate = Mandate(
            tuple(dict.fromkeys(tools or _USUAL_TOOLS)),
            tuple(budgets.values()),
            tuple(find_vendor(books, each).id for each in payees) if payees else None,
            per_hour,
            tuple(trusted or ()),
            tuple(colleagues or ()),
            int(last_day.timestamp()) + 1 if last_day else None,
            standing,
            new_payees,
            judged_against=judge,
        )
        for fault in limit_faults(mandate):
            raise InputError(f"--{'payee-' * bool(fault.payee)}{fault.limit.replace('_', '-')} {fault.says}")
        decision = service.ask(service.person(call.person), cmd.IssueMandate, name, mandate)
        agent = service.books.agents.get(name)
    for says in not_set_up(mandate, load_settings(service.home)):
        warn(says)
    next_step = (
        "" if agent and agent.keys else f" To connect it over the network: remitgate agents key {name}"
    )
    conclude(call, decision, f"Issued the mandate of {name}.{next_step}")


def _withdraw(call: Invocation, name: _Name) -> None:
    """Withdraw an agent's mandate, and cancel what has not left."""
    submit(call, "Withdrawn.", cmd.IssueMandate, name, None)


def _key(
    call: Invocation,
    name: _Name,
    grace_hours: GraceHours = 0,
) -> None:
    """Give an agent a new key in place of its old one. It is shown once, and stored only as a hash."""
    with call.transaction() as transaction:
        decision, key = issue_key(transaction, name, int(timedelta(hours=grace_hours).total_seconds()))
    if decision.allowed:
        call.answer({"agent": name, "key": key}, key)
    else:
        conclude(call, decision, "")


def _revoke(call: Invocation, name: _Name) -> None:
    """Revoke all of an agent's keys. What it has asked for stands: `halt` cancels that."""
    submit(call, "Revoked.", cmd.RevokeKeys, name)


def _capabilities(call: Invocation) -> None:
    """List what a mandate can grant, and what belongs to people."""
    view = {"agents": list(open_to_agents()), "people_only": list(kept_for_people())}
    call.answer(
        view, lambda: facts(("A mandate can list", view["agents"]), ("People only", view["people_only"]))
    )


agents = {
    "list": _list,
    "show": _show,
    "mandate": _mandate,
    "export": mandate_files.export_mandates,
    "diff": mandate_files.diff,
    "apply": mandate_files.apply,
    "withdraw": _withdraw,
    "key": _key,
    "revoke": _revoke,
    "capabilities": _capabilities,
}


def _by_currency(texts: list[str] | None, own_currency: str, flag: str) -> dict[str, int]:
    amounts = {}
    for text in texts or ():
        number, _, code = text.partition(":")
        if (currency := parse_currency(code or own_currency)) in amounts:
            raise InputError(f"{flag} is given twice for {currency}.")
        amounts[currency] = parse_amount(number, currency, flag)
    return amounts


def _budgets(
    caps: Mapping[str, int], totals: Mapping[str, int], rolling: Mapping[str, int], days: int
) -> dict[str, Budget]:
    if lacking := caps.keys() ^ {*totals, *rolling}:
        raise InputError(
            f"A budget in {min(lacking)} needs --cap, and --total or --rolling: a cap alone bounds nothing."
        )
    return {code: Budget(code, cap, totals.get(code), rolling.get(code), days) for code, cap in caps.items()}


def _budget_in(budgets: Mapping[str, Budget], currency: str, flag: str) -> Budget:
    if currency not in budgets:
        raise InputError(f"{flag} needs a budget in {currency}: give --cap, and --total or --rolling.")
    return budgets[currency]


def _add_payee_limit(books: Books, budgets: dict[str, Budget], limit: str, text: str) -> None:
    flag, field = f"--payee-{limit}", "per_payment" if limit == "cap" else limit
    typed, _, money_text = text.rpartition("=")
    vendor = find_vendor(books, typed).id if typed else None
    ((currency, amount),) = _by_currency([money_text], books.company.currency, flag).items()
    payees = {each.vendor: each for each in _budget_in(budgets, currency, flag).payees}
    if getattr(old := payees.get(vendor, PayeeBudget(vendor)), field) is not None:
        raise InputError(f"{flag} is given twice for {vendor or 'each payee'} in {currency}.")
    payees[vendor] = replace(old, **{field: amount})
    budgets[currency] = replace(budgets[currency], payees=tuple(payees.values()))


def _print_agent(view: View) -> None:
    mandate = view["mandate"] or {}
    payees = mandate.get("payees", ())
    keys = [each["id"] + (f" until {each['expires']}" if each["expires"] else "") for each in view["keys"]]
    facts(
        ("Agent", view["name"]),
        ("State", view["state"]),
        ("Keys", keys or "none"),
        ("Tools", mandate.get("tools")),
        *[
            (label, _budget_in_words({**budget, "approval_above": None, **limits}))
            for budget in mandate.get("budgets", ())
            for label, limits in [
                ("Budget", budget),
                *[(f"For {each['vendor_id'] or 'each payee'}", each) for each in budget["payees"]],
            ]
        ],
        ("Payees", "any verified vendor" if payees is None else payees or None),
        ("Payments an hour", mandate.get("payments_per_hour")),
        ("Trusts", mandate.get("trusted_sources")),
        ("Takes work from", mandate.get("takes_work_from")),
        ("Standing", "yes: payments within it need no click" if mandate.get("standing") else None),
        ("Judged against", mandate.get("judged_against")),
        ("Expires", mandate.get("expires")),
        ("Issued by", mandate.get("issued_by")),
    )


def _budget_in_words(budget: View) -> str:
    parts = {
        "per_payment": "a payment",
        "total": "in all",
        "rolling": f"in {budget['window_days']} days",
        "left": "left",
        "approval_above": "at most with no click",
    }
    return ", ".join(
        f"{money(budget[key], budget['currency'])} {words}" for key, words in parts.items() if budget[key]
    )
