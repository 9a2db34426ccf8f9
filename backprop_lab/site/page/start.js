// Starts the app: Python loads in a worker while the widgets load on the page. It shows progress.

import { Bridge } from "./bridge.js";
import { keepOffline } from "./offline.js";
import { askToKeepStorage, downloadAll, whereItIsKept } from "./own_work.js";

/** @import { News } from "./python/python.js" */

const { packages, hashes } = JSON.parse(element("settings").textContent ?? "");

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {unknown} reason */
function fail(reason) {
  showFailure(`Python has stopped in this browser (${reason}). Reload the page to start again.`);
}

/** @param {News} news */
function showNews({ share = 1, hasFailed }) {
  if (hasFailed) {
    showFailedDownload();
  } else if (share < 1) {
    showStage(`Downloading Python… ${Math.floor(100 * share)}%`, share);
  } else {
    showStage("Starting Python…");
  }
}

/** @type {(name: string) => Promise<unknown>} */
function loadScript(name) {
  return new Promise((onload, onerror) => {
    const script = document.createElement("script");
    const src = new URL(`widgets/${name}.js`, import.meta.url).href;
    const integrity = hashes[`widgets/${name}.js`];
    document.head.append(Object.assign(script, { integrity, src, async: false, onload, onerror }));
  });
}

/** @type {(name: string) => Promise<any>} */
function loadModule(name) {
  return new Promise((resolve, reject) => requirejs([name], resolve, reject));
}

// The widget manager is given this site's loader, because its default loader uses a CDN.
async function loadManager() {
  await Promise.all(["require", "libembed-amd"].map(loadScript));
  requirejs.config({
    baseUrl: new URL("widgets/", import.meta.url).href,
    waitSeconds: 0,
    /** @type {(script: HTMLScriptElement, config: object, name: string) => void} */
    onNodeCreated(script, config, name) {
      script.integrity = hashes[`widgets/${name}.js`];
    },
  });
  const names = ["@jupyter-widgets/html-manager", "anywidget", "bqplot", "bqscales"];
  const [{ HTMLManager }] = await Promise.all(names.map(loadModule));
  return new HTMLManager({ loader: loadModule });
}

function finish() {
  if (element("stage").role === "alert") return;
  showStage(null);
  element("waiting").hidden = true;
  keepOffline("app");
  askToKeepStorage();
}

function start() {
  window.ownWork = { whereItIsKept, downloadAll }; // The widgets call these.
  const script = new URL("worker.js", import.meta.url);
  const worker = new Worker(script, { type: "module" });
  // An incomplete worker script may fail silently, and Worker takes no hash, so fetch checks it.
  fetch(script, { integrity: hashes["worker.js"] }).catch(showFailedDownload);
  const manager = loadManager();
  const bridge = new Bridge(manager, (content) => worker.postMessage({ content }));
  manager.catch(showFailedDownload);
  worker.onerror = ({ message }) =>
    element("waiting").hidden ? fail(message) : showFailedDownload();
  worker.onmessage = ({ data }) => {
    if ("pythonNews" in data) showNews(data.pythonNews);
    if ("failure" in data) fail(data.failure);
    if ("batch" in data) bridge.receive(data.batch, element("lab")).catch(fail);
  };
  bridge.displayed.then(finish);
  worker.postMessage({ packages, query: location.search });
}

// The browser asks before unsaved work is lost. In a frame, the course's page would seem to ask.
addEventListener("beforeunload", (event) => {
  if (window === window.top && document.querySelector("[data-unkept]")) event.preventDefault();
});

try {
  start();
} catch (error) {
  fail(error);
}
