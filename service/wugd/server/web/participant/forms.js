// Showing one screen after another, and answering it by touch or by keyboard.

import { element, prose } from "./text.js";

const main = document.querySelector("main");
const QUIET_MS = 500;
const GROUPS = ".options, .scale, .question";

/** The page's own words. These few are needed before the experiment's have come. */
export const labels = {
  offline: "The connection is lost. Trying again…",
  waiting: "Waiting for the server…",
  closed: "This experiment is not open.",
  failed: "Something went wrong. Please reload the page.",
};

let lastInput = -Infinity;
for (const type of ["pointerdown", "pointerup", "keydown"]) {
  addEventListener(type, (event) => event.repeat || (lastInput = performance.now()), true);
}

/** Blank, until the last tap or key is long enough ago that the next is meant for what follows. */
export async function clear(atLeast = 0) {
  main.replaceChildren();
  const end = performance.now() + atLeast;
  for (let left; (left = Math.max(end, lastInput + QUIET_MS) - performance.now()) > 0; ) {
    await new Promise((wake) => setTimeout(wake, left));
  }
}

export async function show(...parts) {
  await clear();
  main.replaceChildren(...parts.flat().filter(Boolean));
  (main.querySelector(":is(.trial, .recruiter) [type=text]") ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** Show a form until `read` makes something of it, and resolve to that. */
export async function ask({ parts, button, read = () => true, className = "", onChange, other }) {
  const complaint = element("div", { className: "complaint" });
  complaint.setAttribute("role", "alert");
  const submit = button && prose("button", { className: "onward" }, button);
  const second = other && prose("button", { className: "other" }, other);
  const form = element("form", { className, onchange: onChange }, parts, complaint, submit, second);
  form.addEventListener("input", () => complaint.replaceChildren());
  await show(form);
  const shown = performance.now();
  return new Promise((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const answer = read(new FormData(form), event.submitter, shown);
      if (!answer) return complaint.replaceChildren(prose("p", {}, labels.incomplete));
      for (const control of form.elements) control.disabled = true;
      resolve(answer);
    });
  });
}

export function radio(name, value, ...label) {
  const input = element("input", { type: "radio", name, value });
  return element("label", {}, input, element("span", {}, ...label));
}

/** The label of the option at position `k`, with the digit that picks it. */
export function numbered(option, k) {
  return [element("kbd", { ariaHidden: "true" }, `${k + 1}`), element("bdi", {}, option)];
}

export function group(className, legend, ...parts) {
  const heading = typeof legend === "string" ? prose("legend", {}, legend) : element("legend", {}, legend);
  return element("fieldset", { className }, heading, ...parts);
}

export function textBox(name, label) {
  const box = element("input", { type: "text", name, maxLength: 500, dir: "auto" });
  // A phone would correct a wug to a real word.
  const off = { autocomplete: "off", autocorrect: "off", autocapitalize: "none" };
  for (const pair of Object.entries({ ...off, spellcheck: "false", "aria-label": label })) {
    box.setAttribute(...pair);
  }
  return box;
}

export const typed = (data, name) => (data.get(name) ?? "").replace(/\p{Cc}/gu, " ").trim();

const controlsOf = (group) => group?.querySelectorAll("[name]:not([type=text])") ?? [];

/** The digit that was typed last, and its group: the next digit may make a longer number of it. */
let last;

function typeDigit(digit, target) {
  const isSecond = last?.group.isConnected && controlsOf(last.group)[10 * last.number + digit - 1];
  if (!isSecond && target.type === "text") return false;
  const group = isSecond ? last.group : (target.closest(GROUPS) ?? main.querySelector(GROUPS));
  const number = isSecond ? 10 * last.number + digit : digit;
  const control = controlsOf(group)[number - 1];
  if (!control) return false;
  last = { group, number };
  control.focus();
  // A button answers at once, so where there is an option 10, option 1 waits for Enter.
  if (control.type === "radio" || !controlsOf(group)[10 * number - 1]) control.click();
  // A choice keeps the focus, so that another digit corrects it rather than giving a rating.
  if (!group.matches(".options")) group.nextElementSibling?.querySelector("input")?.focus();
  return true;
}

// A number picks an option or a rating, and Enter goes on.
addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.repeat && key === "Enter") return event.preventDefault();
  if (event.repeat || event.ctrlKey || event.altKey || event.metaKey || key === "Shift") return;
  if (key === "Enter" && !target.matches("button, a, input")) main.querySelector(".onward")?.click();
  // By place too, for keyboards whose top row has other characters.
  const digit = /^(\d)$/.exec(key) ?? /^Digit(\d)$/.exec(event.code);
  if (digit && typeDigit(Number(digit[1]), target)) event.preventDefault();
  else last = undefined;
});
addEventListener("pointerdown", () => (last = undefined));
