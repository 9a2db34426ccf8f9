// Fits the matrices into their box, by using a smaller font, then fewer matrices, and then only
// part of each matrix.

/**
 * @typedef {object} Fit
 * @property {number} zoom the scale of the font
 * @property {number} rank matrices of a higher rank are left out
 * @property {number} rows the most rows that a table shows
 * @property {number} columns the most columns that a table shows
 */

const FULL_SIZE = { zoom: 1, rank: 3, rows: 17, columns: 17 };
const PREFERRED_MIN_ROWS = 4; // the row layout first drops rows, down to this many

// For each layout, these changes are applied in order until nothing overflows.
/** @type {Record<string, Partial<Fit>[]>} */
const REDUCTIONS = {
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

// Sizes depend on the system's font, so `draw` puts each trial on the page to be measured.
/** @type {(layout: string, box: Element, draw: (fit: Fit) => void) => Fit} */
export function findFit(layout, box, draw) {
  const reductions = [...REDUCTIONS[layout]];
  const fit = { ...FULL_SIZE, ...reductions.shift() };
  while (true) {
    draw(fit);
    const tooWide = box.scrollWidth > box.clientWidth;
    const tooTall = layout !== "all" && box.scrollHeight > box.clientHeight;
    const { rows, columns } = largestTable(box);
    if (!tooWide && !tooTall) return fit;
    if (tooTall && layout === "row" && rows > PREFERRED_MIN_ROWS) {
      fit.rows = rows - 1;
    } else if (reductions.length && (tooWide || layout === "one" || fit.zoom === 1)) {
      Object.assign(fit, reductions.shift());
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
