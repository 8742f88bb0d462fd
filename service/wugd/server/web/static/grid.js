// The grid in which tableaux are typed. The form sends it as a tab-separated file, in `text`.

import { button, byId, changed, make } from "./dom.js";
import { setConstraints } from "./ranker.js";
import { keepFile, readDraft, writeDraft } from "./storage.js";
import { notify, parse, send } from "./workbench.js";

const FILE_NAME = "tableau.tsv";
const form = byId("tableau");
const { text, values: valuesField, framework } = form.elements;
const history = [];
// The first is the header.
let rows;
// One for each constraint. The ranker changes them in place.
let values;

// The column of the first constraint.
const first = () => Math.max(rows[0].indexOf("Frequency"), rows[0].indexOf("Multiplicity")) + 1;
const cellAt = (row, column) => byId(`cell-${row}-${column}`);
const descending = (count) => Array.from({ length: count }, (_, k) => count - k);
const state = () => structuredClone({ rows, values, framework: framework.value });
const quoted = (cell) => (cell.includes('"') ? `"${cell.replaceAll('"', '""')}"` : cell);

function publish() {
  text.value = rows.map((row) => row.map(quoted).join("\t")).join("\n") + "\n";
  valuesField.value = values.join(",");
  setConstraints(rows[0].slice(first()).map((name) => name.trim()), values);
}

// A change that the keys for undoing text do not reach.
function edit(change, focus) {
  history.push(state());
  change();
  draw();
  changed(text);
  if (focus) cellAt(...focus())?.focus();
}

function addRow() {
  rows.push(rows[0].map(() => ""));
}

// A new constraint is ranked lowest.
function addColumn() {
  let number = values.length + 1;
  while (rows[0].includes(`C${number}`)) number++;
  rows.forEach((row, at) => row.push(at ? "" : `C${number}`));
  const lowest = Math.min(2, ...values);
  if (lowest <= 1 && "ordinal" in framework.selectedOptions[0].dataset) values = values.map((it) => it + 2 - lowest);
  values.push(1);
}

function removeColumn(column) {
  values.splice(column - first(), 1);
  for (const row of rows) row.splice(column, 1);
}

function replace(table) {
  rows = table;
  values = descending(rows[0].length - first());
}

function input(row, column) {
  const label = row ? `${rows[0][column]}, row ${row + 1}` : `Name of constraint ${column - first() + 1}`;
  const cell = make("input", { id: `cell-${row}-${column}`, value: rows[row][column], ariaLabel: label, size: 1 });
  Object.assign(cell, { autocomplete: "off", autocapitalize: "off", spellcheck: false, dir: "auto" });
  Object.assign(cell.dataset, { row, column, ipa: "" });
  if (!row) cell.size = Math.max(cell.value.length, 4);
  return cell;
}

function draw() {
  const remove = (label, change) => Object.assign(button("×", label, () => edit(change), "remove"), { title: label });
  const headings = rows[0].map((name, column) =>
    column < first()
      ? make("th", { scope: "col" }, name)
      : make("td", { className: "constraint" }, input(0, column), remove(`Remove constraint ${column - first() + 1}`, () => removeColumn(column))),
  );
  const body = rows.slice(1).map((cells, at) => {
    const own = cells.map((_, column) => make("td", { className: column < 2 ? "word" : "" }, input(at + 1, column)));
    const last = make("td", {}, remove(`Remove row ${at + 2}`, () => rows.splice(at + 1, 1)));
    return make("tr", {}, make("th", { scope: "row" }, at + 2), ...own, last);
  });
  const head = make("thead", {}, make("tr", {}, make("td"), ...headings, make("td")));
  byId("grid").replaceChildren(make("table", {}, head, make("tbody", {}, ...body)));
  byId("undo").hidden = !history.length;
  publish();
}

// The server reads every layout that it reads in a file, such as OTSoft's.
async function read(name, content) {
  const body = new FormData();
  body.set(name, content);
  const response = await fetch(inSession(form.dataset.reads), { method: "POST", body }).catch(() => null);
  if (!response) return notify("The server cannot be reached.");
  if (!response.ok) return notify(parse(await response.text()).querySelector(".error")?.textContent);
  const table = await response.json();
  notify();
  edit(() => replace(table));
}

byId("grid").addEventListener("input", ({ target }) => {
  const { row, column } = target.dataset;
  rows[row][column] = target.value.replaceAll("\t", " ");
  if (row === "0") {
    target.size = Math.max(target.value.length, 4);
    rows.slice(1).forEach((_, at) => (cellAt(at + 1, column).ariaLabel = `${target.value}, row ${at + 2}`));
  }
  publish();
});

byId("grid").addEventListener("keydown", (event) => {
  const { dataset, selectionStart, selectionEnd, value } = event.target;
  if (!dataset.row || event.isComposing) return;
  const [row, column] = [Number(dataset.row), Number(dataset.column)];
  const isAt = (place) => selectionStart === place && selectionEnd === place;
  const to = {
    ArrowUp: [row - 1, column],
    ArrowDown: [row + 1, column],
    Enter: [row + 1, column],
    ArrowLeft: isAt(0) && [row, column - 1],
    ArrowRight: isAt(value.length) && [row, column + 1],
  }[event.key];
  if (!to) return;
  event.preventDefault();
  if (event.key === "Enter" && !cellAt(...to)) edit(addRow, () => [row + 1, 1]);
  else cellAt(...to)?.focus();
});

byId("grid").addEventListener("paste", (event) => {
  const pasted = event.clipboardData.getData("text/plain");
  const block = pasted.replace(/[\r\n]+$/, "").split(/\r?\n/).map((line) => line.split("\t"));
  if (!event.target.dataset.row || (block.length === 1 && block[0].length === 1)) return;
  event.preventDefault();
  const [top, left] = [Number(event.target.dataset.row), Number(event.target.dataset.column)];
  // Names where marks would stand show a whole table, with its own header.
  const hasHeader = block.slice(0, 2).some((cells) => cells.slice(2).some((cell) => /\p{L}/u.test(cell)));
  if (top && hasHeader) return read("text", pasted);
  edit(() => {
    for (const [down, cells] of block.entries()) {
      if (top + down === rows.length) addRow();
      while (left + cells.length > rows[0].length) addColumn();
      cells.forEach((cell, across) => (rows[top + down][left + across] = cell));
    }
  }, () => [top, left]);
});

byId("add-row").onclick = () => edit(addRow, () => [rows.length - 1, 1]);
byId("add-column").onclick = () => edit(addColumn, () => [0, rows[0].length - 1]);
byId("clear").onclick = () => {
  const header = ["Input", "Output", "Frequency", "C1", "C2"];
  edit(() => replace([header, header.map(() => ""), header.map(() => "")]), () => [1, 0]);
};
byId("undo").onclick = () => {
  ({ rows, values } = history.pop());
  draw();
  changed(text);
};
byId("open-file").onchange = async ({ target }) => {
  if (target.files.length) await read("file", target.files[0]);
  target.value = "";
};

const asFile = () => new File([text.value], FILE_NAME);
byId("download").onclick = () => make("a", { href: URL.createObjectURL(asFile()), download: FILE_NAME }).click();
for (const link of byId("send").querySelectorAll("a")) {
  link.onclick = async (event) => {
    event.preventDefault();
    await keepFile(asFile());
    writeDraft("file", FILE_NAME);
    location.assign(link.href);
  };
}
form.addEventListener("input", () => writeDraft("tableau", state()));

const draft = readDraft("tableau");
if (draft) ({ rows, values, framework: framework.value } = draft);
else replace(text.value.replace(/\n$/, "").split("\n").map((line) => line.split("\t")));
text.hidden = true;
for (const id of ["grid", "tools", "send"]) byId(id).hidden = false;
draw();
if (draft) send(form);
