// Save and share. autosave.js looks after the copy that the app keeps in the browser.

import { copied, textBox } from "../shared/clipboard.js";
import { dialog } from "../shared/dialog.js";
import { download } from "../shared/download.js";
import { onSite } from "../shared/host.js";
import { button, controlRow, h } from "../shared/html.js";
import { isUnkept, keepIfBehind, keeping, openFile, startKeeping } from "./autosave.js";
import { offerOfCopies } from "./restore_offer.js";
import { cardsWithPictures, downloadPng, titleOf } from "./png.js";
import { chooser } from "../shared/upload.js";
import { widget } from "../shared/widget.js";

/** @import { Link } from "../shared/clipboard.js" */
/** @import { Content } from "../shared/html.js" */
/** @import { Request } from "../shared/requests.js" */
/** @typedef {import("../shared/widget.js").Ui<FilesState, typeof local>} Ui */

/**
 * @typedef {object} FilesState
 * @property {boolean} has_menu or it only keeps the experiment, and offers it back
 * @property {number} limit of a file's bytes
 * @property {boolean} on_binder
 * @property {boolean} running
 * @property {boolean} fresh there is something that the browser has not been given to keep
 * @property {boolean} fresh_data and it is the user's own data
 */

const local = {
  open: false,
  link: /** @type {Link | null} */ (null),
  command: "", // that made it
  downloaded: "", // what the site said of the last download of all the work
  keeping,
};

/** @type {(state: FilesState, ui: Ui) => Content} */
function view(state, ui) {
  function open() {
    ui.local.open = true;
  }

  return [
    state.has_menu && button("Save & share", open, { "aria-haspopup": "dialog" }),
    ui.local.open && h("div", { class: "bl-narrow" }, saveAndShare(ui)),
    // While this is on the page, the app's template asks before the page is closed.
    isUnkept(ui) && h("span", { "data-unkept": true, hidden: true }),
    offerOfCopies(ui),
  ];
}

/** @param {Ui} ui */
function saveAndShare(ui) {
  const sections = [
    saving(ui),
    onSite() && allWork(ui),
    linking(ui),
    onSite() && embedding(ui),
    exporting(ui),
    pictures(ui),
  ];
  return dialog("Save and share", () => closeDialog(ui), sections);
}

/** @param {Ui} ui */
function closeDialog(ui) {
  ui.local.open = false;
  ui.local.link = null;
  ui.local.downloaded = "";
}

/** @type {(title: string, note: Content, buttons: Content) => Content} */
function section(title, note, buttons) {
  return [h("h3", {}, title), controlRow(buttons), h("p", { class: "bl-note" }, note)];
}

// Resolves to whether there was a file.
/** @type {(request: Request, ui: Ui) => Promise<boolean>} */
async function fetchFile(request, ui) {
  /** @type {[name: string, text: string] | null | undefined} */
  const file = await ui.askPatiently(...request);
  if (!file) {
    closeDialog(ui); // the strip has the reason
    return false;
  }
  download(...file);
  return true;
}

/** @param {Ui} ui */
function saving(ui) {
  async function save() {
    if (await fetchFile(["save"], ui)) ui.local.keeping.savedToFile = true;
  }

  /** @param {File[]} files */
  function open([file]) {
    closeDialog(ui);
    return openFile(file, ui);
  }

  const note =
    "One file with the data, the settings and the whole run. It opens where you left off.";
  return section("Keep your work", note, [
    button("Save", save, { class: "bl-strong" }),
    chooser("Open", { accept: ".json" }, open),
  ]);
}

/** @param {Ui} ui */
function allWork(ui) {
  async function downloadAll() {
    await keepIfBehind(ui);
    ui.local.downloaded = (await window.ownWork?.downloadAll()) ?? "";
  }

  const contents = "One zip holds your experiments, saved lessons, course and worksheet answers.";
  const note = ui.local.downloaded || `${window.ownWork?.whereItIsKept()} ${contents}`;
  return section("All your work on this site", note, button("Download all my work", downloadAll));
}

/** @param {Ui} ui */
function linking(ui) {
  return copying("Share a link", "link", "make_link", ui);
}

/** @param {Ui} ui */
function embedding(ui) {
  return copying("Put it on a course page", "snippet", "make_snippet", ui);
}

/** @type {(title: string, thing: string, command: string, ui: Ui) => Content} */
function copying(title, thing, command, ui) {
  async function copy() {
    ui.local.link = await copied([command], ui);
    ui.local.command = command;
  }

  const link = ui.local.command === command ? ui.local.link : null;
  return section(title, link?.note, [
    button(`Copy ${thing}`, copy),
    link?.text && textBox(thing, link.text),
  ]);
}

/** @param {Ui} ui */
function exporting(ui) {
  return section("Export", "The scripts repeat this run, and need nothing from backprop_lab.", [
    button("NumPy script", () => fetchFile(["export", "numpy"], ui)),
    button("MATLAB / Octave script", () => fetchFile(["export", "matlab"], ui)),
    button("Curve as CSV", () => fetchFile(["export", "curve"], ui)),
    button("Weights as CSV", () => fetchFile(["export", "weights"], ui)),
  ]);
}

/** @param {Ui} ui */
function pictures({ bench }) {
  const cards = bench ? cardsWithPictures(bench) : [];
  const buttons = cards.map((card) => button(titleOf(card), () => downloadPng(card)));
  return section("Pictures", "PNG files of the pictures now on the screen.", buttons);
}

export default widget({ view, local, start: startKeeping });
