// The border between the kinds of point in a square grid, by marching squares.

import { along } from "../shared/label_placement.js";

/** @import { Point } from "../shared/label_placement.js" */
/** @typedef {[Point, Point]} Segment from 0 to 1, across and up */

// `leads` says how far each point is from being of another kind, which places the border finely.
/** @type {(kinds: ArrayLike<number>, leads: ArrayLike<number>) => Segment[]} */
export function contour(kinds, leads) {
  const side = Math.sqrt(kinds.length);

  /** @param {number} n */
  function point(n) {
    return { x: (n % side) / (side - 1), y: Math.floor(n / side) / (side - 1) };
  }

  /** @type {Segment[]} */
  const segments = [];
  for (let n = 0; n < side * (side - 1); n += 1) {
    const kind = kinds[n];
    const isPlain = kinds[n + 1] === kind && kinds[n + side] === kind;
    if ((isPlain && kinds[n + side + 1] === kind) || n % side === side - 1) continue;
    const corners = [n, n + 1, n + side + 1, n + side, n];
    const crossings = [];
    for (let edge = 0; edge < 4; edge += 1) {
      const [a, b] = corners.slice(edge);
      const share = leads[a] / (leads[a] + leads[b]) || 0;
      if (kinds[a] !== kinds[b]) crossings.push(along(point(a), point(b), share));
    }
    segments.push(...joined(crossings));
  }
  return segments;
}

// Where three or four borders meet, they are joined in the middle.
/** @type {(crossings: Point[]) => Segment[]} */
function joined(crossings) {
  if (crossings.length === 2) return [[crossings[0], crossings[1]]];
  const middle = crossings.reduce((mean, next, i) => along(mean, next, 1 / (i + 1)));
  return crossings.map((crossing) => [crossing, middle]);
}
