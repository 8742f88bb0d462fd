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

// What a reload needs: the key of the join, the token, and a response that is on its way.
let kept = {};

function keep(fields) {
  kept = fields;
  try {
    localStorage.setItem(place, JSON.stringify(kept));
  } catch {
    // Where storage is forbidden, all works but resuming.
  }
}

function recall() {
  try {
    kept = JSON.parse(localStorage.getItem(place)) ?? {};
  } catch {
    kept = {};
  }
  const recruited = kept.parameter && link.searchParams.get(kept.parameter);
  if (link.searchParams.has("new") || (recruited && recruited !== kept.recruiter)) keep({});
  link.searchParams.delete("new");
  history.replaceState(null, "", link);
}

async function join() {
  const welcome = await api.get(`${experiment}/welcome`);
  screens = new Screens(welcome);
  await screens.consent();
  const screening = await screens.screening();
  const parameter = welcome.recruiter_id;
  const recruiter = (parameter && link.searchParams.get(parameter)) || undefined;
  const key = kept.key ?? crypto.getRandomValues(new Uint32Array(16)).join("-");
  keep({ key, parameter, recruiter });
  const fields = { consent: true, screening, recruiter_id: recruiter, idempotency_key: key };
  const own = await api.post(`${experiment}/participants`, fields);
  keep({ token: own.participant, parameter, recruiter });
  return own;
}

/** The receipt; or nothing, if another tab has answered that trial otherwise. */
async function send(response) {
  keep({ ...kept, response });
  const receipt = await api.post(`participants/${kept.token}/responses`, response).catch((error) => {
    if (error.status !== 422) throw error;
  });
  keep({ ...kept, response: undefined });
  return receipt;
}

/** Nothing, if the participant or the experiment has been deleted. */
async function resume() {
  try {
    if (kept.response) await send(kept.response);
    return await api.get(`participants/${kept.token}`);
  } catch (error) {
    if (error.status !== 404) throw error;
    keep({});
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
    if (waiting.length) soundsOf(waiting[0]);
    const receipt = await send(await screens.trial(trial, sounds));
    if (!receipt) return run(await api.get(`participants/${kept.token}`));
    if (receipt.next) waiting.push(receipt.next);
    ending = receipt.ending;
    done = total - receipt.remaining;
  }
  screens.progress(1, 1);
  screens.ending(ending, own.id);
  // A code has to be copied first.
  if (ending.redirect && !ending.code) setTimeout(() => location.replace(ending.redirect), REDIRECT_MS);
}

try {
  recall();
  const own = (kept.token && (await resume())) || (await join());
  screens = new Screens(own.welcome);
  await run(own);
} catch (error) {
  const isClosed = error instanceof Refusal && error.status === 404;
  showNotice(isClosed ? "This experiment is not open." : `Please reload the page. (${error.message})`);
}
