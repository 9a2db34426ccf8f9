// This widget is the "Save & share" dialog, and the offer to restore an experiment that autosave.js
// has saved.

import { copyLink, linkBox } from "../shared/clipboard.js";
import { dialog } from "../shared/dialog.js";
import { download, fileChooser } from "../shared/file_transfer.js";
import { onSite } from "../shared/host.js";
import { button, controlRow, h, select, unsavedWorkMarker } from "../shared/html.js";
import { widget } from "../shared/widget.js";
import {
  autosave,
  discard,
  hasUnsavedWork,
  openFile,
  restore,
  saveIfStale,
  startAutosave,
} from "./autosave.js";
import { cardsWithPictures, downloadPng, titleOf } from "./png.js";

/** @import { Link } from "../shared/clipboard.js" */
/** @import { Content } from "../shared/html.js" */
/** @import { Request } from "../shared/requests.js" */
/** @import { Offer } from "./autosave.js" */
/** @typedef {import("../shared/widget.js").Ui<FilesState, typeof local>} Ui */

/**
 * @typedef {object} FilesState
 * @property {boolean} has_menu if false, the widget only autosaves and offers to restore
 * @property {number} limit the largest file that can be opened, in bytes
 * @property {boolean} on_binder
 * @property {boolean} running
 * @property {boolean} fresh whether the experiment has changed since the last autosave
 * @property {boolean} fresh_data whether that change includes the user's own data
 */

const local = {
  open: false,
  link: /** @type {Link | null} */ (null),
  command: "", // the command that made the link
  downloaded: "", // the site's message about the last "Download all my work"
  autosave,
};

/** @type {(state: FilesState, ui: Ui) => Content} */
function view(state, ui) {
  return [
    state.has_menu &&
      button("Save & share", () => ui.setLocal({ open: true }), { "aria-haspopup": "dialog" }),
    ui.local.open && h("div", { class: "bl-narrow" }, saveAndShareDialog(ui)),
    hasUnsavedWork(ui) && unsavedWorkMarker(),
    restoreOffer(ui),
  ];
}

/** @param {Ui} ui */
function saveAndShareDialog(ui) {
  const sections = [
    saveSection(ui),
    onSite() && allWorkSection(ui),
    linkSection("Share a link", "Link", "make_link", ui),
    onSite() && linkSection("Put it on a course page", "Snippet", "make_snippet", ui),
    exportSection(ui),
    pictureSection(ui),
  ];
  return dialog("Save and share", () => closeDialog(ui), sections);
}

/** @param {Ui} ui */
function closeDialog(ui) {
  ui.setLocal({ open: false, link: null, downloaded: "" });
}

/** @type {(title: string, note: Content, buttons: Content) => Content} */
function section(title, note, buttons) {
  return [h("h3", {}, title), controlRow(buttons), h("p", { class: "bl-note" }, note)];
}

// Downloads the file that Python makes for a request. Resolves to false if Python made none.
/** @type {(request: Request, ui: Ui) => Promise<boolean>} */
async function downloadFromPython(request, ui) {
  /** @type {[name: string, text: string] | null | undefined} */
  const file = await ui.askPatiently(...request);
  if (!file) {
    closeDialog(ui); // so that the reason can be seen in the message bar
    return false;
  }
  download(...file);
  return true;
}

/** @param {Ui} ui */
function saveSection(ui) {
  async function save() {
    if (await downloadFromPython(["save"], ui)) ui.local.autosave.savedToFile = true;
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
    fileChooser("Open", { accept: ".json" }, open),
  ]);
}

/** @param {Ui} ui */
function allWorkSection(ui) {
  async function downloadAll() {
    await saveIfStale(ui);
    ui.local.downloaded = (await window.ownWork?.downloadAll()) ?? "";
  }

  const contents = "One zip holds your experiments, saved lessons, course and worksheet answers.";
  const note = ui.local.downloaded || `${window.ownWork?.whereItIsKept()} ${contents}`;
  return section("All your work on this site", note, button("Download all my work", downloadAll));
}

/** @type {(title: string, label: string, command: string, ui: Ui) => Content} */
function linkSection(title, label, command, ui) {
  async function copy() {
    ui.setLocal({ link: await copyLink([command], ui), command });
  }

  const link = ui.local.command === command ? ui.local.link : null;
  return section(title, link?.note, [
    button(`Copy ${label.toLowerCase()}`, copy),
    link?.text && linkBox(label, link.text),
  ]);
}

/** @param {Ui} ui */
function exportSection(ui) {
  return section("Export", "The scripts repeat this run, and need nothing from backprop_lab.", [
    button("NumPy script", () => downloadFromPython(["export", "numpy"], ui)),
    button("MATLAB / Octave script", () => downloadFromPython(["export", "matlab"], ui)),
    button("Curve as CSV", () => downloadFromPython(["export", "curve"], ui)),
    button("Weights as CSV", () => downloadFromPython(["export", "weights"], ui)),
  ]);
}

/** @param {Ui} ui */
function pictureSection({ workbench }) {
  const cards = workbench ? cardsWithPictures(workbench) : [];
  const buttons = cards.map((card) => button(titleOf(card), () => downloadPng(card)));
  return section("Pictures", "PNG files of the pictures now on the screen.", buttons);
}

// Offers to restore the copies that earlier pages autosaved, in one line however many there are.
/** @param {Ui} ui */
function restoreOffer(ui) {
  const saver = ui.local.autosave;
  const { offers } = saver;
  if (offers.length === 0) return null;
  const chosen = offers.find(({ id }) => id === saver.chosenOfferId) ?? offers[0];

  /** @param {string} id */
  function choose(id) {
    saver.chosenOfferId = id;
  }

  const isOne = offers.length === 1;
  return h(
    "div",
    { class: "bl-offers", role: "region", "aria-label": "Your last experiment" },
    isOne
      ? h("span", {}, "Your last experiment is still here: ", h("b", {}, chosen.label))
      : [
          h("span", {}, `Your last ${offers.length} experiments are still here:`),
          select("Experiment to restore", offers.map(offerOption), chosen.id, choose),
        ],
    button("Restore it", () => restore(chosen, ui), { class: "bl-strong" }),
    button(isOne ? "No thanks" : "No thanks, discard them", () => discard(offers, ui)),
  );
}

/** @type {(offer: Offer) => [id: string, text: string]} */
function offerOption({ id, label, time }) {
  const date = new Date(time).toLocaleString([], {
    day: "numeric",
    month: "short",
    hour: "numeric",
    minute: "2-digit",
  });
  return [id, `${label} (${date})`];
}

export default widget({ view, local, start: startAutosave });
