// A unit's small picture.

import { paintShades } from "./colours.js";
import { h } from "./html.js";

/** @import { Content } from "./html.js" */

/**
 * @typedef {object} TileShape
 * @property {string} kind plane, curve or pixels
 * @property {number} rows
 * @property {number} columns
 */

const FULL = 127;

// The shades of each of so many tiles, which begin at `start`.
/** @type {(bytes: DataView, start: number, shape: TileShape, count: number) => Int8Array[]} */
export function tilesIn({ buffer, byteOffset }, start, { rows, columns }, count) {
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
    const viewBox = `0 ${-1.2 * FULL} ${columns - 1} ${2.4 * FULL}`;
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
    after: (canvas) => paintShades(canvas, shades, FULL / 0.8),
  });
}
