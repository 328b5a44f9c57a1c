// What the Now view shows of a state.

import { counted } from "./format.js";
import { newestFirst } from "./lists.js";
import { handoffById, notesOn, revisionById, space } from "./space.js";
import { inForce, waitsFor } from "./state.js";

const LEARNED = ["fact", "finding", "observation", "preference", "procedure"];
const overviews = new WeakMap();

export function overviewOf(state) {
  if (!overviews.has(state)) overviews.set(state, survey(state));
  return overviews.get(state);
}

function survey(state) {
  const records = newestFirst([...state.records.values()], "updated_at");
  const active = records.filter((record) => inForce(record, state));
  const ofKind = (kind) => active.filter((record) => record.kind === kind);
  const sleeps = (record) => isDormant(record, state);
  const tasks = ofKind("task").sort(
    (a, b) => sleeps(a) - sleeps(b) || b.priority - a.priority || a.created_at - b.created_at,
  );
  const claims = newestFirst(space.claims.filter((claim) => isLive(claim, state)));
  const held = new Set(claims.map((claim) => claim.task));
  const free = tasks.filter((task) => !held.has(task.id));
  const notes = state.checkpoints.flatMap((checkpoint) => notesOn(checkpoint.id));
  return {
    objective: state.checkpoints.findLast((checkpoint) => checkpoint.objective),
    summary: state.checkpoints.findLast((checkpoint) => checkpoint.summary),
    attention: attentionIn(state, active),
    dormant: ofKind("question").filter(sleeps),
    claims,
    handoffs: handoffsIn(state),
    done: records.filter((record) => record.kind === "task" && record.status === "done"),
    claimed: tasks.filter((task) => held.has(task.id)),
    ready: free.filter((task) => waitsFor(state, task).length === 0),
    blocked: free.filter((task) => waitsFor(state, task).length > 0),
    goals: ofKind("goal"),
    decisions: ofKind("decision").filter((decision) => !state.conflicted.has(decision.id)),
    failures: ofKind("failure"),
    learned: active.filter((record) => LEARNED.includes(record.kind)),
    milestones: newestFirst(notes.filter((note) => note.kind === "milestone")),
  };
}

export function isDormant(record, { time }) {
  return !record.pinned && time - record.updated_at >= space.vocabulary.dormant_after;
}

function isLive(claim, { checkpoint, time }) {
  if (!checkpoint) return claim.status === "active";
  return (
    claim.created_at <= time &&
    time < Math.min(claim.closed_at ?? claim.expires_at, claim.expires_at)
  );
}

function handoffsIn({ checkpoint, time }) {
  if (!checkpoint) return space.now.handoffs.map(handoffById);
  return space.handoffs.filter((handoff) => handoff.created_at <= time).slice(-1);
}

/** Of the past, only what the records themselves show is known. */
function attentionIn(state, active) {
  const observed = state.checkpoint
    ? []
    : space.attention.filter((item) => item.kind !== "conflict");
  const suspects = (!state.checkpoint && space.now.suspects) || [];
  const resolved = new Set(state.checkpoint ? [] : space.now.resolved);
  const concern = (record) => {
    const { id, kind, trust } = record;
    if (trust === "stale" || trust === "disputed") return { kind: trust, ids: [id] };
    return kind === "question" && !resolved.has(id) && !isDormant(record, state)
      ? { kind, ids: [id] }
      : [];
  };
  return [
    ...state.conflicts.map((sides) => ({ kind: "conflict", sides })),
    ...suspects.map((ids) => ({ kind: "suspect", sides: ids.map(revisionById) })),
    ...observed.flatMap(eachRecord),
    ...active.flatMap(concern),
    ...candidatesIn(state),
  ];
}

/** An agent is told how many records' evidence has changed. A person is shown which. */
function eachRecord(item) {
  return item.kind === "evidence_changed"
    ? item.ids.map((id) => ({ kind: item.kind, ids: [id] }))
    : item;
}

function candidatesIn({ records }) {
  const waiting = [...records.values()].filter(
    (one) => one.status === "active" && one.trust === "candidate",
  );
  const message = `${counted(waiting.length, "record stays", "records stay")} out of briefs until reviewed.`;
  return waiting.length ? [{ kind: "candidates", message, ids: [] }] : [];
}
