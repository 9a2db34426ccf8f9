// A browser keeps a script that a broken host has cut short, even across a reload. So after a
// failure, the next visit downloads the scripts afresh. Both pages have this file pasted in.

/* exported noteFailedDownload, recovered */

const DOUBTFUL = `backprop-lab:doubtful scripts:${location.pathname}`;

/** @param {string} assets the address of the build's own folder */
function noteFailedDownload(assets) {
  const ofWorkers = ["worker.js", "python/python.js", "python/pyodide.js", "python/pyodide.asm.js"];
  const urls = [
    ...ofWorkers.map((name) => new URL(name, assets).href),
    ...performance.getEntriesByType("resource").map(({ name }) => name),
  ];
  try {
    sessionStorage.setItem(DOUBTFUL, JSON.stringify([...new Set(urls)]));
  } catch {
    // Storage is forbidden, so the user will need a hard reload.
  }
}

// The page waits for this before it loads any script.
const recovered = (async () => {
  /** @param {string} url */
  async function refresh(url) {
    await (await fetch(url, { cache: "reload", signal: AbortSignal.timeout(20_000) })).blob();
  }

  /** @type {string[]} */
  const urls = JSON.parse(sessionStorage.getItem(DOUBTFUL) ?? "[]");
  sessionStorage.removeItem(DOUBTFUL);
  await Promise.allSettled(urls.filter((url) => url.startsWith(location.origin)).map(refresh));
})().catch(() => {});
