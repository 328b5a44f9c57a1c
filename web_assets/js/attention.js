// What needs a person, each with the command that deals with it.

import { h } from "./dom.js";
import { capital, words } from "./format.js";
import { icon } from "./icons.js";
import { groupBy } from "./lists.js";
import { badge, branchFlag, command, meta, sentence, when, wording } from "./parts.js";
import { link } from "./route.js";
import { claimById, revisionById } from "./space.js";
import { recordIn } from "./state.js";

const takeover = (id) => `claim takeover ${id}`;
const show = (id) => `show ${id}`;
// In order of urgency. A kind that is not listed comes last, under its own name.
const KINDS = {
  conflict: { label: "Conflict", shape: "conflict", tone: "alert" },
  collision: { label: "Collision", shape: "collision", tone: "alert", next: () => "radar" },
  double_claim: {
    label: "Double claim",
    shape: "collision",
    tone: "alert",
    next: (id) => `claim abandon ${id}`,
  },
  suspect: { label: "May conflict", shape: "conflict" },
  silent_claim: { label: "Silent agent", shape: "clock", next: takeover },
  expired_claim: { label: "Lapsed claim", shape: "clock", next: takeover },
  unmerged: { label: "Not merged", shape: "branch" },
  late_changes: { label: "Not merged", shape: "branch" },
  divergence: { label: "Fork differs", shape: "branch", next: show },
  undermined: { label: "Undermined", shape: "warning", next: show },
  disputed: { label: "Disputed", shape: "warning", next: show },
  evidence_changed: { label: "May be stale", shape: "warning", next: () => "evidence check" },
  stale: { label: "Stale", shape: "warning", next: show },
  candidates: { label: "Candidates", shape: "fact", tone: "ask", next: () => "record triage" },
  question: {
    label: "Question",
    shape: "question",
    tone: "ask",
    next: (id) => `record done ${id}${branchFlag()} --why "THE ANSWER"`,
  },
};
// A message ends with a command for an agent. The row has a button for that.
const CLOSING_COMMAND = /(:|\. See) `smriti [^`]*`\.$/;

/** The first two of every kind lead, so that many of one kind cannot hide another. */
export function byUrgency(items) {
  const order = Object.keys(KINDS);
  const rank = ([{ kind }]) => (order.includes(kind) ? order.indexOf(kind) : order.length);
  const groups = [...groupBy(items, (item) => item.kind).values()].sort(
    (a, b) => rank(a) - rank(b),
  );
  return [...groups.flatMap((own) => own.slice(0, 2)), ...groups.flatMap((own) => own.slice(2))];
}

export function attentionRow(item, state) {
  const kind = KINDS[item.kind] ?? { label: capital(words(item.kind)), shape: "warning" };
  const label = h("span.label", { "data-tone": kind.tone ?? "warn" }, icon(kind.shape), kind.label);
  return h(
    "div.need",
    label,
    item.sides ? dispute(item.sides, state, item.kind === "suspect") : matter(item, kind, state),
  );
}

/** The sides of a conflict next to each other, each with the command that keeps it. */
export function dispute(sides, state, suspected = false) {
  // A record can be in several suspected pairs, so the command names the pair.
  const pair = suspected ? `${sides.map((side) => side.id).join(" ")} --keep ` : "";
  const drawSide = (side) =>
    h(
      "div.side",
      link("a", { open: side.id }, wording(side)),
      side.why && h("span.why", side.why),
      meta(
        badge(side.updated_by),
        when(side.updated_at, state.time),
        side.status !== "active" && side.status,
      ),
      !state.checkpoint && command(`resolve ${pair}${side.revision}${branchFlag()}`),
    );
  return h("div.sides", sides.map(drawSide));
}

function matter(item, kind, state) {
  const [id] = item.ids;
  const record = recordIn(state, revisionById(id)?.id ?? id);
  const claim = claimById(id);
  const message = kind.next ? item.message?.replace(CLOSING_COMMAND, ".") : item.message;
  const text = h("span.text", sentence(message || record.text));
  const asked =
    !item.message && record && meta(badge(record.agent), when(record.created_at, state.time));
  return h(
    "div.matter",
    h("div.stack", record || claim ? link("a", { open: (record ?? claim).id }, text) : text, asked),
    !state.checkpoint && kind.next && command(kind.next(id)),
  );
}
