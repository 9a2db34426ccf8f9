// Keeps the site for use with no network. The build puts BUILD before this, and JupyterLite's own
// service worker, which serves its files to the kernel, after it.
//
// With a network the host always has the last word, so a new build is seen at once. Without one,
// all comes from a single build that was kept whole. A student's work is in neither.

const ROOT = new URL(BUILD.root, location.href).href;
const PREFIX = `backprop-lab ${ROOT} `;
const AT_ONCE = 6; // downloads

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

/** @param {"app" | "lessons"} part */
async function keep(part) {
  const cache = await caches.open(PREFIX + BUILD.assets);
  if (await cache.match(markOf(part))) return;
  const waiting = BUILD.parts[part].map((file) => ROOT + file);

  async function work() {
    for (let url = waiting.pop(); url; url = waiting.pop()) {
      if (await cache.match(url)) continue;
      const response = await fetch(url, { cache: isOfOneBuild(url) ? "default" : "no-cache" });
      if (!response.ok) throw new Error(`${url}: ${response.status}`);
      // Some hosts redirect index.html, and a browser will not show a page that was redirected.
      await cache.put(url, new Response(response.body, response));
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

// The lessons' page cannot see its kernel's downloads, and so is told when one fails.
/** @param {Request} request */
async function fetchOrTell(request) {
  const response = await fetch(request).catch(() => Response.error());
  if (!response.ok) new BroadcastChannel(ROOT).postMessage(request.url);
  return response;
}

/** @type {(request: Request) => Promise<Response>} */
async function answer(request) {
  const url = request.url.split(/[?#]/)[0].replace(/\/$/, "/index.html");
  if (isOfOneBuild(url)) return (await caches.match(url)) ?? fetchOrTell(request);
  const response = await fetch(request, { cache: "no-cache" }).catch(() => null);
  if (response && response.status < 400) return response;
  for (const cacheName of await cachesWith(url.startsWith(`${ROOT}lessons/`) ? "lessons" : "app")) {
    const kept = await caches.match(url, { cacheName });
    if (kept) return kept;
  }
  const sorry = "There is no network, and this page has not been opened in this browser before.";
  return response ?? new Response(sorry, { status: 503 });
}

addEventListener("fetch", (/** @type {any} */ event) => {
  const { method, url } = event.request;
  if (method !== "GET" || !url.startsWith(ROOT)) return;
  event.stopImmediatePropagation();
  event.respondWith(answer(event.request));
});

addEventListener("message", (/** @type {any} */ event) => {
  const tell = () => event.ports[0].postMessage("kept");
  event.waitUntil(keep(event.data).then(tell, () => {})); // the next visit tries again
});
