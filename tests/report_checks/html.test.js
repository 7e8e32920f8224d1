import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import puppeteer from "puppeteer-core";

import { broken, changedServer, clean, hostile, incomplete, large, scratch } from "./reports.js";

// Chromium's sandbox refuses to start as root, as in most containers.
const args = process.getuid() === 0 ? ["--no-sandbox"] : [];
const defaultViewport = { width: 1280, height: 900 };
const browser = await puppeteer.launch({ executablePath: process.env.CHROMIUM, args, defaultViewport, pipe: true });
after(() => browser.close());

// Every such test also fails on a request, a dialog, or a complaint from the browser.
function testPage(name, report, body) {
  test(name, async () => {
    const file = path.join(scratch, "report.html");
    fs.writeFileSync(file, report("html"));
    const [page, url, events] = [await browser.newPage(), pathToFileURL(file).href, []];
    page.on("request", (request) => request.url().startsWith("data:") || events.push(request.url().split("#")[0]));
    page.on("console", (message) => events.push(message.text()));
    page.on("pageerror", (error) => events.push(error.message));
    page.on("dialog", (dialog) => events.push("dialog") && dialog.dismiss());
    await page.goto(url);
    const texts = (selector) => page.$$eval(selector, (all) => all.map((one) => one.textContent));
    await body({ page, texts, count: async () => (await texts("#count"))[0] });
    assert.deepEqual(new Set(events), new Set([url]));
    await page.close();
  });
}

const { findings } = JSON.parse(broken("json"));
const total = findings.length;
const matching = (field, value) => findings.filter((finding) => finding[field] === value).length;

testPage("filters narrow the findings, and combine", broken, async ({ page, texts, count }) => {
  assert.match(await count(), new RegExp(`^${total} findings, from \\d+ causes$`));
  await page.click("[data-key=warning]");
  assert.match(await count(), new RegExp(`^${matching("severity", "warning")} of ${total} findings`));
  await page.click("[data-key=orphan]");
  const orphans = findings.filter(({ rule }) => rule === "orphan").map(({ file }) => `${file}:1:1`);
  assert.deepEqual((await texts(".place")).sort(), orphans);
  await page.type("#page", "DRAFT");
  assert.deepEqual(await texts(".place"), ["draft.html:1:1"]);
  await page.click("#clear");
  await page.type("#words", "changes");
  assert.equal(await count(), `3 of ${total} findings, from 1 cause`);
  await page.select("#grouping", "page");
  assert.deepEqual(await texts(".title"), ["guide/install.html", "index.html"]);
});

testPage("the worst come first, and a folder opens", broken, async ({ page, texts, count }) => {
  assert.equal((await texts("#folders .facet"))[0], `index.html${matching("file", "index.html")}`);
  await page.click("[data-key='guide/']");
  assert.equal(await count(), `3 of ${total} findings, from 2 causes`);
  assert.ok((await texts("code.from")).includes("docs/guide/install.md:3:20"));
  await page.click("#trail button");
  assert.match(await count(), new RegExp(`^${total} findings`));
});

testPage("the keyboard reaches everything", broken, async ({ page, count }) => {
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  for (let tabs = 0; tabs < 10 && !(await page.$("[data-key=error]:focus")); tabs++) await press("Tab");
  await press("Enter");
  assert.match(await count(), new RegExp(`^${matching("severity", "error")} of ${total} `));
  await press("Enter");
  assert.match(await count(), new RegExp(`^${total} findings`));
  await press("/", "Tab", "Tab", "Tab", "Enter");
  await page.waitForSelector("details[open] .finding");
});

testPage("the address keeps the view for a reload, Back and a link", broken, async ({ page, count }) => {
  const state = async () => [await count(), await page.$$eval("input, select", (all) => all.map((one) => one.value))];
  const states = [await state()];
  for (const change of [
    () => page.click("[data-key=error]"),
    () => page.type("#words", "Guide"),
    () => page.select("#grouping", "page"),
  ]) {
    await change();
    states.push(await state());
  }
  assert.equal(new Set(states.map(String)).size, 4);
  assert.equal(new URL(page.url()).hash, "#severity=error&words=Guide&grouping=page");
  await page.reload();
  assert.deepEqual(await state(), states.pop());
  while (states.length > 0) {
    await page.evaluate(() => new Promise((done) => (addEventListener("popstate", () => done()), history.back())));
    assert.deepEqual(await state(), states.pop());
  }
  await page.goto(`${page.url().split("#")[0]}#rule=<img>&when=toString`);
  assert.match(await count(), /^0 of /);
  assert.deepEqual(await page.$$eval(".chip, img", (all) => all.map((one) => one.textContent)), ["<img>"]);
});

testPage("today and after the move each have a count", broken, async ({ page, texts, count }) => {
  const moved = total - matching("move_to", null);
  assert.deepEqual(await texts("#times .facet"), [`Broken today${total - moved}`, `After the move${moved}`]);
  await page.click("[data-key=moved]");
  assert.match(await count(), new RegExp(`^${moved} of `));
});

testPage("the header names a change of server", changedServer, async ({ texts }) => {
  assert.match((await texts("#address"))[0], / on github-pages, and its move to \/ on nginx$/);
});

testPage("a filter stays in view, and can be undone", broken, async ({ page, texts, count }) => {
  const all = await count();
  await page.click("#rules .more");
  assert.equal(await page.$$eval("#rules button", (all) => all.filter((one) => one.tabIndex < 0).length), 0);
  const last = (await page.$$("#rules .facet")).at(-1);
  const rule = await last.evaluate((one) => one.dataset.key);
  await last.click();
  await page.type("#words", "nothing has this");
  assert.deepEqual(await texts("#rules [aria-pressed=true]"), [`${rule}0`]);
  assert.deepEqual(await texts(".chip"), [rule, "“nothing has this”"]);
  await page.click(".chip:last-child");
  assert.equal((await texts("#rules [aria-pressed=true]")).length, 1);
  await page.click(".chip");
  assert.equal(await count(), all);
});

testPage("search matches all that a row shows", broken, async ({ page, texts, count }) => {
  await page.select("#grouping", "page");
  await page.click("#groups summary");
  await page.waitForSelector(".finding");
  const shown = new Set(await texts(".finding code, .finding span .label"));
  assert.ok(shown.size > 10);
  for (const text of shown) {
    await page.$eval("#words", (box, value) => Object.assign(box, { value }).oninput(), text);
    assert.doesNotMatch(await count(), /^0 of/, text);
  }
});

testPage("a phone's first screen has a finding", broken, async ({ page }) => {
  await page.setViewport({ width: 375, height: 667 });
  await page.reload();
  assert.ok((await page.$eval(".place", (one) => one.getBoundingClientRect().bottom)) < 667);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await page.click("#filters summary");
  assert.ok(await (await page.$("#rules .facet")).isVisible());
});

testPage("with scripts blocked, a clean report says that it is clean", clean, async ({ page, texts }) => {
  await page.setJavaScriptEnabled(false);
  await page.reload();
  assert.deepEqual(await texts("h1, #unscripted"), ["Link check passed", "No broken link was found."]);
});

testPage("it follows the colour scheme", broken, async ({ page }) => {
  const red = async (value) => {
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
    return page.$eval("body", (body) => Number(getComputedStyle(body).backgroundColor.match(/\d+/)));
  };
  assert.ok((await red("light")) > 200 && (await red("dark")) < 50);
});

testPage("hostile text stays text", hostile, async ({ page, texts }) => {
  for (const grouping of ["cause", "page"]) {
    await page.select("#grouping", grouping);
    assert.match((await texts("code.link"))[0], /^<\/script><img src=x onerror=alert\(1\)><!--/);
    assert.deepEqual(await texts(".place"), ["<b>`@sam é\\n/<i>.html:1:10"]);
    assert.deepEqual(await texts("img, i, u, a"), []);
  }
  assert.match((await texts(".note p"))[0], /<u>@sam/);
});

testPage("a pass says so", clean, async ({ texts }) => {
  assert.deepEqual(await texts("h1, .facet, #unscripted"), ["Link check passed"]);
});

testPage("a run error is no pass", incomplete, async ({ texts }) => {
  assert.deepEqual(await texts("h1"), ["Link check incomplete"]);
  assert.match((await texts(".run-error p"))[0], /long\.html: refused/);
});

testPage("50,000 findings make a small page", large, async ({ page, texts, count }) => {
  const assertSmall = async () => {
    const elements = await page.$$eval("*", (all) => all.length);
    assert.ok(elements < 2500, `${elements} elements`);
  };
  assert.equal(await count(), "50,000 findings, from 25,001 causes");
  await page.click("#groups summary");
  await (await page.waitForSelector("#groups details .more")).click();
  await page.click("#groups > .more");
  assert.deepEqual([(await texts(".finding")).length, (await texts(".title")).length], [60, 120]);
  await assertSmall();
  await page.select("#grouping", "page");
  await assertSmall();
  await page.type("#page", "page999.");
  assert.equal(await count(), "50 of 50,000 findings, from 1 page");
});
