// The records at one point. The present is as the store has it. The past is folded here: the
// revisions that a checkpoint and its ancestors cover, less those that one of them replaces.

import { folded } from "./format.js";
import { groupBy, reachable } from "./lists.js";
import { checkpointById, perSpace, revisionById, revisionsOf, space } from "./space.js";

const CONTENT =
  "kind text key why body paths tags status trust priority pinned expires_at intent_hint blocked_by assignee needs steps".split(
    " ",
  );
const sayings = new WeakMap();
const lastAsked = perSpace(() => ({}));

export const present = perSpace(() => {
  const heads = space.heads
    .filter((head) => !head.twin)
    .map(({ revision, status, superseded_by }) => {
      const record = revisionById(revision);
      return status === record.status ? record : { ...record, status, superseded_by };
    });
  const conflicts = space.now.conflicts.map((sides) => sides.map(revisionById));
  const state = stateOf(heads, conflicts, ancestry(space.now.tips), null);
  const here = new Set(space.heads.map((head) => revisionById(head.revision).id));
  const others = headsAmong(space.revisions.filter((one) => !here.has(one.id)));
  const elsewhere = new Map(others.map((one) => [one.id, { ...one, elsewhere: true }]));
  return { ...state, elsewhere, everywhere: [...state.everywhere, ...elsewhere.values()] };
});

/** The state at the checkpoint with this id, or the present one if there is none. */
export function stateAt(id) {
  const checkpoint = checkpointById(id);
  if (!checkpoint) return present();
  const memo = lastAsked();
  if (memo.state?.checkpoint !== checkpoint) {
    const checkpoints = ancestry([id]);
    const covered = new Set(checkpoints.flatMap((one) => one.covers));
    const heads = withoutTwins(
      headsAmong(space.revisions.filter((one) => covered.has(one.revision))),
    );
    memo.state = stateOf(heads, conflictsAmong(heads), checkpoints, checkpoint);
  }
  return memo.state;
}

/** A record as it is in `state`, or else as it now is on any branch. */
export function recordIn(state, id) {
  const { records, elsewhere } = present();
  return state.records.get(id) ?? records.get(id) ?? elsewhere.get(id) ?? revisionsOf(id).at(-1);
}

export function inForce(record, state) {
  const expired = record.expires_at !== null && record.expires_at <= state.time;
  return record.status === "active" && record.trust !== "candidate" && !expired;
}

/** The record that an entry of `blocked_by` names. */
export function named(state, handle) {
  const keyed = state.byKey.get(folded(handle)) ?? [];
  return keyed.find(standing) ?? keyed.at(-1) ?? state.records.get(handle);
}

/** What is still open blocks a task, and so does a label that no record has yet. */
export function waitsFor(state, task) {
  return task.blocked_by.filter((handle) => {
    const blocker = named(state, handle);
    if (!blocker) return !handle.includes("█");
    return blocker.status === "active" && space.vocabulary.closing.includes(blocker.kind);
  });
}

/** How the records in force or done differ between two states. */
export function difference(before, after) {
  const result = { added: [], changed: [], removed: [] };
  for (const record of after.everywhere.filter(standing)) {
    const old = before.records.get(record.id);
    if (!old || !standing(old)) result.added.push(record);
    else if (old !== record && content(old) !== content(record)) result.changed.push(record);
  }
  for (const old of before.everywhere.filter(standing)) {
    const record = after.records.get(old.id);
    if (!record || !standing(record)) result.removed.push(old);
  }
  return result;
}

function standing(record) {
  return (record.status === "active" || record.status === "done") && record.trust !== "candidate";
}

function stateOf(heads, conflicts, checkpoints, checkpoint) {
  const records = new Map(heads.map((head) => [head.id, head]));
  return {
    records,
    everywhere: [...records.values()],
    byKey: groupBy(heads, (head) => (head.key ? folded(head.key) : [])),
    conflicts,
    conflicted: new Set(conflicts.flat().map((side) => side.id)),
    checkpoints,
    checkpoint,
    time: checkpoint?.created_at ?? space.written_at,
  };
}

function ancestry(ids) {
  const found = reachable(ids, (id) => checkpointById(id)?.parents ?? []);
  return space.checkpoints.filter((checkpoint) => found.has(checkpoint.id));
}

/** The revisions that no other replaces, and the last of each record that has none. */
function headsAmong(revisions) {
  const successors = new Map();
  for (const one of revisions) for (const old of one.replaces) successors.set(old, one.id);
  return [...groupBy(revisions, (one) => one.id).values()].flatMap((own) => {
    const live = own.filter((one) => !successors.has(one.revision));
    if (live.length) return live;
    return {
      ...own.at(-1),
      status: "superseded",
      superseded_by: successors.get(own.at(-1).revision),
    };
  });
}

/** Of heads that say the same, the oldest stands for all. */
function withoutTwins(heads) {
  const owners = new Map();
  const kept = new Map();
  return heads.filter((head) => {
    const { id } = head;
    const sibling = kept.get(id);
    if (sibling && content(sibling) === content(head)) return false;
    kept.set(id, head);
    if (!standing(head)) return true;
    const saying = sayingOf(head);
    if (!owners.has(saying)) owners.set(saying, id);
    return owners.get(saying) === id;
  });
}

function sayingOf(head) {
  if (!sayings.has(head)) {
    const { kind, status, key, body, text } = head;
    sayings.set(head, folded(`${kind} ${status} ${key} ${kind === "artifact" && body} ${text}`));
  }
  return sayings.get(head);
}

/** Heads of one record, and standing heads that hold one key or continue one chain. */
function conflictsAmong(heads) {
  const stakes = (head) =>
    standing(head)
      ? [head.id, head.lineage, head.key && `key ${folded(head.key)}`].filter(Boolean)
      : [head.id];
  const holders = groupBy(
    heads.filter((head) => head.status !== "superseded"),
    stakes,
  );
  const rivalsOf = (head) => stakes(head).flatMap((stake) => holders.get(stake));
  const seen = new Set();
  const conflicts = [];
  for (const [first, second] of holders.values()) {
    if (!second || seen.has(first)) continue;
    const sides = [...reachable([first], rivalsOf)];
    for (const side of sides) seen.add(side);
    if (sides.length > 1) conflicts.push(sides);
  }
  return conflicts;
}

function content(record) {
  return JSON.stringify(CONTENT.map((field) => record[field]));
}
