// Caches the site for use with no network. The build puts the constant BUILD before this script.
// After it comes JupyterLite's own service worker, which serves the student's files to the kernel.
//
// While the host answers, its files are used, so a new build appears at once. Otherwise every file
// comes from one build that was cached completely. These caches never hold a student's work.

const ROOT = new URL(BUILD.root, location.href).href;
const PREFIX = `backprop-lab ${ROOT} `;
const PARALLEL_DOWNLOADS = 6;
const HOST_TIMEOUT_MS = 3000; // This applies only when there is a cached copy to use instead.

// Once the host has failed to answer, the rest of that page's files do not wait for it.
let hostIsSilent = false;

// A cache has an entry at this address once it holds every file of the "app" or "lessons" part.
/** @param {string} part */
function markerUrl(part) {
  return `${ROOT}kept-whole/${part}`;
}

// The newest cache comes first.
async function ourCaches() {
  return (await caches.keys()).filter((name) => name.startsWith(PREFIX)).reverse();
}

/** @param {string} part */
async function completeCaches(part) {
  const found = [];
  for (const cacheName of await ourCaches()) {
    if (await caches.match(markerUrl(part), { cacheName })) found.push(cacheName);
  }
  return found;
}

// Some hosts add text to each page, so a page is checked for its closing tag and not by its hash.
/** @type {(file: string, cache: RequestCache) => Promise<Response>} */
async function fetchWhole(file, cache) {
  const isPage = file.endsWith(".html");
  const response = await fetch(ROOT + file, { cache, integrity: isPage ? "" : BUILD.hashes[file] });
  if (!response.ok || (isPage && !(await isWholePage(response)))) throw new Error(`Bad ${file}`);
  // Some hosts redirect index.html, and a browser will not show a page that was redirected.
  return new Response(response.body, response);
}

/** @param {Response} response */
async function isWholePage(response) {
  return (await response.clone().text()).includes("</html>");
}

/** @param {"app" | "lessons"} part */
async function cachePart(part) {
  const cache = await caches.open(PREFIX + BUILD.assets);
  if (await cache.match(markerUrl(part))) return;
  const waiting = [...BUILD.parts[part]];

  async function downloadWaitingFiles() {
    for (let file = waiting.pop(); file; file = waiting.pop()) {
      const name = file;
      if (await cache.match(ROOT + name)) continue;
      // The browser's own cache saves a download, but may hold an old or a broken file.
      const firstTry = fetchWhole(name, isImmutable(ROOT + name) ? "default" : "no-cache");
      await cache.put(ROOT + name, await firstTry.catch(() => fetchWhole(name, "reload")));
    }
  }

  await Promise.all(Array.from({ length: PARALLEL_DOWNLOADS }, downloadWaitingFiles));
  const page = await (await fetch(ROOT, { cache: "no-cache" })).text();
  if (!page.includes(BUILD.assets)) throw new Error("The site was renewed meanwhile.");
  for (const done of new Set(["app", part])) await cache.put(markerUrl(done), new Response());
  await forgetOldBuilds();
}

// The previous build stays, because an open tab may still use it.
async function forgetOldBuilds() {
  const wanted = [...(await ourCaches()).slice(0, 2), (await completeCaches("lessons"))[0]];
  for (const name of await ourCaches()) {
    if (!wanted.includes(name) && name !== PREFIX + BUILD.assets) await caches.delete(name);
  }
}

// A file in a build's own folder never changes.
/** @param {string} url */
function isImmutable(url) {
  return url.startsWith(`${ROOT}build-`);
}

/** @param {string} url */
async function cachedCopy(url) {
  const part = url.startsWith(`${ROOT}lessons/`) ? "lessons" : "app";
  for (const cacheName of await completeCaches(part)) {
    const cached = await caches.match(url, { cacheName });
    if (cached) return cached;
  }
  return null;
}

// Resolves to null unless the host sends a complete response in time.
/** @type {(request: Request) => Promise<Response | null>} */
async function fetchInTime(request) {
  try {
    const signal = AbortSignal.timeout(HOST_TIMEOUT_MS);
    const response = await fetch(request, { cache: "no-cache", signal });
    await response.clone().blob();
    const isPage = request.mode === "navigate" && response.ok;
    return response.status >= 400 || (isPage && !(await isWholePage(response))) ? null : response;
  } catch {
    return null;
  }
}

/** @type {(request: Request) => Promise<Response>} */
async function respond(request) {
  const url = request.url.split(/[?#]/)[0].replace(/\/$/, "/index.html");
  if (isImmutable(url)) return (await caches.match(url)) ?? fetch(request);
  const cached = await cachedCopy(url);
  if (!cached) {
    const sorry = "There is no network, and this page has not been opened in this browser before.";
    return fetch(request, { cache: "no-cache" }).catch(() => new Response(sorry, { status: 503 }));
  }
  if (hostIsSilent && request.mode !== "navigate") return cached;
  const response = await fetchInTime(request);
  hostIsSilent = response === null;
  return response ?? cached;
}

addEventListener("fetch", (/** @type {any} */ event) => {
  const { method, url } = event.request;
  if (method !== "GET" || !url.startsWith(ROOT)) return;
  event.stopImmediatePropagation();
  event.respondWith(respond(event.request));
});

addEventListener("message", (/** @type {any} */ event) => {
  const reply = (/** @type {boolean} */ isComplete) => event.ports[0].postMessage(isComplete);
  event.waitUntil(
    cachePart(event.data).then(
      () => reply(true),
      () => reply(false),
    ),
  );
});
