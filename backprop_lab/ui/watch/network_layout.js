// Decides where the units of the network diagram go, how large they are, and which labels fit.

import { LABEL_HEIGHT, textWidth } from "../shared/geometry.js";

/** @import { Point, Size } from "../shared/geometry.js" */
/** @import { LayerState } from "./network.js" */

/**
 * The layout of one layer.
 * @typedef {object} Column
 * @property {Point[]} centres the centre of each unit that fits
 * @property {number} side the width and height of a unit
 * @property {boolean} isFolded whether the layer is wrapped into several columns
 * @property {"inside" | "above" | null} name where a unit's name goes
 * @property {boolean} value whether a unit's value fits beside its name
 * @property {"below" | "above" | null} bias where the bias goes; "above" replaces the value
 * @property {string[]} margin the labels beside the input units or the output units
 */

/**
 * A layer before it is positioned. `pitch` is the vertical distance between its units.
 * @typedef {Omit<Column, "centres"> & { rows: number, count: number, pitch: number }} Shape
 */

const MAX_TILES_IN_COLUMN = 14; // a layer with more tiles than this is folded
const ROWS_WHEN_FOLDED = 8;
const MAX_BIASES_ABOVE = 4;

// These lengths are in characters. The first fits a label such as "h1 = −0.123".
export const VALUE_LABEL_LENGTH = 11;
export const NAME_AND_BIAS_LENGTH = 14;

// These sizes are in pixels.
const FOLD_GAP = 3;
const PADDING = 2;
const MIN_LABELLED_TILE = 28;
const MIN_TILE_WITH_BIAS = 36;
const MIN_CIRCLE_WITH_BIAS = 54;

// These sizes are multiples of the font size.
const LINE_HEIGHT = 1.3;
const NOTE_HEIGHT = 1.4;
const MIN_PITCH = 0.4;
const MAX_PITCH = 13;
const MIN_CIRCLE_WITH_VALUE = 3.8;
const MAX_CIRCLE = 4.6;

/** @type {(layers: LayerState[], size: Size) => { columns: Column[], note: string }} */
export function layOutNetwork(layers, size) {
  const { width, fontSize } = size;
  const fullHeight = size.height - 2 * PADDING;
  const heightAboveNote = fullHeight - NOTE_HEIGHT * fontSize;
  const isTruncated = layers.some(
    (layer) => unitsThatFit(layer, heightAboveNote, fontSize) < unitsToDraw(layer),
  );
  const height = isTruncated ? heightAboveNote : fullHeight;
  const namesWidth = sum(layers.map(({ own_names }) => labelsWidth(own_names, fontSize)));
  const inner = { width: width - namesWidth, height, fontSize };
  const shapes = layers.map((layer) => shapeOf(layer, layers, inner));

  const left = marginWidth(shapes[0], fontSize);
  const right = marginWidth(shapes[layers.length - 1], fontSize);
  const widths = shapes.map(({ count, rows, side }) => foldedWidth(Math.ceil(count / rows), side));
  const gap = (width - left - right - sum(widths)) / (layers.length - 1);
  let x = left;
  const columns = shapes.map((shape, k) => {
    const centres = centresOf(shape, x, PADDING + height / 2, fontSize);
    x += widths[k] + gap;
    return { ...shape, centres };
  });
  const truncations = layers.flatMap((layer, k) =>
    shapes[k].count < unitsToDraw(layer) ? [`${shapes[k].count} of ${layer.size}`] : [],
  );
  const note = isTruncated ? `Units drawn: ${[...new Set(truncations)].join(", ")}` : "";
  return { columns, note };
}

/** @param {number[]} values */
function sum(values) {
  return values.reduce((a, b) => a + b);
}

/** @param {LayerState} layer */
function unitsToDraw({ is_image, size }) {
  return is_image ? 1 : size;
}

// A unit with a name in the margin needs a whole line of text.
/** @type {(layer: LayerState, height: number, fontSize: number) => number} */
function unitsThatFit({ names, own_names }, height, fontSize) {
  const minPitch = own_names.length ? LABEL_HEIGHT * fontSize : MIN_PITCH * fontSize;
  return Math.min(names.length, Math.floor(height / minPitch));
}

/** @type {(columns: number, side: number) => number} */
function foldedWidth(columns, side) {
  return columns * (side + FOLD_GAP) - FOLD_GAP;
}

/** @param {LayerState} layer */
function columnCount({ tile, names }) {
  if (!tile || names.length <= MAX_TILES_IN_COLUMN) return 1;
  return Math.ceil(names.length / ROWS_WHEN_FOLDED);
}

/** @type {(layer: LayerState, layers: LayerState[], size: Size) => Shape} */
function shapeOf(layer, layers, { width, height, fontSize }) {
  const count = unitsThatFit(layer, height, fontSize);
  const rows = Math.ceil(count / columnCount(layer));
  const isFolded = rows < count;
  const lineHeight = LINE_HEIGHT * fontSize;
  const pitch = Math.min(height / rows, MAX_PITCH * fontSize);
  const columnWidth = width / sum(layers.map(columnCount));
  // A unit takes only part of its column's width, which leaves space for the links.
  const maxWidth = (isFolded ? 0.7 : 0.48) * columnWidth;
  const maxSide = Math.min(maxWidth, Math.max(68, height / 4.5));
  const isWide = columnWidth > textWidth(VALUE_LABEL_LENGTH + 1, fontSize);

  const mayHaveBias = layer.has_biases && !isFolded && isWide;
  const isTall =
    pitch >= (layer.tile ? 2 * lineHeight + MIN_TILE_WITH_BIAS : lineHeight + MIN_CIRCLE_WITH_BIAS);
  /** @type {Column["bias"]} */
  let bias = mayHaveBias && isTall ? "below" : null;
  let side = pitch - (bias ? lineHeight + 4 : FOLD_GAP + pitch / 20);
  /** @type {Column["name"]} */
  let name = null;
  if (layer.tile && !isFolded && side - lineHeight >= MIN_LABELLED_TILE) {
    name = "above";
    side -= lineHeight;
    if (mayHaveBias && !bias && count <= MAX_BIASES_ABOVE) bias = "above";
  }
  side = Math.floor(Math.min(side, maxSide, layer.tile ? Infinity : MAX_CIRCLE * fontSize));
  const longestName = Math.max(...layer.names.map((text) => text.length));
  if (!layer.tile && side >= textWidth(longestName + 0.8, fontSize)) name = "inside";
  const valueFitsAbove = isWide && !layer.is_image;
  const valueFitsInside = side >= MIN_CIRCLE_WITH_VALUE * fontSize && !layer.tile;
  const value = name === "above" ? valueFitsAbove : valueFitsInside;

  // The matrices use the units' short names, so the diagram must show those names somewhere.
  let margin = layer.own_names.map((own, i) =>
    name || own.length < 3 ? own : `${layer.names[i]} ${own}`,
  );
  const isInputOrOutput = layer === layers[0] || layer === layers.at(-1);
  if (isInputOrOutput && !name && !margin.length && pitch >= LABEL_HEIGHT * fontSize) {
    margin = layer.names;
  }
  return { count, rows, pitch, side, isFolded, name, value, bias, margin: isFolded ? [] : margin };
}

/** @type {(labels: string[], fontSize: number) => number} */
function labelsWidth(labels, fontSize) {
  if (labels.length === 0) return 0;
  return textWidth(Math.max(...labels.map((text) => text.length)), fontSize) + 10;
}

/** @type {(end: Shape, fontSize: number) => number} */
function marginWidth({ margin, side, name, value, bias }, fontSize) {
  if (margin.length) return labelsWidth(margin, fontSize);
  const hasLongLabel = bias || (name === "above" && value);
  const labelLength = bias === "above" ? NAME_AND_BIAS_LENGTH : VALUE_LABEL_LENGTH + 1;
  const overhang = hasLongLabel ? (textWidth(labelLength, fontSize) - side) / 2 : 0;
  return Math.max(2 * PADDING, overhang);
}

/** @type {(shape: Shape, left: number, middle: number, fontSize: number) => Point[]} */
function centresOf({ count, rows, pitch, side, isFolded, name, bias }, left, middle, fontSize) {
  const step = isFolded ? side + FOLD_GAP : pitch;
  const labelShift =
    (LINE_HEIGHT / 2) * fontSize * (Number(name === "above") - Number(bias === "below"));
  return Array.from({ length: count }, (_, i) => ({
    x: Math.round(left + Math.floor(i / rows) * (side + FOLD_GAP)) + side / 2,
    y: Math.round(middle + ((i % rows) - (rows - 1) / 2) * step + labelShift - side / 2) + side / 2,
  }));
}
