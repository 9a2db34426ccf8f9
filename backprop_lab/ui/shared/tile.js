// A tile is a small picture of one unit: its output for every input, or an image of pixels.

import { paintShades } from "./colours.js";
import { h } from "./html.js";

/** @import { Content } from "./html.js" */

/**
 * @typedef {object} TileShape
 * @property {string} kind "plane", "curve" or "pixels"
 * @property {number} rows
 * @property {number} columns
 */

const MAX_SHADE = 127; // Python sends each shade as a signed byte
const MAX_OPACITY = 0.8;
const CURVE_LIMIT = 1.2 * MAX_SHADE; // leaves a margin above and below a curve

// Splits the bytes from offset `start` into the shades of `count` tiles.
/** @type {(bytes: DataView, start: number, shape: TileShape, count: number) => Int8Array[]} */
export function splitTiles({ buffer, byteOffset }, start, { rows, columns }, count) {
  const size = rows * columns;
  return Array.from(
    { length: count },
    (_, i) => new Int8Array(buffer, byteOffset + start + i * size, size),
  );
}

/** @type {(shape: TileShape, shades: Int8Array, style: string) => Content} */
export function tile({ kind, rows, columns }, shades, style) {
  if (kind === "curve") {
    const points = Array.from(shades, (shade, i) => `${i} ${-shade}`);
    const viewBox = `0 ${-CURVE_LIMIT} ${columns - 1} ${2 * CURVE_LIMIT}`;
    return h(
      "svg",
      { class: "bl-tile", style, viewBox, preserveAspectRatio: "none", "aria-hidden": "true" },
      h("path", { d: `M${points.join("L")}` }),
    );
  }
  return h("canvas", {
    class: `bl-tile ${kind}`,
    style,
    width: columns,
    height: rows,
    after: (canvas) => paintShades(canvas, shades, MAX_SHADE / MAX_OPACITY),
  });
}
