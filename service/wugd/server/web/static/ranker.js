// Reranking constraints, by dragging or by arrow keys, or else sliding their weights. The field
// `values` holds a number for each, in their order: a weight, or the height of its stratum.

import { button, byId, changed, make, say } from "./dom.js";

const ranker = byId("ranker");
const { values: field, framework } = ranker.closest("form").elements;
let names = [];
let values = [];
let dragged = null;

const isOrdinal = () => "ordinal" in framework.selectedOptions[0].dataset;

function publish() {
  field.value = values.join(",");
  changed(field);
}

// Lists of the constraints' positions, from the highest.
function strata() {
  const levels = [...new Set(values)].sort((a, b) => b - a);
  return levels.map((level) => [...values.keys()].filter((k) => values[k] === level));
}

function rank(ranking, focus) {
  const filled = ranking.filter((stratum) => stratum.length);
  filled.forEach((stratum, at) => stratum.forEach((k) => (values[k] = filled.length - at)));
  draw();
  byId(focus)?.focus({ preventScroll: true });
  say(filled.map((stratum) => stratum.map((k) => names[k]).join(", ")).join(" above "));
  publish();
}

// Into a stratum of its own, on the far side of another constraint's.
function move(k, past) {
  const ranking = strata();
  const order = ranking.flat();
  if (past === undefined || past === k) return;
  const at = ranking.findIndex((stratum) => stratum.includes(past)) + (order.indexOf(k) < order.indexOf(past));
  const others = ranking.map((stratum) => stratum.filter((other) => other !== k));
  others.splice(at, 0, [k]);
  rank(others, `constraint-${k}`);
}

function step(k, by) {
  const order = strata().flat();
  move(k, order[order.indexOf(k) + by]);
}

// Joins the strata of two neighbours, or parts the one that they share.
function toggle(before, k) {
  const ranking = strata();
  const at = ranking.findIndex((stratum) => stratum.includes(before));
  const [own, cut] = [ranking[at], ranking[at].indexOf(k)];
  if (cut < 0) ranking.splice(at, 2, [...own, ...ranking[at + 1]]);
  else ranking.splice(at, 1, own.slice(0, cut), own.slice(cut));
  rank(ranking, `joint-${k}`);
}

function chips() {
  const order = strata().flat();
  const list = make("div", { className: "ranking", role: "group", ariaLabel: "Ranking, from the highest" });
  for (const [at, k] of order.entries()) {
    if (at) {
      const before = order[at - 1];
      const isTied = values[before] === values[k];
      const joint = button(isTied ? "," : "≫", `Tie ${names[before]} with ${names[k]}`, () => toggle(before, k), "joint");
      list.append(Object.assign(joint, { id: `joint-${k}`, ariaPressed: isTied }));
    }
    const name = make("span", { id: `constraint-${k}`, tabIndex: 0, role: "button" }, names[k]);
    name.setAttribute("aria-describedby", "how-to-rank");
    name.onkeydown = (event) => {
      const by = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
      if (!by) return;
      event.preventDefault();
      step(k, by);
    };
    const [up, down] = [["‹", "Raise", -1], ["›", "Lower", 1]].map(([sign, verb, by]) =>
      Object.assign(button(sign, `${verb} ${names[k]}`, () => step(k, by)), { tabIndex: -1 }),
    );
    const chip = make("span", { className: "chip", draggable: true }, up, name, down);
    chip.dataset.constraint = k;
    list.append(chip);
  }
  const how = "Drag a constraint, or move it with the arrow keys. Press ≫ to tie two of them.";
  return [list, make("p", { className: "note", id: "how-to-rank" }, how)];
}

function sliders() {
  const max = Math.ceil(Math.max(10, ...values.map((value) => value * 1.5)));
  const min = Math.floor(Math.min(0, ...values.map((value) => value * 1.5)));
  const rows = names.map((name, k) => {
    const range = make("input", { type: "range", min, max, step: 0.1, ariaLabel: name });
    const number = make("input", { type: "number", step: "any", ariaLabel: `${name}, as a number` });
    range.value = values[k];
    number.value = Number(values[k].toPrecision(4));
    for (const [control, other] of [[range, number], [number, range]]) {
      control.dataset.still = "";
      control.oninput = () => {
        if (!Number.isFinite(control.valueAsNumber)) return;
        other.value = values[k] = control.valueAsNumber;
        publish();
      };
    }
    return make("div", {}, make("bdi", {}, name), range, number);
  });
  return [make("div", { className: "sliders", role: "group", ariaLabel: "Weights" }, ...rows)];
}

function draw() {
  ranker.replaceChildren(...(isOrdinal() ? chips() : sliders()));
}

// The headings of a tableau can be dragged too.
function offerHeadings() {
  for (const heading of document.querySelectorAll("#answer th.mark")) {
    const k = names.indexOf(heading.firstChild.textContent);
    if (k < 0 || !isOrdinal()) continue;
    heading.draggable = true;
    heading.dataset.constraint = k;
  }
}

const constraintAt = ({ target }) => target.closest?.("[data-constraint]")?.dataset.constraint;
document.addEventListener("dragstart", (event) => {
  dragged = constraintAt(event) ?? null;
  if (dragged !== null) event.dataTransfer.setData("text/plain", names[dragged]);
});
document.addEventListener("dragover", (event) => {
  if (dragged !== null && constraintAt(event)) event.preventDefault();
});
document.addEventListener("drop", (event) => {
  if (dragged === null || !constraintAt(event)) return;
  event.preventDefault();
  move(Number(dragged), Number(constraintAt(event)));
  dragged = null;
});
document.addEventListener("answered", offerHeadings);
framework.addEventListener("change", draw);

export function setConstraints(newNames, newValues) {
  [names, values] = [newNames, newValues];
  draw();
  offerHeadings();
}

const usual = JSON.parse(ranker.dataset.usual);
const asked = field.value.split(",").map(parseFloat).filter(Number.isFinite);
setConstraints(
  usual.map(([name]) => name),
  asked.length === usual.length ? asked : usual.map(([, value]) => value),
);
