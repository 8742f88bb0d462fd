// The grammar editor: line numbers, the fault marked where it stands, and a draft that survives a reload.

const form = document.getElementById("grammar");
const area = form.elements.text;
const [gutter, backdrop] = form.querySelectorAll(".editor pre");
const [revert, opener] = ["revert", "open-file"].map((id) => document.getElementById(id));
const draft = `grammar ${form.elements.model.value}`;

// Where the fault is in the text. The server counts letters, and a string counts UTF-16 units.
function fault() {
  const { line, column, length } = document.getElementById("verdict")?.dataset ?? {};
  if (!line) return null;
  const lines = area.value.split("\n");
  const letters = [...(lines[line - 1] ?? "")];
  const before = [...lines.slice(0, line - 1), letters.slice(0, column - 1).join("")].join("\n");
  const faulty = letters.slice(column - 1, column - 1 + Number(length)).join("");
  return { line: Number(line), start: before.length, end: before.length + faulty.length };
}

function mark(text) {
  return Object.assign(document.createElement("mark"), { textContent: text });
}

function paint(found) {
  const numbers = area.value.split("\n").map((_, index) => `${index + 1}\n`);
  const at = found?.line ?? 0;
  const own = found ? [numbers.slice(0, at - 1).join(""), mark(numbers[at - 1] ?? "")] : [];
  gutter.replaceChildren(...own, numbers.slice(at).join(""));
  area.rows = Math.max(numbers.length + 1, 12);
  area.ariaInvalid = found ? "true" : null;
  const marked = found && mark(area.value.slice(found.start, found.end) || " ");
  backdrop.replaceChildren(...(found ? [area.value.slice(0, found.start), marked] : []));
  revert.hidden = area.value === area.defaultValue;
}

function write(text) {
  area.value = text;
  area.dispatchEvent(new Event("input", { bubbles: true }));
}

area.addEventListener("input", () => {
  paint(null);
  sessionStorage.setItem(draft, area.value);
});
area.addEventListener("scroll", () => (backdrop.style.translate = `${-area.scrollLeft}px`));
document.addEventListener("answered", () => paint(fault()));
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
revert.addEventListener("click", () => {
  write(area.defaultValue);
  area.focus();
});
opener.hidden = false;
opener.addEventListener("change", async ({ target }) => {
  if (target.files.length) write(await target.files[0].text());
  target.value = "";
});

paint(fault());
const kept = sessionStorage.getItem(draft);
if (kept !== null && kept !== area.value) write(kept);
