// Reading and writing JSON in the browser's storage. The storage may be full or forbidden, so these
// functions never throw.

/** @typedef {"localStorage" | "sessionStorage"} Area */

/** @type {(area: Area, key: string) => any} */
export function readStored(area, key) {
  try {
    return JSON.parse(window[area].getItem(key) ?? "null");
  } catch {
    return null;
  }
}

// Writing null removes the key. Returns false if the browser refused.
/** @type {(area: Area, key: string, value: unknown) => boolean} */
export function writeStored(area, key, value) {
  try {
    if (value === null) {
      window[area].removeItem(key);
    } else {
      window[area].setItem(key, JSON.stringify(value));
    }
    return true;
  } catch {
    return false;
  }
}
