// The reports under test. Each function takes a format and returns the report.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "linkshift-reports-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

export const HOSTILE =
  "</script><img src=x onerror=alert(1)><!--]]>``` @sam #1 [a](b) **c** | www.example.org \u001b\uffff";

function check(cwd, args, status) {
  const options = { cwd, encoding: "utf8", maxBuffer: 1 << 28 };
  const run = spawnSync(process.env.LINKSHIFT, ["check", "site", ...args], options);
  assert.equal(run.status, status, run.stderr);
  return run.stdout;
}

function site(name, files, status, args = []) {
  const cwd = path.join(scratch, name);
  return (format) => {
    for (const [file, text] of fs.existsSync(cwd) ? [] : files()) {
      fs.mkdirSync(path.dirname(path.join(cwd, "site", file)), { recursive: true });
      fs.writeFileSync(path.join(cwd, "site", file), text);
    }
    return check(cwd, ["--format", format, ...args], status);
  };
}

export function broken(format) {
  const args = ["--move-to", "https://example.net/v2/", "--orphans", "--sources", "docs"];
  return check(path.join(process.env.PROJECT, "fixtures/broken"), [...args, "--format", format], 1);
}

export const clean = site("clean", () => [["index.html", ""]], 0);

export const changedServer = site("moved", () => [["index.html", "<a href=a>"], ["a.html", ""]], 1, [
  "--server=github-pages",
  "--move-to-server=nginx",
]);

export const hostile = site(
  "hostile",
  () => [["<b>`@sam é\n/<i>.html", `<a href="${HOSTILE}">`]],
  1,
  ["--ignore", "<u>@sam"],
);

// A link past the limit on length is a run error.
export const incomplete = site(
  "incomplete",
  () => [["index.html", ""], ["long.html", `<a href="${"x".repeat(3 << 20)}">`]],
  2,
);

// 50,000 findings in 1,000 pages of 100 folders. Half have one cause, and half one each.
export const large = site(
  "large",
  () =>
    Array.from({ length: 1000 }, (_, page) => [
      `part${page % 100}/page${page}.html`,
      Array.from({ length: 25 }, (_, link) => `<a href=/gone><a href=#${page}x${link}>\n`).join(""),
    ]),
  1,
);
