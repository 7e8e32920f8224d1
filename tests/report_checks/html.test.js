import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import puppeteer from "puppeteer-core";

import { broken, clean, hostile, incomplete, large, scratch } from "./reports.js";

// Chromium's sandbox refuses to start as root, as in most containers.
const args = process.getuid() === 0 ? ["--no-sandbox"] : [];
const browser = await puppeteer.launch({ executablePath: process.env.CHROMIUM, args, pipe: true });
after(() => browser.close());

// Every such test also fails on a request, a dialog, or a complaint from the browser.
function testPage(name, report, body) {
  test(name, async () => {
    const file = path.join(scratch, "report.html");
    fs.writeFileSync(file, report("html"));
    const [page, url, events] = [await browser.newPage(), pathToFileURL(file).href, []];
    page.on("request", (request) => request.url().startsWith("data:") || events.push(request.url()));
    page.on("console", (message) => events.push(message.text()));
    page.on("pageerror", (error) => events.push(error.message));
    page.on("dialog", (dialog) => events.push("dialog") && dialog.dismiss());
    await page.goto(url);
    const texts = (selector) => page.$$eval(selector, (all) => all.map((one) => one.textContent));
    await body({ page, texts, count: async () => (await texts("#count"))[0] });
    assert.deepEqual(events, [url]);
    await page.close();
  });
}

testPage("filters narrow the findings, and combine", broken, async ({ page, texts, count }) => {
  assert.equal(await count(), "23 findings, from 18 causes");
  await page.click("[data-key=warning]");
  assert.equal(await count(), "8 of 23 findings, from 7 causes");
  await page.click("[data-key=orphan]");
  assert.deepEqual(await texts(".place"), ["draft.html:1:1", "img/logo.svg:1:1"]);
  await page.type("#page", "DRAFT");
  assert.deepEqual(await texts(".place"), ["draft.html:1:1"]);
  await page.click("#clear");
  await page.type("#words", "changes");
  assert.equal(await count(), "3 of 23 findings, from 1 cause");
  await page.select("#grouping", "page");
  assert.deepEqual(await texts(".title"), ["guide/install.html", "index.html"]);
});

testPage("the worst come first, and a folder opens", broken, async ({ page, texts, count }) => {
  assert.deepEqual((await texts("#folders .facet")).slice(0, 2), ["index.html11", "guide/3"]);
  await page.click("[data-key='guide/']");
  assert.equal(await count(), "3 of 23 findings, from 2 causes");
  assert.ok((await texts("code.from")).includes("docs/guide/install.md:3:20"));
  await page.click("#trail button");
  assert.equal(await count(), "23 findings, from 18 causes");
});

testPage("the keyboard reaches everything", broken, async ({ page, count }) => {
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("Tab", "Enter");
  assert.match(await count(), /^15 of 23/);
  await press("Enter");
  assert.match(await count(), /^23 findings/);
  await press("/", "Tab", "Tab", "Tab", "Enter");
  await page.waitForSelector("details[open] .finding");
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
  await (await page.waitForSelector("details .more")).click();
  await page.click("#groups > .more");
  assert.deepEqual([(await texts(".finding")).length, (await texts(".title")).length], [60, 120]);
  await assertSmall();
  await page.select("#grouping", "page");
  await assertSmall();
  await page.type("#page", "page999.");
  assert.equal(await count(), "50 of 50,000 findings, from 1 page");
});
