import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";

import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import MarkdownIt from "markdown-it";
import { validateXML } from "xmllint-wasm";

import { broken, clean, hostile, incomplete } from "./reports.js";

// One of the schema's patterns has a bare `]`, which a Unicode regular expression forbids.
const ajv = addFormats(new Ajv({ strict: false, unicodeRegExp: false }));
const isSarif = ajv.compile(JSON.parse(fs.readFileSync("sarif.schema.json", "utf8")));
// GitLab reads a case's `file`, which this schema lacks.
const junitSchema = fs
  .readFileSync("junit.xsd", "utf8")
  .replace(/<xs:attribute name="classname"[^>]*>/, '$&<xs:attribute name="file" type="xs:string"/>');
const validateJunit = (xml) => validateXML({ xml, schema: junitSchema });

for (const [name, report] of Object.entries({ broken, clean, hostile, incomplete })) {
  test(`SARIF fits its schema: ${name}`, () => {
    assert.ok(isSarif(JSON.parse(report("sarif"))), ajv.errorsText(isSarif.errors));
  });

  test(`JUnit fits its schema: ${name}`, async () => {
    const { valid, rawOutput } = await validateJunit(report("junit"));
    assert.ok(valid, rawOutput);
  });
}

test("the schemas refuse a damaged report", async () => {
  assert.ok(!isSarif(JSON.parse(broken("sarif").replace("startLine", "line"))));
  assert.ok(!(await validateJunit(broken("junit").replace("classname", "class"))).valid);
});

test("rendered Markdown has hostile text only as code", () => {
  const html = new MarkdownIt({ html: true, linkify: true }).render(hostile("markdown"));
  assert.match(html, /<code>[^<]*onerror[^<]*@sam[^<]*www\.example\.org[^<]*<\/code>/);
  assert.doesNotMatch(html.replace(/<code>[^<]*<\/code>/g, ""), /@|#1|onerror|<(a|b|i|u|img)\b/);
});
