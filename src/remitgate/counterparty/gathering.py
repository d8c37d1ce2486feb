"""Collects the evidence on a subject. A source that fails leaves a note, and the rest go on."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

from remitgate.counterparty import registries, searching
from remitgate.counterparty.asking import Asker, NoAnswerError
from remitgate.counterparty.domains import domain_of, is_shared, registered_domain
from remitgate.counterparty.evidence import Check, Evidence, SenderSeen, Subject, Unchecked
from remitgate.counterparty.lists import Employees, Sanctions

_MOST_DOMAINS = 5


class Gatherer:
    def __init__(self, asker: Asker, folder: Path) -> None:
        self._asker = asker
        self._folder = folder

    def gather(self, subject: Subject, senders: Sequence[SenderSeen]) -> tuple[Evidence, ...]:
        evidence: list[Evidence] = [subject, *senders]
        for check, look_up in self._look_ups(subject, senders):
            try:
                evidence.append(look_up())
            except NoAnswerError as error:
                evidence.append(Unchecked(check, str(error), error.is_down))
        return tuple(evidence)

    def _look_ups(
        self, subject: Subject, senders: Sequence[SenderSeen]
    ) -> Iterator[tuple[Check, Callable[[], Evidence]]]:
        asker, name = self._asker, subject.name
        strange = {registered_domain(domain_of(each.address)) for each in senders if each.verdict != "known"}
        for domain in sorted(each for each in strange if not is_shared(each))[:_MOST_DOMAINS]:
            yield "domain_age", partial(registries.registration, asker, domain)
        yield "registry", partial(registries.entities_named, asker, name)
        if tax_id := european_vat_number(subject):
            yield "tax_id", partial(registries.tax_record, asker, tax_id)
        yield "presence", partial(searching.presence, asker, name, subject.country)
        yield "news", partial(searching.news, asker, name)
        if subject.address:
            yield "address", partial(searching.places_at, asker, subject.address)
        yield "sanctions", lambda: self._sanctions.screen((name, *subject.holders))
        if subject.accounts:
            yield "employee_account", lambda: self._employees.holding(subject.accounts)

    @cached_property
    def _sanctions(self) -> Sanctions:
        if not (files := self._asker.settings.sanctions):
            raise NoAnswerError("No sanctions list is configured.")
        return Sanctions([self._folder / Path(each).expanduser() for each in files])

    @cached_property
    def _employees(self) -> Employees:
        if (file := self._asker.settings.employees) is None:
            raise NoAnswerError("No file of employees' accounts is configured.")
        return Employees(self._folder / Path(file).expanduser())


def european_vat_number(subject: Subject) -> str | None:
    """Only with its prefix: a national tax number is not one, and VIES would call it invalid."""
    number = re.sub(r"^GR", "EL", re.sub(r"[^A-Z0-9+*]", "", (subject.tax_id or "").upper()))
    return number if number[:2] in registries.VIES_COUNTRIES and 4 <= len(number) <= 16 else None
