// The links into one layer of the diagram. Each is as thick as its weight is large.
// A link runs from unit i of layer k to unit j of the next.

import { choose } from "../shared/cell_selection.js";
import { classes, h } from "../shared/html.js";
import { along, takePlace, textWidth } from "../shared/label_placement.js";
import { brief, short } from "../shared/number_format.js";

/** @import { Content } from "../shared/html.js" */
/** @import { Box, Point } from "../shared/label_placement.js" */
/** @import { Drawing, Ui } from "./network.js" */
/** @import { Column } from "./network_layout.js" */

/** @typedef {{ i: number, j: number, from: Point, to: Point, weight: number }} Link */

const MOST_LABELS = 9; // between two layers
const LABEL_AT = [0.5, 0.7, 0.3, 0.8, 0.2, 0.6, 0.4];

/** @type {(lit: Ui["state"]["lit"], k: number, i: number, j: number) => boolean} */
export function isLit(lit, k, i, j) {
  return Boolean(lit?.links.some((place) => String(place) === String([k, i, j])));
}

/** @type {(k: number, drawing: Drawing, ui: Ui) => Content} */
export function links(k, drawing, ui) {
  const [before, after] = drawing.columns.slice(k);
  const weights = drawing.weights[k];
  if (!weights || before.folded || after.folded || ui.state.layers[k].is_image) {
    return band(before, after);
  }
  const { size } = ui.state.layers[k + 1];
  const all = before.places.flatMap((start, i) =>
    after.places.map((end, j) => ({
      i,
      j,
      from: { x: start.x + before.side / 2, y: start.y },
      to: { x: end.x - after.side / 2, y: end.y },
      weight: weights[i * size + j],
    })),
  );
  const thickest = Math.min(6, 1.5 + Math.min(before.side, after.side) / 12);
  const places = all.length <= MOST_LABELS ? labelPlaces(all, drawing) : [];
  return h(
    "g",
    {},
    all.map((each) => line(each, k, (thickest * Math.abs(each.weight)) / drawing.largest, ui)),
    places.map((place, n) => label(all[n], k, place, ui)),
  );
}

// For all of them, or else for none.
/** @type {(all: Link[], drawing: Drawing) => Box[]} */
function labelPlaces(all, { type, taken }) {
  const [width, height] = [textWidth(6, type), 1.25 * type];
  const ours = [...taken];
  const places = all.map((link) => {
    const points = LABEL_AT.map((share) => along(link.from, link.to, share));
    // Where two links cross, a label could be either's.
    points.sort((a, b) => clearance(b, link, all, type) - clearance(a, link, all, type));
    const choices = points.map((point) => ({ ...point, width, height }));
    return takePlace(choices, ours);
  });
  return places.every((place) => place !== undefined) ? places : [];
}

// How far a point is above or below the other links, as far as that matters.
/** @type {(point: Point, own: Link, all: Link[], enough: number) => number} */
function clearance({ x, y }, own, all, enough) {
  const gaps = all
    .filter((link) => link !== own)
    .map(({ from, to }) => Math.abs(along(from, to, (x - from.x) / (to.x - from.x)).y - y));
  return Math.min(enough, ...gaps);
}

/** @type {(link: Link, k: number, ui: Ui) => Record<string, unknown>} */
function handles({ i, j }, k, ui) {
  const { layers, lit } = ui.state;
  const isOn = isLit(lit, k, i, j);
  const name = `${layers[k].names[i]} → ${layers[k + 1].names[j]}`;
  return {
    class: classes({ "bl-link": true, lit: isOn, idle: lit ? !isOn : layers[k].off.includes(i) }),
    onclick: () => choose(["weight", k, i, j], ui, name),
  };
}

/** @type {(link: Link, k: number, thickness: number, ui: Ui) => Content} */
function line(link, k, thickness, ui) {
  const { i, j, from, to, weight } = link;
  const { layers, lit } = ui.state;
  const flow = isLit(lit, k, i, j) ? lit?.flow : "";
  const ends = { x1: from.x, y1: from.y, x2: to.x, y2: to.y };
  return h(
    "g",
    handles(link, k, ui),
    h("line", { ...ends, class: "bl-reach" }),
    h("line", {
      ...ends,
      class: `${weight < 0 ? "negative" : "positive"} ${flow}`,
      "stroke-width": (0.6 + thickness).toFixed(1),
    }),
    h("title", {}, `${layers[k].names[i]} → ${layers[k + 1].names[j]}: ${short(weight)}`),
  );
}

/** @type {(link: Link, k: number, place: Box, ui: Ui) => Content} */
function label(link, k, { x, y, height }, ui) {
  const text = brief(link.weight);
  const width = textWidth(text.length, height / 1.25);
  return h(
    "g",
    handles(link, k, ui),
    h("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 4 }),
    h("text", { x, y }, text),
  );
}

// It stands for links that are too many to draw.
/** @type {(before: Column, after: Column) => Content} */
function band(before, after) {
  /** @param {Column} column */
  function extent({ places, side }) {
    const [across, down] = [places.map(({ x }) => x), places.map(({ y }) => y)];
    const [left, right] = [Math.min(...across) - side / 2, Math.max(...across) + side / 2];
    return { left, right, top: Math.min(...down) - side / 2, foot: Math.max(...down) + side / 2 };
  }

  const [a, b] = [extent(before), extent(after)];
  const d = `M${a.right + 4} ${a.top}L${b.left - 4} ${b.top}V${b.foot}L${a.right + 4} ${a.foot}z`;
  return h("path", { class: "bl-many-links", d }, h("title", {}, "Too many links to draw"));
}
