// Copies of experiments, in the browser's IndexedDB. A copy's data are stored apart from its run,
// since they are large and seldom change. Any method fails if the storage is full or forbidden.

/**
 * @typedef {object} StoredRun
 * @property {string} id
 * @property {number} time
 * @property {string} label
 * @property {string} run
 */

export class Copies {
  #database;

  /** @param {string} name */
  constructor(name) {
    this.#database = openDatabase(name);
  }

  // The newest comes first.
  async list() {
    const { runs } = await this.#stores("readonly");
    /** @type {StoredRun[]} */
    const all = await resultOf(runs.getAll());
    return all.sort((a, b) => b.time - a.time);
  }

  /** @type {(id: string) => Promise<{ run: string, data: string }>} */
  async read(id) {
    const { runs, data } = await this.#stores("readonly");
    const [copy, text] = await Promise.all([resultOf(runs.get(id)), resultOf(data.get(id))]);
    return { run: copy?.run ?? "", data: text ?? "" };
  }

  // With no new data, those already stored under its id stay.
  /** @type {(copy: StoredRun, newData: string | undefined) => Promise<void>} */
  async write(copy, newData) {
    const { runs, data } = await this.#stores("readwrite");
    runs.put(copy);
    if (newData !== undefined) data.put(newData, copy.id);
    await endOf(runs.transaction);
  }

  /** @param {string[]} ids */
  async remove(ids) {
    const { runs, data } = await this.#stores("readwrite");
    for (const id of ids) {
      runs.delete(id);
      data.delete(id);
    }
    await endOf(runs.transaction);
  }

  // They are in one transaction, so both change or neither does.
  /** @param {IDBTransactionMode} mode */
  async #stores(mode) {
    const transaction = (await this.#database).transaction(["runs", "data"], mode);
    return { runs: transaction.objectStore("runs"), data: transaction.objectStore("data") };
  }
}

/** @type {(name: string) => Promise<IDBDatabase>} */
async function openDatabase(name) {
  const opening = indexedDB.open(name, 1);
  opening.onupgradeneeded = () => {
    opening.result.createObjectStore("runs", { keyPath: "id" });
    opening.result.createObjectStore("data");
  };
  return resultOf(opening);
}

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @type {(transaction: IDBTransaction) => Promise<void>} */
function endOf(transaction) {
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve();
    transaction.onabort = () => reject(transaction.error);
  });
}
