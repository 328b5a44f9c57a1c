"""What any activity brings about: claims stay alive, and corrections reach whoever was told."""

import contextlib

from smriti.actions import leases
from smriti.actions.space import Space
from smriti.model.claims import Claim, Renewal
from smriti.model.ids import MAIN
from smriti.model.records import Record
from smriti.model.text import one_line
from smriti.store.database import Busy
from smriti.store.ledger import Ledger


def check_in(space: Space) -> list[str]:
    """Call after an action, before replying. Returns all that the caller should be warned of."""
    space.traces.active(space.actor, space.now())
    if space.actor.identified:
        with space.reading() as ledger:
            held = ledger.claims.held_by(ledger.actor)
        renew_due(space, held)
    return news(space)


def news(space: Space) -> list[str]:
    """Corrections and warnings. Each is given once, so call this only where they can be said."""
    _correct(space)
    leases.warn_of_double_claims(space)
    if space.seen:
        space.traces.show(space.actor.session, space.branch_id, space.seen, space.now())
    warnings = list(space.warnings)
    space.warnings.clear()
    space.seen.clear()
    return warnings


def renew_due(space: Space, held: list[Claim]) -> None:
    """Renew those of the caller's claims that have used half of their lease."""
    due = [claim.id for claim in held if claim.half_spent(space.now())]
    if not due or space.obstacle:
        return
    # A read must not wait for a writer. Half of the lease is left, so a later call can renew it.
    with contextlib.suppress(Busy), space.database.impatient(), space.writing() as ledger:
        for claim in map(ledger.claims.find, due):
            if claim.status == "active" and claim.half_spent(ledger.now):
                ledger.append(Renewal(claim=claim.id, expires_at=ledger.now + claim.lease))
    leases.publish_renewal(space)


def _correct(space: Space) -> None:
    session = space.actor.session
    for branch_id, shown in space.traces.shown(session).items():
        with space.reading() as ledger:
            # What was read on a branch that has since been merged lives on in main.
            is_open = ledger.branches.get(branch_id).disposition == "active"
            records = ledger.records_on(branch_id if is_open else MAIN)
            changed = [(old, records.current(old)) for old in records.no_longer_sound(shown)]
            if not changed:
                continue
            untold = space.traces.unshow(session, branch_id, [old.id for old, _ in changed])
            for old, new in changed:
                if old.id in untold and _is_news(old, new, session):
                    space.warn(_correction(ledger, old, new))
            standing = [new.id for _, new in changed if new.standing and new.trust != "disputed"]
            space.traces.show(session, branch_id, standing, ledger.now)


def _is_news(old: Record, new: Record, session: str) -> bool:
    restated = new.id != old.id and new.in_force and new.fingerprint == old.fingerprint
    tidied = new.id == old.id and (new.purged or new.change == "compacted")
    return new.session != session and not restated and not tidied


def _correction(ledger: Ledger, old: Record, new: Record) -> str:
    said = f'Correction: {old.kind} [{ledger.ids.short(old.id)}] "{one_line(old.text, 120)}"'
    if new.id == old.id:
        fate = {"rejected": "rejected", "archived": "retired"}.get(new.status, "disputed")
        reason = f": {one_line(new.comment, 160)}" if new.comment else "."
        return f"{said} was {fate} by {one_line(new.updated_by)}{reason}"
    since = "" if new.standing else f", since {new.status}"
    replacement = f'[{ledger.ids.short(new.id)}] "{one_line(new.text, 200)}"{since}'
    return f"{said} was superseded by {replacement} ({one_line(new.agent)})."
