// Finds the boundaries between classes on a square grid, by the marching squares algorithm.

import { interpolate } from "../shared/geometry.js";

/** @import { Point } from "../shared/geometry.js" */
/** @typedef {[Point, Point]} Segment in the unit square, with y running up */

// `labels` holds each grid point's class. `margins` holds how far each point is from changing
// class, which decides where a boundary crosses between two points.
/** @type {(labels: ArrayLike<number>, margins: ArrayLike<number>) => Segment[]} */
export function contour(labels, margins) {
  const side = Math.sqrt(labels.length);

  /** @param {number} n */
  function point(n) {
    return { x: (n % side) / (side - 1), y: Math.floor(n / side) / (side - 1) };
  }

  /** @type {Segment[]} */
  const segments = [];
  for (let n = 0; n < side * (side - 1); n += 1) {
    const label = labels[n];
    const isLastColumn = n % side === side - 1;
    const isUniform =
      labels[n + 1] === label && labels[n + side] === label && labels[n + side + 1] === label;
    if (isLastColumn || isUniform) continue;
    const corners = [n, n + 1, n + side + 1, n + side, n];
    const crossings = [];
    for (let edge = 0; edge < 4; edge += 1) {
      const [a, b] = corners.slice(edge);
      const fraction = margins[a] / (margins[a] + margins[b]) || 0;
      if (labels[a] !== labels[b]) crossings.push(interpolate(point(a), point(b), fraction));
    }
    segments.push(...joinCrossings(crossings));
  }
  return segments;
}

// Where three or four boundaries meet in one square, they are joined at their mean.
/** @type {(crossings: Point[]) => Segment[]} */
function joinCrossings(crossings) {
  if (crossings.length === 2) return [[crossings[0], crossings[1]]];
  const centre = crossings.reduce((mean, next, i) => interpolate(mean, next, 1 / (i + 1)));
  return crossings.map((crossing) => [crossing, centre]);
}
