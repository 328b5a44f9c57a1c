// The side panel, which shows whole whatever the address names.

import { checkpointDetail, comparison } from "./checkpoint_detail.js";
import { fill, h, whenChanged } from "./dom.js";
import { command, empty, iconButton } from "./parts.js";
import { recordDetail } from "./record_detail.js";
import { go, route } from "./route.js";
import { checkpointById, claimById, handoffById, sessionById } from "./space.js";
import { recordIn, stateAt } from "./state.js";
import { claimDetail, handoffDetail, sessionDetail } from "./work_detail.js";

const DETAILS = [
  [(id, state) => recordIn(state, id), recordDetail],
  [checkpointById, checkpointDetail],
  [claimById, claimDetail],
  [handoffById, handoffDetail],
  [sessionById, sessionDetail],
];

export function sidePanel() {
  const element = h("aside.panel", { "aria-label": "Details", tabindex: -1, hidden: true });
  let opener = null;
  const update = whenChanged(["space", "view", "open", "compare", "at"], (params) => {
    const detail = detailFor(params);
    const opening = detail && element.hidden;
    const hadFocus = element.contains(document.activeElement);
    if (!hadFocus) opener = document.activeElement;
    element.hidden = !detail;
    const closer = iconButton("close", "Close details", closePanel);
    fill(element, detail && [h("header", detail.label, closer), h("div.body", detail.body)]);
    element.scrollTop = 0;
    if (detail && (opening || hadFocus)) element.focus({ preventScroll: true });
    else if (hadFocus) opener?.focus({ preventScroll: true });
  });
  return { element, update };
}

export function closePanel() {
  go(route().open ? { open: "" } : { compare: "" });
}

function detailFor({ open, compare = "", at, view }) {
  if (!open) {
    const pair = compare.split(",").map(checkpointById).filter(Boolean);
    return pair.length === 2 ? comparison(pair) : null;
  }
  const state = stateAt(view === "now" || view === "map" ? at : null);
  for (const [find, describe] of DETAILS) {
    const thing = find(open, state);
    if (thing) return describe(thing, state);
  }
  const advice = h("p", "It may be newer than this page, or belong to another space.");
  const lookUp = /^\w+$/.test(open) && command(`show ${open}`);
  return { label: h("code", open), body: empty("Not in this report", advice, lookUp) };
}
