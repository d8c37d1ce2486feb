"""Compiles the `[[routes]]` and `[[rules]]` of a policy file, checking each name against the company."""

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from remitgate.app.company.conditions import among, compile_condition
from remitgate.kernel.books import Books
from remitgate.kernel.engine.command import DECIDERS
from remitgate.kernel.errors import InputError
from remitgate.kernel.routes.records import MAX_APPROVERS, MAX_ENTRIES, OWNER, ROUTED_ROLES, Name, Route, Rule

_Entry = TypeVar("_Entry", Route, Rule)
_EFFECTS = ("hold", "escalate", "deny")


def compile_routes(given: object, books: Books | None) -> tuple[Route, ...]:
    def route(table: dict[str, Any]) -> Route:
        _check_keys(table, required=("when", "approvers"), optional=("name",))
        return Route(table["when"], _when(table, books), _approvers(table["approvers"], books), _name(table))

    return _compiled("route", given, route)


def compile_rules(given: object, books: Books | None) -> tuple[Rule, ...]:
    def rule(table: dict[str, Any]) -> Rule:
        _check_keys(table, required=("name", "when", "then"))
        if table["then"] not in _EFFECTS:
            raise InputError('`then` must be "hold", "escalate" or "deny": a rule can only restrict.')
        return Rule(table["when"], _when(table, books), table["then"], _name(table) or "")

    return _compiled("rule", given, rule)


def _compiled(noun: str, given: object, make: Callable[[dict[str, Any]], _Entry]) -> tuple[_Entry, ...]:
    if not isinstance(given, list) or not all(isinstance(each, dict) for each in given):
        raise InputError(f"Begin each {noun} with [[{noun}s]], in double brackets.")
    if len(given) > MAX_ENTRIES:
        raise InputError(f"It has {len(given)} {noun}s, and can have {MAX_ENTRIES}.")
    entries = []
    for number, table in enumerate(given, start=1):
        try:
            entries.append(make(table))
        except InputError as error:
            named = f" ({name[:64]})" if isinstance(name := table.get("name"), str) else ""
            raise InputError(f"In {noun} {number}{named}, {error}") from error
    if twice := [
        name for name, count in Counter(each.name for each in entries).items() if name and count > 1
    ]:
        raise InputError(f"Two {noun}s are named {twice[0]!r}.")
    return tuple(entries)


def _check_keys(table: dict[str, Any], required: tuple[str, ...], optional: tuple[str, ...] = ()) -> None:
    keys = (*required, *optional)
    if stray := [key for key in table if key not in keys]:
        raise InputError(f"{stray[0]!r} is no key. The keys are: {', '.join(keys)}.")
    if missing := [key for key in required if key not in table]:
        raise InputError(f"`{missing[0]}` is missing.")


def _name(table: dict[str, Any]) -> str | None:
    try:
        return msgspec.convert(table["name"], Name) if "name" in table else None
    except msgspec.ValidationError as error:
        raise InputError("`name` must be up to 64 letters, digits and hyphens, with no spaces.") from error


def _when(table: dict[str, Any], books: Books | None) -> object:
    if not isinstance(table["when"], str):
        raise InputError('`when` must be a condition in quotes, such as "bill.total > 10000" or "true".')
    try:
        return compile_condition(table["when"], books)
    except InputError as error:
        raise InputError(f"`when`: {error}") from error


def _approvers(given: object, books: Books | None) -> tuple[str, ...]:
    is_list = isinstance(given, list) and all(isinstance(each, str) for each in given)
    if not (isinstance(given, list) and is_list and 0 < len(given) <= MAX_APPROVERS):
        raise InputError(
            f'`approvers` must be a list of 1 to {MAX_APPROVERS} names, such as ["owner", "cfo"].'
        )
    entries = tuple([_approver(each.strip(), books) for each in given])
    if twice := [each for each, count in Counter(entries).items() if count > 1 and each not in ROUTED_ROLES]:
        raise InputError(f"`approvers` lists {twice[0]!r} twice. Only a role can be, for two of its holders.")
    return entries


def _approver(typed: str, books: Books | None) -> str:
    """A role's name means the role, even if a person has it too."""
    word = typed.casefold()
    if books is None or word == OWNER:
        return word if word in (OWNER, *ROUTED_ROLES) else typed
    people = [each for each in books.people.values() if each.active]
    if word in ROUTED_ROLES:
        if not any(word in each.roles for each in people):
            raise InputError(
                f"`approvers`: nobody has the role {word}. Give it to someone, or name a person."
            )
        return word
    person = next((each for each in books.people.values() if each.name.casefold() == word), None)
    if person is None:
        known = [OWNER, *ROUTED_ROLES, *[each.name for each in people if {*DECIDERS} & {*each.roles}]]
        raise InputError(
            f"`approvers`: {typed!r} is no person, and no role that approves. "
            f"{among(typed, known, 'choices')} Or add the person (`remitgate admin people add`)."
        )
    if not person.active or {*DECIDERS}.isdisjoint(person.roles):
        why = "lacks the role approver, and a route grants none" if person.active else "has left"
        raise InputError(f"`approvers`: {person.name} {why} (`remitgate admin people`).")
    return person.name
