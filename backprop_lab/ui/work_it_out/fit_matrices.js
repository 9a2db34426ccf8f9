// Making the matrices fit their room: smaller type, then fewer matrices, then a part of each.

/**
 * @typedef {object} Fit
 * @property {number} zoom
 * @property {number} rank the highest that is shown
 * @property {number} rows the most that a table shows
 * @property {number} columns
 */

const WHOLE = { zoom: 1, rank: 3, rows: 17, columns: 17 };

// For each layout, what is given up, in order, until nothing overflows.
/** @type {Record<string, Partial<Fit>[]>} */
const STEPS = {
  row: [
    {},
    { zoom: 0.93 },
    { rank: 2 },
    { columns: 6 },
    { columns: 4 },
    { columns: 3 },
    { rank: 1, columns: 4 },
    { columns: 3 },
    { columns: 2 },
    { rank: 0 },
    { columns: 1 },
  ],
  one: [
    { zoom: 1.25 },
    { rank: 1 },
    { zoom: 1.1 },
    { rank: 0, zoom: 1.25 },
    { zoom: 1.1 },
    { zoom: 1 },
    { zoom: 0.93 },
  ],
  all: [{ zoom: 0.93 }],
};

// `draw` puts them on the page, so that they can be measured. The font may be any.
/** @type {(layout: string, box: Element, draw: (fit: Fit) => void) => Fit} */
export function findFit(layout, box, draw) {
  const steps = [...STEPS[layout]];
  const fit = { ...WHOLE, ...steps.shift() };
  for (;;) {
    draw(fit);
    const tooWide = box.scrollWidth > box.clientWidth;
    const tooTall = layout !== "all" && box.scrollHeight > box.clientHeight;
    const { rows, columns } = largestTable(box);
    if (!tooWide && !tooTall) return fit;
    if (tooTall && layout === "row" && rows > 4) {
      fit.rows = rows - 1;
    } else if (steps.length && (tooWide || layout === "one" || fit.zoom === 1)) {
      Object.assign(fit, steps.shift());
    } else if (tooWide && columns > 1) {
      fit.columns = columns - 1;
    } else if (tooTall && rows > 1) {
      fit.rows = rows - 1;
    } else {
      return fit;
    }
  }
}

/** @param {Element} box */
function largestTable(box) {
  const bodies = [...box.querySelectorAll("tbody")];
  return {
    rows: Math.max(0, ...bodies.map((body) => body.rows.length)),
    columns: Math.max(0, ...bodies.map((body) => body.rows[0].querySelectorAll("td").length)),
  };
}
