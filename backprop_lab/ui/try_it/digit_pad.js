// A square pad to draw a digit on. It modifies the sketch that it is given.

import { pointerPosition } from "../shared/geometry.js";
import { button, h } from "../shared/html.js";

/** @import { Content, On } from "../shared/html.js" */
/** @typedef {[x: number, y: number][][]} Strokes from 0 to 100, with y running down */

/**
 * @typedef {object} Sketch
 * @property {Strokes} strokes
 * @property {boolean} isDrawing
 * @property {boolean} isPending whether Python has yet to answer for these strokes
 */

const MIN_POINT_DISTANCE = 1.5;

// When an example's image is shown, it replaces the strokes until the user draws again.
/** @type {(sketch: Sketch, example: Content, send: (strokes: Strokes) => unknown) => Content} */
export function digitPad(sketch, example, send) {
  if (example && !sketch.isPending) sketch.strokes = [];

  /** @param {PointerEvent & On<Element>} event */
  function beginStroke(event) {
    event.currentTarget.setPointerCapture(event.pointerId);
    sketch.strokes.push([padPosition(event)]);
    sketch.isDrawing = true;
    sketch.isPending = true;
  }

  /** @param {PointerEvent & On<Element>} event */
  function extendStroke(event) {
    const stroke = sketch.strokes.at(-1);
    if (!sketch.isDrawing || !stroke) return;
    const [x, y] = padPosition(event);
    const [lastX, lastY] = stroke[stroke.length - 1];
    if (Math.hypot(x - lastX, y - lastY) >= MIN_POINT_DISTANCE) stroke.push([x, y]);
  }

  async function endStroke() {
    if (!sketch.isDrawing) return;
    sketch.isDrawing = false;
    await send(sketch.strokes);
    sketch.isPending = sketch.isDrawing;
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
      onpointerdown: beginStroke,
      onpointermove: extendStroke,
      onpointerup: endStroke,
      onpointercancel: endStroke,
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

/** @type {(event: PointerEvent & On<Element>) => [x: number, y: number]} */
function padPosition(event) {
  const { x, y } = pointerPosition(event);
  return [100 * x, 100 * (1 - y)];
}
