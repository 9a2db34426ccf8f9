// The dialog for the user's own data, which has four sources: a file, pasted cells, a typed table
// and clicked points. Whatever the user types or clicks is kept until the page is closed.

import { dialog } from "../shared/dialog.js";
import { button, errorMessage, h } from "../shared/html.js";
import { NO_ANSWER } from "../shared/requests.js";
import { pointEditor } from "./point_editor.js";
import { pasteBox, tablePreview, uploadButton } from "./table_upload.js";
import { blankTable, tableEditor } from "./typed_table.js";

/** @import { Content } from "../shared/html.js" */
/** @import { Request } from "../shared/requests.js" */
/** @import { Ui } from "../shell/picker.js" */
/** @import { Drawing } from "./point_editor.js" */
/** @import { TypedTable } from "./typed_table.js" */
/** @typedef {keyof typeof SOURCES} Source */

const SOURCES = {
  upload: { title: "Upload a file", sentence: "CSV, text columns, ARFF or Excel, up to 5 MB." },
  paste: {
    title: "Paste from a spreadsheet",
    sentence: "Copy the cells, with their header if they have one.",
  },
  typed: { title: "Edit a truth table", sentence: "Type a few patterns and their targets." },
  points: { title: "Click points onto the plane", sentence: "Draw two or three classes by hand." },
};

export const SOURCE_CARDS = Object.entries(SOURCES).map(([name, text]) => ({
  name,
  group: "Your own data",
  ...text,
}));

// An editor opens on the current data. Edits that are not yet used are kept as a draft, whose key
// is the JSON of the data that the editor opened on.
export const ownData = {
  table: blankTable(),
  drawing: /** @type {Drawing} */ ({ points: [], colour: 0 }),
  tableDrafts: /** @type {Record<string, TypedTable>} */ ({}),
  pointDrafts: /** @type {Record<string, Drawing["points"]>} */ ({}),
  draftKey: "", // the key of the draft that is being edited
  error: "",
  pasteTimer: 0,
};

// A draft has this key if its editor could not show the current data, and opened blank.
const BLANK_DRAFT_KEY = JSON.stringify(null);

/** @type {(source: Source, ui: Ui) => Promise<void>} */
export async function openSource(source, ui) {
  const own = ui.local.ownData;
  if (source === "typed" || source === "points") {
    const current = await ui.ask(source === "typed" ? "typed_table" : "drawn_points");
    if (current === undefined) return;
    own.draftKey = JSON.stringify(current);
    if (source === "typed") {
      own.tableDrafts[own.draftKey] ??= current ?? blankTable();
      own.table = own.tableDrafts[own.draftKey];
    } else {
      own.pointDrafts[own.draftKey] ??= current ?? [];
      own.drawing.points = own.pointDrafts[own.draftKey];
    }
  }
  own.error = "";
  ui.local.openDialog = source;
}

/** @type {(source: Source, ui: Ui) => Content} */
export function ownDataDialog(source, ui) {
  const { upload } = ui.state;
  const fromFile = source === "upload" || source === "paste";
  const error = ui.local.ownData.error || (fromFile && upload.fault);
  const useButton = button("Use these data", () => useData(source, ui), {
    class: "bl-primary",
    disabled: fromFile && !upload.ready,
  });
  const parts = [editor(source, ui), errorMessage(error), h("div", {}, useButton)];
  const content = h("div", { class: "bl-own" }, parts);
  return dialog(SOURCES[source].title, () => ui.setLocal({ openDialog: null }), content);
}

/** @type {(source: Source, ui: Ui) => Content} */
function editor(source, ui) {
  if (source === "typed") return tableEditor(ui.local.ownData.table);
  if (source === "points") return pointEditor(ui.local.ownData.drawing);
  return [source === "upload" ? uploadButton(ui) : pasteBox(ui), tablePreview(ui.state.upload, ui)];
}

/** @type {(source: Source, own: typeof ownData) => Request} */
function requestToUse(source, { table, drawing }) {
  if (source === "typed") return ["use_typed", table.rows, table.inputs];
  if (source === "points") return ["use_points", drawing.points];
  return ["use_upload"];
}

/** @type {(source: Source, ui: Ui) => Promise<void>} */
async function useData(source, ui) {
  const own = ui.local.ownData;
  const error = await ui.askPatiently(...requestToUse(source, own));
  own.error = error ?? NO_ANSWER;
  if (own.error) return;
  // The data just used become the draft that the editor shows for a problem that it cannot edit.
  if (source === "typed") {
    delete own.tableDrafts[own.draftKey];
    own.tableDrafts[BLANK_DRAFT_KEY] = own.table;
  } else if (source === "points") {
    delete own.pointDrafts[own.draftKey];
    own.pointDrafts[BLANK_DRAFT_KEY] = own.drawing.points;
  }
  ui.local.openDialog = null;
}
