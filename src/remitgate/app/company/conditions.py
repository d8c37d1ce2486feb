"""Compiles a condition, written in a subset of CEL, to the plain data that a policy stores."""

import re
from collections.abc import Iterable
from decimal import Decimal
from difflib import get_close_matches
from functools import cache
from typing import NoReturn

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from remitgate.app.lookup import vendor_id
from remitgate.kernel.accounting.handlers.coding import takes_bills
from remitgate.kernel.books import Books
from remitgate.kernel.company.departments import is_listed
from remitgate.kernel.errors import InputError
from remitgate.kernel.routes.conditions import (
    FACTS,
    MAX_COMPARISONS,
    MAX_VALUES,
    WEEKDAYS,
    Condition,
    comparisons,
)
from remitgate.kernel.routes.examples import examples
from remitgate.kernel.routes.records import MAX_TEXT
from remitgate.kernel.values.money import parse_currency, to_minor

MAX_NESTING = 10
_OLDEST_DAYS = 36_500

# CEL's own precedence. What is parsed here and cannot be compiled is refused with a better message.
_GRAMMAR = r"""
?any: all ("||" all)*
?all: comparison ("&&" comparison)*
?comparison: unary ((SIGN | IN) unary)?
?unary: "!" unary -> negation
      | "[" (unary ("," unary)* ","?)? "]" -> values
      | "(" any ")"
      | NAME | NUMBER | TEXT
SIGN: "==" | "!=" | "<=" | ">=" | "<" | ">"
IN: "in"
NAME: /[A-Za-z_]\w*(\.[A-Za-z_]\w*)*/
NUMBER: /-?[0-9]*\.?[0-9]+/
TEXT: /"([^"\\\n]|\\["'\\])*"/ | /'([^'\\\n]|\\["'\\])*'/
%ignore /\s+/
%ignore /\/\/[^\n]*/
"""
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_ORDERED = ("bill.total", "vendor.age_days", "bill.account")
_WRITTEN_FACTS = {**{fact: fact for fact in FACTS}, "vendor.name": "vendor.id"}
# By what stands where the parser stopped.
_HINTS = {
    r"(?i)(and|or|not)\b|[&|](?![&|])": "Write && for and, || for or, and ! for not.",
    r"=": "Write ==, <= or >= to compare.",
    r"[,_' ]?\d{3}|[$€£¥]": "Write an amount as a plain number, such as 10000 or 99.50.",
    r"[<>]": "Compare one pair at a time, and join the comparisons with &&.",
    r"[\"'“”‘’]": "Put text between a pair of straight quotes.",
    r"[(+*/%?.-]": "Functions and arithmetic are not supported.",
}

_Node = Tree[Token] | Token


def compile_condition(text: str, books: Books | None) -> Condition:
    """With no company, names go unchecked and amounts have two decimals. An error gives the place."""
    if len(text) > MAX_TEXT:
        raise InputError(f"it is longer than {MAX_TEXT:,} characters.")
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        raise _unreadable(text, error) from error
    condition = _condition(tree, books, 0)
    if len(list(comparisons(condition))) > MAX_COMPARISONS:
        raise InputError(f"it has more than {MAX_COMPARISONS} comparisons. Use `in` with a list.")
    if condition is not False and next(examples(condition), None) is None:
        raise InputError("nothing can ever meet it. Check each && and ||, and the direction of each < and >.")
    return condition


def among(typed: str, known: Iterable[str], noun: str) -> str:
    """The end of a message that refuses a name."""
    names = {each.casefold(): each for each in sorted(known)}
    if close := get_close_matches(typed.casefold(), names, 1):
        return f"Did you mean {names[close[0]]!r}?"
    return f"The {noun} are: {', '.join(names.values())}." if 0 < len(names) <= 20 else "Check the spelling."


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="any", parser="lalr", lexer="basic", propagate_positions=True)


def _unreadable(text: str, error: UnexpectedInput) -> InputError:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return InputError("it ends too soon. A condition looks like bill.total > 10000, or is just true.")
    place = error.pos_in_stream or 0
    hint = next((hint for pattern, hint in _HINTS.items() if re.match(pattern, text[place:])), "")
    if re.search(r"\bnot\s+$", text[:place]):
        hint = next(iter(_HINTS.values()))
    return InputError(
        f"at character {place + 1}, {text[place : place + 12]!r} cannot be read. {hint}".strip()
    )


def _refuse(node: _Node, cause: str) -> NoReturn:
    start = node.start_pos if isinstance(node, Token) else getattr(node.meta, "start_pos", 0)
    raise InputError(f"at character {(start or 0) + 1}, {cause}")


def _condition(node: _Node, books: Books | None, depth: int) -> Condition:
    if isinstance(node, Token) and node in ("true", "false"):
        return node == "true"
    if isinstance(node, Token) or node.data == "values":
        if isinstance(node, Token) and node.type == "NAME":
            _fact(node)
        _refuse(node, "a comparison is needed, such as bill.total > 10000.")
    if node.data == "comparison":
        return _comparison(node, books)
    if depth >= MAX_NESTING:
        _refuse(node, f"it is nested more than {MAX_NESTING} deep.")
    sign = {"any": "||", "all": "&&", "negation": "!"}[node.data]
    return [sign, *[_condition(each, books, depth + 1) for each in node.children]]


def _comparison(node: Tree[Token], books: Books | None) -> Condition:
    left, given_sign, right = node.children
    sign = str(given_sign)
    if sign != "in" and _is_name(right) and not _is_name(left):
        left, sign, right = right, _MIRRORED[sign], left
    if not (isinstance(left, Token) and _is_name(left)):
        is_negated = isinstance(left, Tree) and left.data == "negation"
        _refuse(left, "put brackets round what ! applies to." if is_negated else "a fact is needed.")
    fact = _fact(left)
    if sign == "in":
        if not (isinstance(right, Tree) and right.data == "values" and 0 < len(right.children) <= MAX_VALUES):
            _refuse(right, f"`in` takes a list of 1 to {MAX_VALUES} values in square brackets.")
        return ["in", fact, [_value(str(left), each, books) for each in right.children]]
    if sign in ("==", "!="):
        equal = ["in", fact, [_value(str(left), right, books)]]
        return equal if sign == "==" else ["!", equal]
    if fact not in _ORDERED:
        _refuse(given_sign, f"{left} can be compared only with ==, != and in.")
    # The end of a range of accounts need not be an account.
    return [sign, fact, _value(str(left), right, None if fact == "bill.account" else books)]


def _is_name(node: _Node) -> bool:
    return isinstance(node, Token) and node.type == "NAME"


def _fact(name: Token) -> str:
    if name not in _WRITTEN_FACTS:
        _refuse(name, f"there is no fact {str(name)!r}. The facts are: {', '.join(sorted(_WRITTEN_FACTS))}.")
    return _WRITTEN_FACTS[name]


def _value(written: str, node: _Node, books: Books | None) -> int | str:
    fact = _WRITTEN_FACTS[written]
    is_number = FACTS[fact] is int
    if not isinstance(node, Token) or node.type != ("NUMBER" if is_number else "TEXT"):
        _refuse(node, f"{written} is compared with {'a plain number' if is_number else 'text in quotes'}.")
    try:
        if is_number:
            return _number(fact, Decimal(node), books)
        return _text(fact, re.sub(r"\\(.)", r"\1", node[1:-1]).strip(), books)
    except InputError as error:
        _refuse(node, str(error))


def _number(fact: str, number: Decimal, books: Books | None) -> int:
    if number < 0:
        raise InputError(f"{fact} is never below 0.")
    if fact == "bill.total":
        # 10.000 is ten thousand to half the world.
        minor = to_minor(number, books.company.currency if books else "USD")
        if number and number.as_tuple().exponent == -3 and minor != number * 1000:
            raise InputError(f"{number} could be read two ways. Write it with no thousands separator.")
        return minor
    if number != int(number) or number > _OLDEST_DAYS:
        raise InputError(f"{fact} is a whole number of days, up to {_OLDEST_DAYS}.")
    return int(number)


def _text(fact: str, text: str, books: Books | None) -> str:
    if fact == "bill.currency":
        return parse_currency(text)
    if fact == "weekday":
        if text.casefold() not in WEEKDAYS:
            raise InputError(f"{text!r} is no weekday. Write one of {', '.join(WEEKDAYS)}.")
        return text.casefold()
    if fact == "bill.department":
        _check_department(text, books)
        return text.casefold()
    if books is None:
        return text
    if fact == "vendor.id":
        if (id := vendor_id(books, text)) not in books.vendors:
            names = [each.details.name for each in books.vendors.values()]
            raise InputError(f"no one vendor has the id or name {text!r}. {among(text, names, 'vendors')}")
        return id
    if fact == "bill.account" and not takes_bills(books, text):
        raise InputError(f"bills cannot be coded to {text!r} (`remitgate books coding accounts`).")
    if fact == "agent" and text and text not in books.agents:
        names = [name for name, _ in books.agents.items()]
        raise InputError(f"there is no agent {text!r}. {among(text, names, 'agents')}")
    return text


def _check_department(name: str, books: Books | None) -> None:
    if books is not None and not books.company.departments:
        raise InputError(
            "the company has no list of departments, so a mistyped one would escape this condition. "
            "Make the list of departments first (`remitgate admin departments add`)."
        )
    if books is not None and not is_listed(books, name):
        listed = books.company.departments
        raise InputError(f"there is no department {name!r}. {among(name, listed, 'departments')}")
