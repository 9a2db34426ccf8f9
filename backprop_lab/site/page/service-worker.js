// Keeps the site for use with no network. The build puts BUILD before this, and JupyterLite's own
// service worker, which serves its files to the kernel, after it.
//
// While the host answers, it has the last word, so a new build is seen at once. Otherwise all comes
// from a single build that was kept whole. A student's work is in neither.

const ROOT = new URL(BUILD.root, location.href).href;
const PREFIX = `backprop-lab ${ROOT} `;
const AT_ONCE = 6; // downloads
const PATIENCE = 3000; // milliseconds to wait for the host, if there is a copy to fall back on

// Once the host has failed to answer, the rest of that page's files do not wait for it.
let hostIsSilent = false;

/** @param {string} part */
function markOf(part) {
  return `${ROOT}kept-whole/${part}`;
}

// The newest comes first.
async function ourCaches() {
  return (await caches.keys()).filter((name) => name.startsWith(PREFIX)).reverse();
}

/** @param {string} part */
async function cachesWith(part) {
  const found = [];
  for (const cacheName of await ourCaches()) {
    if (await caches.match(markOf(part), { cacheName })) found.push(cacheName);
  }
  return found;
}

// Some hosts add to each page, so a page is only checked for having its end.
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
async function keep(part) {
  const cache = await caches.open(PREFIX + BUILD.assets);
  if (await cache.match(markOf(part))) return;
  const waiting = [...BUILD.parts[part]];

  async function work() {
    for (let file = waiting.pop(); file; file = waiting.pop()) {
      const name = file;
      if (await cache.match(ROOT + name)) continue;
      // The browser's own cache saves a download, but may hold an old or a broken file.
      const first = fetchWhole(name, isOfOneBuild(ROOT + name) ? "default" : "no-cache");
      await cache.put(ROOT + name, await first.catch(() => fetchWhole(name, "reload")));
    }
  }

  await Promise.all(Array.from({ length: AT_ONCE }, work));
  const page = await (await fetch(ROOT, { cache: "no-cache" })).text();
  if (!page.includes(BUILD.assets)) throw new Error("The site was renewed meanwhile.");
  for (const whole of new Set(["app", part])) await cache.put(markOf(whole), new Response());
  await forgetOldBuilds();
}

// The last but one stays, for a tab that is still open on it.
async function forgetOldBuilds() {
  const wanted = [...(await ourCaches()).slice(0, 2), (await cachesWith("lessons"))[0]];
  for (const name of await ourCaches()) {
    if (!wanted.includes(name) && name !== PREFIX + BUILD.assets) await caches.delete(name);
  }
}

// Then it never changes.
/** @param {string} url */
function isOfOneBuild(url) {
  return url.startsWith(`${ROOT}build-`);
}

/** @param {string} url */
async function keptCopyOf(url) {
  for (const cacheName of await cachesWith(url.startsWith(`${ROOT}lessons/`) ? "lessons" : "app")) {
    const kept = await caches.match(url, { cacheName });
    if (kept) return kept;
  }
  return null;
}

// Null unless the host gives all of it, and in good time.
/** @type {(request: Request) => Promise<Response | null>} */
async function promptAnswer(request) {
  try {
    const signal = AbortSignal.timeout(PATIENCE);
    const response = await fetch(request, { cache: "no-cache", signal });
    await response.clone().blob();
    const isPage = request.mode === "navigate" && response.ok;
    return response.status >= 400 || (isPage && !(await isWholePage(response))) ? null : response;
  } catch {
    return null;
  }
}

/** @type {(request: Request) => Promise<Response>} */
async function answer(request) {
  const url = request.url.split(/[?#]/)[0].replace(/\/$/, "/index.html");
  if (isOfOneBuild(url)) return (await caches.match(url)) ?? fetch(request);
  const kept = await keptCopyOf(url);
  if (!kept) {
    const sorry = "There is no network, and this page has not been opened in this browser before.";
    return fetch(request, { cache: "no-cache" }).catch(() => new Response(sorry, { status: 503 }));
  }
  if (hostIsSilent && request.mode !== "navigate") return kept;
  const response = await promptAnswer(request);
  hostIsSilent = response === null;
  return response ?? kept;
}

addEventListener("fetch", (/** @type {any} */ event) => {
  const { method, url } = event.request;
  if (method !== "GET" || !url.startsWith(ROOT)) return;
  event.stopImmediatePropagation();
  event.respondWith(answer(event.request));
});

addEventListener("message", (/** @type {any} */ event) => {
  const tell = (/** @type {boolean} */ isWhole) => event.ports[0].postMessage(isWhole);
  event.waitUntil(
    keep(event.data).then(
      () => tell(true),
      () => tell(false),
    ),
  );
});
