// Runs in each document before the page's own scripts, and leaves the functions that tab.rs calls
// under a symbol. The page can tamper with them, so nothing here is relied on for safety.
(() => {
  /** Timers of up to this many milliseconds are run early, so that nobody waits for them. */
  const LONGEST_TIMER = 3000;
  /** A page is quiet once it has made no request for this many milliseconds. */
  const QUIET_TIME = 60;
  const MOST_SCROLL_STEPS = 40;
  const MOST_SCROLLED_PANES = 3;

  // Frameworks wrap these, and would take each use for a change in the page.
  const { setTimeout, clearTimeout, requestAnimationFrame, requestIdleCallback } = window;
  const NativePromise = Promise;

  // Two loads can be compared only if the page makes the same choices in both.
  let seed = 1;
  Math.random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };

  // Nobody looks at the page. It is laid out as usual, but drawing it would take much of the time.
  const invisible = new CSSStyleSheet();
  invisible.replaceSync(":root { opacity: 0 !important }");
  document.adoptedStyleSheets.push(invisible);

  // A service worker would answer in the site's place, from a moment that varies. Its script is
  // requested, and the page goes on as on a first visit.
  if ("ServiceWorkerContainer" in window) {
    const { fetch } = window;
    ServiceWorkerContainer.prototype.register = (url) => {
      fetch(url).catch(() => {});
      return new Promise(() => {});
    };
  }

  /** @type {Map<number | undefined, { due: number, run: () => void }>} */
  const timers = new Map();
  window.setTimeout = new Proxy(setTimeout, {
    apply(_, __, [handler, delay = 0, ...rest]) {
      if (typeof handler !== "function" || !(delay <= LONGEST_TIMER)) {
        return setTimeout(handler, delay, ...rest);
      }
      const run = () => {
        if (timers.delete(id)) handler.apply(window, rest);
      };
      const id = setTimeout(run, delay);
      timers.set(id, { due: performance.now() + Number(delay), run });
      return id;
    },
  });
  /** @param {number | undefined} id */
  const cancel = (id) => {
    timers.delete(Number(id));
    clearTimeout(id);
  };
  window.clearTimeout = cancel;
  window.clearInterval = cancel;

  /** @param {number} delay */
  const sleep = (delay) => new NativePromise((done) => setTimeout(done, delay));
  // A document whose loading was cut short, as by a download, may never be drawn.
  const nextFrame = () =>
    NativePromise.race([new NativePromise((done) => requestAnimationFrame(done)), sleep(1500)]);
  const idleTime = () => new NativePromise((done) => requestIdleCallback(done, { timeout: 500 }));

  /**
   * @param {ParentNode} root
   * @returns {ShadowRoot[]}
   */
  const shadowRootsIn = (root) =>
    [...root.querySelectorAll("*")].flatMap(({ shadowRoot }) =>
      shadowRoot ? [shadowRoot, ...shadowRootsIn(shadowRoot)] : [],
    );

  /** The links that a click would follow in this tab, the visible ones first. */
  const clickableLinks = () => {
    const links = [document, ...shadowRootsIn(document)]
      .flatMap((root) => [...root.querySelectorAll("a[href]:not([download])")])
      .filter((link) => link instanceof HTMLAnchorElement)
      .filter((link) => ["", "_self", "_top"].includes(link.target));
    return [true, false].flatMap((isShown) => links.filter((a) => a.checkVisibility() === isShown));
  };

  /** @param {Element} pane */
  const scrollThrough = async (pane) => {
    const step = Math.max(pane.clientHeight, pane.scrollHeight / MOST_SCROLL_STEPS);
    // A page that grows as it is scrolled has no end.
    const end = pane.scrollHeight - pane.clientHeight;
    for (let top = step; top < end + step; top += step) {
      pane.scrollTo({ top, behavior: "instant" });
      await nextFrame();
    }
  };

  const tools = {
    /** Waits a moment, and says whether the document had loaded before that. */
    async rest() {
      const wasLoaded = document.readyState === "complete";
      await sleep(QUIET_TIME);
      await nextFrame();
      await idleTime();
      return wasLoaded;
    },

    /** Runs the waiting timers in their order, and says whether there were any. */
    async runTimers() {
      const waiting = [...timers.values()].sort((a, b) => a.due - b.due);
      for (const { run } of waiting) setTimeout(run);
      await sleep(0);
      return waiting.length > 0;
    },

    async scroll() {
      /** @param {Element} element */
      const isPane = (element) =>
        element.clientHeight > innerHeight / 4 &&
        element.scrollHeight > element.clientHeight &&
        ["auto", "scroll"].includes(getComputedStyle(element).overflowY);
      const panes = [...document.querySelectorAll("body, body *")]
        .filter(isPane)
        .sort((a, b) => b.clientWidth - a.clientWidth)
        .slice(0, MOST_SCROLLED_PANES);
      if (document.scrollingElement) await scrollThrough(document.scrollingElement);
      for (const pane of panes) {
        pane.scrollIntoView({ behavior: "instant" });
        await scrollThrough(pane);
      }
      return true;
    },

    snapshot() {
      const shadowRoots = shadowRootsIn(document);
      const blocks = [document.body, ...shadowRoots.flatMap((root) => [...root.children])];
      const text = blocks.map((block) =>
        // biome-ignore lint/performance/useDomNodeTextContent: hidden text must not count.
        block instanceof HTMLElement && block.checkVisibility() ? block.innerText : "",
      );
      return {
        url: location.href,
        baseUrl: document.baseURI,
        html: (document.documentElement?.getHTML({ shadowRoots }) ?? "").toWellFormed(),
        text: text.join("\n").toWellFormed(),
        links: clickableLinks().map((link) => ({
          href: link.href.toWellFormed(),
          label: link.textContent.trim().toWellFormed(),
        })),
      };
    },

    /** @param {number} index A place among the links of the last snapshot. */
    click(index) {
      const link = clickableLinks()[index];
      link?.click();
      return link !== undefined;
    },

    /** Leaves nothing behind for the next page of this tab. */
    forget() {
      for (const id of [...timers.keys()]) cancel(id);
      sessionStorage.clear();
      localStorage.clear();
      window.name = "";
      return true;
    },
  };
  Object.defineProperty(window, Symbol.for("linkshift"), { value: tools });
})();
