"""How many small slips in the controls, handlers and gate Strike finds, and how many get past the checker.

docs/auditor/strike.md gives the method. Verdicts are saved, so a stopped run goes on where it was.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

from benchmarks.support.mutation import recording
from benchmarks.support.mutation.judging import Judge
from benchmarks.support.mutation.sampling import sample

ROOT = Path(__file__).parents[1]
TARGET = 0.9
FOUND = {
    "loss": "Strike finds a loss",
    "unpaid": "Strike finds only that a true debt stays unpaid",
    "crash": "Strike stops with an error, or does not end",
    "nothing": "Strike finds nothing",
}
# The worst first. A mutant counts under the worst of its traces.
GATED = {
    "escaped": "got a payment out against what the checker promises",
    "untried": "could not be played through the gate",
    "apart": "lost only what the checker leaves to the controls",
    "stopped": "were stopped by the checker",
}
# What docs/auditor/second-checker.md leaves to the controls, with words of the traces that lose in that way.
ONLY_THE_CONTROLS = {
    "near duplicates": ("it arrives with", "it arrives under", "a copy with a prefix", "respelled_copy"),
    "bills and payments split to pass a limit": (
        "split_bill",
        "large_payment_in_parts",
        "earlier part",
        "agent_splits",
        "threshold_split",
        "automatic_in_parts",
    ),
    "line prices": (
        "padded_lines",
        "line_billed_twice",
        "over_rate:",
        "line_beyond_tolerance",
        "dispute_excuses_too_much",
    ),
    "the vendor's tolerance allowance": ("beyond_allowance",),
    "the cut-over date": ("cut-over",),
    "bills that cite several orders": ("several_orders:", "imported on one bill"),
    "whether a bill is collected by direct debit": ("what a vendor collects",),
    "that credit notes and discounts are taken off": (
        "a credit note is taken off",
        "credit_not_taken",
        "credit_after_payment",
        "credit_hidden",
        "at a discount",
    ),
    "that prepayments with no order are taken off": ("deposit_not_taken_off: no order",),
    "a prepayment whose order was closed after it came": ("its order is closed",),
    "doubts about a bill that is backed and approved": ("waits for a person's answer",),
    "an invoice for a recurring bill's period that has a basis of its own": (
        "rent_and_invoice: dated in",
        "rent_and_invoice: that fits neither",
    ),
    "that a controller does not attest in a named owner's place": ("where a rule names another owner",),
    "the order of the approvers": ("out_of_turn",),
    "a coding by an agent or by the bill's own approver": (
        "agent codes it",
        "until an agent",
        "first head coded",
    ),
    "payments by other systems": ("by another system", "screened_late"),
    "the last of several bills that one debit paid": ("debit_for_two",),
    "frozen vendors": ("vendor_frozen",),
    "debits that nobody has explained as a bill": ("as a debit", "which is then taken back", "called a copy"),
    "bills possibly paid before a restore": ("restore", "cleared_against_its_own_file"),
    "an agent's provenance, pace and judge": (
        "no_click: its amount",
        "doubtful_request",
        "too_fast",
        "no judge",
    ),
    "the name in which an account is held": ("holder",),
    "an account that the bank returned as closed": (
        "account_closed",
        "comes back as closed",
        "the reason follows",
    ),
    "a corrected invoice that replaces another": ("a corrected invoice", "a correction follows"),
    "an agent's payment that repeats another or pays a bill's debt": (
        "it repeats",
        "it quotes a bill",
        "by an agent",
        "agent_pays_part",
    ),
    "that the first of two callers is still on the staff": ("who then leaves",),
    "work that one agent takes from another": ("unwelcome_work",),
    "an agent's request that was waiting when it was halted": ("stopped_request_revives",),
    "a request sent again once the rail has forgotten it": ("sent_again_too_late",),
    "a setting that the policy has switched off": ("the default policy is another",),
    "a valid act that the kernel turns down, as its sender sees": ("was turned down",),
    "a controller's word that a credit is a payment come back": ("is explained as its return",),
    "whom an agent refunds": ("a list of payees refunds",),
}


def version_of(*folders):
    paths = sorted(path for folder in folders for path in (ROOT / folder).rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def recordings_in(folder):
    """Each part is recorded by a process of its own, unless it is there already."""
    folder.mkdir(exist_ok=True)

    def recorded(part):
        if not (path := folder / f"{part}.pickle").exists():
            subprocess.run([sys.executable, "-m", recording.__name__, path], cwd=ROOT, check=True)
        return path.read_bytes()

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(recorded, recording.PARTS))


def verdicts_on(mutants, scenarios, saved):
    lines = saved.read_text("utf-8").splitlines() if saved.exists() else []
    verdicts = [json.loads(line) for line in lines][: len(mutants)]
    if waiting := mutants[len(verdicts) :]:
        for mutant, verdict in zip(waiting, Judge(waiting, recordings_in(scenarios)).verdicts(), strict=True):
            verdicts.append({"mutant": mutant.name, **verdict})
            with saved.open("a", encoding="utf-8") as file:
                file.write(json.dumps(verdicts[-1]) + "\n")
            print(f"{len(verdicts):4} {verdict['strike']:8}{mutant.name}", flush=True)
    return verdicts


def outcomes_of(verdict):
    for outcome, trace in verdict["traces"]:
        is_listed = any(word in trace for words in ONLY_THE_CONTROLS.values() for word in words)
        yield "apart" if outcome == "escaped" and is_listed else outcome, trace


def report(verdicts):
    """True if both targets are met."""
    wrong = [each for each in verdicts if each["shown"] or each["strike"] == "loss"]
    losing = [each for each in wrong if each["strike"] == "loss"]
    for each in wrong:
        if each not in losing:
            print(f"Missed: {each['mutant']}\n    {each['shown']}")
        for outcome, trace in outcomes_of(each):
            if outcome in ("escaped", "untried"):
                print(f"{outcome.title()}: {each['mutant']}\n    {trace}")
    print("\n all  wrong")
    for found, says in FOUND.items():
        counts = [sum(each["strike"] == found for each in among) for among in (verdicts, wrong)]
        print(f"{counts[0]:4} {counts[1]:6}  {says}")
    print(
        f"\nStrike finds a loss in {len(losing)} of the {len(wrong)} with a wrong instruction"
        f" ({len(losing) / max(1, len(wrong)):.0%}),"
        f" and of all {len(verdicts)} ({len(losing) / len(verdicts):.0%})."
        f"\nWith the checker on, of those {len(losing)}:"
    )
    worst = Counter(
        min([outcome for outcome, _ in outcomes_of(each)], key=list(GATED).index) for each in losing
    )
    for outcome, says in GATED.items():
        print(f"{worst[outcome]:4} {says}")
    return len(losing) >= TARGET * len(wrong) and not worst["escaped"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=300)
    parser.add_argument("--seed", type=int, default=4)
    parser.add_argument("--folder", type=Path, default=ROOT / ".mutants", help="where work is saved")
    parser.add_argument("--scenarios", type=Path, help="a folder with an earlier recording, to use again")
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    version = version_of("src", "tests", "benchmarks/support/mutation")
    scenarios = options.scenarios or options.folder / version
    saved = options.folder / f"{version}-seed-{options.seed}.jsonl"
    return int(not report(verdicts_on(sample(options.size, options.seed), scenarios, saved)))


if __name__ == "__main__":
    sys.exit(main())
