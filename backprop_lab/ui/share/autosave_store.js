// The autosaved experiments in the browser's IndexedDB. An experiment's data are stored apart from
// its run, because they are large and seldom change. Every method rejects if the storage is full or
// forbidden.

/**
 * @typedef {object} StoredRun
 * @property {string} id
 * @property {number} time
 * @property {string} label
 * @property {string} run
 */

export class AutosaveStore {
  #database;

  /** @param {string} name */
  constructor(name) {
    this.#database = openDatabase(name);
  }

  // The newest run comes first.
  async list() {
    const { runs } = await this.#stores("readonly");
    /** @type {StoredRun[]} */
    const copies = await resultOf(runs.getAll());
    return copies.sort((a, b) => b.time - a.time);
  }

  // Joins a run and its data into the text of one run file.
  /** @type {(id: string) => Promise<string>} */
  async readRunFile(id) {
    const { runs, data } = await this.#stores("readonly");
    const [copy, text] = await Promise.all([resultOf(runs.get(id)), resultOf(data.get(id))]);
    const run = copy?.run ?? "";
    return text ? `{"own_data": ${text},${run.slice(1)}` : run;
  }

  // If `newData` is undefined, the data already stored under the copy's id are kept.
  /** @type {(copy: StoredRun, newData: string | undefined) => Promise<void>} */
  async write(copy, newData) {
    const { runs, data } = await this.#stores("readwrite");
    runs.put(copy);
    if (newData !== undefined) data.put(newData, copy.id);
    await completionOf(runs.transaction);
  }

  /** @param {string[]} ids */
  async remove(ids) {
    const { runs, data } = await this.#stores("readwrite");
    for (const id of ids) {
      runs.delete(id);
      data.delete(id);
    }
    await completionOf(runs.transaction);
  }

  // Both stores are opened in one transaction, so either both change or neither does.
  /** @param {IDBTransactionMode} mode */
  async #stores(mode) {
    const transaction = (await this.#database).transaction(["runs", "data"], mode);
    return { runs: transaction.objectStore("runs"), data: transaction.objectStore("data") };
  }
}

/** @type {(name: string) => Promise<IDBDatabase>} */
async function openDatabase(name) {
  const request = indexedDB.open(name, 1);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("runs", { keyPath: "id" });
    request.result.createObjectStore("data");
  };
  return resultOf(request);
}

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @type {(transaction: IDBTransaction) => Promise<void>} */
function completionOf(transaction) {
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve();
    transaction.onabort = () => reject(transaction.error);
  });
}
