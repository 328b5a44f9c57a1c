// Lays checkpoints on lanes, as a git graph does, and draws one row's share of the lines.

import { svg } from "./dom.js";
import { checkpointById, space } from "./space.js";

const LANE = 18;
const DOT = 21;
const HUES = 8;

/**
 * A row for each checkpoint, newest first. A line runs down a lane until it meets the parent that
 * it waits for. The first lane is kept for the report's own branch.
 */
export function layLanes(checkpoints) {
  const lines = [];
  const free = (from) => {
    let lane = from;
    while (lines[lane]) lane += 1;
    return lane;
  };
  return checkpoints.map((checkpoint) => {
    const { id, branch_id: branch } = checkpoint;
    const above = lines.filter(Boolean);
    const arriving = above.filter((line) => line.to === id);
    for (const line of arriving) lines[line.lane] = null;
    const own = arriving.find((line) => line.branch === branch);
    const lane = own?.lane ?? free(branch === space.branch ? 0 : 1);
    const leaving = parentsOf(checkpoint).map((parent, position) => {
      const line = position
        ? { lane: free(1), branch: parent.branch_id, to: parent.id }
        : { lane, branch, to: parent.id };
      lines[line.lane] = line;
      return line;
    });
    const passing = above.filter((line) => line.to !== id);
    return { checkpoint, lane, arriving, leaving, passing };
  });
}

export function lanesWidth(rows) {
  const used = rows.flatMap((row) => [row, ...row.leaving]);
  return used.reduce((most, { lane }) => Math.max(most, lane + 1), 1) * LANE;
}

export function drawLanes({ checkpoint, lane, arriving, leaving, passing }, width, milestone) {
  const x = centre(lane);
  const down = (line, y1) => {
    const at = centre(line.lane);
    return svg("line", { style: hueOf(line.branch), x1: at, x2: at, y1, y2: "100%" });
  };
  const bend = (line, y) => {
    const at = centre(line.lane);
    return svg("path", { style: hueOf(line.branch), d: `M${at} ${y}Q${at} ${DOT} ${x} ${DOT}` });
  };
  const style = hueOf(checkpoint.branch_id);
  const dot = checkpoint.parents.length > 1 ? "circle.merge" : "circle";
  return svg(
    "svg.lanes",
    { width, "aria-hidden": "true" },
    passing.map((line) => down(line, 0)),
    arriving.map((line) => bend(line, 0)),
    leaving.map((line) => [bend(line, 2 * DOT), down(line, 2 * DOT)]),
    milestone && svg("circle.halo", { style, cx: x, cy: DOT, r: 8 }),
    svg(dot, { style, cx: x, cy: DOT, r: 4 }),
  );
}

export function branchHue(id) {
  const position = space.branches.findIndex((branch) => branch.id === id);
  return id === space.branch ? "var(--ink-2)" : `var(--hue-${(position + 3) % HUES})`;
}

function hueOf(branch) {
  return { "--hue": branchHue(branch) };
}

function centre(lane) {
  return (lane + 0.5) * LANE;
}

/** Its parents, those on its own branch first. */
function parentsOf(checkpoint) {
  const away = (parent) => Number(parent.branch_id !== checkpoint.branch_id);
  const parents = checkpoint.parents.map(checkpointById).filter(Boolean);
  return parents.sort((a, b) => away(a) - away(b));
}
