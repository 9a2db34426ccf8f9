// Makes the next visit download the scripts again after a failure, because a browser keeps an
// incomplete script in its cache even across a reload. The build pastes this file into both pages.

/* exported noteFailedDownload, recovered */

const SUSPECT_SCRIPTS_KEY = `backprop-lab:doubtful scripts:${location.pathname}`;

/** @param {string} assets the address of the build's own folder */
function noteFailedDownload(assets) {
  // `performance` does not list the scripts that workers load.
  const unlisted = ["worker.js", "python/python.js", "python/pyodide.js", "python/pyodide.asm.js"];
  const urls = [
    ...unlisted.map((name) => new URL(name, assets).href),
    ...performance.getEntriesByType("resource").map(({ name }) => name),
  ];
  try {
    sessionStorage.setItem(SUSPECT_SCRIPTS_KEY, JSON.stringify([...new Set(urls)]));
  } catch {
    // Storage is forbidden, so the user will need a hard reload.
  }
}

// The page waits for this promise before it loads any script.
const recovered = (async () => {
  /** @param {string} url */
  async function refresh(url) {
    await (await fetch(url, { cache: "reload", signal: AbortSignal.timeout(20_000) })).blob();
  }

  /** @type {string[]} */
  const urls = JSON.parse(sessionStorage.getItem(SUSPECT_SCRIPTS_KEY) ?? "[]");
  sessionStorage.removeItem(SUSPECT_SCRIPTS_KEY);
  await Promise.allSettled(urls.filter((url) => url.startsWith(location.origin)).map(refresh));
})().catch(() => {});
