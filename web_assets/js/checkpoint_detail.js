// What a checkpoint changed, and how two checkpoints differ.

import { codes, commands, facts, heading, prose, statement, verbatim } from "./detail.js";
import { h } from "./dom.js";
import { capital, moment } from "./format.js";
import { groupBy } from "./lists.js";
import {
  badge,
  branchTag,
  checkpointRow,
  listing,
  recordRow,
  section,
  titleOf,
  when,
} from "./parts.js";
import { link } from "./route.js";
import { branchName, checkpointById, notesOn, revisionById } from "./space.js";
import { difference, stateAt } from "./state.js";
import { noteLine } from "./timeline.js";

export function checkpointDetail(checkpoint) {
  const { id } = checkpoint;
  const revisions = checkpoint.covers.map(revisionById).filter(Boolean);
  const isArtifact = (one) => one.kind === "artifact" && one.body;
  const changes = groupBy(revisions, (one) => (isArtifact(one) ? [] : one.change));
  const parents = checkpoint.parents.map(checkpointById).filter(Boolean);
  const body = [
    statement(titleOf(checkpoint)),
    notesOn(id).map(noteLine),
    link("a.button", { view: "now", at: id, open: "" }, "See the project at this point"),
    prose("Objective", checkpoint.objective),
    prose("Summary", checkpoint.summary),
    facts({
      Written: [badge(checkpoint.author_agent), moment(checkpoint.created_at)],
      Branch: branchTag(checkpoint.branch_id),
      Git: codes([checkpoint.git_branch, checkpoint.commit]),
    }),
    [...changes].map(([change, own]) => listing(capital(change), own, changeRow, 12)),
    listing("Artifacts", revisions.filter(isArtifact), (one) =>
      h("div", recordRow(one), verbatim(one.body)),
    ),
    listing(parents.length > 1 ? "Merges" : "Follows", parents, pointRow),
    commands(`checkpoint show ${id}`, `restore ${id}`, `fork ${id} --branch from-${id}`),
  ];
  return { label: heading("checkpoint", "Checkpoint", id), body };
}

export function comparison(pair) {
  const [earlier, later] = pair.toSorted((a, b) => a.created_at - b.created_at);
  const [before, after] = [stateAt(earlier.id), stateAt(later.id)];
  const { added, changed, removed } = difference(before, after);
  const shared = new Set(before.checkpoints);
  const base = after.checkpoints.findLast((one) => shared.has(one));
  const direct = base === earlier;
  const lists = [
    listing(direct ? "Added" : "Only in the later", added, (one) => recordRow(one, one.kind), 12),
    listing(
      "Changed",
      changed,
      (one) => recordRow(one, howChanged(before.records.get(one.id), one)),
      12,
    ),
    listing(
      direct ? "No longer in force" : "Only in the earlier",
      removed,
      (one) => recordRow(one, after.records.get(one.id)?.status ?? one.kind),
      12,
    ),
  ];
  const body = [
    section("From", 0, pointRow(earlier)),
    section("To", 0, pointRow(later)),
    base && !direct && section("They parted at", 0, pointRow(base)),
    lists.some(Boolean) ? lists : h("p.calm", "The same records are in force at both."),
    commands(`compare ${earlier.id} ${later.id}`),
  ];
  return { label: heading("branch", "Comparison"), body };
}

function pointRow(checkpoint) {
  const { author_agent: agent, branch_id: branch, created_at: time } = checkpoint;
  return checkpointRow(checkpoint, agent, branchName(branch), when(time));
}

function changeRow(revision) {
  const replaced = revision.replaces
    .map(revisionById)
    .filter((one) => one && one.text !== revision.text);
  return recordRow(
    revision,
    replaced.map((one) => h("span", "replaces ", h("del", one.text))),
    revision.comment,
  );
}

function howChanged(old, record) {
  return [
    old.text !== record.text && h("span", "was ", h("del", old.text)),
    ...["status", "trust", "priority"].map(
      (field) => old[field] !== record[field] && `${field} ${old[field]} → ${record[field]}`,
    ),
  ];
}
