// The links between two layers of the network diagram. A link runs from unit i of layer k to unit j
// of layer k + 1, and its thickness shows the magnitude of its weight.

import { selectCell } from "../shared/cell_selection.js";
import { LABEL_HEIGHT, claimFreeBox, interpolate, textWidth } from "../shared/geometry.js";
import { classes, h } from "../shared/html.js";
import { formatCompact, formatNumber } from "../shared/number_format.js";

/** @import { Box, Point } from "../shared/geometry.js" */
/** @import { Content } from "../shared/html.js" */
/** @import { Drawing, Ui } from "./network.js" */
/** @import { Column } from "./network_layout.js" */

/**
 * @typedef {{ i: number, j: number, name: string, from: Point, to: Point, weight: number }} Link
 */

const MAX_LABELS = 9; // with more links than this between two layers, none is labelled
const LABEL_POSITIONS = [0.5, 0.7, 0.3, 0.8, 0.2, 0.6, 0.4]; // fractions of a link, best first
const LABEL_LENGTH = 6; // characters
const MIN_THICKNESS = 0.6;
const BAND_GAP = 4;

/** @type {(lit: Ui["state"]["lit"], k: number, i: number, j: number) => boolean} */
export function isLit(lit, k, i, j) {
  return Boolean(lit?.links.some((link) => String(link) === String([k, i, j])));
}

/** @type {(k: number, drawing: Drawing, ui: Ui) => Content} */
export function weightLinks(k, drawing, ui) {
  const [before, after] = drawing.columns.slice(k);
  const weights = drawing.weights[k];
  if (!weights || before.isFolded || after.isFolded || ui.state.layers[k].is_image) {
    return band(before, after);
  }
  const [source, target] = ui.state.layers.slice(k);
  const links = before.centres.flatMap((start, i) =>
    after.centres.map((end, j) => ({
      i,
      j,
      name: `${source.names[i]} → ${target.names[j]}`,
      from: { x: start.x + before.side / 2, y: start.y },
      to: { x: end.x - after.side / 2, y: end.y },
      weight: weights[i * target.size + j],
    })),
  );
  const maxThickness = Math.min(6, 1.5 + Math.min(before.side, after.side) / 12);
  const boxes = links.length <= MAX_LABELS ? labelBoxes(links, drawing) : [];
  const scale = maxThickness / drawing.maxWeight;
  const lines = links.map((link) => linkLine(link, k, scale * Math.abs(link.weight), ui));
  const labels = boxes.map((box, n) => linkLabel(links[n], k, box, ui));
  return h("g", {}, lines, labels);
}

// Returns a box for every link's label, or no boxes if any label does not fit.
/** @type {(links: Link[], drawing: Drawing) => Box[]} */
function labelBoxes(links, { fontSize, taken }) {
  const [width, height] = [textWidth(LABEL_LENGTH, fontSize), LABEL_HEIGHT * fontSize];
  const occupied = [...taken];
  const boxes = links.map((link) => {
    const points = LABEL_POSITIONS.map((fraction) => interpolate(link.from, link.to, fraction));
    // Points far from other links come first, because a label at a crossing is ambiguous.
    points.sort(
      (a, b) => clearance(b, link, links, fontSize) - clearance(a, link, links, fontSize),
    );
    const candidates = points.map((point) => ({ ...point, width, height }));
    return claimFreeBox(candidates, occupied);
  });
  return boxes.every((box) => box !== undefined) ? boxes : [];
}

// Returns the vertical distance from a point to the nearest other link, up to `limit`.
/** @type {(point: Point, own: Link, links: Link[], limit: number) => number} */
function clearance({ x, y }, own, links, limit) {
  const gaps = links
    .filter((link) => link !== own)
    .map(({ from, to }) => Math.abs(interpolate(from, to, (x - from.x) / (to.x - from.x)).y - y));
  return Math.min(limit, ...gaps);
}

/** @type {(link: Link, k: number, ui: Ui) => Record<string, unknown>} */
function linkAttributes({ i, j, name }, k, ui) {
  const { layers, lit } = ui.state;
  const isHighlighted = isLit(lit, k, i, j);

  const idle = lit ? !isHighlighted : layers[k].off.includes(i);
  return {
    class: classes({ "bl-link": true, lit: isHighlighted, idle }),
    onclick: () => selectCell(["weight", k, i, j], ui, name),
  };
}

/** @type {(link: Link, k: number, thickness: number, ui: Ui) => Content} */
function linkLine(link, k, thickness, ui) {
  const { i, j, name, from, to, weight } = link;
  const { lit } = ui.state;
  const flow = isLit(lit, k, i, j) ? lit?.flow : "";
  const ends = { x1: from.x, y1: from.y, x2: to.x, y2: to.y };
  return h(
    "g",
    linkAttributes(link, k, ui),
    h("line", { ...ends, class: "bl-reach" }),
    h("line", {
      ...ends,
      class: `${weight < 0 ? "negative" : "positive"} ${flow}`,
      "stroke-width": (MIN_THICKNESS + thickness).toFixed(1),
    }),
    h("title", {}, `${name}: ${formatNumber(weight)}`),
  );
}

/** @type {(link: Link, k: number, box: Box, ui: Ui) => Content} */
function linkLabel(link, k, { x, y, height }, ui) {
  const text = formatCompact(link.weight);
  const width = textWidth(text.length, height / LABEL_HEIGHT);
  return h(
    "g",
    linkAttributes(link, k, ui),
    h("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 4 }),
    h("text", { x, y }, text),
  );
}

// A plain band stands for links that are too many to draw.
/** @type {(before: Column, after: Column) => Content} */
function band(before, after) {
  /** @param {Column} column */
  function extent({ centres, side }) {
    const [xs, ys] = [centres.map(({ x }) => x), centres.map(({ y }) => y)];
    const [left, right] = [Math.min(...xs) - side / 2, Math.max(...xs) + side / 2];
    return { left, right, top: Math.min(...ys) - side / 2, bottom: Math.max(...ys) + side / 2 };
  }

  const [a, b] = [extent(before), extent(after)];
  const [x1, x2] = [a.right + BAND_GAP, b.left - BAND_GAP];
  const d = `M${x1} ${a.top}L${x2} ${b.top}V${b.bottom}L${x1} ${a.bottom}z`;
  return h("path", { class: "bl-many-links", d }, h("title", {}, "Too many links to draw"));
}
