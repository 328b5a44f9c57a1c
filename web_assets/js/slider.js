// The time slider: a stop for each checkpoint, and a last one for now.

import { fill, h } from "./dom.js";
import { counted, moment, percent } from "./format.js";
import { icon } from "./icons.js";
import { hueOf, iconButton, titleOf } from "./parts.js";
import { adjust, link } from "./route.js";
import { branchName, checkpointById, space } from "./space.js";

const MOST_TICKS = innerWidth / 24;
const MOST_FLAGS = Math.ceil(innerWidth / 150);

export function timeSlider() {
  const stops = space.checkpoints;
  const moveTo = (stop) => adjust({ at: stops[Math.max(0, stop)]?.id, in: "" });
  const input = h("input", {
    type: "range",
    min: 0,
    max: stops.length,
    "aria-label": "Point in time",
    oninput: () => moveTo(input.valueAsNumber),
  });
  const caption = h("div.caption");
  const toNow = h("button.button", { type: "button", onclick: () => moveTo(stops.length) }, "Now");
  const element = h(
    "section.slider",
    { "aria-label": "Time slider" },
    caption,
    iconButton("previous", "Earlier checkpoint", () => moveTo(input.valueAsNumber - 1)),
    h("div.track", h("div.ticks", { "aria-hidden": "true" }, ticks(stops)), input),
    iconButton("next", "Later checkpoint", () => moveTo(input.valueAsNumber + 1)),
    toNow,
  );
  const update = ({ at }) => {
    const checkpoint = checkpointById(at);
    input.value = checkpoint ? stops.indexOf(checkpoint) : stops.length;
    input.ariaValueText = checkpoint ? titleOf(checkpoint) : "Now";
    element.classList.toggle("past", Boolean(checkpoint));
    fill(caption, checkpoint ? pastCaption(checkpoint) : presentCaption(stops));
  };
  return { element, update };
}

function presentCaption(stops) {
  const hint = `Drag back through ${counted(stops.length, "checkpoint")}`;
  return [h("strong", "Now"), h("span", hint)];
}

function pastCaption(checkpoint) {
  return [
    link("a", { open: checkpoint.id }, h("strong", titleOf(checkpoint))),
    h(
      "span",
      `As it stood on ${branchName(checkpoint.branch_id)}, ${moment(checkpoint.created_at)}`,
    ),
  ];
}

function ticks(stops) {
  const every = Math.ceil(stops.length / MOST_TICKS);
  const milestones = space.notes.filter((note) => note.kind === "milestone").slice(-MOST_FLAGS);
  const flagged = new Set(milestones.map((note) => note.checkpoint));
  return stops.map(({ id, author_agent: agent }, position) => {
    if (position % every && !flagged.has(id)) return null;
    const style = { ...hueOf(agent), left: percent(position / stops.length) };
    return h("span.tick", { style }, flagged.has(id) && icon("milestone"));
  });
}
