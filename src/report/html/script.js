"use strict";
// Text from the tree enters the page only as text nodes. Long lists are drawn a batch at a time.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const texts = ["", ...data.texts];
const findings = data.causes.flatMap((cause) =>
  cause.findings.map(([line, column, ...numbers]) => {
    const [file, link, now, after, write, source] = numbers.map((number) => texts[number]);
    return { cause, line, column, file, link, now, after, write, source };
  }),
);
const NO_FILTER = { severity: "", rule: "", path: "", page: "", words: "" };
const filter = { ...NO_FILTER };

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
      first.tabIndex = -1;
      (first.querySelector("summary") ?? first).focus({ preventScroll: true });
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
    if (!groups.has(key)) groups.set(key, { key, findings: [], error: 0, warning: 0 });
    const group = groups.get(key);
    group.findings.push(finding);
    group[finding.cause.severity] += 1;
  }
  return [...groups.values()].sort((a, b) => b.error - a.error || b.warning - a.warning);
}

function narrow(change) {
  Object.assign(filter, change);
  const focused = document.activeElement;
  const [section, key] = [focused.closest("section"), focused.dataset.key];
  draw();
  // Drawing replaces the buttons, and the keyboard should keep its place.
  const buttons = [...(section?.querySelectorAll("button") ?? [])];
  const next = buttons.find((one) => one.dataset.key === key) ?? section?.querySelector(".facet");
  next?.focus();
}

// Rows with bars, each of which sets `filter[name]` to its key, or back to `whole`.
function drawFacets(id, name, groups, whole = "") {
  const most = groups.reduce((most, group) => Math.max(most, group.findings.length), 1);
  byId(id).replaceChildren();
  appendInBatches(byId(id), groups, id === "folders" ? 12 : 6, (group) => {
    const bar = element("span", "bar");
    for (const severity of ["error", "warning"].filter((severity) => group[severity])) {
      bar.appendChild(element("span", severity)).style.width = `${(100 * group[severity]) / most}%`;
    }
    const [label, isChosen] = [group.key.slice(whole.length), filter[name] === group.key];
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

function causeLabel({ severity, rule, moved }) {
  const move = moved ? ` · after the move to ${moved}` : "";
  return element("span", `label ${severity}`, element("b", "", severity), ` · ${rule}${move}`);
}

function drawFinding({ cause, file, line, column, link, now, after, write, source }, withCause) {
  const place = element("span", "", element("code", "place", `${file}:${line}:${column}`));
  if (withCause) place.append(" ", causeLabel(cause));
  const row = element("div", "finding", place);
  const why = withCause && cause.message;
  const details = { from: source, link, why, now: link && (now !== link || after) && now, after, write };
  for (const [label, value] of Object.entries(details)) {
    if (value) row.append(element("span", "label", label), element("code", label, value));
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
    else group.append(element("p", "remedy", data.rules[key.rule].join(" ")));
    appendInBatches(group, findings, isOpen ? 5 : 20, (finding) => drawFinding(finding, isPage));
  };
  group.ontoggle = fill;
  group.open = isOpen;
  if (isOpen) fill();
  return group;
}

function draw() {
  const { severity, rule, path, page, words } = filter;
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const has = (text, part) => !part || text.toLowerCase().includes(part);
  const near = findings.filter(
    ({ file, source, link, cause }) =>
      file.startsWith(folder) &&
      (has(file, page) || has(source, page)) &&
      (has(link, words) || has(cause.message, words)),
  );
  const bySeverity = ({ cause }) => !severity || cause.severity === severity;
  const byRule = ({ cause }) => !rule || cause.rule === rule;
  const byFile = ({ file }) => path === folder || file === path;
  // Each list of choices counts under all filters but its own.
  const choices = (name, test) => groupsOf(near.filter(byFile).filter(test), ({ cause }) => cause[name]);
  drawFacets("severities", "severity", choices("severity", byRule));
  drawFacets("rules", "rule", choices("rule", bySeverity));
  const inFolder = near.filter(bySeverity).filter(byRule);
  drawFolders(inFolder, folder);

  const shown = inFolder.filter(byFile);
  const grouping = byId("grouping").value;
  const groups = groupsOf(shown, ({ file, cause }) => (grouping === "page" ? file : cause));
  byId("groups").replaceChildren();
  appendInBatches(byId("groups"), groups, 40, (group) => drawGroup(group, groups.length <= 3));
  const isFiltered = Object.values(filter).some(Boolean);
  const total = counted(findings.length, "finding");
  const part = isFiltered ? `${number(shown.length)} of ` : "";
  byId("count").textContent = `${part}${total}, from ${counted(groups.length, grouping)}`;
  byId("clear").hidden = !isFiltered;
}

const code = (text) => element("code", "", text);
byId("address").append(code(data.dir), " at ", code(data.address));
if (data.server !== "plain") byId("address").append(` on ${data.server}`);
for (const to of data.moves) byId("address").append(", and its move to ", code(to));
for (const [kind, title, lines] of data.asides) {
  const heading = lines.length > 1 ? `${title} (${number(lines.length)})` : title;
  const aside = element("details", kind, element("summary", "", heading));
  aside.open = kind !== "stale";
  appendInBatches(aside, lines, 5, (line) => element("p", "", line));
  byId("asides").append(aside);
}

for (const name of ["page", "words"]) {
  byId(name).oninput = () => narrow({ [name]: byId(name).value.trim().toLowerCase() });
}
byId("grouping").onchange = draw;
byId("clear").onclick = () => {
  byId("page").value = byId("words").value = "";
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
draw();
