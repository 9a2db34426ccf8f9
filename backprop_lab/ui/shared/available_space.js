// For a widget that draws to fit the room that it is given.

/** @import { Ui } from "./widget.js" */

/** @typedef {{ width: number, height: number, type: number }} Room in pixels, with its font size */

// Measured only when it changes: to ask in every frame would lay the page out in every frame.
/** @param {Ui<unknown, { room: Room | null }>} ui */
export function watchRoom(ui) {
  const watcher = new ResizeObserver(([{ contentRect }]) => {
    const { width, height } = contentRect;
    const type = parseFloat(getComputedStyle(ui.element).fontSize);
    ui.local.room = width ? { width, height, type } : null;
    requestAnimationFrame(ui.redraw);
  });
  watcher.observe(ui.element);
  return () => watcher.disconnect();
}
