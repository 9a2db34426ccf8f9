// JSON in the browser's storage. It may be full or forbidden, and the page must work without it.

/** @typedef {"localStorage" | "sessionStorage"} Area */

/** @type {(area: Area, key: string) => any} */
export function stored(area, key) {
  try {
    return JSON.parse(window[area].getItem(key) ?? "null");
  } catch {
    return null;
  }
}

// Null removes it. False if the browser refused.
/** @type {(area: Area, key: string, value: unknown) => boolean} */
export function store(area, key, value) {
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
