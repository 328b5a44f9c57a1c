// A lane for each agent, with its sessions, claims and checkpoints along one axis of time.

import { foldedAxis } from "./axis.js";
import { h } from "./dom.js";
import { DAY, number, percent, span, words } from "./format.js";
import { greatest, groupBy } from "./lists.js";
import { badge, hueOf, paged } from "./parts.js";
import { link } from "./route.js";
import { agents, space } from "./space.js";

export const RANGES = { day: "Day", week: "Week", month: "Month", all: "All" };

const LENGTHS = { day: DAY, week: 7 * DAY, month: 30 * DAY };
const MOST_MARKS = 250;
const MOST_LEVELS = 4;
const LEGEND = {
  active: "live claim",
  done: "claim done",
  abandoned: "claim not finished",
  session: "session",
  checkpoint: "checkpoint",
};

/** The widest range that is not crowded. */
export function fittingRange() {
  const marks = allMarks();
  const roomy = (range) => within(marks, range).marks.length <= MOST_MARKS / 2;
  return ["all", "month", "week"].find(roomy) ?? "day";
}

export function shifts(range) {
  const { marks, start } = within(allMarks(), range);
  if (!marks.length) return h("p.calm", "No session, claim or checkpoint yet.");
  const { share, folds, labels } = foldedAxis(marks, start, innerWidth < 700 ? 3 : 11);
  const label = ({ at, text }) => h("span", { style: { left: percent(at) } }, text);
  const fold = ({ at, width, idle }) =>
    h("i", {
      title: `Idle for ${span(idle)}`,
      style: { left: percent(at), width: percent(width) },
    });
  const byAgent = groupBy(marks, (mark) => mark.agent);
  const active = agents().filter((agent) => byAgent.has(agent));
  const crowded = [...byAgent.values()].some((own) => own.length > MOST_MARKS);
  const [lanes, more] = paged(active, (agent) => lane(agent, byAgent.get(agent), share), 8);
  const key = ([type, text]) => h("span", h("i.mark", { "data-mark": type }), text);
  return [
    h("div.shifts", h("div.axis", labels.map(label)), h("div.folds", folds.map(fold)), lanes),
    more,
    h(
      "p.legend",
      Object.entries(LEGEND).map(key),
      folds.length > 0 && h("span", h("i.fold"), "idle time, folded"),
      crowded && h("span", `Only each agent’s latest ${number(MOST_MARKS)} are drawn.`),
    ),
  ];
}

function allMarks() {
  const claimEnd = (claim) => claim.closed_at ?? Math.min(claim.expires_at, space.written_at);
  const mark = (type, { id }, agent, from, to, label) => ({ type, id, agent, from, to, label });
  return [
    ...space.sessions.map((one) =>
      mark("session", one, one.agent, one.started_at, one.active_at, ""),
    ),
    ...space.claims.map((one) =>
      mark(one.status, one, one.agent, one.created_at, claimEnd(one), claimTitle(one)),
    ),
    ...space.checkpoints.map((one) =>
      mark("checkpoint", one, one.author_agent, one.created_at, one.created_at, one.message),
    ),
  ].sort((a, b) => a.from - b.from);
}

export function claimTitle(claim) {
  return claim.scope || claim.task_id || claim.resource || claim.paths.join(", ");
}

/** The marks of the last day, week or month in which anything happened. */
function within(all, range) {
  const last = greatest(all.map((mark) => mark.to));
  const start = last - (LENGTHS[range] ?? last);
  return { marks: all.filter((mark) => mark.to >= start), start };
}

function lane(agent, marks, share) {
  const ends = [];
  const levelOf = (mark) => {
    const open = ends.findIndex((end) => end <= mark.from);
    const level = open < 0 ? Math.min(ends.length, MOST_LEVELS - 1) : open;
    ends[level] = mark.to;
    return level;
  };
  const drawn = marks.slice(-MOST_MARKS).map((mark) => {
    const claim = mark.type !== "session" && mark.type !== "checkpoint";
    return drawMark(mark, share, claim ? levelOf(mark) : null);
  });
  const style = { ...hueOf(agent), "--levels": Math.max(1, ends.length) };
  return h("div.shift", { style }, badge(agent), h("div.marks", drawn));
}

function drawMark(mark, share, level) {
  const width = share(mark.to) - share(mark.from);
  const element = link("a.mark", { open: mark.id }, level !== null && width > 0.045 && mark.label);
  const what = level === null ? mark.type : `claim, ${words(mark.type)}`;
  element.title = mark.label ? `${mark.label} (${what})` : what;
  element.dataset.mark = mark.type;
  // Checkpoints are reached by keyboard in the list below.
  if (mark.type === "checkpoint") element.tabIndex = -1;
  element.style.left = percent(share(mark.from));
  element.style.setProperty("--length", percent(width));
  element.style.setProperty("--level", level ?? 0);
  return element;
}
