// Starts Python in a worker and the widgets on the page, side by side, and says how far they are.

import { Bridge } from "./bridge.js";
import { keepOffline } from "./offline.js";

const { packages, bytes } = JSON.parse(element("settings").textContent ?? "");
const STALLED = 30_000; // milliseconds with no news
let hasFailed = false;
let stallTimer = 0;

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

// With no share, the bar only shows that something is going on.
/** @type {(words: string, share?: number) => void} */
function showStage(words, share) {
  if (hasFailed) return;
  element("stage").textContent = words;
  if (share === undefined) {
    element("progress").removeAttribute("value");
  } else {
    element("progress").setAttribute("value", String(share));
  }
  clearTimeout(stallTimer);
  stallTimer = setTimeout(() => {
    element("stage").textContent = `${words} This is taking long: a reload may help.`;
  }, STALLED);
}

/** @param {unknown} [reason] with none, it was a download */
function fail(reason) {
  if (hasFailed) return;
  hasFailed = true;
  clearTimeout(stallTimer);
  if (reason) {
    showFailure(`Python has stopped in this browser (${reason}). Reload the page to start again.`);
  } else {
    showFailedDownload();
  }
}

/** @param {number} loaded */
function showDownload(loaded) {
  const share = Math.min(1, loaded / bytes);
  if (share < 1) showStage(`Downloading Python… ${Math.floor(100 * share)}%`, share);
  if (share === 1) showStage("Starting Python…");
}

/** @type {(name: string) => Promise<unknown>} */
function loadScript(name) {
  return new Promise((onload, onerror) => {
    const script = document.createElement("script");
    const src = new URL(`widgets/${name}.js`, import.meta.url).href;
    document.head.append(Object.assign(script, { src, async: false, onload, onerror }));
  });
}

/** @type {(name: string) => Promise<any>} */
function loadModule(name) {
  return new Promise((resolve, reject) => requirejs([name], resolve, reject));
}

// The manager is given our own loader, since its usual one would turn to a CDN.
async function loadManager() {
  await Promise.all(["require", "libembed-amd"].map(loadScript));
  requirejs.config({ baseUrl: new URL("widgets/", import.meta.url).href, waitSeconds: 0 });
  const names = ["@jupyter-widgets/html-manager", "anywidget", "bqplot", "bqscales"];
  const [{ HTMLManager }] = await Promise.all(names.map(loadModule));
  return new HTMLManager({ loader: loadModule });
}

function finish() {
  if (hasFailed) return;
  clearTimeout(stallTimer);
  element("waiting").hidden = true;
  keepOffline("app");
}

function start() {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  const manager = loadManager();
  const bridge = new Bridge(manager, (content) => worker.postMessage({ content }));
  manager.catch(() => fail());
  worker.onerror = (event) => fail(event.message);
  worker.onmessage = ({ data }) => {
    if ("loaded" in data) showDownload(data.loaded);
    if ("failure" in data) fail(data.failure);
    if ("batch" in data) bridge.receive(data.batch, element("lab")).catch(fail);
  };
  bridge.displayed.then(finish);
  worker.postMessage({ packages, query: location.search });
  showDownload(0);
}

// On a course's page, a question about leaving would seem to come from the course.
addEventListener("beforeunload", (event) => {
  if (window === window.top && document.querySelector("[data-unkept]")) event.preventDefault();
});

try {
  start();
} catch (error) {
  fail(error);
}
