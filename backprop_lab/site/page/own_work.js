// Says where a student's work on this site is kept, and downloads all of that work as a zip file.

import { strToU8, zipSync } from "./fflate.js";

/** @typedef {[path: string, content: Uint8Array][]} Files */

const PATH = new URL("../", import.meta.url).pathname;
// ui/shared/host.js stores data under these names, for the app and for the lessons' widgets.
const STORES = [
  PATH === "/" ? "backprop-lab" : `backprop-lab${PATH}`,
  `backprop-lab${PATH}lessons/`,
];

/** @type {Record<string, string>} */
const OFFLINE_MESSAGES = {
  downloading: "The offline copy is downloading.",
  ready: "The offline copy is ready.",
  failed: "The offline copy could not be downloaded; your next visit will try again.",
  impossible: "This browser is not keeping an offline copy.",
};

// Browsers clear a site's storage when they need room, and Safari after seven days with no visit.
// Firefox asks the user about this request, so it is not made until they have begun to work.
export function askToKeepStorage() {
  if (window !== window.top) return;
  addEventListener("pointerup", () => navigator.storage?.persist().catch(() => {}), { once: true });
}

export function whereItIsKept() {
  const risk =
    window === window.top
      ? "Your work is kept only in this browser, which may delete it."
      : "On a course page, this browser may forget your work when it closes.";
  const offline = isSecureContext
    ? OFFLINE_MESSAGES[document.body.dataset.offline ?? "downloading"]
    : "An offline copy needs HTTPS.";
  return `${risk} ${offline}`;
}

// Resolves to a sentence that says what was done.
export async function downloadAll() {
  /** @type {Files} */
  let files;
  try {
    files = [...(await lessonFiles()), ...(await experiments()), ...coursesAndAnswers()];
  } catch {
    return "This browser does not let the site keep anything, so there is nothing to download.";
  }
  if (files.length === 0) return "You have no work in this browser yet.";
  const link = document.createElement("a");
  link.download = "backprop-lab-work.zip";
  link.href = URL.createObjectURL(new Blob([zipSync(Object.fromEntries(files))]));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
  return `Downloaded ${files.length === 1 ? "1 file" : `${files.length} files`} in ${link.download}.`;
}

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

// Resolves to the entries of one object store, from every database whose name is wanted.
/** @type {(isWanted: (name: string) => boolean, storeName: string) => Promise<Map<string, any>>} */
async function entriesOf(isWanted, storeName) {
  const entries = new Map();
  for (const { name = "" } of await indexedDB.databases()) {
    if (!isWanted(name)) continue;
    const database = await resultOf(indexedDB.open(name));
    if (database.objectStoreNames.contains(storeName)) {
      const store = database.transaction(storeName).objectStore(storeName);
      const requests = [resultOf(store.getAllKeys()), resultOf(store.getAll())];
      const [keys, values] = await Promise.all(requests);
      keys.forEach((key, k) => entries.set(key, values[k]));
    }
    database.close();
  }
  return entries;
}

// JupyterLite stores a lesson only once the student has saved it.
/** @returns {Promise<Files>} */
async function lessonFiles() {
  const stored = await entriesOf(
    (name) => name === `JupyterLite Storage - ${PATH}lessons/`,
    "files",
  );
  return [...stored]
    .filter(([, { type }]) => type !== "directory")
    .map(([path, file]) => [`lessons/${path}`, bytesOf(file)]);
}

/** @type {(file: { format: string, content: any }) => Uint8Array} */
function bytesOf({ format, content }) {
  if (format === "base64") return Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0));
  return strToU8(format === "json" ? JSON.stringify(content, null, 1) : content);
}

/** @returns {Promise<Files>} */
async function experiments() {
  /** @param {string} name */
  function isAppDatabase(name) {
    return name.split("?")[0] === STORES[0]; // An embedded app adds its query to the name.
  }

  const data = await entriesOf(isAppDatabase, "data");
  return [...(await entriesOf(isAppDatabase, "runs"))].map(([id, { label, run }], k) => {
    // A run's data are stored separately, so they are joined back into its JSON object.
    const text = data.get(id) ? `{"own_data": ${data.get(id)},${run.slice(1)}` : run;
    return [`experiments/${k + 1}-${asFileName(label)}.json`, strToU8(text)];
  });
}

/** @returns {Files} */
function coursesAndAnswers() {
  /** @type {Files} */
  const files = [];
  for (const [key, text] of Object.entries(localStorage)) {
    const store = STORES.find((name) => key.startsWith(`${name}:`));
    const [kind, ...names] = store ? key.slice(store.length + 1).split(":") : [];
    const folder = store === STORES[0] ? "" : "lessons/";
    if (kind === "course") files.push([`${folder}course.json`, strToU8(JSON.parse(text))]);
    if (kind === "worksheet") {
      const lines = Object.entries(JSON.parse(text).answers).map((pair) => `${pair.join(": ")}\n`);
      files.push([`${folder}answers/${asFileName(names.join(" "))}.txt`, strToU8(lines.join(""))]);
    }
  }
  return files;
}

/** @param {string} text */
function asFileName(text) {
  return (text.match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []).join("-");
}
