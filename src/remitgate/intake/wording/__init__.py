"""Phrases of mail and of fraud, kept as data: a table for each language in the TOML files beside this one.

Each phrase is a regular expression over `visible.fold`ed text, so it is in lower case and has no accents.
"""

import re
import tomllib
from collections import defaultdict
from functools import cache
from importlib.resources import files


@cache
def phrases(name: str) -> re.Pattern[str]:
    """Matches any phrase of that name, in any language, as whole words."""
    return re.compile(rf"(?<!\w)(?:{alternatives(name)})(?:(?<!\w)|(?!\w))")


def alternatives(name: str) -> str:
    """A phrase may use another list as `<<name>>`, which stands for that list in the same language."""
    return "|".join(_expanded(table, name) for table in _languages().values() if name in table)


def _expanded(table: dict[str, list[str]], name: str) -> str:
    return re.sub(r"<<(\w+)>>", lambda use: f"(?:{_expanded(table, use[1])})", "|".join(table[name]))


@cache
def _languages() -> dict[str, dict[str, list[str]]]:
    languages: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for file in ("threads.toml", "instructions.toml", "payment.toml"):
        for language, table in tomllib.loads(files(__name__).joinpath(file).read_text("utf-8")).items():
            languages[language] |= table
    return languages
