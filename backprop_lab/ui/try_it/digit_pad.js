// A square to draw a digit in. It changes the sketch that it is given.

import { button, h } from "../shared/html.js";

/** @import { Content, On } from "../shared/html.js" */
/** @typedef {[across: number, down: number][][]} Strokes each from 0 to 100 */

/**
 * @typedef {object} Sketch
 * @property {Strokes} strokes
 * @property {boolean} isDrawing
 * @property {boolean} isUnheard Python has yet to answer for it
 */

const LEAST_MOVE = 1.5;

// An example takes the place of the strokes, until the pen comes down again.
/** @type {(sketch: Sketch, example: Content, send: (strokes: Strokes) => unknown) => Content} */
export function pad(sketch, example, send) {
  if (example && !sketch.isUnheard) sketch.strokes = [];

  /** @param {PointerEvent & On<Element>} event */
  function begin(event) {
    event.currentTarget.setPointerCapture(event.pointerId);
    sketch.strokes.push([placeOf(event)]);
    sketch.isDrawing = true;
    sketch.isUnheard = true;
  }

  /** @param {PointerEvent & On<Element>} event */
  function draw(event) {
    const stroke = sketch.strokes.at(-1);
    if (!sketch.isDrawing || !stroke) return;
    const [[x, y], [lastX, lastY]] = [placeOf(event), stroke[stroke.length - 1]];
    if (Math.hypot(x - lastX, y - lastY) >= LEAST_MOVE) stroke.push([x, y]);
  }

  async function end() {
    if (!sketch.isDrawing) return;
    sketch.isDrawing = false;
    await send(sketch.strokes);
    sketch.isUnheard = sketch.isDrawing;
  }

  function clear() {
    sketch.strokes = [];
    return send([]);
  }

  const isBlank = sketch.strokes.length === 0;
  const square = h(
    "svg",
    {
      viewBox: "0 0 100 100",
      role: "img",
      "aria-label": "A pad to draw a digit on. Without a pointer, use Another example.",
      onpointerdown: begin,
      onpointermove: draw,
      onpointerup: end,
      onpointercancel: end,
    },
    sketch.strokes.map((stroke) => h("path", { d: `M${stroke.join("L")}h0` })),
  );
  return h("div", { class: "bl-pad" }, [
    h("div", {}, isBlank && example, square),
    h("div", {}, [
      h("p", { class: "bl-note" }, "Draw a digit in the square, at any size."),
      button("Clear", clear, { disabled: isBlank }),
    ]),
  ]);
}

/** @type {(event: PointerEvent & On<Element>) => [across: number, down: number]} */
function placeOf({ currentTarget, clientX, clientY }) {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  return [(100 * (clientX - left)) / width, (100 * (clientY - top)) / height];
}
