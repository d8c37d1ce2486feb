"""An approval route or a rule, edited as a form. Its id is its place in the list, from 1."""

import re
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, TypeVar

from starlette.responses import Response

from remitgate.app.company.clauses import FACT_WORDS, SIGN_WORDS, Clause, clauses_of, written
from remitgate.app.company.conditions import compile_condition
from remitgate.app.company.policy_drafts import EFFECT_WORDS, STEP_WORDS
from remitgate.app.company.route_files import compile_routes, compile_rules
from remitgate.app.parsing import parse_money, parse_number
from remitgate.app.views.wording import without_asides
from remitgate.console.forms import Choice, Fields, Form, Parsed, Rows, Text, Whole
from remitgate.console.pages.settings.policy.drafting import CONTROLLERS, drafted, redraft
from remitgate.console.routes import page
from remitgate.console.visit import NotFoundError, Visit
from remitgate.kernel.controls.policies import assembled, library_controls, routes_of, rules_of
from remitgate.kernel.engine.command import DECIDERS
from remitgate.kernel.errors import InputError
from remitgate.kernel.routes.records import MAX_APPROVERS, MAX_ENTRIES, MAX_TEXT, Route, Rule
from remitgate.kernel.values.money import to_decimal

T = TypeVar("T")
_NEW = "new"
# Where in a file the compiler found the fault.
_PLACE = re.compile(r"^(In (route|rule) 1( \(.*?\))?, )?(`\w+`: )?(at character \d+, )?")


@page("/setup/route", CONTROLLERS, under="/setup/policy")
def route(visit: Visit) -> Response:
    return _show(EditRoute(visit, visit.id))


@page("/setup/rule", CONTROLLERS, under="/setup/policy")
def rule(visit: Visit) -> Response:
    return _show(EditRule(visit, visit.id))


def _show(form: "_Entry") -> Response:
    return form.visit.show("settings/route", noun=form.noun, entry=form.entry, id=form.id)


def _name(text: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,63}", name := "-".join(text.split())):
        raise InputError("Use up to 64 letters, digits and hyphens.")
    return name


def _steps(form: Form) -> dict[str, str]:
    named = {name for each in routes_of(drafted(form.visit)) for name in each.approvers}
    people = sorted(form.books.people.items())
    able = [name for name, each in people if name in named or (each.active and {*DECIDERS} & {*each.roles})]
    return STEP_WORDS | {name: name for name in able if name.casefold() not in STEP_WORDS}


class _Clause(Fields):
    fact = Choice("If", {fact: words[0].upper() + words[1:] for fact, words in FACT_WORDS.items()})
    sign = Choice("Comparison", SIGN_WORDS)
    value = Text("Value", most=MAX_TEXT)


class _Step(Fields):
    approver = Choice("Approver", _steps)


class _OfEntry(Form):
    noun: ClassVar[str]

    @property
    def entries(self) -> list[Any]:
        return list((routes_of if self.noun == "route" else rules_of)(drafted(self.visit)))

    @property
    def entry(self) -> Route | Rule | None:
        by_id: dict[str, Route | Rule] = {str(place): each for place, each in enumerate(self.entries, 1)}
        if self.id != _NEW and self.id not in by_id:
            raise NotFoundError(f"There is no such {self.noun}.")
        return by_id.get(self.id)

    def depends_on(self) -> object:
        return self.entry

    def others(self) -> list[Any]:
        return [each for place, each in enumerate(self.entries, 1) if str(place) != self.id]

    def save(self, entries: list[Any]) -> Response:
        policy = drafted(self.visit)
        lists: dict[str, Any] = {
            "route": routes_of(policy),
            "rule": rules_of(policy),
            self.noun: tuple(entries),
        }
        return redraft(self.visit, assembled(library_controls(policy), lists["route"], lists["rule"]))


class _Entry(_OfEntry):
    clauses = Rows(
        "It applies when all of these hold",
        _Clause,
        or_none=True,
        help="With none, it applies to every bill. For “is one of”, put a semicolon between the values.",
    )
    formula = Text(
        "Or a written condition",
        most=MAX_TEXT,
        lines=2,
        help='For "or" and brackets, as in: bill.total > 500 || bill.currency != "EUR"',
        rare=True,
    ).optional()
    place = Whole("Place in the list", 1, MAX_ENTRIES).optional()

    def initial(self) -> Mapping[str, object]:
        if (entry := self.entry) is None:
            return {}
        clauses = clauses_of(entry.when)
        rows = [
            {"fact": fact, "sign": sign, "value": "; ".join(values)} for fact, sign, values in clauses or ()
        ]
        outcome: dict[str, object] = (
            {"steps": [{"approver": each} for each in entry.approvers]}
            if isinstance(entry, Route)
            else {"then": entry.then}
        )
        formula = entry.when if clauses is None else None
        return {"name": entry.name, "clauses": rows, "formula": formula, "place": int(self.id), **outcome}

    def put(self, entry: Route | Rule) -> Response:
        others = self.others()
        if entry.name and any(each.name == entry.name for each in others):
            raise InputError(f"Another {self.noun} has this name.", field="name")
        if len(others) >= MAX_ENTRIES:
            raise InputError(f"A policy can have {MAX_ENTRIES} {self.noun}s.")
        others.insert((self.place or MAX_ENTRIES) - 1, entry)
        return self.save(others)

    def when(self) -> str:
        if self.entry and not self.changed & {"clauses", "formula"}:
            text = self.entry.when
        elif self.formula and self.clauses:
            raise InputError("Give the rows or a written condition, but not both.", field="formula")
        else:
            text = self.formula or written(self._clause(*each) for each in enumerate(self.clauses))
        _compiled("formula" if self.formula else "clauses", lambda: compile_condition(text, self.books))
        return text

    def _clause(self, place: int, row: _Clause) -> Clause:
        currency = self.books.company.currency

        def value(text: str) -> str:
            if row.fact == "bill.total":
                return f"{to_decimal(parse_money(text, currency, 'This'), currency):f}"
            return f"{parse_number(text, 'This'):f}" if row.fact == "vendor.age_days" else text

        def checked() -> Clause:
            texts = filter(None, map(str.strip, row.value.split(";"))) if row.sign == "in" else [row.value]
            compile_condition(
                written([clause := Clause(row.fact, row.sign, (*map(value, texts),))]), self.books
            )
            return clause

        return _compiled(f"clauses.{place}.value", checked)


def _compiled(field: str, work: Callable[[], T]) -> T:
    try:
        return work()
    except InputError as error:
        says = without_asides(_PLACE.sub("", str(error))).replace("`approvers`", "This")
        says = says.replace("only with ==, != and in", "only with “is”, “is not” and “is one of”")
        for fact, words in FACT_WORDS.items() if field != "formula" else ():
            says = says.replace(fact, words) if "." in fact else says
        raise InputError(says[0].upper() + says[1:], field=field) from error


class EditRoute(_Entry, path="/setup/route", roles=CONTROLLERS, button="Save in the draft", tone="go"):
    noun = "route"
    name = Parsed("Name", _name, help="Optional. Such as large-bills.").optional()
    steps = Rows("Who approves, in this order", _Step)

    def act(self) -> Response:
        if len(self.steps) > MAX_APPROVERS:
            raise InputError(f"A route has at most {MAX_APPROVERS} steps.", field="steps")
        table = {"when": self.when(), "approvers": [each.approver for each in self.steps]}
        named = table | ({"name": self.name} if self.name else {})
        return self.put(*_compiled("steps", lambda: compile_routes([named], self.books)))


class EditRule(_Entry, path="/setup/rule", roles=CONTROLLERS, button="Save in the draft", tone="go"):
    noun = "rule"
    name = Parsed("Name", _name, help="A bill that it stops shows it. Such as new-vendors-wait.")
    then = Choice("Then", EFFECT_WORDS)

    def act(self) -> Response:
        return self.put(
            *compile_rules([{"name": self.name, "when": self.when(), "then": self.then}], self.books)
        )


class _Remove(_OfEntry):
    def is_offered(self) -> bool:
        return self.entry is not None

    def act(self) -> Response:
        return self.save(self.others())


class RemoveRoute(_Remove, path="/setup/route/remove", roles=CONTROLLERS, button="Remove it in the draft"):
    noun = "route"


class RemoveRule(_Remove, path="/setup/rule/remove", roles=CONTROLLERS, button="Remove it in the draft"):
    noun = "rule"
