// An editor in which the user clicks points onto the plane. It modifies the drawing that it is
// given.

import { pointerPosition } from "../shared/geometry.js";
import { button, controlRow, h } from "../shared/html.js";

/** @import { Content, On } from "../shared/html.js" */

/**
 * @typedef {object} Drawing
 * @property {[x: number, y: number, colour: number][]} points
 * @property {number} colour the index of the next point's colour
 */

const MAX_POINTS = 1000;
const COLOURS = [
  { name: "Orange", fill: "#D55E00" },
  { name: "Blue", fill: "#0072B2" },
  { name: "Green", fill: "#009E73" },
];

/** @param {Drawing} drawing */
export function pointEditor(drawing) {
  const { points } = drawing;
  const advice = `Pick a colour, then click in the square. Points: ${points.length}`;
  const controls = controlRow(
    COLOURS.map((_, k) => colourButton(drawing, k)),
    button("Undo", () => points.pop(), { disabled: points.length === 0 }),
    h("span", { class: "bl-note" }, advice),
  );
  const square = h(
    "svg",
    {
      class: "bl-plane",
      viewBox: "-2 -2 4 4",
      role: "img",
      "aria-label": "The plane. To type points instead, edit a truth table.",
      onclick: (event) => addPoint(event, drawing),
    },
    h("path", { d: "M-2 0H2M0 -2V2" }),
    points.map(([x, y, k]) => h("circle", { cx: x, cy: -y, r: 0.055, fill: COLOURS[k].fill })),
  );
  return [controls, square];
}

/** @type {(drawing: Drawing, k: number) => Content} */
function colourButton(drawing, k) {
  function pick() {
    drawing.colour = k;
  }

  const label = [h("span", { style: `color:${COLOURS[k].fill}` }, "● "), COLOURS[k].name];
  return button(label, pick, { "aria-pressed": String(drawing.colour === k) });
}

/** @type {(event: MouseEvent & On<Element>, drawing: Drawing) => void} */
function addPoint(event, { points, colour }) {
  if (points.length >= MAX_POINTS) return;
  const { x, y } = pointerPosition(event);
  points.push([coordinate(x), coordinate(y), colour]);
}

// Converts a fraction of the square's side to a coordinate from −2 to 2, with two decimal places.
/** @param {number} fraction */
function coordinate(fraction) {
  return Math.round(400 * fraction - 200) / 100;
}
