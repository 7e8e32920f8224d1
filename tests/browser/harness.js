// A static server on loopback, a browser that can reach nothing else, and the command.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".vtt": "text/vtt",
  ".wasm": "application/wasm",
  ".xhtml": "application/xhtml+xml",
};
const QUIET_MS = 250;

export const fixture = (name) => fileURLToPath(new URL(`../../fixtures/${name}`, import.meta.url));

export const linkshift = (...args) =>
  execFileSync(process.env.LINKSHIFT, args, { encoding: "utf8" });

export const pagesOf = (dir) =>
  readdirSync(dir, { recursive: true })
    .filter((path) => /\.x?html$/.test(path))
    .sort();

export const urlOf = (path, base) => new URL(path.replace(/(^|\/)index\.html$/, "$1./"), base).href;

/** Serves `dir` under `prefix` until the test ends, and gives the URL of its top. */
export async function serve(test, dir, prefix) {
  const server = createServer((request, response) => {
    const { pathname, search } = new URL(request.url, "http://127.0.0.1");
    try {
      if (!`${pathname}/`.startsWith(prefix)) throw new Error("outside the tree");
      let file = join(dir, decodeURIComponent(pathname.slice(prefix.length)));
      if (statSync(file).isDirectory()) {
        if (!pathname.endsWith("/"))
          return response.writeHead(301, { location: `${pathname}/${search}` }).end();
        file = join(file, "index.html");
      }
      const body = readFileSync(file);
      response
        .writeHead(200, { "content-type": TYPES[extname(file)] ?? "application/octet-stream" })
        .end(body);
    } catch {
      // A static host has nothing to post to, and no file is expected there.
      response.writeHead(request.method === "POST" ? 204 : 404).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}${prefix}`;
}

export const launch = () =>
  chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });

/** A tab that reaches only the origin of `base`. `settle` waits until it has stopped loading. */
export async function openTab(test, browser, base) {
  const context = await browser.newContext({
    serviceWorkers: "block",
    viewport: { width: 1500, height: 1000 },
  });
  test.after(() => context.close());
  await context.route("**/*", (route) =>
    new URL(route.request().url()).origin === new URL(base).origin
      ? route.continue()
      : route.abort(),
  );
  const page = await context.newPage();
  let events = 0;
  for (const event of ["request", "requestfinished", "requestfailed", "framenavigated"]) {
    page.on(event, () => events++);
  }
  const settle = async () => {
    for (let seen = -1; seen !== events; ) {
      seen = events;
      await page.waitForLoadState();
      await page
        .evaluate(() => new Promise((done) => requestIdleCallback(done, { timeout: 1000 })))
        .catch(() => events++);
      await sleep(QUIET_MS);
    }
  };
  const visit = async (url) => {
    await page.goto("about:blank");
    await page.goto(url, { waitUntil: "commit" });
    await settle();
  };
  return { page, settle, visit };
}
