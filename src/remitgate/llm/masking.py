"""Takes accounts, BICs, tax ids and mailboxes out of a text. Where in doubt, it masks."""

import re
import unicodedata
from collections import Counter
from functools import partial

_ACCOUNT_LABELS = (
    r"iban|account|acct|a/c|routing|aba|sort code|konto(?:nummer)?|kto|blz|compte|rib|cuenta|conto"
    r"|rekening(?:nummer)?|rachunek|účet|účtu|tili(?:numero)?"
)
_TAX_LABELS = (
    r"vat|tax|tin|ein|ssn|ust-?id(?:nr)?|steuer-?(?:nummer|nr)|tva|sire[nt]|btw|nif|cif|p\.? ?iva|iva"
    r"|codice fiscale|nip|regon|dič|ičo?|y-tunnus|alv|abn|gstin|uid|mwst"
)
_BIC_LABELS = r"(?:bic|swift)(?:[ /-]{0,3}(?:bic|swift|code)){0,2}"
_NOT_AN_AMOUNT = r"(?![\d%]|[.,]\d\d?(?![\d.])| ?%)"


def _labelled(labels: str, value: str) -> str:
    filler = r"(?:[ .-]{0,2}(?:number|nummer|no|nr|id|reg|n°)){0,3}[ \t.:#]{0,8}"
    return rf"\b(?i:(?:{labels})\b{filler})(?P<value>{value}){_NOT_AN_AMOUNT}"


# The first that matches wins. A pattern's `value` group, where it has one, is all that is masked.
_PATTERNS = (
    ("", r"\b[A-Z]-[0-9a-f]{16}\b|\b\d{4}-\d\d-\d\d\b(?![/-]\d)"),  # this product's ids, and dates
    ("MAILBOX", r"[\w.+'-]{1,64} ?@ ?[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}"),
    ("ACCOUNT", r"\b(?:aba|domestic|source):\w{1,32}:[\w-]{1,64}"),
    ("TAX_ID", _labelled(_TAX_LABELS, r"[A-Z]{0,6}[ -]?\d(?:[ ./-]?[0-9A-Z]){6,20}")),
    ("ACCOUNT", r"\b[A-Z]{2} ?\d\d(?:\s?[A-Z0-9]|[.-]\d){11,30}\b"),
    ("ACCOUNT", r"\b(?i:[a-z]{2}\d\d[ .-]?[a-z0-9]{4}(?:[ .-]?\d){6,26})"),
    ("BIC", _labelled(_BIC_LABELS, r"(?i:[a-z]{6}[a-z0-9]{2,5})\b")),
    ("BIC", r"\b[A-Z]{4} ?(?P<country>[A-Z]{2}) ?[A-Z0-9]{2}(?: ?XXX|[A-Z0-9]{3})?\b"),
    ("TAX_ID", r"\b[A-Z]{2} ?(?:[A-Z]?\d[ .]?){6,11}\d[A-Z]{0,2}\d{0,2}\b" + _NOT_AN_AMOUNT),
    ("TAX_ID", r"\b\d\d-\d{7}\b|\b\d{3}-\d\d-\d{4}\b"),
    ("ACCOUNT", _labelled(_ACCOUNT_LABELS, r"\d(?:[ /-]?\d){3,33}")),
    ("ACCOUNT", r"(?<![\w.,])\d(?:[ /-]?\d){7,33}" + _NOT_AN_AMOUNT),
)
_COMPILED = [(kind, re.compile(pattern)) for kind, pattern in _PATTERNS]
# From Unicode's private use area, so that no later pattern can match what an earlier one took.
_FIRST_STAND_IN = 0xF0000


def masked(text: str) -> str:
    """Equal values get equal placeholders, such as [ACCOUNT_1], so a model can still compare them."""
    return masked_with_key(text)[0]


def masked_with_key(text: str) -> tuple[str, dict[str, str]]:
    """With what each placeholder stands for, which must stay on this machine."""
    plain = unicodedata.normalize("NFKC", text)
    text = "".join([each for each in plain if unicodedata.category(each) not in ("Cf", "Co", "Cs")])
    shown: dict[int, str] = {}
    known: dict[tuple[str, str], int] = {}
    originals: dict[str, str] = {}
    counts: Counter[str] = Counter()

    def stand_in(kind: str, match: re.Match[str]) -> str:
        if "country" in match.re.groupindex and not _is_country(match["country"]):
            return match[0]
        group = "value" if "value" in match.re.groupindex else 0
        value = match[group]
        key = (kind, re.sub(r"[ .-]", "", value).upper() if kind else value)
        if key not in known:
            counts[kind] += 1
            known[key] = _FIRST_STAND_IN + len(known)
            shown[known[key]] = f"[{kind}_{counts[kind]}]" if kind else value
            originals[shown[known[key]]] = value
        return match.string[match.start() : match.start(group)] + chr(known[key])

    for kind, pattern in _COMPILED:
        text = pattern.sub(partial(stand_in, kind), text)
    return text.translate(shown), originals


def _is_country(code: str) -> bool:
    from babel import Locale

    return code in Locale("en").territories
