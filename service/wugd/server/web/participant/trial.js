// One trial: its word or sentence, its recordings, and the ways to answer it.

import { ask, clear, group, labels, numbered, radio, textBox, typed } from "./forms.js";
import { element, prose, sentence } from "./text.js";

// Or two trials that look alike would seem to be one.
const BLANK_MS = 200;

// Safari wants a tap for each new audio element, so one plays all the recordings. Loading it
// during a tap is enough to let it play later.
const speaker = new Audio();
addEventListener("submit", () => speaker.load(), { once: true, capture: true });

const play = (src) => Object.assign(speaker, { src }).play();

/** No trial is shown unheard, though a browser may want a tap before it plays. */
async function playFirst(sound) {
  await play(sound).catch(async (error) => {
    if (error.name !== "NotAllowedError") throw error;
    await ask({ parts: [], button: labels.play, className: "gate" });
    // The tap has given permission, but the sound has to start with the trial.
    await play(sound);
    speaker.pause();
    await clear();
    await play(sound);
  });
}

function player(sound, number) {
  const ariaLabel = [labels.play, number].filter(Boolean).join(" ");
  // Going on, or pressing another, cuts it short.
  const onclick = () => play(sound).catch(() => {});
  return element("button", { type: "button", className: "play", ariaLabel, onclick }, !number && labels.play);
}

function ratingScale({ scale, low, high }, option, k, player) {
  const steps = Array.from({ length: scale }, (_, n) => radio(`rating${k}`, n + 1, `${n + 1}`));
  const ends = [low, high].map((text) => prose("bdi", {}, text));
  return group(
    "scale",
    [element("bdi", {}, option), player],
    element("div", { className: "steps" }, steps),
    element("div", { className: "ends" }, ends),
  );
}

/** Resolves to the response. `sounds` has an address for each recording's id. */
export async function askTrial(trial, sounds, ratings) {
  await clear(BLANK_MS);
  if (trial.audio) await playFirst(sounds.get(trial.audio));
  const { task, input, frame, options } = trial;
  const scale = task === "typed" ? undefined : ratings;
  const isOneTap = task === "choice" && !scale;
  const optionPlayer = (option, k) =>
    Object.hasOwn(trial.option_audio, option) && player(sounds.get(trial.option_audio[option]), `${k + 1}`);

  const parts = [
    frame === undefined ? element("p", { className: "word", dir: "auto" }, input) : sentence(frame, input),
    trial.audio && player(sounds.get(trial.audio)),
  ];
  if (task === "typed") {
    parts.push(group("typed", labels.write, textBox("typed", labels.write)));
  } else if (task === "choice") {
    const rows = options.map((option, k) => {
      const control = isOneTap
        ? element("button", { name: "choice", value: k }, numbered(option, k))
        : radio("choice", k, numbered(option, k));
      return element("div", { className: "option" }, control, optionPlayer(option, k));
    });
    parts.push(group("options", labels.choose, rows));
  }
  if (scale) {
    const rows = options.map((option, k) =>
      ratingScale(scale, option, k, task === "rating" && optionPlayer(option, k)),
    );
    parts.push(group("ratings", labels.rate, rows));
  }

  let chosen;
  const onChange = ({ target }) => {
    if (target.name !== "choice") return;
    chosen = performance.now();
    for (const gap of target.form.querySelectorAll(".gap")) gap.textContent = options[target.value];
  };
  const read = (data, submitter, shown) => {
    const rated = options.map((option, k) => [option, Number(data.get(`rating${k}`))]);
    const given = rated.filter(([, rating]) => rating);
    const position = isOneTap ? submitter?.value : data.get("choice");
    const choice = task === "typed" ? typed(data, "typed") : options[position];
    const needsRatings = task === "rating" || scale?.required;
    if (needsRatings && given.length < options.length) return false;
    if (task !== "rating" && !choice) return false;
    const rt = Math.round((chosen ?? performance.now()) - shown);
    return { trial: trial.trial, choice, ratings: Object.fromEntries(given), rt };
  };
  const response = await ask({ parts, button: !isOneTap && labels.next, read, onChange, className: "trial" });
  speaker.pause();
  return response;
}
