// Four ways to bring one's own data. What has been typed or clicked stays until the page is closed.

import { dialog } from "../shared/dialog.js";
import { button, h } from "../shared/html.js";
import { pasteBox, uploadButton } from "./table_upload.js";
import { plane } from "./point_editor.js";
import { preview } from "./preview.js";
import { NO_ANSWER } from "../shared/requests.js";
import { blankTable, typedTable } from "./typed_table.js";

/** @import { Content } from "../shared/html.js" */
/** @import { Ui } from "../shell/picker.js" */
/** @import { Drawing } from "./point_editor.js" */
/** @import { Request } from "../shared/requests.js" */
/** @import { TypedTable } from "./typed_table.js" */
/** @typedef {keyof typeof WAYS} Way */

const WAYS = {
  upload: { title: "Upload a file", sentence: "CSV, text columns, ARFF or Excel, up to 5 MB." },
  paste: {
    title: "Paste from a spreadsheet",
    sentence: "Copy the cells, with their header if they have one.",
  },
  typed: { title: "Edit a truth table", sentence: "Type a few patterns and their targets." },
  points: { title: "Click points onto the plane", sentence: "Draw two or three classes by hand." },
};

export const WAY_CARDS = Object.entries(WAYS).map(([name, words]) => ({
  name,
  group: "Your own data",
  ...words,
}));

// An editor opens on the present data. What was typed over them and not yet used is a draft,
// which waits under the name of what it was typed over.
export const ownData = {
  table: blankTable(),
  drawing: /** @type {Drawing} */ ({ points: [], colour: 0 }),
  tableDrafts: /** @type {Record<string, TypedTable>} */ ({}),
  pointDrafts: /** @type {Record<string, Drawing["points"]>} */ ({}),
  draftName: "", // of the one that is being edited
  refusal: "",
  pasteTimer: 0,
};

// The name of a draft over data that its editor cannot show.
const OVER_NOTHING = JSON.stringify(null);

/** @type {(way: Way, ui: Ui) => Promise<void>} */
export async function openWay(way, ui) {
  const own = ui.local.ownData;
  if (way === "typed" || way === "points") {
    const present = await ui.ask(way === "typed" ? "typed_table" : "drawn_points");
    if (present === undefined) return;
    own.draftName = JSON.stringify(present);
    if (way === "typed") {
      own.tableDrafts[own.draftName] ??= present ?? blankTable();
      own.table = own.tableDrafts[own.draftName];
    } else {
      own.pointDrafts[own.draftName] ??= present ?? [];
      own.drawing.points = own.pointDrafts[own.draftName];
    }
  }
  own.refusal = "";
  ui.local.showing = way;
}

/** @type {(way: Way, ui: Ui) => Content} */
export function ownDataDialog(way, ui) {
  function close() {
    ui.local.showing = null;
  }

  const { upload } = ui.state;
  const fromFile = way === "upload" || way === "paste";
  const fault = ui.local.ownData.refusal || (fromFile && upload.fault);
  const useButton = button("Use these data", () => use(way, ui), {
    class: "bl-primary",
    disabled: fromFile && !upload.ready,
  });
  const content = [
    editor(way, ui),
    fault && h("p", { class: "bl-fault", role: "alert" }, fault),
    h("div", {}, useButton),
  ];
  return dialog(WAYS[way].title, close, h("div", { class: "bl-own" }, content));
}

/** @type {(way: Way, ui: Ui) => Content} */
function editor(way, ui) {
  if (way === "typed") return typedTable(ui.local.ownData.table);
  if (way === "points") return plane(ui.local.ownData.drawing);
  return [way === "upload" ? uploadButton(ui) : pasteBox(ui), preview(ui.state.upload, ui)];
}

/** @type {(way: Way, own: typeof ownData) => Request} */
function requestToUse(way, { table, drawing }) {
  if (way === "typed") return ["use_typed", table.rows, table.inputs];
  if (way === "points") return ["use_points", drawing.points];
  return ["use_upload"];
}

/** @type {(way: Way, ui: Ui) => Promise<void>} */
async function use(way, ui) {
  const own = ui.local.ownData;
  const refusal = await ui.askPatiently(...requestToUse(way, own));
  own.refusal = refusal ?? NO_ANSWER;
  if (own.refusal) return;
  // From a problem that cannot be edited, the editor then comes back to what was last used.
  if (way === "typed") {
    delete own.tableDrafts[own.draftName];
    own.tableDrafts[OVER_NOTHING] = own.table;
  } else if (way === "points") {
    delete own.pointDrafts[own.draftName];
    own.pointDrafts[OVER_NOTHING] = own.drawing.points;
  }
  ui.local.showing = null;
}
