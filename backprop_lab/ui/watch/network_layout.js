// Where the units of the diagram go, how large they are, and which labels there is room for.

import { textWidth } from "../shared/label_placement.js";

/** @import { Point } from "../shared/label_placement.js" */
/** @import { LayerState } from "./network.js" */
/** @import { Room } from "../shared/available_space.js" */

/**
 * One layer, laid out.
 * @typedef {object} Column
 * @property {Point[]} places the middle of each unit that there is room for
 * @property {number} side of a unit
 * @property {boolean} folded into several columns
 * @property {"inside" | "above" | null} name where a unit's name goes
 * @property {boolean} value there is room for it beside the name
 * @property {"below" | "above" | null} bias above, it takes the place of the value
 * @property {string[]} margin the labels in the margin, at an end of the network
 */

/** @typedef {Omit<Column, "places"> & { rows: number, count: number, pitch: number }} Shape */

const MOST_IN_A_COLUMN = 14; // tiles
const ROWS_WHEN_FOLDED = 8;
const MOST_BIASES = 4;
const FOLD_GAP = 3;

/** @type {(layers: LayerState[], room: Room) => { columns: Column[], note: string }} */
export function layOut(layers, room) {
  const { width, type } = room;
  const isCut = layers.some((layer) => unitsThatFit(layer, room.height, type) < wholeSize(layer));
  const height = room.height - (isCut ? 1.4 * type : 0) - 4;
  const inner = layers.reduce((left, { own_names }) => left - widthOf(own_names, type), width);
  const shapes = layers.map((layer) => shapeOf(layer, layers, { width: inner, height, type }));

  const [left, right] = [shapes[0], shapes[layers.length - 1]].map((end) => marginOf(end, type));
  const widths = shapes.map(({ count, rows, side }) => spanOf(Math.ceil(count / rows), side));
  const gap = (width - left - right - widths.reduce((a, b) => a + b)) / (layers.length - 1);
  let x = left;
  const columns = shapes.map((shape, k) => {
    const places = placesOf(shape, x, 2 + height / 2, type);
    x += widths[k] + gap;
    return { ...shape, places };
  });
  const cuts = layers.flatMap((layer, k) =>
    shapes[k].count < wholeSize(layer) ? [`${shapes[k].count} of ${layer.size}`] : [],
  );
  return { columns, note: isCut ? `Units drawn: ${[...new Set(cuts)].join(", ")}` : "" };
}

/** @param {LayerState} layer */
function wholeSize({ is_image, size }) {
  return is_image ? 1 : size;
}

// A name in the margin needs a line of its own.
/** @type {(layer: LayerState, height: number, type: number) => number} */
function unitsThatFit({ names, own_names }, height, type) {
  const least = own_names.length ? 1.25 * type : 0.4 * type;
  return Math.min(names.length, Math.floor((height - 1.4 * type - 4) / least));
}

/** @type {(columns: number, side: number) => number} */
function spanOf(columns, side) {
  return columns * (side + FOLD_GAP) - FOLD_GAP;
}

/** @param {LayerState} layer */
function columnsOf({ tile, names }) {
  if (!tile || names.length <= MOST_IN_A_COLUMN) return 1;
  return Math.ceil(names.length / ROWS_WHEN_FOLDED);
}

/** @type {(layer: LayerState, layers: LayerState[], room: Room) => Shape} */
function shapeOf(layer, layers, { width, height, type }) {
  const count = unitsThatFit(layer, height + 1.4 * type + 4, type);
  const rows = Math.ceil(count / columnsOf(layer));
  const folded = rows < count;
  const line = 1.3 * type;
  const pitch = Math.min(height / rows, 13 * type);
  const across = width / layers.map(columnsOf).reduce((a, b) => a + b);
  const widest = Math.min(folded ? 0.7 * across : 0.48 * across, Math.max(68, height / 4.5));
  const isWide = across > textWidth(12, type); // enough for "h1 = −0.123"

  const mayHaveBias = layer.has_biases && !folded && isWide;
  const isTall = pitch >= (layer.tile ? 2 * line + 36 : line + 54);
  /** @type {Column["bias"]} */
  let bias = mayHaveBias && isTall ? "below" : null;
  let side = pitch - (bias ? line + 4 : FOLD_GAP + pitch / 20);
  /** @type {Column["name"]} */
  let name = null;
  if (layer.tile && !folded && side - line >= 28) {
    name = "above";
    side -= line;
    if (mayHaveBias && !bias && count <= MOST_BIASES) bias = "above";
  }
  side = Math.floor(Math.min(side, widest, layer.tile ? Infinity : 4.6 * type));
  const longest = Math.max(...layer.names.map((each) => each.length));
  if (!layer.tile && side >= textWidth(longest + 0.8, type)) name = "inside";
  const value = name === "above" ? isWide && !layer.is_image : side >= 3.8 * type && !layer.tile;

  // The matrices use the short names, so those must be seen somewhere.
  let margin = layer.own_names.map((own, i) =>
    name || own.length < 3 ? own : `${layer.names[i]} ${own}`,
  );
  const isEnd = layer === layers[0] || layer === layers.at(-1);
  if (isEnd && !name && !margin.length && pitch >= 1.25 * type) margin = layer.names;
  return { count, rows, pitch, side, folded, name, value, bias, margin: folded ? [] : margin };
}

/** @type {(labels: string[], type: number) => number} */
function widthOf(labels, type) {
  return labels.length ? textWidth(Math.max(...labels.map((each) => each.length)), type) + 10 : 0;
}

/** @type {(end: Shape, type: number) => number} */
function marginOf({ margin, side, name, value, bias }, type) {
  if (margin.length) return widthOf(margin, type);
  const hasLongLabel = bias || (name === "above" && value);
  return Math.max(4, hasLongLabel ? (textWidth(bias === "above" ? 14 : 12, type) - side) / 2 : 0);
}

/** @type {(shape: Shape, left: number, middle: number, type: number) => Point[]} */
function placesOf({ count, rows, pitch, side, folded, name, bias }, left, middle, type) {
  const step = folded ? side + FOLD_GAP : pitch;
  const lowered = 0.65 * type * (Number(name === "above") - Number(bias === "below"));
  return Array.from({ length: count }, (_, i) => ({
    x: Math.round(left + Math.floor(i / rows) * (side + FOLD_GAP)) + side / 2,
    y: Math.round(middle + ((i % rows) - (rows - 1) / 2) * step + lowered - side / 2) + side / 2,
  }));
}
