// A record, whole: its reason, evidence, links and history.

import { dispute } from "./attention.js";
import { codes, commands, facts, prose, statement, steps, verbatim } from "./detail.js";
import { h } from "./dom.js";
import { capital, moment, words } from "./format.js";
import { graphOf } from "./graph.js";
import { icon } from "./icons.js";
import {
  badge,
  branchFlag,
  branchTag,
  copyButton,
  kindLabel,
  listing,
  marks,
  meta,
  recordRow,
  section,
  tag,
  titleOf,
  trustTag,
  when,
} from "./parts.js";
import { link } from "./route.js";
import { evidenceFor, originOf, revisionsOf, space } from "./space.js";
import { inForce } from "./state.js";

// How each relation reads from its target's end.
const INVERSES = {
  alternative_to: "has the alternative",
  decomposes: "decomposed by",
  tests: "tested by",
  derived_from: "source of",
  supports: "supported by",
  contradicts: "contradicted by",
  supersedes: "superseded by",
  depends_on: "needed by",
  produced: "produced by",
  invalidates: "invalidated by",
  selected: "selected by",
  rejected: "rejected by",
  resolves: "resolved by",
};

export function recordDetail(record, state) {
  const sides = state.conflicts.find((all) => all.some((side) => side.id === record.id));
  const known = (item) => !state.checkpoint || item.created_at <= state.time;
  const trace = { view: "map", trace: record.id, open: "", at: state.checkpoint?.id };
  const body = [
    statement(record.text),
    record.why && h("p.reason", h("b", "Why "), record.why),
    link("a.button", trace, icon("branch"), "Trace on the map"),
    sides && section("In conflict", 0, dispute(sides, state)),
    record.kind === "artifact" ? verbatim(record.body) : prose("Detail", record.body),
    steps("Steps", record.steps),
    recordFacts(record),
    listing("Evidence", evidenceFor(record.id).filter(known), evidenceRow),
    links(record, state),
    listing("History", revisionsOf(record.id).toReversed(), revisionRow),
    commands(...commandsFor(record, state)),
  ];
  return { label: [kindLabel(record), copyButton(record.id)], body };
}

function recordFacts(record) {
  const origin = originOf(record);
  return facts({
    Status: [
      tag(record.status, record.status === "done" ? "good" : "plain"),
      record.pinned && tag("pinned"),
    ],
    Trust: trustTag(record.trust),
    Written: [badge(record.agent), when(record.created_at)],
    Key: codes([record.key]),
    Priority: record.kind === "task" && String(record.priority),
    Intent: record.intent_hint,
    For: record.assignee,
    Needs: record.needs.join(", "),
    Expires: record.expires_at && moment(record.expires_at),
    Paths: codes(record.paths),
    Tags: record.tags.map((name) => tag(name)),
    Branch: record.branch_id !== space.branch && branchTag(record.branch_id),
    Checkpoint: origin && link("a", { open: origin.id }, titleOf(origin)),
    Git: codes([record.git_branch, record.commit]),
  });
}

function evidenceRow({ kind, ref, lines, exit_code: exit, summary, agent, created_at: time }) {
  const place = lines.length ? `${ref}:${[...new Set(lines)].join("-")}` : ref;
  // Any other scheme could run code, so it stays text.
  const source = /^https?:\/\//i.test(ref)
    ? h("a", { href: ref, target: "_blank", rel: "noopener noreferrer" }, ref)
    : h("code", place);
  const result =
    exit !== null && (exit ? tag(`failed, exit ${exit}`, "alert") : tag("passed", "good"));
  return h(
    "div.entry",
    source,
    summary && h("span.why", summary),
    meta(kind, result, agent, when(time)),
  );
}

function links(record, state) {
  const graph = graphOf(state);
  return listing("Links", graph.edgesOf(record.id), ({ source, relation, target, comment }) => {
    const outward = source === record.id;
    const other = graph.nodes.get(outward ? target : source);
    const reading = (!outward && INVERSES[relation]) || words(relation);
    return h("div.relation", h("b", reading), recordRow(other, marks(other, state), comment));
  });
}

function revisionRow(revision) {
  const earlier = revisionsOf(revision.id).find((one) => revision.replaces.includes(one.revision));
  const moved = ["status", "trust"].filter(
    (field) => earlier && earlier[field] !== revision[field],
  );
  return h(
    "div.entry",
    meta(
      h("b", capital(revision.change)),
      revision.updated_by,
      when(revision.updated_at),
      moved.map((field) => `now ${revision[field]}`),
    ),
    earlier && earlier.text !== revision.text && [h("del", earlier.text), h("span", revision.text)],
    revision.comment && h("span.why", revision.comment),
  );
}

function commandsFor(record, state) {
  const { id, kind, status, trust } = record;
  const lines = [
    `show ${id}`,
    kind === "task" && inForce(record, state) && `claim create --task-id ${id}`,
    space.vocabulary.closing.includes(kind) && inForce(record, state) && `record done ${id}`,
    status === "active" &&
      trust !== "accepted" &&
      evidenceFor(id).length > 0 &&
      `record review ${id} accepted`,
    status === "active" ? `record retire ${id}` : `record revive ${id}`,
  ];
  const flag = branchFlag(record.elsewhere ? record.branch_id : space.branch);
  return lines.map((line) => line && line + flag);
}
