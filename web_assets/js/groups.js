// A space too large to draw opens as groups, and a group opens as smaller groups or as cards.

import { h } from "./dom.js";
import { capital, counted, date, number } from "./format.js";
import { groupBy, largestFirst } from "./lists.js";
import { kindIcon } from "./parts.js";
import { link } from "./route.js";
import { space } from "./space.js";

export const MOST_CARDS = 80;
const MOST_GROUPS = 24;
const REST = "Everything else";

const folder = (depth) => (record) => {
  const parts = record.paths[0]?.split("/") ?? [];
  return parts.slice(0, depth).join("/") + (parts.length > depth ? "/" : "");
};

// The ways to divide records, in order of preference.
const DIVISIONS = [
  folder(2),
  folder(3),
  (record) => record.tags[0] && `#${record.tags[0]}`,
  (record) => capital(space.vocabulary.plurals[record.kind] ?? record.kind),
];

/** Follows the names in `path` down from `records`, as far as they lead. */
export function descend(records, path) {
  let level = { records, trail: [] };
  for (const name of path) {
    const inside = level.records.length > MOST_CARDS && divide(level.records).get(name);
    if (!inside) break;
    level = { records: inside, trail: [...level.trail, name] };
  }
  return level;
}

export function drawGroups(records, trail) {
  return h(
    "div.groups",
    [...divide(records)].map(([name, inside]) => tile(name, inside, trail)),
  );
}

function divide(records) {
  for (const nameOf of DIVISIONS) {
    const named = largestFirst(groupBy(records, (record) => nameOf(record) || []));
    if (named.length < 2) continue;
    const groups = new Map(named.slice(0, MOST_GROUPS - 1));
    const rest = records.filter((record) => !groups.has(nameOf(record)));
    return rest.length ? groups.set(REST, rest) : groups;
  }
  return byTime(records);
}

function byTime(records) {
  const size = Math.max(MOST_CARDS / 2, Math.ceil(records.length / MOST_GROUPS));
  const groups = [];
  for (let start = 0; start < records.length; start += size) {
    const run = records.slice(start, start + size);
    const dates = new Set([run[0], run.at(-1)].map((record) => date(record.created_at)));
    groups.unshift([`${groups.length + 1}. ${[...dates].join(" to ")}`, run]);
  }
  return new Map(groups);
}

function tile(name, records, trail) {
  const kinds = largestFirst(groupBy(records, (record) => record.kind));
  const decided = (record) => record.kind === "decision" && record.status === "active";
  const sample = records.findLast(decided) ?? records.at(-1);
  const share = ([kind, own]) => h("i.kind", { "data-kind": kind, style: { flex: own.length } });
  const tally = ([kind, own]) =>
    h("span", counted(own.length, kind, space.vocabulary.plurals[kind]));
  return link(
    "a.group",
    { in: [...trail, name].join("\n") },
    h("span.head", h("strong", name), h("span.count", number(records.length))),
    h("span.mix", kinds.map(share)),
    h("span.meta", kinds.slice(0, 3).map(tally)),
    h("span.sample", kindIcon(sample), h("span.text", sample.text)),
  );
}
