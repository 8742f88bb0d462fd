// A participant's way through an experiment. The token stays out of the page's address, and so out
// of the browser's history and of any link that is passed on.
//
// Whose record the page opens:
//   1. After a reload, the one that this tab had.
//   2. If the experiment collects a recruiter's id, that id's.
//   3. Otherwise a new one, unless the person says that the unfinished test here is theirs.

import { Refusal, api, whileWaiting } from "./network.js";
import * as screens from "./screens.js";
import { inBrowser, inTab, keep, keepEnded, keepInTab, whose } from "./storage.js";
import { askTrial } from "./trial.js";

const REDIRECT_MS = 1500;
const experiment = `experiments/${location.pathname.split("/").pop()}`;
const parameters = new URLSearchParams(location.search);

// Once the page has been left, no later reload says who has come either.
const markAsLeft = () => keepInTab({ ...inTab(), wasLeft: true });
if (performance.getEntriesByType("navigation")[0]?.type !== "reload") markAsLeft();
const isReload = !inTab().wasLeft;

let record = {};
const update = (changes) => keep((record = { ...record, ...changes }));

/** It ends the test, with the notice that has this label. */
class Notice extends Error {}

/** Nothing, in place of a refusal with this status. */
const ignoring = (status) => (error) => {
  if (error.status !== status) throw error;
};

/** The participation of the person who has come. */
async function enter() {
  const entry = await admission();
  const own = isReload && (await open(inTab()));
  if (own) return own;
  const last = whose(inTab()) && !inTab().hasEnded ? inTab() : inBrowser();
  // Whoever has come, the last person's unsent answer goes in first.
  const unfinished = await open({ ...last, wasLeft: true });
  const isOffered = unfinished && !entry.recruiter_id && !parameters.has("new");
  if (isOffered && (await screens.resumes())) return unfinished;
  keepInTab({});
  if (parameters.has("new")) {
    const link = new URL(location);
    link.searchParams.delete("new");
    history.replaceState(null, "", link);
  }
  return entry.recruiter_id ? enterRecruited(parameters.get(entry.recruiter_id)) : join(entry);
}

async function admission(recruiter_id) {
  const entry = await api.post(`${experiment}/admission`, { recruiter_id });
  screens.setLanguage(entry);
  return entry;
}

async function enterRecruited(given) {
  const entry = given && (await admission(given).catch(ignoring(422)));
  if (!entry) return enterRecruited(await screens.recruiterId());
  return (await open({ token: entry.participant })) || join(entry, given);
}

async function join({ state }, recruiter_id) {
  if (state !== "open") throw new Notice(state);
  const before = whose(inBrowser());
  const welcome = await api.get(`${experiment}/welcome`);
  await screens.consent(welcome);
  const screening = await screens.screening(welcome);
  // The link may have been opened twice, and the other tab have joined meanwhile.
  const latest = whose(inBrowser());
  if (latest && latest !== before && !recruiter_id && !parameters.has("new")) return enter();
  const idempotency_key = crypto.getRandomValues(new Uint32Array(16)).join("-");
  const own = await open({ joining: { consent: true, screening, recruiter_id, idempotency_key } });
  // It may have filled or closed while the consent form was being read.
  return own ?? join(await admission(), recruiter_id);
}

/** Send what a record has left unsent. Nothing, if it is empty or the service has no such record. */
async function open(kept) {
  record = kept;
  const { token, joining, response } = record;
  try {
    if (joining) {
      update({});
      const own = await api.post(`${experiment}/participants`, joining);
      update({ token: own.participant, joining: undefined });
      return own;
    }
    if (response) await send(response);
    return token && (await api.get(`participants/${token}`));
  } catch (error) {
    if (joining) keep({});
    ignoring(404)(error);
  }
}

/** The receipt; or the refusal, as when another tab has answered that trial otherwise. */
async function send(response) {
  update({ response });
  const receipt = await api.post(`participants/${record.token}/responses`, response).catch((error) => {
    if (error.status !== 422) throw error;
    return error;
  });
  update({ response: undefined });
  return receipt;
}

const recordings = new Map();

/** By id. They are fetched whole, so that a slow line is no part of the response time. */
async function soundsOf(trial) {
  const ids = [trial.audio, ...Object.values(trial.option_audio)].filter(Boolean);
  for (const id of ids.filter((id) => !recordings.has(id))) {
    recordings.set(id, api.download(`${experiment}/audio/${id}`).then(URL.createObjectURL));
  }
  return new Map(await Promise.all(ids.map(async (id) => [id, await recordings.get(id)])));
}

/** Resolves to the ending. */
async function run(own) {
  const waiting = own.trials.filter((trial) => !trial.answered);
  let { ending, total } = own;
  let done = own.trials.length - waiting.length;
  if (!ending && !done) await screens.instructions(own.welcome);
  while (!ending) {
    screens.progress(done, total);
    const trial = waiting.shift();
    const sounds = await whileWaiting(soundsOf(trial));
    if (waiting.length) soundsOf(waiting[0]).catch(() => {});
    const receipt = await send(await askTrial(trial, sounds, own.welcome.ratings));
    if (receipt.remaining !== total - done - 1) {
      // Another tab has answered too.
      const now = await api.get(`participants/${record.token}`);
      if (!now.trials[trial.trial - 1].answered) throw receipt;
      return run(now);
    }
    if (receipt.next) waiting.push(receipt.next);
    ending = receipt.ending;
    done += 1;
  }
  return ending;
}

async function takePart() {
  const own = await enter();
  // Opening the link again in the same tab can count as a reload, and may be the next person.
  const offersRestart = record.hasEnded && !parameters.get(own.welcome.recruiter_id);
  record = { token: own.participant };
  if (!own.ending) keep(record);
  const ending = await run(own).catch((error) => {
    throw error.status === 404 ? new Notice("deleted") : error;
  });
  screens.progress(1, 1);
  await screens.ending(ending, own.id, offersRestart && restart);
  keepEnded(record);
  // A code has to be copied first.
  if (ending.redirect && !ending.code && !offersRestart) {
    setTimeout(() => location.replace(ending.redirect), REDIRECT_MS);
  }
}

function restart() {
  keepInTab({});
  location.reload();
}

// The Back button can bring the page back as it was left, perhaps to another person.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  markAsLeft();
  location.reload();
});

takePart().catch((error) => {
  if (error instanceof Notice) return screens.notice(error.message);
  if (error instanceof Refusal && error.status === 404) return screens.notice("closed");
  if (error.name === "NotSupportedError") return screens.notice("unplayable");
  return screens.notice("failed", error.message);
});
