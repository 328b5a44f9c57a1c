"""The state at a point in the past, folded on demand into tables that only this connection sees."""

from smriti.model.checkpoints import Horizon
from smriti.model.times import iso
from smriti.store.fold import graph
from smriti.store.fold.heads import Heads, View
from smriti.store.rows import Rows

_TABLES = (
    "TEMP TABLE IF NOT EXISTS past_heads AS SELECT * FROM heads WHERE 0",
    "TEMP TABLE IF NOT EXISTS past_sees (home INTEGER, checkpoint TEXT, branch TEXT,"
    " PRIMARY KEY (home, checkpoint, branch)) WITHOUT ROWID",
    "INDEX IF NOT EXISTS past_by_record ON past_heads (home, record, branch)",
    "INDEX IF NOT EXISTS past_by_key ON past_heads (home, branch, key, standing)",
    "INDEX IF NOT EXISTS past_by_lineage ON past_heads (home, branch, lineage, standing)",
    "INDEX IF NOT EXISTS past_by_fingerprint ON past_heads (home, branch, fingerprint)",
)


def view_at(rows: Rows, branch_id: str, horizon: Horizon) -> View:
    """Start from the branch as it is, and refold only what has changed since the horizon."""
    until = iso(horizon.at)
    name = horizon.checkpoint or f"{branch_id}@{until}"
    past = View(name, None if horizon.checkpoint else branch_id, until, "past_heads", "past_sees")
    present = View(branch_id, branch_id)
    for table in _TABLES:
        rows.run(f"CREATE {table}")
    for table in (past.heads, past.sees):
        rows.run(f"DELETE FROM {table} WHERE home = :home AND branch = :name", name=name)
    tips = [horizon.checkpoint] if horizon.checkpoint else graph.roots(rows, branch_id, until)
    for checkpoint in graph.ancestry(rows, tips):
        rows.put(past.sees, checkpoint, name)

    known = _copy_heads(rows, present, past)
    heads = Heads(rows, past)
    changed = rows.column(
        f"""SELECT r.id FROM revisions r JOIN events e USING (seq) WHERE r.home = :home
            AND {past.shows()} != {present.shows("now_")}
            AND ({past.shows()} OR e.subject != e.id OR instr(e.body, '"replaces"'))""",
        **past.values(),
        **present.values("now_"),
    )
    heads.refold(heads.touched_by(changed) | known)
    return past


def _copy_heads(rows: Rows, present: View, past: View) -> set[str]:
    """Copy the heads of records that the past knew. Returns those that have company to check."""
    columns = rows.column("SELECT name FROM pragma_table_info('heads')")
    rows.run(
        f"""INSERT INTO {past.heads} SELECT home, :name, {", ".join(columns[2:])} FROM heads h
            WHERE h.home = :home AND h.branch = :now_name AND EXISTS (
                SELECT 1 FROM revisions r WHERE r.home = h.home AND r.id = h.record
                AND {past.shows()})""",
        **past.values(),
        **present.values("now_"),
    )
    return set(
        rows.column(
            f"""SELECT record FROM {past.heads}
                WHERE home = :home AND branch = :name AND (twin OR conflict)""",
            name=past.name,
        )
    )
