// A site that `rewrite` has moved loads and navigates with no failed request.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fixture, launch, linkshift, openTab, pagesOf, serve, urlOf } from "./harness.js";

const PREFIX = "/pr-17/";

const browser = await launch();
after(() => browser.close());

/** Opens every page of `dir`, which has moved from `oldBase`, and tells all that goes wrong. */
async function faultsOf(t, dir, oldBase, base) {
  const { page, settle, visit } = await openTab(t, browser, base);
  const faults = new Set();
  const isOurs = (url) => url.startsWith(new URL("/", base).href) || url.startsWith(oldBase);
  page.on(
    "request",
    (request) =>
      request.url().startsWith(oldBase) && faults.add(`asks the old address: ${request.url()}`),
  );
  page.on(
    "response",
    (response) =>
      response.ok() ||
      response.status() < 400 ||
      faults.add(`${response.status()}: ${response.url()}`),
  );
  page.on("console", (message) => /integrity/.test(message.text()) && faults.add(message.text()));

  const tried = new Set();
  for (const file of pagesOf(dir)) {
    await visit(urlOf(file, base));
    // Scripts may have changed the links, or added some.
    const hrefs = await page.$$eval("a[href], area[href]", (all) =>
      all.map((link) => `${link.href}`),
    );
    const targets = hrefs.filter(isOurs).map((href) => href.split("#")[0]);
    for (const url of targets) {
      if (
        (!url.startsWith(base) && `${url}/` !== base) ||
        !(await fetch(url, { method: "HEAD" })).ok
      ) {
        faults.add(`${file} links to ${url}`);
      }
    }
    // A click goes through the site's own router, if it has one.
    const here = page.url().split("#")[0];
    const next = targets.find((url) => url.startsWith(base) && url !== here && !tried.has(url));
    if (next) {
      tried.add(next);
      await page.$$eval(
        "a[href], area[href]",
        (all, url) => all.find((link) => `${link.href}`.split("#")[0] === url).click(),
        next,
      );
      await settle();
      const title = await page.title();
      if (!page.url().startsWith(base) || /not found|404/i.test(title)) {
        faults.add(`a click on ${next} ends at ${page.url()}, titled ${title}`);
      }
    }
  }
  if (tried.size === 0) faults.add("no link leads to another page");
  return [...faults];
}

async function expectToSurviveMove(t, dir, oldBase) {
  const scratch = mkdtempSync(join(tmpdir(), "linkshift-"));
  t.after(() => rmSync(scratch, { recursive: true }));
  const out = join(scratch, "out");
  const base = await serve(t, out, PREFIX);
  const move = ["rewrite", dir, "--base-url", oldBase, "--move-to", base, "--out", out];
  // A script that will break fails the first run, whose summary still offers the option.
  const { status, stdout } = spawnSync(process.env.LINKSHIFT, move, { encoding: "utf8" });
  if (stdout.includes("--replace-in-scripts")) {
    rmSync(out, { recursive: true });
    linkshift(...move, "--replace-in-scripts");
    t.diagnostic("with --replace-in-scripts");
  } else {
    assert.equal(status, 0, stdout);
  }
  assert.deepEqual(await faultsOf(t, out, oldBase, base), []);
}

const showcase = [fixture("showcase"), "https://showcase.example/docs/"];

test("showcase works once it is rewritten", (t) => expectToSurviveMove(t, ...showcase));

test("showcase fails if it is only copied", async (t) => {
  const faults = await faultsOf(t, ...showcase, await serve(t, showcase[0], PREFIX));
  for (const kind of [/^404: .*site\.css$/, /^index\.html links to /]) {
    assert.ok(
      faults.some((fault) => kind.test(fault)),
      `${kind} in ${faults}`,
    );
  }
});

const sites = process.env.SITES_DIR;
for (const name of sites ? readdirSync(sites) : []) {
  test(`${name} works once it is rewritten`, (t) =>
    expectToSurviveMove(t, join(sites, name), "https://docs.example.org/project/"));
}
