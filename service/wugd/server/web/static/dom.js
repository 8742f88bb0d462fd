// Small helpers for the workbench's scripts.

export const byId = (id) => document.getElementById(id);

// Children that are strings stay text.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function button(text, ariaLabel, onclick, className = "") {
  return make("button", { type: "button", ariaLabel, onclick, className }, text);
}

// For screen readers.
export function say(words) {
  byId("status").textContent = words;
}

export function changed(control) {
  control.dispatchEvent(new Event("input", { bubbles: true }));
}

// Unlike setting the value, this can be undone by the usual keys.
export function typeInto(control, text, start = control.selectionStart, end = control.selectionEnd) {
  control.focus();
  control.setSelectionRange(start, end);
  if (document.execCommand("insertText", false, text)) return;
  control.setRangeText(text, start, end, "end");
  changed(control);
}

// navigator.clipboard exists only over HTTPS, and a class's server may have none.
export function copy(text, type) {
  const fill = (event) => {
    event.preventDefault();
    event.clipboardData.setData("text/plain", type ? asCells(text) : text);
    if (type) event.clipboardData.setData(type, text);
  };
  document.addEventListener("copy", fill);
  const isDone = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return isDone;
}

function asCells(html) {
  const tables = html.slice(html.indexOf("<table"));
  const rows = new DOMParser().parseFromString(tables, "text/html").querySelectorAll("tr");
  return [...rows].map((row) => [...row.cells].map((cell) => cell.textContent).join("\t")).join("\n");
}
