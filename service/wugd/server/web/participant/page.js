// A participant's way through an experiment. The token stays out of the page's address, and so out
// of the browser's history and of any link that is passed on.

import { connect, Refusal } from "./network.js";
import { Screens, showNotice } from "./screens.js";

const REDIRECT_MS = 1500;
const experiment = `experiments/${location.pathname.split("/").pop()}`;
const link = new URL(location);
const place = `wugd ${location.pathname}`;

let screens;
const api = connect((isDown) => {
  const text = screens?.labels.offline ?? "The connection is lost. Trying again…";
  document.getElementById("offline").textContent = isDown ? text : "";
});

// What a reload needs: the token, and a join or a response that is on its way. Each tab keeps its
// own, so that two people's answers never mix, and the browser keeps the latest for a new tab.
let kept = {};

function keep(fields, storages = ["sessionStorage", "localStorage"]) {
  kept = fields;
  try {
    for (const storage of storages) window[storage].setItem(place, JSON.stringify(kept));
  } catch {
    // Where storage is forbidden, all works but resuming.
  }
}

function recall(storage) {
  try {
    return JSON.parse(window[storage].getItem(place));
  } catch {
    return null;
  }
}

const whose = (fields) => fields?.token ?? fields?.joining?.idempotency_key;

/** Go on as the participant that is kept, if that is who has come; or else join. */
async function enter(fields, isOwn) {
  kept = fields ?? {};
  const own = await resume();
  const recruited = kept.parameter && link.searchParams.get(kept.parameter);
  let isSame = own && !link.searchParams.has("new") && (!recruited || recruited === kept.recruiter);
  if (isSame && !isOwn && !recruited && !own.ending) {
    // On a shared computer, this may be the next person.
    screens = new Screens(own.welcome);
    isSame = await screens.resumes();
  }
  if (whose(fields)) keep(isSame ? kept : {}, ["sessionStorage"]);
  link.searchParams.delete("new");
  history.replaceState(null, "", link);
  return isSame ? own : join();
}

async function join() {
  const before = whose(recall("localStorage"));
  const welcome = await api.get(`${experiment}/welcome`);
  screens = new Screens(welcome);
  await screens.consent();
  const screening = await screens.screening();
  const latest = recall("localStorage");
  const parameter = welcome.recruiter_id;
  const recruiter = (parameter && link.searchParams.get(parameter)) || undefined;
  // The link may have been opened twice, and the other tab have joined meanwhile.
  if (whose(latest) !== before && latest?.recruiter === recruiter) return enter(latest, false);
  const key = crypto.getRandomValues(new Uint32Array(16)).join("-");
  const joining = { consent: true, screening, recruiter_id: recruiter, idempotency_key: key };
  keep({ joining, parameter, recruiter });
  return sendJoining();
}

async function sendJoining() {
  const { joining, ...rest } = kept;
  const own = await api.post(`${experiment}/participants`, joining).catch((error) => {
    keep({});
    throw error;
  });
  keep({ ...rest, token: own.participant });
  return own;
}

/** The receipt; or the refusal, as when another tab has answered that trial otherwise. */
async function send(response) {
  keep({ ...kept, response });
  const receipt = await api.post(`participants/${kept.token}/responses`, response).catch((error) => {
    if (error.status !== 422) throw error;
    return error;
  });
  keep({ ...kept, response: undefined });
  return receipt;
}

/** Nothing, if no participant is kept, or they or the experiment have been deleted. */
async function resume() {
  try {
    if (kept.joining) return await sendJoining();
    if (kept.response) await send(kept.response);
    return kept.token && (await api.get(`participants/${kept.token}`));
  } catch (error) {
    if (error.status !== 404) throw error;
  }
}

const recordings = new Map();

/** Fetched whole, so that a slow line is no part of the response time. */
async function soundsOf(trial) {
  const ids = [trial.audio, ...Object.values(trial.option_audio)].filter(Boolean);
  for (const id of ids.filter((id) => !recordings.has(id))) {
    const file = api.download(`${experiment}/audio/${id}`);
    recordings.set(id, file.then((blob) => new Audio(URL.createObjectURL(blob))));
  }
  return new Map(await Promise.all(ids.map(async (id) => [id, await recordings.get(id)])));
}

async function run(own) {
  const waiting = own.trials.filter((trial) => !trial.answered);
  let { ending, total } = own;
  let done = own.trials.length - waiting.length;
  if (!ending && !done) await screens.instructions();
  while (!ending) {
    screens.progress(done, total);
    const trial = waiting.shift();
    const sounds = await soundsOf(trial);
    if (waiting.length) soundsOf(waiting[0]).catch(() => {});
    const receipt = await send(await screens.trial(trial, sounds));
    if (receipt.remaining !== total - done - 1) {
      // Another tab has answered too.
      const now = await api.get(`participants/${kept.token}`);
      if (!now.trials[trial.trial - 1].answered) throw receipt;
      return run(now);
    }
    if (receipt.next) waiting.push(receipt.next);
    ending = receipt.ending;
    done += 1;
  }
  screens.progress(1, 1);
  screens.ending(ending, own.id);
  // A code has to be copied first.
  if (ending.redirect && !ending.code) setTimeout(() => location.replace(ending.redirect), REDIRECT_MS);
}

try {
  const inTab = recall("sessionStorage");
  const own = await enter(inTab ?? recall("localStorage"), Boolean(inTab));
  screens = new Screens(own.welcome);
  await run(own);
} catch (error) {
  showNotice(noticeFor(error));
}

function noticeFor(error) {
  if (error instanceof Refusal && error.status === 404) return "This experiment is not open.";
  if (error.name === "NotSupportedError") return screens.labels.unplayable;
  return `Please reload the page. (${error.message})`;
}
