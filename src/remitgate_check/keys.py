"""The keys of services, people and agents. An act that came with one counts only as far as the key does."""

from .company import roles_of
from .facts import DAY, Act, Facts, Json, add

_SCOPES_FOR = {
    "RequestChange": {"vendors.write", "bills.write"},
    "PutOrder": {"orders.write"},
    "PutReceipt": {"receipts.write"},
    "PutContract": {"contracts.write"},
    "SubmitBill": {"bills.write"},
    "Halt": {"agents.halt"},
    **{kind: {"approvals"} for kind in ("Approve", "Attest", "RejectBill")},
}


def issue_service_key(facts: Facts, act: Act) -> None:
    scopes = [each for each in act.fields["scopes"] if each != "approvals"]
    _issue(facts, act, f"service:{act.fields['service']}", scopes, min(act.fields["days"], 366))
    if old := facts.get("api key", act.fields.get("replaces")):
        old["expires"] = min(old["expires"], act.time + act.fields.get("grace_seconds", 0))


def issue_personal_key(facts: Facts, act: Act) -> None:
    _issue(facts, act, act.by, ["approvals"], min(act.fields["days"], 90))
    add(facts.get("person", act.by), "keys", act.fields["digest"][:12])


def _issue(facts: Facts, act: Act, holder: str, scopes: list[str], days: int) -> None:
    if not (key := facts.get("api key", act.fields["digest"][:12])):
        key.update(holder=holder, scopes=scopes, expires=act.time + days * DAY, seq=act.seq)


def revoke(facts: Facts, act: Act) -> None:
    key = facts.get("api key", act.fields["key"])
    if key and (key["holder"] == act.by or "controller" in roles_of(facts, act.by)):
        key["expires"] = 0


def set_agent_keys(facts: Facts, act: Act) -> None:
    """An agent's key has no end until it is revoked, or a newer one gives it a grace."""
    agent = facts.get("agent", holder := f"agent:{act.fields['agent']}")
    ends = act.time + act.fields.get("grace_seconds", 0)
    old = {id: facts.get("api key", id) for id in agent.get("keys", ())}
    for key in old.values():
        key.update(expires=min(key.get("expires", ends), ends), seq=key.get("seq", act.seq))
    agent["keys"] = [id for id, key in old.items() if key["expires"] > act.time]
    if "digest" in act.fields and not (new := facts.get("api key", act.fields["digest"][:12])):
        new["holder"] = holder
        agent["keys"].append(act.fields["digest"][:12])


def key_of(act: Act) -> str | None:
    actor = act.fields.get("actor")
    return actor.get("key") if isinstance(actor, dict) else None


def _is_in_force(facts: Facts, act: Act, key: Json) -> bool:
    """An end that a fast clock gave it comes when the clock is put right."""
    if "expires" not in key:
        return True
    was_set_back = any(seq > key["seq"] for seq, _ in facts.get("company").get("set_back", []))
    return act.time < key["expires"] and not was_set_back


def is_within_key(facts: Facts, act: Act) -> bool:
    """A service is nobody without a key. An agent's mandate is judged when its payment leaves."""
    actor = act.fields["actor"]
    if actor["kind"] != "service" and actor.get("key") is None:
        return True
    key = facts.get("api key", actor.get("key"))
    if key.get("holder") != act.by or not _is_in_force(facts, act, key):
        return False
    if actor["kind"] == "agent":
        return True
    if _SCOPES_FOR.get(act.fields["type"], set()).isdisjoint(key["scopes"]):
        return False
    is_kept = actor["key"] in facts.get("person", act.by).get("keys", ())
    return actor["kind"] == "service" or (is_kept and act.fields.get("seen") is not None)
