// A layered layout. Each island of connected boxes is laid out alone, then the islands are packed.
// Boxes are placed `along` the layers and `across` them, so one method serves wide and tall.

import { greatest, groupBy, least, reachable, sum } from "./lists.js";

const SWEEPS = 8;
const GAP = 14;
const ISLAND_GAP = 32;
const BEND_BREADTH = 8;

/**
 * `boxes` are `{ id, length, breadth }` and `edges` are `{ base, top }`. Each box gains `along` and
 * `across`, its centre. The result has the whole size, the boxes in reading order and, for each
 * edge, the boxes it runs through.
 
 */
export function layOut(boxes, edges, frame) {
  const byId = new Map(boxes.map((box) => [box.id, box]));
  const routes = edges.map((edge) => ({ edge, boxes: [byId.get(edge.base), byId.get(edge.top)] }));
  const touching = groupBy(routes, (route) => route.boxes);
  const routesOf = (box) => touching.get(box) ?? [];
  const islands = [];
  const seen = new Set();
  for (const box of boxes) {
    if (seen.has(box)) continue;
    const members = [...reachable([box], (one) => routesOf(one).flatMap((route) => route.boxes))];
    for (const member of members) seen.add(member);
    islands.push({ members, routes: [...new Set(members.flatMap(routesOf))] });
  }
  return {
    routes,
    ...pack(
      islands.map((island) => layIsland(island, frame.layerGap)),
      frame,
    ),
  };
}

function layIsland({ members, routes }, layerGap) {
  assignLayers(members, routes);
  const all = [...members, ...routes.flatMap(addBends)];
  const layers = [];
  for (const box of all) {
    layers[box.layer] ??= [];
    layers[box.layer].push(box);
    box.neighbours = [];
  }
  for (const { boxes } of routes) {
    boxes.slice(1).forEach((box, step) => {
      box.neighbours.push(boxes[step]);
      boxes[step].neighbours.push(box);
    });
  }
  arrange(layers);
  let length = -layerGap;
  for (const layer of layers) {
    const longest = greatest(layer.map((box) => box.length));
    for (const box of layer)
      Object.assign(box, { along: length + layerGap + longest / 2, longest });
    length += layerGap + longest;
  }
  const edge = least(all.map((box) => box.across - box.breadth / 2));
  for (const box of all) box.across -= edge;
  const breadth = greatest(all.map((box) => box.across + box.breadth / 2));
  const stated = routes.filter((route) => !route.edge.context).length;
  return { all: layers.flat(), length, breadth, weight: stated * 10 + routes.length };
}

/** Each box goes one layer past all that it rests on. An edge that closes a cycle is turned round. */
function assignLayers(members, routes) {
  const into = groupBy(routes, (route) => route.boxes[1]);
  const order = new Set();
  const open = new Set();
  const visit = (box) => {
    if (order.has(box) || open.has(box)) return;
    open.add(box);
    const bases = (into.get(box) ?? []).map((route) => route.boxes[0]);
    bases.forEach(visit);
    box.layer = greatest(bases.filter((base) => order.has(base)).map((base) => base.layer + 1));
    order.add(box);
  };
  members.forEach(visit);
  for (const { boxes } of routes) boxes.sort((a, b) => a.layer - b.layer);
  // A box with more edges ahead than behind moves up to its nearest successor, to shorten them.
  const outOf = groupBy(routes, (route) => route.boxes[0]);
  for (const box of [...order].reverse()) {
    const ahead = (outOf.get(box) ?? []).map((route) => route.boxes[1].layer);
    if (ahead.length > (into.get(box)?.length ?? 0)) box.layer = least(ahead) - 1;
  }
  const used = [...new Set(members.map((box) => box.layer))].sort((a, b) => a - b);
  for (const box of members) box.layer = used.indexOf(box.layer);
}

/** A long edge gets an empty box in each layer that it passes, which keeps its way clear. */
function addBends({ boxes }) {
  const bends = [];
  for (let layer = boxes[0].layer + 1; layer < boxes[1].layer; layer += 1) {
    bends.push({ layer, length: 0, breadth: BEND_BREADTH });
  }
  boxes.splice(1, 0, ...bends);
  return bends;
}

/** Sweeps back and forth, drawing each box towards its neighbours in the layer just placed. */
function arrange(layers) {
  for (const layer of layers) settle(layer, () => 0);
  for (let sweep = 0; sweep <= SWEEPS; sweep += 1) {
    const from = sweep % 2 ? 1 : -1;
    for (const layer of from < 0 ? layers : layers.toReversed()) {
      const pulls = (box) =>
        box.neighbours.filter((one) => sweep === SWEEPS || one.layer === box.layer + from);
      const wishes = new Map(layer.map((box) => [box, middle(pulls(box)) ?? box.across]));
      layer.sort((a, b) => wishes.get(a) - wishes.get(b));
      settle(layer, (box) => wishes.get(box));
    }
  }
}

function middle(boxes) {
  return boxes.length ? sum(boxes.map((box) => box.across)) / boxes.length : null;
}

/** Puts boxes as near their wishes as their order allows: those that overlap move as one run. */
function settle(layer, wishOf) {
  const runs = [];
  for (const box of layer) {
    let run = { boxes: [box], size: box.breadth + GAP, start: wishOf(box) - box.breadth / 2 };
    while (runs.length && runs.at(-1).start + runs.at(-1).size > run.start) {
      const last = runs.pop();
      const boxes = [...last.boxes, ...run.boxes];
      const pull = last.start * last.boxes.length + (run.start - last.size) * run.boxes.length;
      run = { boxes, size: last.size + run.size, start: pull / boxes.length };
    }
    runs.push(run);
  }
  for (let { boxes, start } of runs) {
    for (const box of boxes) {
      box.across = start + box.breadth / 2;
      start += box.breadth + GAP;
    }
  }
}

/** Tries several lengths, and keeps the packing that can be shown largest in the wanted shape. */
/**
 * Keeps the packing that can be shown largest in the `room`. If none can be shown whole, the sheet
 * is made as `wide` as the room at most, so that reading it takes scrolling one way only.
 */
function pack(islands, { room, wide, layerGap }) {
  islands.sort((a, b) => b.weight - a.weight);

  const packings = [0.4, 0.55, 0.7, 0.85, 1, 1.5, 2, 3, 5, 8].map((share) =>
    stack(islands, room.length * share, layerGap),
  );
  const extent = ({ length, breadth }) => Math.max(length / room.length, breadth / room.breadth);
  const [width, height] = wide ? ["length", "breadth"] : ["breadth", "length"];
  const overhang = ({ placed }) =>
    sum(
      placed.map((one) => Math.max(0, one[wide ? "along" : "across"] + one[width] - room[width])),
    );
  const whole = packings
    .filter((packing) => extent(packing) <= 1)
    .sort((a, b) => extent(a) - extent(b) || a[height] - b[height]);
  const [best] = [
    ...whole,
    ...packings.sort((a, b) => overhang(a) - overhang(b) || a[height] - b[height]),
  ];
  for (const { all, along, across } of best.placed) {
    for (const box of all)
      Object.assign(box, { along: box.along + along, across: box.across + across });
  }
  return {
    length: best.length,
    breadth: best.breadth,
    ordered: best.placed.flatMap(({ all }) => all),
  };
}

/** Drops each island into the highest place where it fits within `limit`, in step with the layers. */
function stack(islands, limit, layerGap) {
  const placed = [];
  const end = (one) => one.along + one.length + layerGap;
  const floor = (one) => one.across + one.breadth + ISLAND_GAP;
  for (const island of islands) {
    const spots = [0, ...placed.map(end)]
      .filter((along) => along === 0 || along + island.length <= limit)
      .map((along) => {
        const over = placed.filter(
          (one) => one.along < end({ ...island, along }) && along < end(one),
        );
        return { ...island, along, across: greatest(over.map(floor)) };
      });
    placed.push(spots.sort((a, b) => a.across - b.across || a.along - b.along)[0]);
  }
  return {
    placed,
    length: greatest(placed.map(end)) - layerGap,
    breadth: greatest(placed.map(floor)) - ISLAND_GAP,
  };
}
