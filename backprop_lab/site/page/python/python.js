// Starts Pyodide in a worker, for the app and for the lessons' kernel alike.
//
// Pyodide waits for ever if one of its own files is cut short, and tells nothing of its progress.
// So its downloads are watched here, and the page is sent news of them.

/** @typedef {{ share?: number, hasFailed?: boolean, isReady?: boolean }} News */

/** @param {News} news */
function tell(news) {
  postMessage({ pythonNews: news });
}

/** @type {(name: string) => string} */
function beside(name) {
  return new URL(name, import.meta.url).href;
}

/** @type {(sizes: Record<string, number>, fail: (error: unknown) => void) => typeof fetch} */
function watchedFetch(sizes, fail) {
  const plainFetch = fetch;
  /** @type {Map<string, number>} */
  const arrived = new Map();

  /** @type {(name: string, response: Response) => Promise<void>} */
  async function count(name, { body }) {
    /** @param {Uint8Array} chunk */
    function write(chunk) {
      arrived.set(name, (arrived.get(name) ?? 0) + chunk.length);
      tell({ share: sum([...arrived.values()]) / sum(Object.values(sizes)) });
    }

    await body?.pipeTo(new WritableStream({ write }));
    if (arrived.get(name) !== sizes[name]) throw new Error(`${name} was cut short.`);
  }

  return async (request, options) => {
    const url = String(request);
    if (!url.startsWith(beside("."))) return plainFetch(request, options);
    const name = url.slice(beside(".").length);
    try {
      // The browser may have kept a file that a broken host gave it, so the host is asked again.
      const response = await plainFetch(url, { ...options, cache: "no-cache" });
      if (!response.ok) throw new Error(`${name}: ${response.status}`);
      if (name in sizes) count(name, response.clone()).catch(fail);
      const wasm = "application/wasm"; // an older host may not know this type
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
  return numbers.reduce((total, each) => total + each, 0);
}

// JupyterLite calls this by its name, as if this file were Pyodide's own.
/** @type {(options: { packages: string[] }) => Promise<any>} */
export async function loadPyodide(options) {
  const plainFetch = fetch;
  try {
    tell({ share: 0 });
    const wanted = ["python_stdlib", ...options.packages].map((name) => `${name}.zip`);
    const names = ["pyodide.asm.wasm", ...wanted].filter((name) => name in SIZES);
    const failure = Promise.withResolvers();
    self.fetch = watchedFetch(
      Object.fromEntries(names.map((name) => [name, SIZES[name]])),
      failure.reject,
    );
    const { loadPyodide: load } = await import(beside("pyodide.js"));
    const pyodide = await Promise.race([load(options), failure.promise]);
    tell({ isReady: true });
    return pyodide;
  } catch (error) {
    tell({ hasFailed: !(error instanceof RangeError) }); // that one means a lack of memory
    throw error;
  } finally {
    self.fetch = plainFetch;
  }
}
