// What the site adds to JupyterLite's page: a bar at the foot, which says where the work is kept
// and whether anything has failed. It is pasted into the page, so it is there if nothing else comes.

{
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const assets = new URL(`../../${script.dataset.assets}/`, location.href).href;
  const SETTLED = 8000; // milliseconds; by then the kernel has had the network to itself
  const STALLED = 30_000; // milliseconds with no news of a download
  const PHONE = 760; // pixels; any narrower, and the list of files leaves no room for the lesson

  /** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, parts: object) => HTMLElementTagNameMap[K]} */
  const make = (tag, parts) => Object.assign(document.createElement(tag), parts);
  const bar = make("footer", { id: "bl-bar" });
  const banner = make("p", { id: "bl-banner", role: "alert", hidden: true });
  const note = make("span", { role: "status" });
  let stallTimer = 0;

  /** @param {string} text */
  const showBanner = (text) => {
    Object.assign(banner, { textContent: text, hidden: !text });
  };

  const showFailedDownload = () => {
    clearTimeout(stallTimer);
    noteFailedDownload(assets);
    showBanner(
      "A part of the lessons could not be downloaded. Save your work, check the connection, and " +
        "reload the page.",
    );
  };

  // Each kernel is a worker of this page, and python.js sends news from inside it.
  /** @param {MessageEvent} event */
  const onKernelMessage = ({ data }) => {
    const news = data?.pythonNews;
    if (!news) return;
    clearTimeout(stallTimer);
    if (news.hasFailed) {
      showFailedDownload();
    } else if (news.isReady) {
      showBanner(lastingProblem());
    } else if (news.share < 1) {
      const words = "Python's download has stalled. Save your work, and reload the page.";
      stallTimer = setTimeout(showBanner, STALLED, words);
    }
  };

  const lastingProblem = () => {
    if (!CSS.supports("color", "light-dark(red, red)") || !window.WebAssembly) {
      return "The lessons need a browser from late 2024 or later, with WebAssembly.";
    }
    if (!isSecureContext) {
      return (
        "This site is not on HTTPS, which Python needs in order to read or save your files. " +
        "The lessons still run, and you can still save the notebooks."
      );
    }
    return "";
  };

  const saveOpenFiles = async () => {
    for (const { context } of window.jupyterapp?.shell.widgets("main") ?? []) {
      if (context?.model.dirty) await context.save();
    }
  };

  const addControls = async () => {
    const ownWork = await import(`${assets}own_work.js`);
    const describe = () => {
      note.textContent = ownWork.whereItIsKept();
    };
    const onclick = async () => {
      await saveOpenFiles();
      note.textContent = await ownWork.downloadAll();
      setTimeout(describe, 6000);
    };
    const link = { href: new URL("../", assets), target: "_blank", textContent: "Open the app" };
    bar.append(
      note,
      make("button", { onclick, textContent: "Download all my work" }),
      make("a", link),
    );
    describe();
    addEventListener("bl-site", describe);
    ownWork.askToKeepStorage();
  };

  const keepOffline = async () => {
    const offline = await import(`${assets}offline.js`);
    await offline.keepOffline("lessons");
  };

  // JupyterLab gets the rest of the window, so the bar covers nothing.
  const makeRoom = () => {
    document.documentElement.style.setProperty("--bl-bar", `${bar.offsetHeight}px`);
    dispatchEvent(new Event("resize"));
  };

  // JupyterLite hands over its application by setting this name on the window.
  const onceStarted = () => {
    /** @param {any} app */
    const set = (app) => {
      Object.defineProperty(window, "jupyterapp", { value: app });
      const widen = () => {
        if (innerWidth < PHONE && !app.shell.leftCollapsed) app.shell.collapseLeft();
      };
      app.shell.currentChanged.connect(widen);
      // JupyterLab opens the list by itself as it starts. After that, only the student does.
      app.shell.layoutModified.connect(widen);
      for (const type of ["pointerdown", "keydown"]) {
        addEventListener(type, () => app.shell.layoutModified.disconnect(widen), true);
      }
    };
    Object.defineProperty(window, "jupyterapp", { configurable: true, set });
  };

  // A service worker that JupyterLite has no note of makes it remove all of this origin's.
  const vouchForServiceWorker = () => {
    const worker = navigator.serviceWorker?.controller?.scriptURL;
    if (worker) localStorage.setItem(`${worker}-version`, script.dataset.liteVersion ?? "");
  };

  window.Worker = class extends Worker {
    /** @param {ConstructorParameters<typeof Worker>} given */
    constructor(...given) {
      super(...given);
      this.addEventListener("message", onKernelMessage);
      this.addEventListener("error", showFailedDownload);
    }
  };
  addEventListener(
    "error",
    ({ target, error, filename }) => {
      const isCutShort = error instanceof SyntaxError && /\.js\b/.test(filename);
      if (target instanceof HTMLScriptElement || isCutShort) showFailedDownload();
    },
    true,
  );
  addEventListener("unhandledrejection", ({ reason }) => {
    if (/fetch|ChunkLoad|import.*module|NetworkError/i.test(String(reason))) showFailedDownload();
  });
  addEventListener("DOMContentLoaded", () => {
    bar.append(banner);
    document.documentElement.append(bar); // JupyterLite empties the body
    new ResizeObserver(makeRoom).observe(bar);
    recovered.then(addControls);
    setTimeout(keepOffline, SETTLED);
  });
  showBanner(lastingProblem());
  onceStarted();
  vouchForServiceWorker();
}
