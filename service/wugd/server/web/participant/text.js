// Elements, and text that keeps its order among text of the other direction. Every text goes in as
// a text node, so none can become markup.

const RTL_SCRIPTS = ["Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm", "Rohg", "Mand", "Samr"];
const RTL = `[${RTL_SCRIPTS.map((script) => `\\p{sc=${script}}`).join("")}ـ]`;
const LETTERS = { rtl: new RegExp(`(?=\\p{L})${RTL}`, "gu"), ltr: new RegExp(`(?!${RTL})\\p{L}`, "gu") };

// In a frame, these private characters stand for the gap, and for the word by its direction.
const [GAP, WORD, RTL_WORD] = "\u{10fffb}\u{10fffc}\u{10fffd}";
const PLACEHOLDER = new RegExp(`([${GAP}${WORD}${RTL_WORD}])`, "u");
// IPA's marks of stress, length and tone have no direction, so at a word's edge they take the sentence's.
const MARKS = `ʰ-˿꜀-꜡²³¹⁰-⁹↗↘‿${WORD}${GAP}`;
const PART = `(?:(?!${RTL})[\\p{L}\\p{N}${MARKS}]\\p{M}*)+`;
const LTR_WORD = new RegExp(`(${PART}(?:[-.'’]${PART})*)`, "u");
const HAS_MARK = new RegExp(`[${MARKS}]`, "u");

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

export function directionOfLanguage(language) {
  try {
    return RTL_SCRIPTS.includes(new Intl.Locale(language).maximize().script) ? "rtl" : "ltr";
  } catch {
    return "ltr";
  }
}

const count = (text, direction) => text.match(LETTERS[direction])?.length ?? 0;

/** The experiment's, unless nearly all of the text runs the other way, as a translation does. */
function directionOf(text) {
  const other = document.dir === "rtl" ? "ltr" : "rtl";
  return count(text, other) > 5 * count(text, document.dir) ? other : document.dir;
}

/** An element with one paragraph. `fill` makes its children from each piece of the text. */
export function prose(tag, properties, text, fill = (piece) => piece) {
  const dir = directionOf(text);
  const pieces = (dir === "rtl" ? text.split(LTR_WORD) : [text]).map((piece, k) =>
    k % 2 && HAS_MARK.test(piece) ? element("bdi", { dir: "ltr" }, fill(piece)) : fill(piece),
  );
  return element(tag, { ...properties, dir }, element("span", {}, pieces));
}

export function paragraphs(text) {
  const parts = text.split(/\n\s*\n/).map((part) => part.trim());
  return parts.filter(Boolean).map((part) => prose("p", {}, part));
}

/** A frame, with its word in bold and its gaps. */
export function sentence(frame, input) {
  const escaped = input.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const alone = new RegExp(`(?<![\\p{L}\\p{M}])${escaped}(?![\\p{L}\\p{M}])`, "gu");
  const isRtl = count(input, "rtl") > 0;
  // With a clitic, or in a script without spaces, the word does not stand alone.
  const text = frame.replace(/_{3,}/g, GAP).replaceAll(frame.match(alone) ? alone : input, isRtl ? RTL_WORD : WORD);
  // Isolating an Arabic word in an Arabic sentence would part it from the letters that it joins.
  const needsIsolating = isRtl && directionOf(text) === "ltr";
  const fill = (piece) =>
    piece.split(PLACEHOLDER).map((part, k) => {
      if (k % 2 === 0) return part;
      if (part === GAP) return element("bdi", { className: "gap" });
      return element("strong", needsIsolating ? { dir: "rtl" } : {}, input);
    });
  return prose("p", { className: "frame" }, text, fill);
}
