"""Telling a session, once, that something it was shown no longer holds."""

from smriti.actions.space import Space
from smriti.model.events import value_of
from smriti.model.ids import MAIN
from smriti.model.records import Record
from smriti.model.text import one_line
from smriti.store.ledger import Ledger


def deliver(space: Space) -> None:
    session = space.actor.session
    for branch_id, shown in space.traces.shown(session).items():
        with space.reading() as ledger:
            # What was read on a branch that has since been merged lives on in main.
            is_open = ledger.branches.get(branch_id).disposition == "active"
            records = ledger.records_on(branch_id if is_open else MAIN)
            changed = {
                shown[record.id]: records.current(record) for record in records.moved_on(shown)
            }
            if not changed:
                continue
            untold = space.traces.unshow(session, branch_id, changed)
            for revision, new in changed.items():
                event = ledger.event(revision) if revision in untold else None
                if event and new.session != session:
                    if correction := _correction(ledger, value_of(event, Record), new):
                        space.warn(correction)
            known = {new.id: new.revision for new in changed.values() if new.standing}
            space.traces.show(session, branch_id, known, ledger.now)


def _correction(ledger: Ledger, old: Record, new: Record) -> str | None:
    if old.purged or not (fate := _fate(ledger, old, new)):
        return None
    said = f'{old.kind} [{ledger.ids.short(old.id)}] "{one_line(old.text, 120)}"'
    return f"Correction: {said} was {fate}"


def _fate(ledger: Ledger, old: Record, new: Record) -> str | None:
    """What became of a record, unless all that it said still holds."""
    who, words = one_line(new.updated_by), f'"{one_line(new.text, 200)}"'
    reason = f": {one_line(new.comment, 160)}" if new.comment else "."
    reworded = new.fingerprint != old.fingerprint
    if new.id != old.id and (reworded or not new.standing):
        since = "" if new.standing else f", since {new.status}"
        return f"superseded by [{ledger.ids.short(new.id)}] {words}{since} ({who})."
    if not new.standing and new.change != "compacted":
        return f"{'rejected' if new.status == 'rejected' else 'retired'} by {who}{reason}"
    if new.trust == "disputed" != old.trust:
        return f"disputed by {who}{reason}"
    return f"changed by {who} to {words}." if reworded else None
