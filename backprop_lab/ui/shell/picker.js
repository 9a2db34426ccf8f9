// The problem's name, which opens the catalogue and the ways to bring one's own data.

import { choices, dialog } from "../shared/dialog.js";
import { EXAMPLE_CARD, example, exampleDialog, openExample } from "../own_data/example.js";
import { button, h } from "../shared/html.js";
import { WAY_CARDS, openWay, ownData, ownDataDialog } from "../own_data/own_data.js";
import { widget } from "../shared/widget.js";

/** @import { Card } from "../shared/dialog.js" */
/** @import { Content } from "../shared/html.js" */
/** @import { Way } from "../own_data/own_data.js" */
/** @import { UploadState } from "../own_data/preview.js" */
/** @typedef {import("../shared/widget.js").Ui<PickerState, typeof local>} Ui */

/**
 * @typedef {object} PickerState
 * @property {boolean} has_brand the product's name stands before it
 * @property {string} title
 * @property {string | null} name null for one's own data
 * @property {UploadState} upload
 */

const local = {
  showing: /** @type {"catalogue" | "example" | Way | null} */ (null),
  problems: /** @type {Card[] | null} */ (null),
  ownData,
  example,
};

/** @type {(state: PickerState, ui: Ui) => Content} */
function view({ has_brand, title }, ui) {
  const label = [h("span", { class: "bl-note" }, "Problem "), h("b", {}, title)];
  return [
    has_brand && h("b", { class: "bl-brand" }, "backprop lab"),
    button(label, () => browse(ui), {
      class: "bl-menu bl-problem",
      "aria-haspopup": "dialog",
      title,
    }),
    openDialog(ui),
  ];
}

/** @type {(ui: Ui) => Content} */
function openDialog(ui) {
  const { showing } = ui.local;
  if (showing === "catalogue") return catalogue(ui);
  if (showing === "example") return exampleDialog(ui);
  return showing && ownDataDialog(showing, ui);
}

/** @param {Ui} ui */
async function browse(ui) {
  ui.local.problems ??= await ui.ask("catalogue");
  ui.local.showing = ui.local.problems ? "catalogue" : null;
}

/** @param {Ui} ui */
function catalogue(ui) {
  function close() {
    ui.local.showing = null;
  }

  /** @param {string} name */
  function openProblem(name) {
    close();
    return ui.ask("open_problem", name);
  }

  /** @param {string} way */
  function bringOwn(way) {
    if (way === EXAMPLE_CARD.name) return openExample(ui);
    return openWay(/** @type {Way} */ (way), ui);
  }

  const ways = choices([EXAMPLE_CARD, ...WAY_CARDS], null, bringOwn);
  const problems = choices(ui.local.problems ?? [], ui.state.name, openProblem);
  return dialog(
    "Choose a problem",
    close,
    h("div", { class: "bl-ways" }, ways),
    h("div", { class: "bl-catalogue" }, problems),
  );
}

export default widget({ view, local });
