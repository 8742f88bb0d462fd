// The grammar editor: line numbers, the fault marked where it stands, and a draft that lasts until
// it is saved or its writer signs out.

import { byId, changed, make } from "./dom.js";
import { readDraft, writeDraft } from "./storage.js";
import { notify } from "./workbench.js";

const form = byId("grammar");
const area = form.elements.text;
const [gutter, backdrop] = form.querySelectorAll(".editor pre");
const draft = `grammar ${form.elements.model.value}`;
// The texts that "Start again" and "Open a file" have replaced.
const replaced = [];

// Where the fault is in the text. The server counts letters, and a string counts UTF-16 units.
function fault() {
  const { line, column, length } = byId("verdict")?.dataset ?? {};
  if (!line) return null;
  const lines = area.value.split("\n");
  const letters = [...(lines[line - 1] ?? "")];
  const before = [...lines.slice(0, line - 1), letters.slice(0, column - 1).join("")].join("\n");
  const faulty = letters.slice(column - 1, column - 1 + Number(length)).join("");
  return { line: Number(line), start: before.length, end: before.length + faulty.length };
}

function paint(found) {
  const numbers = area.value.split("\n").map((_, index) => `${index + 1}\n`);
  const at = found?.line ?? 0;
  const own = found ? [numbers.slice(0, at - 1).join(""), make("mark", {}, numbers[at - 1] ?? "")] : [];
  gutter.replaceChildren(...own, numbers.slice(at).join(""));
  // With room for the completions under the last line.
  area.rows = Math.max(numbers.length + 6, 12);
  area.ariaInvalid = found ? "true" : null;
  const marked = found && make("mark", {}, area.value.slice(found.start, found.end) || " ");
  backdrop.replaceChildren(...(found ? [area.value.slice(0, found.start), marked] : []));
  byId("is-draft").hidden = byId("revert").hidden = area.value === area.defaultValue;
  byId("undo").hidden = !replaced.length;
  byId("draft").hidden = byId("revert").hidden && byId("undo").hidden;
}

function write(text) {
  area.value = text;
  changed(area);
}

function replace(text) {
  replaced.push(area.value);
  write(text);
  area.focus({ preventScroll: true });
}

area.addEventListener("input", () => {
  paint(null);
  writeDraft(draft, area.value === area.defaultValue ? null : area.value);
});
area.addEventListener("scroll", () => (backdrop.style.translate = `${-area.scrollLeft}px`));
document.addEventListener("answered", () => paint(fault()));
// The page is left only for the version that has been saved.
document.addEventListener("leaving", () => writeDraft(draft, null));
form.addEventListener("click", ({ target }) => {
  if (target.id !== "go") return;
  const { start, end } = fault();
  area.focus({ preventScroll: true });
  area.setSelectionRange(start, end);
  const marked = backdrop.querySelector("mark");
  area.scrollLeft = (marked?.offsetLeft ?? 0) - area.clientWidth / 2;
  gutter.querySelector("mark")?.scrollIntoView({ block: "center" });
});
// Enter would press the form's first button, which only checks.
form.elements.name.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  form.requestSubmit(form.elements.save);
});
byId("revert").addEventListener("click", () => replace(area.defaultValue));
byId("undo").addEventListener("click", () => {
  write(replaced.pop());
  area.focus({ preventScroll: true });
});
byId("open-file").hidden = false;
byId("open-file").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  try {
    replace(new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()));
    notify();
  } catch {
    notify(`${file.name} is not UTF-8, but perhaps Windows-1250 or Windows-1252. Save it as UTF-8, and open it again.`);
  }
  target.value = "";
});

paint(fault());
const kept = readDraft(draft);
if (kept !== null && kept !== area.value) write(kept);
