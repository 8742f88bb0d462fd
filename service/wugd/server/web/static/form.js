// An analysis's form. It remembers its settings, says which folded ones are in use, and shows an
// error beside its field.

import { byId } from "./dom.js";
import { restoreFile } from "./files.js";
import { readDraft, writeDraft } from "./storage.js";

const form = byId("settings");
const draft = form.dataset.remembers && `settings ${form.dataset.remembers}`;
// A model is saved only under a name that was typed for this run.
const remembered = [...form.querySelectorAll(".field [name]:not([type=file], [name=save], [name=public], .reading *)")];
const valueOf = (control) => (control.type === "checkbox" ? control.checked : control.value);

function showInUse() {
  for (const fold of form.querySelectorAll("details")) {
    const used = [...fold.querySelectorAll(".field")].filter((it) => [...it.querySelectorAll("[name]")].some(valueOf));
    const labels = used.map((field) => field.dataset.label).join(", ");
    fold.querySelector(".in-use").textContent = labels && ` In use: ${labels}`;
  }
}

function clearError() {
  form.querySelector(".field .error")?.remove();
  form.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
}

form.addEventListener("input", () => {
  showInUse();
  if (draft) writeDraft(draft, Object.fromEntries(remembered.map((it) => [it.name, valueOf(it)])));
});
form.addEventListener("reset", () => {
  clearError();
  writeDraft(draft, null);
  setTimeout(showInUse);
});

document.addEventListener("answered", () => {
  clearError();
  const error = document.querySelector("#answer [data-field]");
  const field = error && form.querySelector(`[data-name="${error.dataset.field}"]`);
  if (!field) return;
  field.append(error.closest("[data-address]") ? error.cloneNode(true) : error);
  field.closest("details")?.setAttribute("open", "");
  const control = field.querySelector("[name]");
  control.ariaInvalid = "true";
  if (!("live" in form.dataset)) control.focus();
});

const kept = (draft && !location.search && readDraft(draft)) || {};
for (const control of remembered.filter((it) => it.name in kept)) {
  control[control.type === "checkbox" ? "checked" : "value"] = kept[control.name];
}
showInUse();
restoreFile();
