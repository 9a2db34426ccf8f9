// The app saves a copy of its experiment in the browser, and offers it back after a reload. A copy
// stays until the user restores or declines it.
//
// One experiment never overwrites the copy of another. Each page starts with its own id, and each
// experiment that it opens gets a new id. The new id goes to Python with the request to open, and
// Python puts it on its copies only after the opening has succeeded.

import { upload } from "../shared/file_transfer.js";
import { inApp, storageName } from "../shared/host.js";
import { AutosaveStore } from "./autosave_store.js";

/** @import { StoredRun } from "./autosave_store.js" */
/** @import { FilesState } from "./files.js" */
/** @typedef {import("../shared/widget.js").Ui<FilesState, { autosave: typeof autosave }>} Ui */

/**
 * @typedef {object} Copy
 * @property {string} label
 * @property {string} run the run file, without the user's own data
 * @property {string} [data] the user's own data, left out if the page already has this data_number
 * @property {number} data_number
 * @property {string} restored the id given to the experiment that was last opened, or ""
 */

/** @typedef {StoredRun & { newId: string }} Offer an earlier copy, with its id once restored */

const CHECK_INTERVAL_MS = 200;
const MIN_SAVE_INTERVAL_MS = 800;
const MAX_CHARACTERS_PER_MS = 200;

// The autosave's state is part of `ui.local` in files.js.
export const autosave = {
  store: /** @type {AutosaveStore | null} */ (null), // null in a notebook
  channel: /** @type {BroadcastChannel | null} */ (null),
  offers: /** @type {Offer[]} */ ([]),
  chosenOfferId: "",
  id: "", // the id of the current experiment's copy
  dataNumber: /** @type {number | null} */ (null), // identifies the data stored under that id
  runLength: 0, // the size of the last copy, in characters
  isStale: false, // the stored copy is older than the experiment
  isStoringData: false,
  writeFailed: false, // the browser refused the last write
  savedToFile: false, // the user has saved a file since that failure
};

function newId() {
  return `${Date.now()}-${Math.random()}`;
}

/** @param {Ui} ui */
export function startAutosave(ui) {
  if (!inApp()) return; // a notebook rebuilds its Lab from its cells
  const saver = ui.local.autosave;
  // A course page may embed several apps, and each must offer back only its own work.
  const name = storageName(ui.state) + (ui.state.has_menu ? "" : location.search);
  saver.id = newId();
  saver.store = new AutosaveStore(name);
  saver.channel = new BroadcastChannel(name);
  saver.channel.onmessage = (message) => onDiscardedElsewhere(message.data, ui);
  findOffers(saver.store, ui);
  const timer = startSaveTimer(ui);
  ui.signal.addEventListener("abort", () => {
    clearInterval(timer);
    saver.channel?.close();
  });
}

// Returns true if closing the page would lose something that is hard to make again.
/** @param {Ui} ui */
export function hasUnsavedWork(ui) {
  const { store, isStoringData, writeFailed, savedToFile } = ui.local.autosave;
  if (!store) return false;
  return ui.state.fresh_data || isStoringData || (writeFailed && !savedToFile);
}

/** @type {(store: AutosaveStore, ui: Ui) => Promise<void>} */
async function findOffers(store, ui) {
  const found = await store.list().catch(() => []);
  ui.local.autosave.offers = found.map((copy) => ({ ...copy, newId: newId() }));
  ui.redraw();
}

// While the network trains, a large run is saved less often than a small one.
/** @param {Ui} ui */
function startSaveTimer(ui) {
  const saver = ui.local.autosave;
  let nextSaveTime = 0;
  let nextSaveTimeInTraining = 0;

  async function saveIfDue() {
    const { fresh, fresh_data, running } = ui.state;
    if (fresh) saver.isStale = true;
    if (!saver.isStale || performance.now() < nextSaveTime) return;
    if (running && performance.now() < nextSaveTimeInTraining) return;
    nextSaveTime = Infinity;
    saver.isStoringData = fresh_data;
    await saveNow(ui);
    if (!saver.isStale) saver.isStoringData = false;
    nextSaveTime = performance.now() + MIN_SAVE_INTERVAL_MS;
    nextSaveTimeInTraining = nextSaveTime + saver.runLength / MAX_CHARACTERS_PER_MS;
    ui.redraw();
  }

  return setInterval(saveIfDue, CHECK_INTERVAL_MS);
}

/** @param {Ui} ui */
export async function saveIfStale(ui) {
  const { store, isStale } = ui.local.autosave;
  const { fresh, running } = ui.state;
  if (store && (isStale || fresh || running)) await saveNow(ui);
}

/** @type {(ui: Ui) => Promise<void>} */
async function saveNow(ui) {
  const saver = ui.local.autosave;
  /** @type {Copy | null | undefined} */
  const copy = await ui.askPatiently("keep", saver.dataNumber);
  if (copy === undefined) return; // Python did not answer, so the copy stays stale
  saver.isStale = false;
  if (copy === null) return;
  if (copy.restored && copy.restored !== saver.id) {
    saver.id = copy.restored;
    saver.dataNumber = null;
  }
  if (copy.data === undefined && saver.dataNumber === null) {
    saver.isStale = true; // Python left out data that are not stored under this id
    await saveNow(ui);
  } else {
    await writeCopy(copy, ui);
  }
}

/** @type {(copy: Copy, ui: Ui) => Promise<void>} */
async function writeCopy({ label, run, data, data_number }, ui) {
  const saver = ui.local.autosave;
  const { id } = saver;
  saver.runLength = run.length;
  try {
    await saver.store?.write({ id, time: Date.now(), label, run }, data);
    if (saver.id === id) saver.dataNumber = data_number;
    saver.writeFailed = false;
    const original = saver.offers.find((offer) => offer.newId === id);
    if (original) await discard([original], ui);
  } catch {
    saver.writeFailed = true; // the storage is full or forbidden
    saver.savedToFile = false;
  }
}

/** @type {(offers: Offer[], ui: Ui) => Promise<void>} */
export async function discard(offers, ui) {
  const saver = ui.local.autosave;
  const ids = offers.map((offer) => offer.id);
  saver.offers = saver.offers.filter((offer) => !ids.includes(offer.id));
  await saver.store?.remove(ids);
  saver.channel?.postMessage(ids);
}

/** @type {(ids: string[], ui: Ui) => void} */
function onDiscardedElsewhere(ids, ui) {
  const saver = ui.local.autosave;
  saver.offers = saver.offers.filter((offer) => !ids.includes(offer.id));
  // Another page may decline this page's copy, not knowing that it is still open.
  if (ids.includes(saver.id)) {
    saver.isStale = true;
    saver.dataNumber = null;
  }
  ui.redraw();
}

/** @type {(offer: Offer, ui: Ui) => Promise<void>} */
export async function restore(offer, ui) {
  const text = await ui.local.autosave.store?.readRunFile(offer.id);
  if (text !== undefined) await replaceExperiment(new Blob([text]), offer.newId, ui);
}

/** @type {(file: File, ui: Ui) => Promise<void>} */
export function openFile(file, ui) {
  return replaceExperiment(file, newId(), ui);
}

/** @type {(content: Blob, id: string, ui: Ui) => Promise<void>} */
async function replaceExperiment(content, id, ui) {
  const error = await upload(content, ui.state.limit, ui);
  if (error) {
    await ui.ask("refuse", error);
    return;
  }
  // The old experiment's last save is not awaited, so that no tick comes between the two requests.
  saveIfStale(ui);
  await ui.askPatiently("open_file", id);
}
