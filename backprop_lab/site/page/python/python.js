// Starts Pyodide in a worker, for both the app and the lessons' kernel.
//
// Pyodide reports no progress, and waits for ever if one of its files arrives incomplete. So this
// file watches the downloads and reports to the page. The build puts SIZES, in bytes, before it.

/** @typedef {{ share?: number, hasFailed?: boolean, isReady?: boolean }} News */

/** @param {News} news */
function report(news) {
  postMessage({ pythonNews: news });
}

/** @type {(name: string) => string} */
function siblingUrl(name) {
  return new URL(name, import.meta.url).href;
}

/** @type {(sizes: Record<string, number>, fail: (error: unknown) => void) => typeof fetch} */
function watchedFetch(sizes, fail) {
  const plainFetch = fetch;
  /** @type {Map<string, number>} */
  const receivedBytes = new Map();

  /** @type {(name: string, response: Response) => Promise<void>} */
  async function countBytes(name, { body }) {
    /** @param {Uint8Array} chunk */
    function write(chunk) {
      receivedBytes.set(name, (receivedBytes.get(name) ?? 0) + chunk.length);
      report({ share: sum([...receivedBytes.values()]) / sum(Object.values(sizes)) });
    }

    await body?.pipeTo(new WritableStream({ write }));
    if (receivedBytes.get(name) !== sizes[name]) throw new Error(`${name} was cut short.`);
  }

  return async (request, options) => {
    const url = String(request);
    if (!url.startsWith(siblingUrl("."))) return plainFetch(request, options);
    const name = url.slice(siblingUrl(".").length);
    try {
      // The browser may have cached a broken file, so the host is asked again.
      const response = await plainFetch(url, { ...options, cache: "no-cache" });
      if (!response.ok) throw new Error(`${name}: ${response.status}`);
      if (name in sizes) countBytes(name, response.clone()).catch(fail);
      const wasm = "application/wasm"; // An older host may not know this type.
      const isMistyped = name.endsWith(".wasm") && response.headers.get("Content-Type") !== wasm;
      if (isMistyped) return new Response(response.body, { headers: { "Content-Type": wasm } });
      return response;
    } catch (error) {
      fail(error);
      throw error;
    }
  };
}

/** @param {number[]} numbers */
function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

// JupyterLite imports this function by name, as if this file were Pyodide itself.
/** @type {(options: { packages: string[] }) => Promise<any>} */
export async function loadPyodide(options) {
  const plainFetch = fetch;
  try {
    report({ share: 0 });
    const bundles = ["python_stdlib", ...options.packages].map((name) => `${name}.zip`);
    const names = ["pyodide.asm.wasm", ...bundles].filter((name) => name in SIZES);
    const failure = Promise.withResolvers();
    self.fetch = watchedFetch(
      Object.fromEntries(names.map((name) => [name, SIZES[name]])),
      failure.reject,
    );
    const { loadPyodide: load } = await import(siblingUrl("pyodide.js"));
    const pyodide = await Promise.race([load(options), failure.promise]);
    report({ isReady: true });
    return pyodide;
  } catch (error) {
    report({ hasFailed: !(error instanceof RangeError) }); // RangeError means too little memory.
    throw error;
  } finally {
    self.fetch = plainFetch;
  }
}
