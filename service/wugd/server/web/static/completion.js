// Completes the names of constraints, classes and features in the grammar editor.

import { byId, make, say, typeInto } from "./dom.js";

const MOST = 6;
const area = byId("grammar").elements.text;
const list = make("ul", { id: "completions", role: "listbox", ariaLabel: "Completions", hidden: true });
const standard = [...document.querySelectorAll("#standard code")].map((it) => it.textContent.replace(/\[.*/, "["));
let own = [];
let offered = [];
let chosen = 0;
let start = 0;

// A text with a fault has no names, so those of the last sound one stay.
function learn() {
  const { terms } = byId("answer").dataset;
  if (terms) own = JSON.parse(terms).map((term) => term.replace(/^\[[-+](.*)]$/, "$1"));
}

function show() {
  list.hidden = !offered.length;
  const items = offered.map((name, at) =>
    make("li", { id: `completion-${at}`, role: "option", ariaSelected: at === chosen }, name),
  );
  list.replaceChildren(...items);
  if (offered.length) say(`Tab completes ${offered[chosen]}`);
}

function close() {
  offered = [];
  show();
}

function accept(name) {
  typeInto(area, name, start);
  close();
}

area.addEventListener("input", ({ inputType }) => {
  const lines = area.value.slice(0, area.selectionStart).split("\n");
  const line = lines.at(-1);
  const typed = line.slice(-60).match(/\*?\p{L}[\p{L}\d]*$/u)?.[0] ?? "";
  if (inputType !== "insertText" || typed.length < 2 || line.trimStart().startsWith("#")) return close();
  const names = [...new Set([...own, ...standard])];
  const matches = (part) => names.filter((name) => name.toLowerCase().startsWith(part.toLowerCase()));
  // A star may begin a rule, and not a name.
  const part = matches(typed).length ? typed : typed.replace("*", "");
  const caseFirst = (a, b) => b.startsWith(part) - a.startsWith(part);
  offered = names.includes(part) ? [] : matches(part).sort(caseFirst).slice(0, MOST);
  [chosen, start] = [0, area.selectionStart - part.length];
  list.style.setProperty("--row", lines.length);
  list.style.setProperty("--column", line.length - part.length);
  list.style.setProperty("--scrolled", `${area.scrollLeft}px`);
  show();
});

area.addEventListener("keydown", (event) => {
  if (!offered.length) return;
  const by = { ArrowDown: 1, ArrowUp: offered.length - 1 }[event.key];
  if (by) {
    chosen = (chosen + by) % offered.length;
    show();
  } else if (event.key === "Tab" && !event.shiftKey) {
    accept(offered[chosen]);
  } else {
    return close();
  }
  event.preventDefault();
});

list.addEventListener("mousedown", (event) => {
  event.preventDefault();
  if (event.target.role === "option") accept(event.target.textContent);
});
area.addEventListener("blur", close);
area.addEventListener("click", close);
document.addEventListener("answered", learn);
area.after(list);
learn();
