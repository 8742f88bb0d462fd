// Typing IPA into fields marked data-ipa: from the palette, or as a backslash and Praat's code.

import { typeInto } from "./dom.js";

const palette = document.querySelector(".ipa");
const letters = new Map([...palette.querySelectorAll("button")].map((it) => [`\\${it.dataset.code}`, it.value]));
let last = null;

document.addEventListener("focusin", ({ target }) => {
  if ("ipa" in target.dataset) last = target;
});

palette.addEventListener("click", ({ target }) => {
  const letter = target.closest("button")?.value;
  if (letter) typeInto(last?.isConnected ? last : document.querySelector("[data-ipa]"), letter);
});

document.addEventListener("input", ({ target, inputType }) => {
  if (!("ipa" in target.dataset) || inputType !== "insertText") return;
  const end = target.selectionStart;
  const letter = letters.get(target.value.slice(Math.max(end - 3, 0), end));
  if (letter) typeInto(target, letter, end - 3, end);
});
