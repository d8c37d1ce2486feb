"""Separates what a mail's author wrote from the mail that it forwards and the mail that it quotes."""

import re
from typing import NamedTuple

from remitgate.intake.limits import MAX_NESTING
from remitgate.intake.mail.message import Mailbox
from remitgate.intake.visible import display_text, fold
from remitgate.intake.wording import phrases
from remitgate.kernel.errors import InputError

_QUOTE_MARK = re.compile(r" {0,3}> ?")
_HEADER_LINE = re.compile(r"[\s*]*([^\W\d][\w .-]{0,19}?)[\s*]*:[\s*]*(.*)")
_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
_RULE = " \t-_=*—–:>"
_MAX_HEADER_LINES = 12
_MAX_MARKER_CHARACTERS = 300


class Passage(NamedTuple):
    """What one author wrote. The first passage of a mail has no headers of its own."""

    text: str
    sender: Mailbox = Mailbox()
    subject: str = ""
    sent: str = ""


class _Headers(NamedTuple):
    values: dict[str, str]  # by role: sender, sent, subject, recipient
    end: int  # the first line after them


def passages(text: str, subject: str) -> list[Passage]:
    """The new text, then that of each mail forwarded inline, outermost first. Quoted replies are left out."""
    found: list[Passage] = []
    lines: list[str] | None = text.splitlines()
    headers: dict[str, str] = {}
    while lines is not None:
        if len(found) > MAX_NESTING:
            raise InputError(f"It was forwarded more than {MAX_NESTING} times over.")
        own, lines = _split(lines, headers.get("subject", "") if found else subject)
        author = _mailbox(headers.get("sender", ""))
        found.append(
            Passage("\n".join(own).strip("\n"), author, headers.get("subject", ""), headers.get("sent", ""))
        )
        headers, end = _headers_at(lines or [], 0)
        lines = lines and lines[end:]
    return found


def _split(lines: list[str], subject: str) -> tuple[list[str], list[str] | None]:
    """The author's own lines, and the lines of the mail forwarded after them, if one is."""
    is_forward = bool(phrases("forward_prefix").match(fold(subject)))
    is_reply = bool(phrases("reply_prefix").match(fold(subject)))
    own: list[str] = []
    in_reply = False
    for index, line in enumerate(lines):
        marker = fold(line[:_MAX_MARKER_CHARACTERS]).strip(_RULE)
        if _QUOTE_MARK.match(line) and (in_reply or not is_forward):
            continue
        if phrases("forward_marker").fullmatch(marker):
            return own, _unquoted(lines[index + 1 :])
        if _QUOTE_MARK.match(line):
            return own, _unquoted(lines[index:])
        if phrases("original_marker").fullmatch(marker):
            return own, _unquoted(lines[index + 1 :]) if is_forward else None
        if _starts_older_mail(lines, index, is_forward or is_reply):
            return own, None if is_reply else lines[index:]
        if _is_attribution(marker, lines[max(index - 1, 0)]):
            opening = phrases("attribution_start")
            if own and opening.match(fold(own[-1])) and not opening.match(marker):
                own.pop()  # the client wrapped it
            if is_forward:
                return own, [f"From: {line}", "", *_unquoted(lines[index + 1 :])]
            if not _QUOTE_MARK.match("".join(lines[index + 1 : index + 5])):
                return own, None
            in_reply = True
        else:
            own.append(line)
    return own, None


def _is_attribution(marker: str, previous: str) -> bool:
    """As in "On 3 May, Ann <ann@acme.example> wrote". A date or an address sets it apart from prose."""
    whole = f"{fold(previous[:_MAX_MARKER_CHARACTERS])} {marker}"
    if phrases("attribution_end").search(marker) and re.search(r"@|\d{4}|\d:\d\d", whole):
        return "@" in marker or any(phrases("attribution_start").match(text) for text in (marker, whole))
    return bool(phrases("attribution_inverted").match(marker))


def _starts_older_mail(lines: list[str], index: int, expected: bool) -> bool:
    """An invoice may open with From, To and Date too, so a subject is needed, and some sign of a mail."""
    first = _HEADER_LINE.match(lines[index][:_MAX_MARKER_CHARACTERS])
    if not (first and _role(first[1]) == "sender"):
        return False
    values = _headers_at(lines, index).values
    is_timed = re.search(r"\d[:.]\d\d(?![.\d])", values.get("sent", "")) is not None
    return {"sent", "subject"} <= values.keys() and (expected or is_timed)


def _headers_at(lines: list[str], start: int) -> _Headers:
    values: dict[str, str] = {}
    end, role = start, None
    for index, line in enumerate(lines[start : start + 2 * _MAX_HEADER_LINES], start):
        header = _HEADER_LINE.match(line[:_MAX_MARKER_CHARACTERS])
        if header and (named := _role(header[1])) and (named not in values or named == "recipient"):
            role = named
            values[role] = display_text(header[2])
            end = index + 1
        elif not line.strip():
            if {"sender", "subject"} <= values.keys():
                break
        elif not (role in ("recipient", "sender") and "@" in line):  # a list of addresses may wrap
            break
    return _Headers(values, end)


def _role(label: str) -> str | None:
    roles = ("sender", "sent", "subject", "recipient")
    return next((role for role in roles if phrases(f"{role}_label").fullmatch(fold(label))), None)


def _unquoted(lines: list[str]) -> list[str]:
    """Some clients quote what they forward."""
    first = next((line for line in lines if line.strip()), "")
    if not _QUOTE_MARK.match(first):
        return lines
    return [line[mark.end() :] if (mark := _QUOTE_MARK.match(line)) else line for line in lines]


def _mailbox(text: str) -> Mailbox:
    """The last address, since a display name may hold another."""
    addresses = _ADDRESS.findall(text)
    name = re.split(r"[<\[]", text)[0].strip(' "')
    return Mailbox("" if name in addresses else name, addresses[-1].lower() if addresses else "")
