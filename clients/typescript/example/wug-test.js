// A forced-choice wug test. wugd deals out the trials and stores each choice; jsPsych shows them.
import { Client } from "../dist/index.js";

const { server, experiment } = document.body.dataset;
const wugd = new Client(server, { timeoutMs: 20_000 });
const jsPsych = initJsPsych();

/** jsPsych takes markup, and an experiment's words are text. */
const html = (tag, textContent, className = "") =>
  Object.assign(document.createElement(tag), { textContent, className }).outerHTML;

const screen = (text, choices, on_finish = () => {}) => ({
  type: jsPsychHtmlButtonResponse,
  stimulus: () => html("p", text()),
  choices,
  button_html: (choice) => html("button", choice, "jspsych-btn"),
  on_finish,
});

function tell(text) {
  (jsPsych.getDisplayElement() ?? document.body).innerHTML = html("p", text);
}

/** The client gives up after seconds, but a participant's line may be down for minutes. */
async function patiently(call, notice) {
  for (;;) {
    try {
      return await call();
    } catch (error) {
      if (!["unavailable", "rate_limited", "deadline_exceeded"].includes(error.code)) throw error;
      tell(notice);
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}

async function run() {
  const { title, language, consent, instructions, labels } = await wugd.showWelcome(experiment);
  document.title = title;
  document.documentElement.lang = language;
  let participant, trials, ending;

  async function join() {
    // With the same key, a reload or a lost reply gives the same participant.
    const key = (sessionStorage[`wugd ${experiment}`] ??= crypto.randomUUID());
    const request = { consent: true, idempotency_key: key };
    const joined = await patiently(() => wugd.joinExperiment(experiment, request), labels.offline);
    ({ participant, ending } = joined);
    trials = joined.trials.filter((trial) => !trial.answered);
  }

  async function respond({ response, rt }) {
    const { trial, options } = trials.shift();
    const request = { trial, choice: options[response], rt };
    const receipt = await patiently(() => wugd.respond(participant, request), labels.offline);
    // An adaptive experiment chooses each trial in turn.
    if (receipt.next) trials = [receipt.next];
    ending = receipt.ending;
  }

  const hasTrials = () => trials.length > 0;
  await jsPsych.run([
    screen(() => consent, [labels.agree], join),
    screen(() => instructions, [labels.start]),
    {
      timeline: [screen(() => trials[0].frame ?? trials[0].input, () => trials[0].options, respond)],
      conditional_function: hasTrials,
      loop_function: hasTrials,
    },
  ]);
  tell([ending.message, ending.code].join(" "));
  if (ending.redirect) location.assign(ending.redirect);
}

run().catch((error) => tell(error.message));
