// What the participant sees before and after the trials.

import { ask, group, labels, numbered, radio, show, textBox, typed } from "./forms.js";
import { directionOfLanguage, element, paragraphs, prose } from "./text.js";

export function setLanguage({ title, language, direction, labels: own }) {
  Object.assign(labels, own);
  if (title) document.title = title;
  document.documentElement.lang = language;
  document.dir = direction ?? directionOfLanguage(language);
}

const heading = () => prose("h1", {}, document.title);

export function notice(label, detail = "") {
  return show(paragraphs(labels[label]), paragraphs(detail));
}

export function consent(welcome) {
  return ask({ parts: [heading(), paragraphs(welcome.consent)], button: labels.agree });
}

/** Whether the one who has come is the one who stopped. */
export async function resumes() {
  const read = (_, submitter) => submitter;
  const pressed = await ask({ parts: [heading()], button: labels.resume, other: labels.restart, read });
  return pressed.matches(".onward");
}

export function recruiterId() {
  const parts = [heading(), group("question", labels.recruiter, textBox("id", labels.recruiter))];
  return ask({ parts, button: labels.next, read: (data) => typed(data, "id"), className: "recruiter" });
}

export async function screening({ screening: questions }) {
  if (!questions.length) return {};
  const parts = questions.map(({ question, options }, k) => {
    const choices = options.map((option, n) => radio(`q${k}`, n, numbered(option, n)));
    return group("question", question, options.length ? choices : textBox(`q${k}`, question));
  });
  const read = (data) => {
    const answers = questions.map(({ name, options }, k) => [
      name,
      options.length ? options[data.get(`q${k}`)] : typed(data, `q${k}`),
    ]);
    return answers.every(([, answer]) => answer) && Object.fromEntries(answers);
  };
  return ask({ parts: [heading(), parts], button: labels.next, read });
}

export async function instructions(welcome) {
  const text = paragraphs(welcome.instructions);
  if (text.length) await ask({ parts: [heading(), text], button: labels.start });
}

export function progress(done, total) {
  const bar = Object.assign(document.querySelector("progress"), { max: total, value: done });
  bar.hidden = done === total;
  bar.setAttribute("aria-label", `${done} / ${total}`);
}

/** With a button that calls `restart`, if that is given. */
export function ending({ message, code, redirect }, id, restart) {
  const fact = (className, label, value) =>
    element("p", { className }, prose("span", {}, label), element("bdi", {}, value));
  return show(
    heading(),
    paragraphs(message),
    code && fact("code", labels.code, code),
    redirect && prose("a", { className: "onward", href: redirect }, labels.leave),
    fact("id", labels.id, id),
    restart && prose("button", { className: "other", onclick: restart }, labels.restart),
  );
}
