// A form's files. Each is chosen once: the browser keeps it, and offers it to every other form.
// The main one brings along how it is read.

import { button, byId, changed, make } from "./dom.js";
import { forgetFile, keepFile, keptFile, keptNames, readDraft, writeDraft } from "./storage.js";

const MOST_KEPT_AT_ONCE = 20;
const form = byId("settings");
const inputs = [...form.querySelectorAll("input[type=file]")];
const main = form.querySelector(".drop input");
const reading = [...form.querySelectorAll(".reading [name]:not([type=file]), #field-grammar")];
let mainName = null;

function put(input, files) {
  const transfer = new DataTransfer();
  for (const file of files) transfer.items.add(file);
  input.files = transfer.files;
}

async function offer() {
  const names = await keptNames();
  for (const input of inputs) {
    const { label } = input.closest(".field").dataset;
    const options = ["Earlier…", ...names].map((name, at) => new Option(name, at ? name : ""));
    const list = make("select", { ariaLabel: `Earlier files for “${label}”` }, ...options);
    list.dataset.still = "";
    list.onchange = async () => choose(input, [await keptFile(list.value)].filter(Boolean));
    const remove = button("Remove", `Remove the file of “${label}”`, () => choose(input, []), "quiet");
    while (input.nextSibling) input.nextSibling.remove();
    input.after(...(input.files.length ? [remove] : names.length ? [list] : []));
  }
  byId("kept")?.replaceChildren(...(names.length ? [make("h2", {}, "Files in this browser"), keptList(names)] : []));
}

function keptList(names) {
  const forget = async (name) => {
    await forgetFile(name);
    await (main.files[0]?.name === name ? choose(main, []) : offer());
  };
  const use = async (name) => choose(main, [await keptFile(name)].filter(Boolean));
  const items = names.map((name) =>
    make("li", {}, button(name, null, () => use(name)), button("Forget", `Forget ${name}`, () => forget(name), "quiet")),
  );
  return make("ul", { className: "kept" }, ...items);
}

// One file's sheet or columns are not another's. What was set before any file was chosen stays.
function readAsBefore(name) {
  const own = (name && readDraft(`reading ${name}`)) || {};
  for (const control of reading) {
    const stays = !mainName || control.name === "grammar";
    control.value = own[control.name] || (stays ? control.value : "");
  }
  writeDraft("file", (mainName = name));
  rememberReading();
}

function rememberReading() {
  if (mainName) writeDraft(`reading ${mainName}`, Object.fromEntries(reading.map((it) => [it.name, it.value])));
}

async function choose(input, files, isNew = false) {
  put(input, files);
  if (input === main) readAsBefore(files.length === 1 ? files[0].name : null);
  changed(input);
  if (isNew && files.length <= MOST_KEPT_AT_ONCE) await Promise.all(files.map(keepFile));
  await offer();
}

for (const input of inputs) input.addEventListener("change", () => choose(input, [...input.files], true));
for (const control of reading) control.addEventListener("input", rememberReading);
form.addEventListener("reset", () => {
  mainName = null;
  setTimeout(offer);
});

// A file dropped beside the mark would otherwise replace the page.
if (main) {
  const { classList } = main.closest(".drop");
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    classList.add("over");
  });
  document.addEventListener("dragleave", () => classList.remove("over"));
  document.addEventListener("drop", (event) => {
    classList.remove("over");
    if (event.target.matches("input[type=file]")) return;
    event.preventDefault();
    const files = [...event.dataTransfer.files];
    if (files.length) choose(main, main.multiple ? files : files.slice(0, 1), true);
  });
}

// The role of a column, chosen above it, becomes a line of the field "Columns".
document.addEventListener("change", ({ target }) => {
  const { column, role } = target.dataset;
  if (column === undefined) return;
  const field = byId("field-columns");
  const pairs = field.value.split("\n").map((line) => line.match(/^(.+?)=(.*)/)?.slice(1));
  const roles = new Map(pairs.filter((pair) => pair && pair[1] !== column));
  if (role) roles.set(role, "");
  if (target.value) roles.set(target.value, column);
  field.value = [...roles].map((pair) => pair.join("=")).join("\n");
  changed(field);
});

export async function restoreFile() {
  // An address that fills in the form has said what to analyse.
  const name = main && !location.search && readDraft("file");
  const file = name && (await keptFile(name));
  await (file && !main.files.length ? choose(main, [file]) : offer());
}
