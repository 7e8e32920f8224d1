// The pages that `redirects` writes take a reader to the new page, with the query and the fragment.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { launch, linkshift, openTab, serve, urlOf } from "./harness.js";

const MOVES = [
  ["setup.html", "guide/install.html"],
  ["faq/index.html", "help/index.html"],
  ["deep/er/a.html", `it's "<b>" &amp; é;.html`],
  ["scheme.html", "javascript:a.html"],
];

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

test("a redirect page leads to the page that moved", async (t) => {
  const work = mkdtempSync(join(tmpdir(), "linkshift-"));
  t.after(() => rmSync(work, { recursive: true }));
  const [previous, site] = [join(work, "old"), join(work, "new")];
  MOVES.forEach(([from, to], number) => {
    const page = `<title>topic${number}</title><h2 id="part">On topic${number}</h2>`;
    write(join(previous, from), page);
    write(join(site, to), page);
  });
  linkshift("redirects", site, "--previous", previous, "--server", "github-pages", "--write");

  const base = await serve(t, site, "/preview/");
  const browser = await launch();
  t.after(() => browser.close());
  const { page, visit } = await openTab(t, browser, base);
  const withoutScripts = await browser.newPage({ javaScriptEnabled: false });
  for (const [number, [from]] of MOVES.entries()) {
    await visit(`${urlOf(from, base)}?a=1#part`);
    assert.equal(await page.title(), `topic${number}`);
    assert.ok(page.url().endsWith("?a=1#part"), page.url());

    await withoutScripts.goto(urlOf(from, base), { waitUntil: "commit" });
    await withoutScripts.getByText(`On topic${number}`).waitFor();
  }
});
