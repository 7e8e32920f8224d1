// Chromium resolves each link to the URL that `list` gives, and loads nothing that `list` lacks.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { fixture, launch, linkshift, openTab, pagesOf, serve, urlOf } from "./harness.js";

const browser = await launch();
after(() => browser.close());

/** The attributes that a property of their element gives as a resolved URL. */
const REFLECTED = {
  action: "action",
  cite: "cite",
  data: "data",
  formaction: "formAction",
  href: "href",
  poster: "poster",
  src: "src",
};

/** Runs in the page: each reflected link, in shadow roots and `srcdoc` frames too. */
function reflectedLinks(reflected) {
  const walk = (root) =>
    [...root.querySelectorAll("*")].flatMap((element) => [
      ...Object.entries(reflected)
        .filter(
          ([name, property]) => element.hasAttribute(name) && typeof element[property] === "string",
        )
        .map(([name, property]) => `${element.localName} ${name} ${element[property]}`),
      ...(element.shadowRoot ? walk(element.shadowRoot) : []),
      ...(element.srcdoc ? walk(element.contentDocument) : []),
    ]);
  return walk(document);
}

const isReflected = ({ element, attribute }) =>
  attribute in REFLECTED && !["use", "image"].includes(element);
const withoutFragment = (url) => url.split("#")[0];

for (const [name, prefix] of [
  ["course", "/comp348/"],
  ["showcase", "/docs/"],
]) {
  test(`Chromium and list agree on ${name}`, async (t) => {
    const dir = fixture(name);
    const base = await serve(t, dir, prefix);
    const links = linkshift("list", dir, "--base-url", base, "--format", "jsonl")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const { page, visit } = await openTab(t, browser, base);
    const requested = new Set();
    page.on("request", (request) => requested.add(withoutFragment(request.url())));

    const pages = pagesOf(dir);
    for (const file of new Set(links.map((link) => link.file))) {
      const [url, own] = [urlOf(file, base), links.filter((link) => link.file === file)];
      const refresh = own.find((link) => link.element === "meta" && link.role === "navigation");
      const isPage = pages.includes(file);
      if (isPage) await visit(url);
      if (refresh) {
        assert.equal(page.url(), refresh.resolved, file);
        continue;
      }
      const reflected = isPage ? own.filter(isReflected) : [];
      if (isPage) {
        assert.deepEqual(
          reflected.map((link) => `${link.element} ${link.attribute} ${link.resolved}`).sort(),
          (await page.evaluate(reflectedLinks, REFLECTED)).sort(),
        );
      }
      // The browser shows the others only by loading them, so its URL parser is given their text.
      const others = own.filter((link) => !reflected.includes(link));
      const resolved = await page.evaluate(
        ([texts, base]) => texts.map((text) => new URL(text, base ?? document.baseURI).href),
        [others.map((link) => link.link), isPage ? null : url],
      );
      assert.deepEqual(
        others.map((link) => link.resolved),
        resolved,
      );
    }

    const opened = pages.map((file) => urlOf(file, base));
    const loaded = [...requested].filter((url) => !opened.includes(url));
    const listed = links
      .filter((link) => link.role === "resource")
      .map((link) => withoutFragment(link.resolved));
    assert.notDeepEqual(loaded, []);
    assert.deepEqual(
      loaded.filter((url) => !listed.includes(url)),
      [],
    );
    t.diagnostic(`${links.length} links, ${loaded.length} resources loaded`);
  });
}
