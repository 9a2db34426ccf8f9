// This widget is the button that shows the problem's name. It opens the catalogue of problems, and
// the dialogs for the user's own data.

import { SOURCE_CARDS, openSource, ownData, ownDataDialog } from "../own_data/own_data.js";
import {
  EXAMPLE_CARD,
  exampleDialog,
  exampleForm,
  openExample,
} from "../own_data/worked_example.js";
import { cardGrid, dialog } from "../shared/dialog.js";
import { button, h } from "../shared/html.js";
import { widget } from "../shared/widget.js";

/** @import { Source } from "../own_data/own_data.js" */
/** @import { UploadState } from "../own_data/table_upload.js" */
/** @import { Card } from "../shared/dialog.js" */
/** @import { Content } from "../shared/html.js" */
/** @typedef {import("../shared/widget.js").Ui<PickerState, typeof local>} Ui */

/**
 * @typedef {object} PickerState
 * @property {boolean} has_brand whether the product's name is shown before the button
 * @property {string} title
 * @property {string | null} name the catalogue's name for the problem, or null for own data
 * @property {UploadState} upload
 */

const local = {
  openDialog: /** @type {"catalogue" | "example" | Source | null} */ (null),
  problems: /** @type {Card[] | null} */ (null),
  ownData,
  exampleForm,
};

/** @type {(state: PickerState, ui: Ui) => Content} */
function view({ has_brand, title }, ui) {
  const label = [h("span", { class: "bl-note" }, "Problem "), h("b", {}, title)];
  return [
    has_brand && h("b", { class: "bl-brand" }, "backprop lab"),
    button(label, () => openCatalogue(ui), {
      class: "bl-menu bl-problem",
      "aria-haspopup": "dialog",
      title,
    }),
    currentDialog(ui),
  ];
}

/** @type {(ui: Ui) => Content} */
function currentDialog(ui) {
  const { openDialog: showing } = ui.local;
  if (showing === "catalogue") return catalogueDialog(ui);
  if (showing === "example") return exampleDialog(ui);
  return showing && ownDataDialog(showing, ui);
}

/** @param {Ui} ui */
async function openCatalogue(ui) {
  ui.local.problems ??= await ui.ask("catalogue");
  ui.local.openDialog = ui.local.problems ? "catalogue" : null;
}

/** @param {Ui} ui */
function catalogueDialog(ui) {
  /** @param {string} name */
  function openProblem(name) {
    ui.local.openDialog = null;
    return ui.ask("open_problem", name);
  }

  /** @param {string} source */
  function openOwnData(source) {
    if (source === EXAMPLE_CARD.name) return openExample(ui);
    return openSource(/** @type {Source} */ (source), ui);
  }

  const sources = cardGrid([EXAMPLE_CARD, ...SOURCE_CARDS], null, openOwnData);
  const problems = cardGrid(ui.local.problems ?? [], ui.state.name, openProblem);
  const content = [
    h("div", { class: "bl-ways" }, sources),
    h("div", { class: "bl-catalogue" }, problems),
  ];
  return dialog("Choose a problem", () => ui.setLocal({ openDialog: null }), content);
}

export default widget({ view, local });
