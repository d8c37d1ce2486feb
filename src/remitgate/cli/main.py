"""The command line. A command's module is imported only when it runs, which keeps start-up quick."""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Annotated, Any

import typer

from remitgate import __version__

_ABOUT = """Turns vendor mail into approved bank payments. State lives in $REMITGATE_HOME.

Exit 0: done. Exit 1: refused, or a check found something. Exit 2: bad usage or input."""

# Name, module, and the line in --help. The module holds a function, or a dict of them, of that name.
COMMANDS = (
    ("demo", "demo", "Open a sample company, with a morning of mail, in the console."),
    ("init", "company", "Create a company."),
    ("import", "importing", "Import accounts, vendors, orders, receipts, contracts or bills."),
    ("intake", "intake", "Take in mail and invoice files."),
    ("fetch", "operating", "Take in new mail from a folder or an IMAP mailbox."),
    ("run", "operating", "Let the Operator do the routine."),
    ("todo", "operating", "List what the Operator has asked of you."),
    ("inbox", "intake", "List what intake set aside."),
    ("read", "reading", "Show what one file says. Needs no company."),
    ("bills", "bills", "List bills and credit notes."),
    ("show", "show", "Show one bill with its evidence."),
    ("approve", "approvals", "Approve bills."),
    ("attest", "approvals", "Vouch for a bill that has no order, and approve it."),
    ("resolve", "approvals", "Waive a finding, with a reason."),
    ("correct", "corrections", "Correct a misread field."),
    ("code", "coding", "Code a bill to ledger accounts."),
    ("coding", "coding", "Show the chart of accounts, and keep the coding rules."),
    ("reject", "corrections", "Reject a bill."),
    ("reopen", "corrections", "Reopen a rejected bill."),
    ("mark-paid", "corrections", "Record that a bill was paid elsewhere."),
    ("receive", "orders", "Confirm that an order was delivered."),
    ("orders", "orders", "Show, amend and close orders."),
    ("vendors", "vendors", "List, add, change and block vendors."),
    ("changes", "changes", "List new vendors, accounts and contacts that wait."),
    ("sender", "senders", "Judge mail addresses against the vendors."),
    ("risk", "risk", "Check who is asking to be paid."),
    ("verification", "verification", "The call script, the letter and the bank's check of a payee."),
    ("verify", "changes", "Record the call that verifies a change."),
    ("dismiss", "changes", "Drop a change that is not genuine."),
    ("pay", "paying", "Release approved bills into a bank file."),
    ("payments", "payments", "List, send and void payments; draft remittance advice."),
    ("screen", "screening", "Check another system's payment file."),
    ("reconcile", "reconciling", "Take in the bank's statements, reports and returns."),
    ("bank", "reconciling", "List and explain statement lines; keep rules for expected debits."),
    ("recover", "recovering", "Get misdirected or overpaid money back."),
    ("deposits", "deposits", "List money that came in."),
    ("refund", "deposits", "Send a deposit back to where it came from."),
    ("paypal", "deposits", "Collect money through a PayPal order."),
    ("export", "closing", "Export to Xero, QuickBooks or a plain journal."),
    ("month-end", "closing", "Ageing, goods not billed, and the period lock."),
    ("quickstart", "serving", "Make a sandbox company with an agent, and print its MCP configuration."),
    ("serve", "serving", "Serve the console to people, and REST and MCP to agents."),
    ("digest", "serving", "Mail owners what waits for their word."),
    ("register-switch", "serving", "Register with Switch, for Mattermost, Teams and Discord."),
    ("bridge", "serving", "Pass MCP on standard input and output to a server."),
    ("agents", "agents", "List agents; issue their mandates and keys."),
    ("requests", "requests", "List, approve and cancel what agents have asked for."),
    ("halt", "halting", "The kill switch, for one agent or all."),
    ("resume", "halting", "Lift the kill switch."),
    ("explain", "explain", "Explain the decision on a bill or a request."),
    ("ledger", "audit", "Show the double-entry ledger."),
    ("audit", "audit", "Verify and read the journal."),
    ("mirror", "serving", "Send what the mirrors in settings.toml lack."),
    ("backup", "backups", "Write the whole company to one file."),
    ("restore", "backups", "Restore a backup, into SQLite or PostgreSQL."),
    ("policy", "policy", "Show and activate the controls."),
    ("strike", "striking", "Attack the controls on a twin of the company."),
    ("repair", "striking", "Propose and prove a policy that stops the attacks."),
    ("prove", "striking", "Check an evidence pack again."),
    ("hunt", "hunting", "Look for deep attacks, led by a model or by the playbook."),
    ("eval", "evaluating", "Play attacks and honest cases, and report harm and friction."),
    ("people", "people", "List, add, invite and deactivate people."),
    ("owners", "people", "Say who attests bills that have no order."),
    ("company", "company", "Show and change the company's details."),
)


def plain_app(help: str | None = None) -> typer.Typer:
    return typer.Typer(
        help=help,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def _print_version(asked: bool) -> None:
    if asked:
        print(f"remitgate {__version__}")
        raise typer.Exit


def _shared_options(
    context: typer.Context,
    person: Annotated[str | None, typer.Option("--as", metavar="NAME", help="Act as this person.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON value.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    context.obj = (person, as_json)


def command_app(name: str, module: str, help: str, person: str | None, as_json: bool) -> typer.Typer:
    from remitgate.cli.invocation import with_invocation

    namespace: dict[str, Any] = vars(import_module(f"remitgate.cli.{module}"))
    attribute = name.replace("-", "_")
    target = namespace.get(attribute) or namespace[f"{attribute}_"]
    app = plain_app(help if isinstance(target, dict) else None)
    app.info.no_args_is_help = isinstance(target, dict)
    for word, function in target.items() if isinstance(target, dict) else [(name, target)]:
        app.command(word)(with_invocation(function, person, as_json))
    return app


def _launcher(name: str, module: str, help: str) -> Callable[[typer.Context], None]:
    def launch(context: typer.Context) -> None:
        command_app(name, module, help, *context.obj)(context.args, prog_name=f"remitgate {name}")

    return launch


def main(arguments: list[str] | None = None) -> None:
    app = plain_app(_ABOUT)
    app.callback(no_args_is_help=True)(_shared_options)
    passed_on = {"allow_extra_args": True, "ignore_unknown_options": True}
    for name, module, help in COMMANDS:
        app.command(name, short_help=help, add_help_option=False, context_settings=passed_on)(
            _launcher(name, module, help)
        )
    try:
        app(arguments, prog_name="remitgate")
    finally:
        _flush()


def _flush() -> None:
    """A reader such as `head` may have gone, which is no fault of the command."""
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
