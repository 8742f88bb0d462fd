// Every form works without this script. With it, an answer takes the place of one part of the page:
//   form[data-into=ID]  the element with that id is replaced by the answer's
//   form[data-live]     is sent as one types, but for fields marked data-still
//   form[data-leaves]   goes where its answer redirects, and stays, with its files, for a fault
//   select[data-opens]  sends its form once another option is chosen
//   [data-refresh=URL]  is fetched again, every data-every milliseconds or else soon

const PAUSE = 250;
const pending = new Map();
const timers = new Map();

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
  if (focused) (document.getElementById(focused) ?? fresh).focus({ preventScroll: true });
  if (fresh.dataset.says !== old.dataset.says) {
    document.getElementById("status").textContent = fresh.dataset.says ?? "";
  }
  return fresh;
}

function trouble(id, words) {
  const element = Object.assign(document.createElement("div"), { id });
  element.append(Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: words }));
  return element;
}

// A later request for the same part drops an earlier one. `tries` counts refreshes.
async function load(id, url, { leaves, ...options }, tries = 0) {
  pending.get(id)?.abort();
  clearTimeout(timers.get(id));
  const request = new AbortController();
  pending.set(id, request);
  const old = document.getElementById(id);
  if (!tries) old.ariaBusy = "true";
  let response, fresh;
  try {
    response = await fetch(inSession(url), { ...options, signal: request.signal });
    if (leaves && response.redirected) {
      old.ariaBusy = null;
      return location.assign(response.url);
    }
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const cause = page.querySelector(".error")?.textContent ?? `The server answered ${response.status}.`;
    fresh = page.getElementById(id) ?? trouble(id, cause);
  } catch {
    fresh = trouble(id, "The server cannot be reached, or the file has changed since it was chosen.");
  }
  if (request.signal.aborted) return;
  old.ariaBusy = null;
  if (response?.status === 401) {
    // In another tab, so that nothing typed here is lost.
    fresh = trouble(id, "Your session has ended. ");
    const link = { href: document.querySelector(".brand").href, target: "_blank", textContent: "Sign in again" };
    fresh.firstChild.append(Object.assign(document.createElement("a"), link), ", and then try once more.");
  }
  const mayPass = !response || [401, 429, 502, 503, 504].includes(response.status);
  if (tries && mayPass) {
    fresh = trouble(id, "The server does not answer, or your session has ended. Trying again…");
    Object.assign(fresh.dataset, old.dataset);
  }
  follow(replace(old, fresh), tries);
  document.dispatchEvent(new Event("answered"));
}

async function send(form, submitter) {
  const fields = new FormData(form, submitter);
  const posting = { method: "POST", body: fields, leaves: "leaves" in form.dataset };
  if (form.method === "post") return load(form.dataset.into, form.action, posting);
  const url = `${form.action}?${new URLSearchParams(fields)}`;
  showAddress(url);
  return load(form.dataset.into, url, {});
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!form.dataset.into || submitter?.hasAttribute("formaction")) return;
  event.preventDefault();
  clearTimeout(timers.get(form));
  const isSlow = form.method === "post" && !("live" in form.dataset);
  // A second click must not start a second job.
  if (isSlow && document.getElementById(form.dataset.into).ariaBusy) return;
  await send(form, submitter);
  const answer = document.getElementById(form.dataset.into);
  if (isSlow && answer.hasAttribute("tabindex")) {
    answer.focus({ preventScroll: true });
    answer.scrollIntoView({ block: "start" });
  }
});

document.addEventListener("input", ({ target }) => {
  const form = target.closest("form[data-live]");
  if (form && !("still" in target.dataset)) later(form, PAUSE, () => send(form));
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

// A file dropped beside the mark would otherwise replace the page.
const drop = document.querySelector(".drop");
if (drop) {
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    drop.classList.add("over");
  });
  document.addEventListener("dragleave", () => drop.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    drop.classList.remove("over");
    if (event.target.matches("input[type=file]")) return;
    event.preventDefault();
    if (event.dataTransfer.files.length) drop.querySelector("input").files = event.dataTransfer.files;
  });
}

localTimes(document);
document.querySelectorAll("[data-refresh]").forEach((element) => follow(element));
