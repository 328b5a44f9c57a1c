// Plots. Each names its series in words and prints its figures, so none depends on colour.

import { h, svg } from "./dom.js";
import { number, percent } from "./format.js";
import { greatest, sum } from "./lists.js";

export function figure(title, finding, ...content) {
  return h("figure", h("figcaption", h("h2", title), h("p", finding)), content);
}

/** Rows of `{ label, value, style }`, each with a bar to one scale. */
export function bars(rows) {
  const most = greatest(
    rows.map((row) => row.value),
    1,
  );
  const draw = ({ label, value, style }) => [
    h("dt", label),
    h("dd", h("i", { style: { ...style, "--share": value / most } }), number(value)),
  ];
  return h("dl.bars", rows.map(draw));
}

/** Rows of `{ label, values, style }`, each a strip of columns over the same `periods`. */
export function strips(rows, periods) {
  const most = greatest(
    rows.flatMap((row) => row.values),
    1,
  );
  const column = (value, step) =>
    h("i", {
      title: `${periods[step]}: ${number(value)}`,
      style: { height: value ? `max(3px, ${percent(value / most)})` : 0 },
    });
  const draw = ({ label, values, style }) => [
    h("dt", label),
    h("dd", h("span.columns", { style }, values.map(column)), h("b", number(sum(values)))),
  ];
  return h(
    "div.strips",
    { style: { "--rows": rows.length } },
    h("dl", rows.map(draw)),
    scale(periods),
  );
}

/** Series of `{ label, values, style }`, stacked, as steps over `periods`. */
export function stacked(series, periods) {
  const tops = series.map((_, depth) =>
    periods.map((_, step) => sum(series.slice(0, depth + 1).map(({ values }) => values[step]))),
  );
  const most = greatest(tops.at(-1), 1);
  const band = ({ style }, depth) => {
    const edge = (values) =>
      values.flatMap((value, step) => [`${step},${most - value}`, `${step + 1},${most - value}`]);
    const [top, floor] = [tops[depth], tops[depth - 1] ?? periods.map(() => 0)].map(edge);
    return [
      svg("polygon", { style, points: [...top, ...floor.reverse()].join(" ") }),
      svg("polyline", { style, points: top.join(" ") }),
    ];
  };
  const key = ({ label, values }) =>
    h("span", { style: { flex: values.at(-1) } }, h("b", number(values.at(-1))), ` ${label}`);
  const frame = {
    viewBox: `0 0 ${periods.length} ${most}`,
    preserveAspectRatio: "none",
    "aria-hidden": "true",
  };
  return h(
    "div.stacked",
    svg("svg", frame, series.map(band)),
    h("div.keys", series.map(key)),
    scale(periods),
  );
}

/** A table of counts, shaded by size. `count` gives null where a pair makes no sense. */
export function matrix(names, { corner, rowLabel, columnLabel, count }) {
  const most = greatest(
    names.flatMap((from) => names.map((to) => count(from, to) ?? 0)),
    1,
  );
  const cell = (value) =>
    h("td", { style: { "--share": (value ?? 0) / most } }, value === null ? "–" : number(value));
  const row = (from) =>
    h(
      "tr",
      h("th", { scope: "row" }, rowLabel(from)),
      names.map((to) => cell(count(from, to))),
    );
  const head = h(
    "tr",
    h("td", corner),
    names.map((to) => h("th", { scope: "col" }, columnLabel(to))),
  );
  return h("table.matrix", h("thead", head), h("tbody", names.map(row)));
}

function scale(periods) {
  const chosen = new Set([periods[0], periods[periods.length >> 1], periods.at(-1)]);
  return h(
    "div.scale",
    [...chosen].map((period) => h("span", period)),
  );
}
