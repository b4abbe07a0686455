// The panel that takes a path or a diagram in, and gives the position out as either, or as a picture.

import { paste } from "../model/actions.js";
import { boardOf, diagramOf, shownMoves } from "../model/state.js";
import { find, newsIn, onClick, part, scrollToBoard, write } from "./dom.js";
import { savePicture } from "./saving.js";
import { captionOf } from "./turn.js";
import { sentence } from "./words.js";

const NUMBER_PAIR = /\d\s*,\s*-?\d|\b\d ?\d/;
const NAMES_SWAP = "A diagram starts with first to move, so first and second swap names in it.";

/** @type {(store: Store, choices: Choices) => () => void} */
export function pathPanel(store, choices) {
  const field = find("path", HTMLTextAreaElement);
  const notation = find("notation", HTMLSelectElement);
  const showNotice = newsIn("path-message");
  /** @type {State | null} */
  let before = null;

  /** @param {Event} event */
  function load(event) {
    event.preventDefault();
    store.act(paste, field.value, notation.value);
  }

  /** @type {(text: string, remark?: string) => Promise<void>} */
  async function copy(text, remark = "") {
    field.value = text;
    try {
      await navigator.clipboard.writeText(field.value);
      sayOfPath(`Copied. ${remark}`.trim());
    } catch {
      // Browsers keep the clipboard from a page that another machine serves over plain HTTP.
      field.select();
      const done = document.execCommand("copy") ? "Copied" : "It is selected, for you to copy";
      sayOfPath(`${done}. ${remark}`.trim());
    }
  }

  function offerNotations() {
    if (choices.longest_side && NUMBER_PAIR.test(field.value)) part("pairs").hidden = false;
  }

  if (choices.longest_side) field.placeholder += ", or a diagram";
  part("path-form").addEventListener("submit", load);
  field.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && !event.shiftKey && load(event),
  );
  field.addEventListener("input", offerNotations);
  onClick("copy-path", () => copy(shownMoves(store.state.play).join(" ")));
  onClick("copy-diagram", () => {
    const { play } = store.state;
    void copy(diagramOf(boardOf(play)), play.shown % 2 ? NAMES_SWAP : "");
  });
  onClick("save-picture", () => savePicture(store.state.play.track.game, captionOf(store.state)));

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
    showNotice(notice);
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
