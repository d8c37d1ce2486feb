from datetime import timedelta
from typing import Annotated

import typer

from remitgate.app.integration import keys as api_keys
from remitgate.cli.decisions import conclude
from remitgate.cli.invocation import Invocation
from remitgate.cli.terminal import Columns, listing, say, warn
from remitgate.cli.values import GraceHours
from remitgate.kernel.access.records import MAX_PERSONAL_KEY_DAYS, MAX_SERVICE_KEY_DAYS, SERVICE_SCOPES

_Id = Annotated[str, typer.Argument(metavar="ID", help="The key's id, from `list`.")]
_Days = Annotated[int, typer.Option(min=1, max=MAX_SERVICE_KEY_DAYS, help="How long it lasts.")]
_Label = Annotated[str, typer.Option(help="Where it is used.", show_default=False)]


def _list(
    call: Invocation,
    with_ended: Annotated[bool, typer.Option("--all", help="Expired and revoked ones too.")] = False,
) -> None:
    """List the keys of services and people."""
    with call.service() as service:
        views = api_keys.key_views(service.books, service.now(), with_ended=with_ended)
    columns: Columns = {
        "Id": "id",
        "Holder": lambda view: f"service:{view['holder']}" if view["kind"] == "service" else view["holder"],
        "Scopes": lambda view: ", ".join(view["scopes"]),
        "Until": lambda view: view["expires"] if view["state"] == "in force" else view["state"],
        "Label": "label",
    }
    call.answer(views, lambda: listing(views, columns) if views else say("No key is in force."))


def _issue(
    call: Invocation,
    service: Annotated[str, typer.Argument(metavar="SERVICE", help="The system's name, such as erp.")],
    scope: Annotated[list[str], typer.Option(help=f"Repeat it for each of: {', '.join(SERVICE_SCOPES)}.")],
    days: _Days = 90,
    label: _Label = "",
) -> None:
    """Give another system a key. It is shown once, and stored only as a hash."""
    with call.transaction() as transaction:
        issued = api_keys.issue_service_key(transaction, service, scope, days, label)
    _show(call, issued)


def _rotate(
    call: Invocation,
    id: _Id,
    grace_hours: GraceHours = 0,
    days: _Days = 90,
) -> None:
    """Replace a service's key with a new one of the same scopes."""
    grace_seconds = int(timedelta(hours=grace_hours).total_seconds())
    with call.transaction() as transaction:
        issued = api_keys.rotate_service_key(transaction, id, days, grace_seconds)
    _show(call, issued)


def _personal(
    call: Invocation,
    days: Annotated[int, typer.Option(min=1, max=MAX_PERSONAL_KEY_DAYS, help="How long it lasts.")] = 30,
    label: _Label = "",
) -> None:
    """Issue yourself a key with which your own interface approves and rejects bills."""
    with call.transaction() as transaction:
        issued = api_keys.issue_personal_key(transaction, days, label)
    _show(call, issued)


def _revoke(call: Invocation, id: _Id) -> None:
    """End a key at once. What was done with it stays."""
    with call.transaction() as transaction:
        decision = api_keys.revoke_key(transaction, id)
    conclude(call, decision, "Revoked.")
    source = f"service:{(key := decision.books.api_keys[decision.subject or '']).holder}"
    if key.kind == "service" and any(each.source == source for each in decision.books.grants.values()):
        warn(f"If it was stolen, hold what it entered too: remitgate orders grant {source} --revoke")


def _show(call: Invocation, issued: api_keys.Issued) -> None:
    """Only the key goes to standard output, so that a script can keep it."""
    books = issued.decision.books
    if not issued.decision.allowed:
        conclude(call, issued.decision, "")
    view = api_keys.key_view(books.api_keys[issued.decision.subject or ""], books.clock)
    call.answer({**view, "key": issued.key}, issued.key)
    if not call.as_json:
        warn(f"Its id is {view['id']}, and it lasts until {view['expires']}. It is not shown again.")


keys = {"list": _list, "issue": _issue, "rotate": _rotate, "personal": _personal, "revoke": _revoke}
