// Every form works without this script. With it, an answer takes the place of one part of the page:
//   form[data-into=ID]  the element with that id is replaced by the answer's
//   form[data-live]     is sent as one types, but for fields marked data-still
//   form[data-leaves]   goes where its answer redirects, and stays, with its files, for a fault
//   select[data-opens]  sends its form once another option is chosen
//   [data-refresh=URL]  is fetched again, every data-every milliseconds or else soon
//   [data-address=URL]  is an answer with an address of its own, which the address bar then shows
//   [data-copies=TEXT]  is a button that copies that text
// An answer with the status 409 is a question. After a yes, the form is sent again.

import { byId, copy, make, say } from "./dom.js";
import { forgetAll } from "./storage.js";

const PAUSE = 250;
const pending = new Map();
const timers = new Map();
// The forms whose button has been pressed, until they are answered.
const busy = new Set();

function later(key, milliseconds, action) {
  clearTimeout(timers.get(key));
  timers.set(key, setTimeout(action, milliseconds));
}

function follow(element, tries = 0) {
  const { refresh, every } = element.dataset;
  if (!refresh) return;
  later(element.id, every ?? Math.min(150 * 1.3 ** tries, 2000), async () => {
    if (!document.hidden) await load(element.id, refresh, {}, tries + 1);
    else follow(element, tries);
  });
}

function localTimes(element) {
  for (const time of element.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}

function replace(old, fresh) {
  localTimes(fresh);
  // Leaving what has not changed keeps the reader's selection.
  if (fresh.isEqualNode(old)) return old;
  const focused = old.contains(document.activeElement) && document.activeElement.id;
  const scrolled = old.querySelector(".scroll")?.scrollLeft;
  old.replaceWith(fresh);
  fresh.querySelector(".scroll")?.scrollTo({ left: scrolled });
  if (focused) (byId(focused) ?? fresh).focus({ preventScroll: true });
  if (fresh.dataset.says !== old.dataset.says) say(fresh.dataset.says ?? "");
  if (fresh.dataset.address) showAddress(fresh.dataset.address);
  return fresh;
}

function trouble(id, ...words) {
  return make("div", { id, tabIndex: -1 }, make("p", { className: "error", role: "alert" }, ...words));
}

// Above the page. Without words, it removes the last notice.
export function notify(words) {
  byId("notice").replaceWith(words ? trouble("notice", words) : make("div", { id: "notice" }));
}

export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// The value of the button that says yes, or else nothing.
function ask(dialog) {
  dialog.removeAttribute("open");
  dialog.querySelector("form").method = "dialog";
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue))).finally(() =>
    dialog.remove(),
  );
}

// A later request for the same part drops an earlier one. `tries` counts refreshes.
// It gives "answered" if the part was replaced, and "leaving" if the page is.
async function load(id, url, { leaves, ...options }, tries = 0) {
  pending.get(id)?.abort();
  clearTimeout(timers.get(id));
  const request = new AbortController();
  pending.set(id, request);
  const old = byId(id);
  if (!tries) old.ariaBusy = "true";
  let response, fresh, page;
  try {
    response = await fetch(inSession(url), { ...options, signal: request.signal });
    if (leaves && response.redirected) {
      document.dispatchEvent(new Event("leaving"));
      location.assign(response.url);
      return "leaving";
    }
    page = parse(await response.text());
    const cause = page.querySelector(".error")?.textContent ?? `The server answered ${response.status}.`;
    fresh = (id !== "notice" && page.getElementById(id)) || trouble(id, cause);
  } catch {
    fresh = trouble(id, "The server cannot be reached, or the file has changed since it was chosen.");
  }
  if (request.signal.aborted) return;
  old.ariaBusy = null;
  if (response?.status === 409) {
    follow(old);
    const answer = await ask(page.getElementById("question"));
    if (!answer) return;
    options.body.set("confirmed", answer);
    return load(id, url, { leaves, ...options });
  }
  if (response?.status === 401) {
    // In another tab, so that nothing typed here is lost.
    const link = make("a", { href: document.querySelector(".brand").href, target: "_blank" }, "Sign in again");
    fresh = trouble(id, "Your session has ended. ", link, ", and then try once more.");
  }
  const mayPass = !response || [401, 429, 502, 503, 504].includes(response.status);
  if (tries && mayPass) {
    fresh = trouble(id, "The server does not answer, or your session has ended. Trying again…");
    Object.assign(fresh.dataset, old.dataset);
  }
  follow(replace(old, fresh), tries);
  document.dispatchEvent(new Event("answered"));
  return "answered";
}

export async function send(form, submitter) {
  clearTimeout(timers.get(form));
  const fields = new FormData(form, submitter);
  // A field named "method" or "action" hides the form's own property.
  const [method, action] = ["method", "action"].map((name) => form.getAttribute(name));
  const posting = { method: "POST", body: fields, leaves: "leaves" in form.dataset };
  if (method === "post") return load(form.dataset.into, action, posting);
  const url = `${action}?${new URLSearchParams(fields)}`;
  showAddress(url);
  return load(form.dataset.into, url, {});
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!form.dataset.into || submitter?.hasAttribute("formaction")) return;
  event.preventDefault();
  // A second click must not start a second job, or save a second version.
  if (busy.has(form)) return;
  busy.add(form);
  const outcome = await send(form, submitter);
  if (outcome !== "leaving") busy.delete(form);
  const answer = byId(form.dataset.into);
  if (outcome === "answered" && !("live" in form.dataset) && !form.querySelector("[aria-invalid]")) {
    answer.focus({ preventScroll: true });
    answer.scrollIntoView({ block: "start" });
  }
});
addEventListener("pageshow", () => busy.clear());

document.addEventListener("input", ({ target }) => {
  const form = target.closest("form[data-live]");
  if (!form || "still" in target.dataset) return;
  const attempt = () => (busy.has(form) ? later(form, PAUSE, attempt) : send(form));
  later(form, target.type === "hidden" ? 20 : PAUSE, attempt);
});

document.addEventListener("click", ({ target }) => {
  const { copies, type } = target.dataset ?? {};
  if (copies === undefined) return;
  const words = copy(copies, type) ? "Copied" : "This browser does not allow copying";
  say(words);
  target.dataset.done = words;
  later(target, 2000, () => delete target.dataset.done);
});

// Or the list would name one model above another's tableaux. Arrow keys pass over several.
for (const list of document.querySelectorAll("select[data-opens]")) {
  let isByKey = false;
  const open = () => list.selectedOptions[0].defaultSelected || list.form.submit();
  list.addEventListener("keydown", () => (isByKey = true));
  list.addEventListener("pointerdown", () => (isByKey = false));
  list.addEventListener("change", () => isByKey || open());
  list.addEventListener("blur", open);
}

byId("sign-out")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  await forgetAll();
  event.target.submit();
});

localTimes(document);
document.querySelectorAll("[data-refresh]").forEach((element) => follow(element));
