// The space on screen: the page's tables as lists of objects, with indexes over them.

import { groupBy } from "./lists.js";

const blocks = [...document.querySelectorAll("script[data-space]")];

export const spaceNames = blocks.map((block) => block.dataset.space);
export const space = {};

export function openSpace(name) {
  const block = blocks[Math.max(0, spaceNames.indexOf(name))];
  const { tables, ...facts } = JSON.parse(block.textContent);
  Object.assign(space, facts, { cache: new Map() });
  for (const [table, columns] of Object.entries(tables)) space[table] = rowsOf(columns);
}

/** A function whose result is worked out once for each space, when first wanted. */
export function perSpace(compute) {
  return () => {
    if (!space.cache.has(compute)) space.cache.set(compute, compute());
    return space.cache.get(compute);
  };
}

function rowsOf(columns) {
  const names = Object.keys(columns);
  const blank = Object.fromEntries(names.map((name) => [name, null]));
  const rows = columns[names[0]].map(() => ({ ...blank }));
  for (const name of names) {
    columns[name].forEach((value, position) => {
      rows[position][name] = value;
    });
  }
  return rows;
}

function index(table, keyOf) {
  const groups = perSpace(() => groupBy(space[table], keyOf));
  return (key) => groups().get(key) ?? [];
}

function lookup(table, field = "id") {
  const rows = perSpace(() => new Map(space[table].map((row) => [row[field], row])));
  return (id) => rows().get(id);
}

export const revisionById = lookup("revisions", "revision");
export const checkpointById = lookup("checkpoints");
export const branchById = lookup("branches");
export const claimById = lookup("claims");
export const handoffById = lookup("handoffs");
export const sessionById = lookup("sessions");

export const revisionsOf = index("revisions", (revision) => revision.id);
export const replacing = index("revisions", (revision) => revision.replaces);
export const covering = index("checkpoints", (checkpoint) => checkpoint.covers);
export const notesOn = index("notes", (note) => note.checkpoint);
export const evidenceFor = index("evidence", (evidence) => evidence.record);
export const turnsIn = index("turns", (turn) => turn.session);

export function branchName(id) {
  return branchById(id)?.name ?? id;
}

/** The checkpoint that first took a record in. */
export function originOf(record) {
  return covering(revisionsOf(record.id)[0].revision)[0];
}

/** Every agent, in order of first appearance, so that its colour holds as the space grows. */
export const agents = perSpace(() => [
  ...new Set(
    [
      ...space.checkpoints.map((checkpoint) => checkpoint.author_agent),
      ...space.revisions.map((revision) => revision.updated_by),
      ...[...space.claims, ...space.handoffs, ...space.sessions].map((row) => row.agent),
    ].filter(Boolean),
  ),
]);
