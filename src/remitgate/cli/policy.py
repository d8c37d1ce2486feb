from typing import Annotated

import typer

from remitgate.cli.decisions import conclude
from remitgate.cli.invocation import Invocation
from remitgate.desk.desk import policy_of
from remitgate.desk.policy_files import load_policy, policy_toml
from remitgate.journal.home import Home
from remitgate.kernel import commands as cmd
from remitgate.kernel.policies import policy_text, tables_of


def _show(
    call: Invocation,
    name: Annotated[str | None, typer.Argument(help="default, legacy, none or a file.")] = None,
) -> None:
    """Print a policy as TOML: by default the one in force."""
    if name is None and Home.from_environment().database.exists():
        with call.desk() as desk:
            shown = policy_of(desk.books)
    else:
        shown = load_policy(name or "default", "default")
    call.answer({"controls": tables_of(shown)}, lambda: print(policy_toml(shown), end=""))


def _activate(
    call: Invocation, source: Annotated[str, typer.Argument(metavar="FILE|NAME", help="The new policy.")]
) -> None:
    """Put a policy in force. A control that the file leaves out is on, at its default."""
    proposed = load_policy(source, "default")
    with call.desk() as desk:
        decision = desk.ask(desk.person(call.person), cmd.ActivatePolicy, policy_text(proposed))
    conclude(call, decision, f"Policy {decision.subject} is in force.")


policy = {"show": _show, "activate": _activate}
