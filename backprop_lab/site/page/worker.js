// Python, off the page's thread, so that training never freezes the page.

const plainFetch = fetch;
let loaded = 0;

// Pyodide tells neither of its progress nor of every failure, so its downloads are watched.
/** @type {typeof fetch} */
async function watchedFetch(...request) {
  try {
    const response = await plainFetch(...request);
    if (!response.ok) throw new Error(`${response.url}: ${response.status}`);
    if (/\.(zip|wasm)$/.test(response.url)) count(response.clone()).catch(failDownload);
    return response;
  } catch (error) {
    failDownload();
    throw error;
  }
}

/** @param {Response} response */
async function count({ body }) {
  await body?.pipeTo(
    new WritableStream({
      write(chunk) {
        loaded += chunk.length;
        postMessage({ loaded });
      },
    }),
  );
}

function failDownload() {
  postMessage({ failure: null });
}

/** @param {any} batch Python's, which it keeps until it is told to let go */
function post(batch) {
  postMessage({ batch: batch.toJs() });
  batch.destroy();
}

/** @type {(settings: { packages: string[], query: string }) => Promise<any>} */
async function start({ packages, query }) {
  self.fetch = watchedFetch;
  const { loadPyodide } = await import(new URL("python/pyodide.mjs", import.meta.url).href);
  const pyodide = await loadPyodide({ packages, stdout: () => {} });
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
    if (error instanceof TypeError) {
      failDownload(); // that is what an import gives if its file cannot be had
    } else {
      const { type, name } = /** @type {any} */ (error); // Python's word, or else JavaScript's
      postMessage({ failure: type ?? name });
    }
  }
};
