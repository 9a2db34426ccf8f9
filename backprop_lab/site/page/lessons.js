// What the site adds to JupyterLite's page: a way back to the app, working offline, and plain
// words if it cannot start.

{
  const assets = /** @type {HTMLScriptElement} */ (document.currentScript).src;
  const root = new URL("../", assets).href;
  const SETTLED = 8000; // milliseconds; by then the kernel has had the network to itself

  /** @param {string} text */
  const showBanner = (text) => {
    if (document.getElementById("bl-banner")) return;
    const banner = Object.assign(document.createElement("p"), { id: "bl-banner", role: "alert" });
    banner.textContent = text;
    banner.style.cssText =
      "position:fixed;z-index:10000;inset:0 0 auto;margin:0;padding:12px;text-align:center;" +
      "font:16px system-ui;color:#1b2329;background:#fff3c4";
    document.documentElement.append(banner);
  };

  const showDownloadBanner = () => {
    showBanner("A part of the lessons could not be downloaded. Check the connection, and reload.");
  };

  const addLinkToTheApp = () => {
    const link = Object.assign(document.createElement("a"), { href: root, target: "_blank" });
    link.textContent = "Open the app";
    link.title = "Everything runs in this browser: your data never leave it";
    link.style.cssText =
      "position:fixed;z-index:9000;top:5px;right:44px;font:13px system-ui;" +
      "color:var(--jp-content-link-color);text-decoration:underline";
    document.body.append(link);
  };

  // A service worker that JupyterLite has no note of makes it remove all of this origin's.
  const vouchForServiceWorker = () => {
    const script = navigator.serviceWorker?.controller?.scriptURL;
    const version = document
      .querySelector("[data-lite-version]")
      ?.getAttribute("data-lite-version");
    if (script && version) localStorage.setItem(`${script}-version`, version);
  };

  const keepOffline = async () => {
    const offline = await import(new URL("offline.js", assets).href);
    await offline.keepOffline("lessons");
  };

  if (!CSS.supports("color", "light-dark(red, red)") || !window.WebAssembly) {
    showBanner("The lessons need a browser from late 2024 or later, with WebAssembly.");
  }
  addEventListener(
    "error",
    ({ target }) => target instanceof HTMLScriptElement && showDownloadBanner(),
    true,
  );
  addEventListener("unhandledrejection", ({ reason }) => {
    if (/fetch|ChunkLoad|import.*module|NetworkError/i.test(String(reason))) showDownloadBanner();
  });
  new BroadcastChannel(root).onmessage = showDownloadBanner;
  addEventListener("DOMContentLoaded", () => {
    addLinkToTheApp();
    setTimeout(keepOffline, SETTLED);
  });
  vouchForServiceWorker();
}
