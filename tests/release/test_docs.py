"""The commands that the docs show exist, and all that can run unattended do, on the demo's files."""

import re
import shlex
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from remitgate.app.service import Service
from remitgate.cli.command_table import COMMANDS
from remitgate.kernel.controls import LIBRARY
from remitgate.kernel.engine import findings
from tests.banking.statements import samples
from tests.release.surface import commands
from tests.support.company import remitgate
from tests.support.office import Office

ROOT = Path(__file__).parents[2]
PAGES = {str(path.relative_to(ROOT)): path for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"))}
# These serve until stopped, search for long or need a ledger, and have tests of their own.
LONG = ("serve", "demo", "strike", "repair", "prove", "hunt", "eval", "connect", "sync", "tie-out")
# These exit 1 here by design: a lookalike, a risk, a file that was paid before, an unconfirmed halt.
FINDS_SOMETHING = ("sender", "risk", "screen", "halt", "reconcile", "bank")
# An id, a key or a name that only the reader has.
PLACEHOLDER = re.compile(
    r"\b[A-Z]-[0-9a-f]{4,}\b|\.\.\.|\bKEY\b|(fixed|routes)\.toml|rates\simport|\bida\b|\bolga\b|paypal:"
    r"|\w\.pdf|LEASE-1|Sam\sReyes|ledger:xero|\brail\b|\b1099\b"
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page].read_text("utf-8"), re.DOTALL)


def shown(page):
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        if found := re.match(r"(?:(\w+=\S+) )?remitgate (.*)", line):
            yield found[1], shlex.split(found[2], comments=True)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REMITGATE_HOME", "")
        patch.setenv("REMITGATE_STATE", str(folder / "state"))
        remitgate("demo", "--dir", folder / "demo", "--no-serve", "--morning-only")
    (folder / "demo" / "old-runs").mkdir()
    for name in ("old-runs/1.xml", "erp-run.xml"):
        shutil.copy(folder / "demo" / "payments.xml", folder / "demo" / name)
    (folder / "demo" / "payments.xml").unlink()
    shutil.copy(folder / "demo" / "accounts.csv", folder / "demo" / "chart.csv")
    shutil.copy(folder / "demo" / "bills.csv", folder / "demo" / "payments.csv")
    (folder / "demo" / "tax-rates.csv").write_text("name,rate\nVAT 21%,21\n")
    (folder / "demo" / "classes.csv").write_text("class\nShop\n")
    return folder


def test_every_command_and_flag_that_is_shown_exists():
    known = commands()
    for page in PAGES:
        for _, words in shown(page):
            command = known.get(" ".join(words[:3])) or known.get(" ".join(words[:2])) or known[words[0]]
            flags = {word.partition("=")[0] for word in words if word.startswith("--")}
            assert flags <= {flag for each in command.params for flag in each.opts}, (page, words)


def test_every_command_and_flag_that_a_sentence_names_exists():
    known, wrong = commands(), []
    for page, path in PAGES.items():
        prose = re.sub(r"```.*?```", "", path.read_text("utf-8"), flags=re.DOTALL)
        for words in (each.removeprefix("remitgate ").split() for each in re.findall(r"`([^`]+)`", prose)):
            names = [name for size in (3, 2, 1) if (name := " ".join(words[:size])) in known]
            flags = {word.partition("=")[0] for word in words if word.startswith("--")} - {"--help"}
            taken = [(*each.opts, *each.secondary_opts) for name in names[:1] for each in known[name].params]
            if names and flags.difference(*taken):
                wrong.append((page, words))
    assert wrong == []


@pytest.mark.parametrize("page", sorted(page for page in PAGES if any(shown(page))))
def test_a_pages_commands_run(page, demo, tmp_path, monkeypatch, small_bundles):
    shutil.copytree(demo / "state", tmp_path / "state")
    monkeypatch.chdir(shutil.copytree(demo / "demo", tmp_path / "demo"))
    monkeypatch.setenv("REMITGATE_HOME", "home")
    monkeypatch.setenv("REMITGATE_KEY_PASSPHRASE", "typed at a terminal by the reader")
    for place, (variable, words) in enumerate(shown(page)):
        words = words[1:] if len(words) > 1 and " ".join(words[:2]) in COMMANDS else words
        if words[0] in LONG or PLACEHOLDER.search(" ".join(words)):
            continue
        if words[0] in ("init", "quickstart"):
            monkeypatch.setenv("REMITGATE_HOME", f"home-{place}")
        if words[0] == "reconcile":
            own = remitgate("company", "show", "--json").json["accounts"][0]["account"]
            Path("statement.xml").write_text(samples.camt().replace("IE29AIBK93115212345678", own))
            words = words[:2]
        if variable:
            monkeypatch.setenv(*variable.split("="))
        words, _, file = "\0".join(words).partition("\0>\0")
        ran = remitgate(*words.split("\0"), exits=None)
        assert ran.code == 0 or (ran.code == 1 and words.startswith(FINDS_SOMETHING)), (words, ran)
        if file:
            Path(file).write_text(ran.out)


def test_every_link_leads_somewhere():
    for path in PAGES.values():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
            linked = path.parent / target if target else path
            assert linked.exists(), (path.name, target)
            if anchor:
                titles = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in titles]


def test_the_readme_links_every_page():
    assert [page for page in PAGES if f"]({page})" not in PAGES["README.md"].read_text("utf-8")] == [
        "README.md"
    ]


def test_the_paths_that_contributors_are_given_exist():
    for page in ("CONTRIBUTING.md", "docs/architecture.md"):
        for path in re.findall(r"`(\w+/[\w./-]*)`", PAGES[page].read_text("utf-8")):
            assert (ROOT / path).exists() or (ROOT / "src/remitgate" / path).exists(), (page, path)


def test_the_walk_through_of_one_bill_shows_what_is_printed(tmp_path, monkeypatch):
    page, folder = "docs/controller/one-bill.md", tmp_path / "one-bill"
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/one-bill", folder))
    monkeypatch.setenv("REMITGATE_HOME", "home")
    morning = int(datetime(2026, 12, 29, 10).astimezone().timestamp())
    monkeypatch.setattr(Service, "machine_time", lambda _: morning)
    assert blocks(page, "text") == [Path(name).read_text() for name in ("invoice.eml", "statement.csv")]
    steps = re.findall(
        r"^\$ remitgate (.*)\n((?:(?!\$).*\n)*)", "".join(blocks(page, "console")), re.MULTILINE
    )
    digest, bill = re.compile(r"[0-9a-f]{16,}"), ""
    for command, expected in steps:
        printed = remitgate(*shlex.split(re.sub(r"B-\w+", bill, command))).out
        bill = next(iter(re.findall(r"B-\w+", printed)), bill)
        printed = digest.sub("#", printed.replace(str(folder.resolve()), "/home/ida/one-bill"))
        start, is_cut, _ = digest.sub("#", expected).partition("...\n")
        assert (printed[: len(start)] if is_cut else printed) == start
    assert remitgate("bills", "show", bill, "--json").json["status"] == "paid"


def test_the_example_control_passes_its_example_test(monkeypatch):
    monkeypatch.setattr(findings, "REASONS", dict(findings.REASONS))
    example = {}
    for code in blocks("docs/contributor/adding-a-control.md", "python"):
        exec(code, example)
    monkeypatch.setitem(LIBRARY, "stale_bills", example["StaleBills"])
    test = example["test_a_bill_older_than_a_year_goes_to_a_person"]
    for case in test.pytestmark[0].args[1]:
        test(Office(), *case)
