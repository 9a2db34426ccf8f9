// Python, off the page's thread, so that training never freezes the page.

import { loadPyodide } from "./python/python.js";

/** @param {any} batch Python's, which it keeps until it is told to let go */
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
let receiving = null;

onmessage = async ({ data }) => {
  try {
    receiving ??= start(data);
    const receive = await receiving;
    if (data.content) post(receive(data.content));
  } catch (error) {
    console.error(error);
    const { type, name } = /** @type {any} */ (error); // Python's word, or else JavaScript's
    postMessage({ failure: type ?? name });
  }
};
