"use strict";
// Text from the site enters the page only as text nodes. Long lists are drawn a batch at a time.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const texts = ["", ...data.texts];
const findings = data.causes.flatMap((cause) =>
  cause.findings.map(([line, column, ...numbers]) => {
    const [file, link, now, after, write, source, holder, guess] = numbers.map((at) => texts[at]);
    return { cause, line, column, file, link, now, after, write, source, holder, guess };
  }),
);
const NO_FILTER = { when: "", severity: "", rule: "", path: "", page: "", words: "" };
const WHEN = { today: "Broken today", moved: "After the move" };
for (const cause of data.causes) cause.when = cause.moved ? "moved" : "today";
const phone = matchMedia("(max-width: 56rem)");
// The filters and the grouping. The address holds them, so that a reload, Back and a link keep them.
const view = {};

const number = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { onclick });
}

function appendInBatches(parent, items, size, draw, start = 0) {
  const drawn = items.slice(start, start + size).map(draw);
  parent.append(...drawn);
  const left = items.length - start - size;
  if (left > 0) {
    const showMore = () => {
      more.remove();
      const [first] = appendInBatches(parent, items, Math.min(size * 2, 500), draw, start + size);
      const target = first.querySelector("summary") ?? first;
      if (!target.matches("button, summary")) target.tabIndex = -1;
      target.focus({ preventScroll: true });
    };
    const more = button("plain more", showMore, `Show more (${number(left)} left)`);
    parent.append(more);
  }
  return drawn;
}

// Those with most errors first, then those with most warnings.
function groupsOf(list, keyOf) {
  const groups = new Map();
  for (const finding of list) {
    const key = keyOf(finding);
    if (!groups.has(key)) groups.set(key, emptyGroup(key));
    const group = groups.get(key);
    group.findings.push(finding);
    group[finding.cause.severity] += 1;
  }
  return [...groups.values()].sort((a, b) => b.error - a.error || b.warning - a.warning);
}

function readAddress() {
  const stored = new URLSearchParams(location.hash.slice(1));
  for (const name of Object.keys(NO_FILTER)) view[name] = stored.get(name) ?? "";
  if (!Object.hasOwn(WHEN, view.when)) view.when = "";
  view.grouping = stored.get("grouping") === "page" ? "page" : "cause";
  draw();
}

function writeAddress(method) {
  const stored = Object.entries(view).filter(([name, value]) => (name === "grouping" ? value !== "cause" : value));
  history[method](null, "", `#${new URLSearchParams(stored)}`);
}

// Typing in a box is one step for Back, not one for each letter.
let typedIn;

function narrow(change, box) {
  Object.assign(view, change);
  writeAddress(box && box === typedIn ? "replaceState" : "pushState");
  typedIn = box;
  const focused = document.activeElement;
  const [section, key] = [focused.closest("section"), focused.dataset.key];
  draw();
  // Drawing replaces the buttons, and the keyboard should keep its place.
  const buttons = [...(section?.querySelectorAll("button") ?? [])];
  const next = buttons.find((one) => one.dataset.key === key) ?? section?.querySelector(".facet");
  next?.focus();
}

const emptyGroup = (key) => ({ key, findings: [], error: 0, warning: 0 });

// Rows with bars, each of which sets `view[name]` to its key, or back to `whole`.
function drawFacets(id, name, groups, whole = "") {
  const size = id === "folders" ? 12 : 6;
  // The chosen row stays in view, even if other filters leave it nothing.
  const chosen = groups.findIndex(({ key }) => key === view[name]);
  if (chosen >= size) groups.splice(size - 1, 0, ...groups.splice(chosen, 1));
  if (chosen < 0 && view[name] && name !== "path") groups.unshift(emptyGroup(view[name]));
  const most = groups.reduce((most, group) => Math.max(most, group.findings.length), 1);
  byId(id).replaceChildren();
  appendInBatches(byId(id), groups, size, (group) => {
    const bar = element("span", "bar");
    for (const severity of ["error", "warning"].filter((severity) => group[severity])) {
      bar.appendChild(element("span", severity)).style.width = `${(100 * group[severity]) / most}%`;
    }
    const label = name === "when" ? WHEN[group.key] : group.key.slice(whole.length);
    const isChosen = view[name] === group.key;
    const choose = () => narrow({ [name]: isChosen ? whole : group.key });
    const count = element("span", "faint", number(group.findings.length));
    const facet = button("facet", choose, element("span", "", label), count, bar);
    facet.title = `${label}: ${counted(group.error, "error")}, ${counted(group.warning, "warning")}`;
    facet.dataset.key = group.key;
    facet.setAttribute("aria-pressed", isChosen);
    return facet;
  });
}

// What a folder holds, after skipping the levels that have only one folder with findings.
function drawFolders(list, folder) {
  const groups = groupsOf(list, ({ file }) => file.slice(0, file.indexOf("/", folder.length) + 1) || file);
  if (groups.length === 1 && groups[0].key.endsWith("/")) return drawFolders(list, groups[0].key);
  drawFacets("folders", "path", groups, folder);
  const steps = [button("plain", () => narrow({ path: "" }), "All")];
  for (const { 0: name, index } of folder.matchAll(/[^/]*\//g)) {
    steps.push(button("plain", () => narrow({ path: folder.slice(0, index) + name }), name));
  }
  byId("trail").replaceChildren(...steps);
  byId("trail").hidden = !folder;
}

function causeText({ severity, rule, moved }) {
  return `${severity} · ${rule}${moved ? ` · after the move to ${moved}` : ""}`;
}

function causeLabel(cause) {
  const rest = causeText(cause).slice(cause.severity.length);
  return element("span", `label ${cause.severity}`, element("b", "", cause.severity), rest);
}

function drawFinding(finding, withCause) {
  const { cause, file, line, column, link, after, write, source, holder, guess } = finding;
  const place = element("span", "", element("code", "place", `${file}:${line}:${column}`));
  if (withCause) place.append(" ", causeLabel(cause));
  const row = element("div", "finding", place);
  const why = withCause && cause.message;
  const now = link && (finding.now !== link || after) && finding.now;
  const details = [
    ["written in", source, "from"],
    ["link", link, "link"],
    ["in", holder, "in"],
    ["problem", why, "why"],
    [after ? "today" : "resolves to", now, "now"],
    ["after move", after, "after"],
    ["change to", write, "write"],
    ["did you mean", guess, "write"],
  ];
  for (const [label, value, style] of details) {
    if (value) row.append(element("span", "label", label), element("code", style, value));
  }
  return row;
}

function drawGroup({ key, findings, error, warning }, isOpen) {
  const isPage = typeof key === "string";
  const label = isPage
    ? element("span", "label", `${counted(error, "error")}, ${counted(warning, "warning")}`)
    : causeLabel(key);
  const title = element("span", "", element("span", "title", isPage ? key : key.message), label);
  const tally = element("span", "tally", element("b", "", number(findings.length)));
  if (!isPage) {
    const files = new Set(findings.map(({ file }) => file)).size;
    tally.append(element("span", "label", `in ${counted(files, "file")}`));
  }
  const group = element("details", "", element("summary", "", title, tally));
  const fill = () => {
    if (group.children.length > 1) return;
    if (isPage) findings.sort((a, b) => a.line - b.line || a.column - b.column);
    appendInBatches(group, findings, isOpen ? 5 : 20, (finding) => drawFinding(finding, isPage));
    if (isPage) return;
    // On a phone the advice would push the findings off the screen.
    const remedy = element("p", "remedy", data.rules[key.rule].join(" "));
    group.children[phone.matches ? 1 : 0].after(remedy);
  };
  group.ontoggle = fill;
  group.open = isOpen;
  if (isOpen) fill();
  return group;
}

// All that a finding's row and its cause show, in lower case.
function searchText(finding) {
  const { cause, file, line, column, source, link, now, after, write, holder, guess } = finding;
  const parts = [`${file}:${line}:${column}`, source, link, now, after, write, holder, guess];
  finding.searchText ??= [...parts, cause.message, causeText(cause)].join("\n").toLowerCase();
  return finding.searchText;
}

// A button for each filter in force, which undoes it.
function drawActiveFilters() {
  const labels = { ...view, when: WHEN[view.when], page: `page: ${view.page}`, words: `“${view.words}”` };
  const chip = (name) => {
    const undo = () => {
      narrow({ [name]: "" });
      (byId("active").firstChild ?? byId("words")).focus();
    };
    return Object.assign(button("chip", undo, labels[name]), { title: "Remove this filter" });
  };
  const active = Object.keys(NO_FILTER).filter((name) => view[name].trim());
  byId("active").replaceChildren(...active.map(chip));
  return active.length > 0;
}

function draw() {
  const { when, severity, rule, path, grouping } = view;
  for (const name of ["page", "words", "grouping"]) {
    if (byId(name).value !== view[name]) byId(name).value = view[name];
  }
  const [page, words] = [view.page, view.words].map((text) => text.trim().toLowerCase());
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const isOnPage = ({ file, source }) => [file, source].some((text) => text.toLowerCase().includes(page));
  const near = findings.filter(
    (finding) =>
      finding.file.startsWith(folder) && (!page || isOnPage(finding)) && (!words || searchText(finding).includes(words)),
  );
  const byTime = ({ cause }) => !when || cause.when === when;
  const bySeverity = ({ cause }) => !severity || cause.severity === severity;
  const byRule = ({ cause }) => !rule || cause.rule === rule;
  const byFile = ({ file }) => path === folder || file === path;
  // Each list of choices counts under all filters but its own.
  const choices = (name, ...tests) => {
    const left = near.filter((finding) => byFile(finding) && tests.every((test) => test(finding)));
    return groupsOf(left, ({ cause }) => cause[name]);
  };
  if (data.moves.length > 0) {
    const times = choices("when", bySeverity, byRule);
    const groupOf = (time) => times.find(({ key }) => key === time) ?? emptyGroup(time);
    drawFacets("times", "when", Object.keys(WHEN).map(groupOf));
  }
  drawFacets("severities", "severity", choices("severity", byTime, byRule));
  drawFacets("rules", "rule", choices("rule", byTime, bySeverity));
  const inFolder = near.filter(byTime).filter(bySeverity).filter(byRule);
  drawFolders(inFolder, folder);

  const shown = inFolder.filter(byFile);
  const groups = groupsOf(shown, ({ file, cause }) => (grouping === "page" ? file : cause));
  byId("groups").replaceChildren();
  const isOpen = (group) => groups.length <= 3 || (phone.matches && group === groups[0]);
  appendInBatches(byId("groups"), groups, 40, (group) => drawGroup(group, isOpen(group)));
  const isFiltered = drawActiveFilters();
  const total = counted(findings.length, "finding");
  const part = isFiltered ? `${number(shown.length)} of ` : "";
  byId("count").textContent = `${part}${total}, from ${counted(groups.length, grouping)}`;
  byId("clear").hidden = !isFiltered;
}

const code = (text) => element("code", "", text);
byId("address").append(code(data.dir), " at ", code(data.address));
const changesServer = data.moves.length > 0 && data.new_server !== data.server;
if (data.server !== "plain" || changesServer) byId("address").append(` on ${data.server}`);
for (const to of data.moves) byId("address").append(", and its move to ", code(to));
if (changesServer) byId("address").append(` on ${data.new_server}`);
for (const [kind, title, lines] of data.asides) {
  const heading = lines.length > 1 ? `${title} (${number(lines.length)})` : title;
  const aside = element("details", kind, element("summary", "", heading));
  aside.open = kind === "run-error" || (kind !== "stale" && !phone.matches);
  appendInBatches(aside, lines, 5, (line) => element("p", "", line));
  byId("asides").append(aside);
}

for (const name of ["page", "words"]) {
  byId(name).oninput = () => narrow({ [name]: byId(name).value }, name);
}
byId("grouping").onchange = () => narrow({ grouping: byId("grouping").value });
byId("clear").onclick = () => {
  narrow(NO_FILTER);
  byId("page").focus();
};
document.onkeydown = (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  byId("page").focus();
};
byId("unscripted").remove();
byId("browser").hidden = findings.length === 0;
byId("when").hidden = data.moves.length === 0;
phone.onchange = () => (byId("filters").open = !phone.matches);
phone.onchange();
window.onpopstate = () => {
  typedIn = undefined;
  readAddress();
};
readAddress();
