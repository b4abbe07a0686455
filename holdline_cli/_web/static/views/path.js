// The panel that takes a path or a diagram in, and gives the position out as either, or as a picture.

import { paste } from "../model/actions.js";
import { boardOf, diagramOf, shownMoves } from "../model/state.js";
import { find, onClick, part, scrollToBoard, write } from "./dom.js";
import { savePicture } from "./saving.js";
import { headline } from "./turn.js";
import { sentence } from "./words.js";

const NUMBER_PAIR = /\d\s*,\s*-?\d|\b\d ?\d/;

/** @type {(store: Store, choices: Choices) => () => void} */
export function pathPanel(store, choices) {
  const field = find("path", HTMLTextAreaElement);
  const notation = find("notation", HTMLSelectElement);
  /** @type {State | null} */
  let before = null;

  /** @param {Event} event */
  function load(event) {
    event.preventDefault();
    store.act(paste, field.value, notation.value);
  }

  /** @param {string} text */
  async function copy(text) {
    field.value = text;
    try {
      await navigator.clipboard.writeText(field.value);
      sayOfPath("Copied");
    } catch {
      // Browsers keep the clipboard from a page that another machine serves over plain HTTP.
      field.select();
      sayOfPath(document.execCommand("copy") ? "Copied" : "It is selected, for you to copy");
    }
  }

  function offerNotations() {
    if (choices.longest_side && NUMBER_PAIR.test(field.value)) part("pairs").hidden = false;
  }

  part("path-form").addEventListener("submit", load);
  field.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && !event.shiftKey && load(event),
  );
  field.addEventListener("input", offerNotations);
  onClick("copy-path", () => copy(shownMoves(store.state.play).join(" ")));
  onClick("copy-diagram", () => copy(diagramOf(boardOf(store.state.play))));
  onClick("save-picture", () => savePicture(store.state.play.track.game, headline(store.state)));

  return () => {
    const { state } = store;
    const notice = state.notice?.isOfPaste ? state.notice : null;
    const [text, textBefore] = [pathText(state), before && pathText(before)];
    const hasPasted = before?.loading?.cause === "paste" && before.play !== state.play;
    // What a person is typing outlasts the solver's move.
    const isTyping = document.activeElement === field && field.value !== textBefore;
    if (hasPasted || (text !== textBefore && !isTyping)) field.value = text;
    if (text !== textBefore || state.notice !== before?.notice)
      sayOfPath(notice?.text ?? "", notice?.kind === "error");
    if (hasPasted && !notice) scrollToBoard();
    if (notice && notice !== before?.notice)
      part("path-message").scrollIntoView({ block: "nearest" });
    if (state.fault) offerNotations();
    before = state;
  };
}

/** @param {State} state a damaged path is there to be put right */
const pathText = ({ fault, play }) => fault?.path ?? shownMoves(play).join(" ");

/** @type {(text: string, isError?: boolean) => void} */
function sayOfPath(text, isError = false) {
  write("path-message", sentence(text));
  part("path").setAttribute("aria-invalid", String(isError));
}
