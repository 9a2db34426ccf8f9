// Runs Python off the page's thread, so that training never freezes the page.

import { loadPyodide } from "./python/python.js";

/** @param {any} batch a Python list, which stays in memory until it is destroyed */
function post(batch) {
  postMessage({ batch: batch.toJs() });
  batch.destroy();
}

/** @type {(settings: { packages: string[], query: string }) => Promise<any>} */
async function start({ packages, query }) {
  const options = { packages, stdout: () => {} };
  const pyodide = await loadPyodide(options);
  const bridge = pyodide.pyimport("backprop_lab.site.browser.bridge");
  post(bridge.start(query));
  return bridge.receive;
}

/** @type {Promise<any> | null} */
let receiverPromise = null;

onmessage = async ({ data }) => {
  try {
    receiverPromise ??= start(data);
    const receive = await receiverPromise;
    if (data.content) post(receive(data.content));
  } catch (error) {
    console.error(error);
    const { type, name } = /** @type {any} */ (error); // Only Python's errors have a type.
    postMessage({ failure: type ?? name });
  }
};
