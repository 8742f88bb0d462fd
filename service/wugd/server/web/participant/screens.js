// What the participant sees. Every text goes in as a text node, so none can become markup.

const main = document.querySelector("main");
const RIGHT_TO_LEFT = ["Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm", "Rohg", "Mand", "Samr"];
// A second tap on one trial's button must not answer the next.
const BLANK_MS = 200;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

function paragraphs(text) {
  const parts = text.split(/\n\s*\n/).map((part) => part.trim());
  return parts.filter(Boolean).map((part) => element("p", { dir: "auto" }, part));
}

function show(...parts) {
  main.replaceChildren(...parts.flat().filter(Boolean));
  (main.querySelector(".trial [type=text]") ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
}

function radio(name, value, ...label) {
  const input = element("input", { type: "radio", name, value });
  return element("label", {}, input, element("span", {}, ...label));
}

function group(className, legend, ...parts) {
  const properties = typeof legend === "string" ? { dir: "auto" } : {};
  return element("fieldset", { className }, element("legend", properties, legend), ...parts);
}

function textBox(name, label) {
  const box = element("input", { type: "text", name, maxLength: 500 });
  // A phone would correct a wug to a real word.
  const off = { autocomplete: "off", autocorrect: "off", autocapitalize: "none" };
  for (const pair of Object.entries({ ...off, spellcheck: "false", "aria-label": label })) {
    box.setAttribute(...pair);
  }
  return box;
}

const typed = (data, name) => (data.get(name) ?? "").replace(/\p{Cc}/gu, " ").trim();

function scriptOf(language) {
  try {
    return new Intl.Locale(language).maximize().script;
  } catch {
    return undefined;
  }
}

export function showNotice(text) {
  show(paragraphs(text));
}

export class Screens {
  constructor(welcome) {
    this.welcome = welcome;
    this.labels = welcome.labels;
    document.title = welcome.title;
    document.documentElement.lang = welcome.language;
    document.dir =
      welcome.direction ?? (RIGHT_TO_LEFT.includes(scriptOf(welcome.language)) ? "rtl" : "ltr");
  }

  /** Show a form until `read` makes something of it, and resolve to that. */
  ask({ parts, button, read = () => true, className = "", prepare, other }) {
    const complaint = element("p", { className: "complaint" });
    complaint.setAttribute("role", "alert");
    const submit = button && element("button", { className: "onward" }, button);
    const second = other && element("button", { className: "other" }, other);
    const form = element("form", { className }, parts.flat(), complaint, submit, second);
    prepare?.(form);
    show(form);
    form.addEventListener("input", () => complaint.replaceChildren());
    return new Promise((resolve) => {
      form.addEventListener("submit", (event) => {
        event.preventDefault();
        const answer = read(new FormData(form), event.submitter);
        if (!answer) return complaint.replaceChildren(this.labels.incomplete);
        for (const control of form.elements) control.disabled = true;
        resolve(answer);
      });
    });
  }

  heading() {
    return element("h1", { dir: "auto" }, this.welcome.title);
  }

  consent() {
    const parts = [this.heading(), paragraphs(this.welcome.consent)];
    return this.ask({ parts, button: this.labels.agree });
  }

  /** Whether the one who has come is the one who stopped. */
  async resumes() {
    const { resume, restart } = this.labels;
    const read = (_, submitter) => submitter;
    const pressed = await this.ask({ parts: [this.heading()], button: resume, other: restart, read });
    return pressed.matches(".onward");
  }

  async screening() {
    const questions = this.welcome.screening;
    if (!questions.length) return {};
    const parts = questions.map(({ question, options }, k) => {
      const choices = options.map((text, n) => radio(`q${k}`, n, element("bdi", {}, text)));
      return group("question", question, options.length ? choices : textBox(`q${k}`, question));
    });
    const read = (data) => {
      const answers = questions.map(({ name, options }, k) => [
        name,
        options.length ? options[data.get(`q${k}`)] : typed(data, `q${k}`),
      ]);
      return answers.every(([, answer]) => answer) && Object.fromEntries(answers);
    };
    return this.ask({ parts: [this.heading(), parts], button: this.labels.next, read });
  }

  async instructions() {
    const text = paragraphs(this.welcome.instructions);
    if (text.length) await this.ask({ parts: [this.heading(), text], button: this.labels.start });
  }

  progress(done, total) {
    const bar = Object.assign(document.querySelector("progress"), { max: total, value: done });
    bar.hidden = done === total;
    bar.setAttribute("aria-label", `${done} / ${total}`);
  }

  /** Resolves to the response. `sounds` has an audio element for each recording's id. */
  async trial(trial, sounds) {
    main.replaceChildren();
    await new Promise((wake) => setTimeout(wake, BLANK_MS));
    if (trial.audio) await this.begin(sounds.get(trial.audio));
    const { task, options } = trial;
    const scale = task === "typed" ? undefined : this.welcome.ratings;
    const isOneTap = task === "choice" && !scale;
    const play = (id, label) => id && this.player(sounds, id, label);
    const optionPlayer = (option, k) =>
      Object.hasOwn(trial.option_audio, option) && play(trial.option_audio[option], `${k + 1}`);

    const parts = [stimulus(trial), play(trial.audio)];
    if (task === "typed") {
      parts.push(group("typed", this.labels.write, textBox("typed", this.labels.write)));
    } else if (task === "choice") {
      const rows = options.map((option, k) => {
        const label = [element("kbd", { ariaHidden: "true" }, `${k + 1}`), element("bdi", {}, option)];
        const control = isOneTap
          ? element("button", { name: "choice", value: k }, label)
          : radio("choice", k, label);
        return element("div", { className: "option" }, control, optionPlayer(option, k));
      });
      parts.push(group("options", this.labels.choose, rows));
    }
    if (scale) {
      const rows = options.map((option, k) =>
        ratingScale(scale, option, k, task === "rating" && optionPlayer(option, k)),
      );
      parts.push(group("ratings", this.labels.rate, rows));
    }

    const shown = performance.now();
    let chosen;
    const read = (data, submitter) => {
      const rated = options.map((option, k) => [option, Number(data.get(`rating${k}`))]);
      const ratings = rated.filter(([, rating]) => rating);
      const position = isOneTap ? submitter?.value : data.get("choice");
      const choice = task === "typed" ? typed(data, "typed") : options[position];
      const needsRatings = task === "rating" || scale?.required;
      if (needsRatings && ratings.length < options.length) return false;
      if (task !== "rating" && !choice) return false;
      const rt = Math.round((chosen ?? performance.now()) - shown);
      return { trial: trial.trial, choice, ratings: Object.fromEntries(ratings), rt };
    };
    const prepare = (form) =>
      form.addEventListener("change", ({ target }) => {
        if (target.name !== "choice") return;
        chosen = performance.now();
        for (const gap of form.querySelectorAll(".gap")) gap.textContent = options[target.value];
      });
    const button = !isOneTap && this.labels.next;
    const response = this.ask({ parts, button, read, prepare, className: "trial" });
    return response.finally(() => sounds.forEach((sound) => sound.pause()));
  }

  /** No trial is shown unheard, though a browser may want a touch before it plays. */
  async begin(sound) {
    const play = () => Object.assign(sound, { currentTime: 0 }).play();
    await play().catch(async (error) => {
      if (error.name !== "NotAllowedError") throw error;
      await this.ask({ parts: [], button: this.labels.play, className: "gate" });
      await play();
    });
  }

  player(sounds, id, number) {
    const ariaLabel = [this.labels.play, number].filter(Boolean).join(" ");
    const properties = { type: "button", className: "play", ariaLabel };
    const button = element("button", properties, !number && this.labels.play);
    button.addEventListener("click", () => {
      sounds.forEach((sound) => sound.pause());
      // Going on, or pressing another, cuts it short.
      Object.assign(sounds.get(id), { currentTime: 0 }).play().catch(() => {});
    });
    return button;
  }

  ending({ message, code, redirect }, id) {
    const fact = (className, label, value) =>
      element("p", { className }, label, element("bdi", {}, value));
    show(
      this.heading(),
      paragraphs(message),
      code && fact("code", this.labels.code, code),
      redirect && element("a", { className: "onward", href: redirect }, this.labels.leave),
      fact("id", this.labels.id, id),
    );
  }
}

function stimulus({ input, frame }) {
  if (frame === undefined) return element("p", { className: "word", dir: "auto" }, input);
  const word = input.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const words = frame.split(/(_{3,}|[\p{L}\p{M}]+)/u);
  // With a clitic, or in a script without spaces, the word does not stand alone.
  const cut = words.includes(input) ? words : frame.split(new RegExp(`(_{3,}|${word})`, "u"));
  const pieces = cut.map((piece) => {
    if (piece.startsWith("___")) return element("bdi", { className: "gap" });
    return piece === input ? element("strong", {}, piece) : piece;
  });
  return element("p", { className: "frame", dir: "auto" }, pieces);
}

function ratingScale({ scale, low, high }, option, k, player) {
  const steps = Array.from({ length: scale }, (_, n) => radio(`rating${k}`, n + 1, `${n + 1}`));
  const ends = [low, high].map((text) => element("bdi", {}, text));
  return group(
    "scale",
    [element("bdi", {}, option), player],
    element("div", { className: "steps" }, steps),
    element("div", { className: "ends" }, ends),
  );
}

// A digit picks a rating within a scale, and elsewhere an option. Enter goes on.
addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.repeat && key === "Enter") return event.preventDefault();
  if (event.repeat || event.ctrlKey || event.altKey || event.metaKey) return;
  if (key === "Enter" && !target.matches("button, a, input")) {
    main.querySelector(".onward")?.click();
  }
  // By place too, for keyboards whose top row has other characters.
  const digit = /^([1-9])$/.exec(key) ?? /^Digit([1-9])$/.exec(event.code);
  if (!digit || target.type === "text") return;
  const within = target.closest(".scale") ?? main.querySelector(".options, .scale");
  const control = within?.querySelectorAll("[name]")[digit[1] - 1];
  control?.focus();
  control?.click();
});
