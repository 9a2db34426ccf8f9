// The app keeps its experiment in the browser, to offer it back after a reload. A copy stays until
// it is restored or declined.
//
// No copy is written over another: each page begins with an id of its own, and each experiment
// that it opens gets a new one. That id goes to Python with the request, and Python marks its
// copies with it only once the opening has succeeded. So the page never has to guess whose copy
// it has been sent.

import { Copies } from "./autosave_store.js";
import { inApp, storageName } from "../shared/host.js";
import { upload } from "../shared/upload.js";

/** @import { StoredRun } from "./autosave_store.js" */
/** @import { FilesState } from "./files.js" */
/** @typedef {import("../shared/widget.js").Ui<FilesState, { keeping: typeof keeping }>} Ui */

/**
 * @typedef {object} Copy
 * @property {string} label
 * @property {string} run
 * @property {string} [data] unless the page said that it has those of this number
 * @property {number} data_number
 * @property {string} restored the id given to the experiment that was last opened, or ""
 */

/** @typedef {StoredRun & { newId: string }} Offer an earlier copy, and its id if it is restored */

export const keeping = {
  copies: /** @type {Copies | null} */ (null), // none in a notebook
  otherPages: /** @type {BroadcastChannel | null} */ (null),
  offers: /** @type {Offer[]} */ ([]),
  chosenOffer: "", // its id
  id: "", // of the present experiment's copy
  dataNumber: /** @type {number | null} */ (null), // of the data that are stored under that id
  runLength: 0, // of the last copy
  behind: false, // the copy needs to be written
  storingData: false,
  refused: false, // by the browser, the last time
  savedToFile: false, // since it refused
};

function newId() {
  return `${Date.now()}-${Math.random()}`;
}

/** @param {Ui} ui */
export function startKeeping(ui) {
  if (!inApp()) return undefined; // a notebook rebuilds its Lab from its cells
  const kept = ui.local.keeping;
  // A course page may embed several apps, and each offers back only its own work.
  const name = storageName(ui.state) + (ui.state.has_menu ? "" : location.search);
  kept.id = newId();
  kept.copies = new Copies(name);
  kept.otherPages = new BroadcastChannel(name);
  kept.otherPages.onmessage = (message) => onDiscardedElsewhere(message.data, ui);
  findOffers(kept.copies, ui);
  const timer = keepRegularly(ui);
  return () => {
    clearInterval(timer);
    kept.otherPages?.close();
  };
}

// Would closing the page lose something that is hard to make again?
/** @param {Ui} ui */
export function isUnkept(ui) {
  const { copies, storingData, refused, savedToFile } = ui.local.keeping;
  if (!copies) return false;
  return ui.state.fresh_data || storingData || (refused && !savedToFile);
}

/** @type {(copies: Copies, ui: Ui) => Promise<void>} */
async function findOffers(copies, ui) {
  const found = await copies.list().catch(() => []);
  ui.local.keeping.offers = found.map((copy) => ({ ...copy, newId: newId() }));
  ui.redraw();
}

/** @param {Ui} ui */
function keepRegularly(ui) {
  const kept = ui.local.keeping;
  let restUntil = 0;
  let restInTrainingUntil = 0;

  async function keepIfDue() {
    const { fresh, fresh_data, running } = ui.state;
    if (fresh) kept.behind = true;
    if (!kept.behind || performance.now() < restUntil) return;
    if (running && performance.now() < restInTrainingUntil) return;
    restUntil = Infinity;
    kept.storingData = fresh_data;
    await keepNow(ui);
    if (!kept.behind) kept.storingData = false;
    restUntil = performance.now() + 800;
    restInTrainingUntil = restUntil + kept.runLength / 200; // so at most 200 kB a second
    ui.redraw();
  }

  return setInterval(keepIfDue, 200);
}

/** @param {Ui} ui */
export async function keepIfBehind(ui) {
  const { copies, behind } = ui.local.keeping;
  const { fresh, running } = ui.state;
  if (copies && (behind || fresh || running)) await keepNow(ui);
}

/** @type {(ui: Ui) => Promise<void>} */
async function keepNow(ui) {
  const kept = ui.local.keeping;
  /** @type {Copy | null | undefined} */
  const copy = await ui.askPatiently("keep", kept.dataNumber);
  if (copy === undefined) return; // no answer, so it is asked again
  kept.behind = false;
  if (copy === null) return;
  if (copy.restored && copy.restored !== kept.id) {
    kept.id = copy.restored;
    kept.dataNumber = null;
  }
  if (copy.data === undefined && kept.dataNumber === null) {
    kept.behind = true; // the data that Python left out are not under this id
    await keepNow(ui);
  } else {
    await write(copy, ui);
  }
}

/** @type {(copy: Copy, ui: Ui) => Promise<void>} */
async function write({ label, run, data, data_number }, ui) {
  const kept = ui.local.keeping;
  const { id } = kept;
  kept.runLength = run.length;
  try {
    await kept.copies?.write({ id, time: Date.now(), label, run }, data);
    if (kept.id === id) kept.dataNumber = data_number;
    kept.refused = false;
    const original = kept.offers.find((offer) => offer.newId === id);
    if (original) await discard([original], ui);
  } catch {
    kept.refused = true; // the storage is full or forbidden
    kept.savedToFile = false;
  }
}

/** @type {(offers: Offer[], ui: Ui) => Promise<void>} */
export async function discard(offers, ui) {
  const kept = ui.local.keeping;
  const ids = offers.map((offer) => offer.id);
  kept.offers = kept.offers.filter((offer) => !ids.includes(offer.id));
  await kept.copies?.remove(ids);
  kept.otherPages?.postMessage(ids);
}

/** @type {(ids: string[], ui: Ui) => void} */
function onDiscardedElsewhere(ids, ui) {
  const kept = ui.local.keeping;
  kept.offers = kept.offers.filter((offer) => !ids.includes(offer.id));
  // Another page may decline this page's copy, not knowing that it is still open.
  if (ids.includes(kept.id)) {
    kept.behind = true;
    kept.dataNumber = null;
  }
  ui.redraw();
}

/** @type {(offer: Offer, ui: Ui) => Promise<void>} */
export async function restore(offer, ui) {
  const copy = await ui.local.keeping.copies?.read(offer.id);
  if (!copy) return;
  const text = copy.data ? `{"own_data": ${copy.data},${copy.run.slice(1)}` : copy.run;
  await replaceExperiment(new Blob([text]), offer.newId, ui);
}

/** @type {(file: File, ui: Ui) => Promise<void>} */
export function openFile(file, ui) {
  return replaceExperiment(file, newId(), ui);
}

/** @type {(content: Blob, id: string, ui: Ui) => Promise<void>} */
async function replaceExperiment(content, id, ui) {
  const fault = await upload(content, ui.state.limit, ui);
  if (fault) {
    await ui.ask("refuse", fault);
    return;
  }
  // The last copy of the old experiment is not waited for, so that no tick can come between.
  keepIfBehind(ui);
  await ui.askPatiently("open_file", id);
}
