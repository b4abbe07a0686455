// The panel that takes a path in, and gives it out as text or as a picture.

import { find, part, write } from "./dom.js";
import { savePicture } from "./saving.js";
import { Setback, boardFor, queryFor } from "./server.js";
import { headline, sentence } from "./words.js";

const NUMBER_PAIR = /\d\s*,\s*-?\d|\b\d ?\d/;

/** @param {import("./game.js").Game} game */
export function pathPanel(game) {
  const form = find("path-form", HTMLFormElement);
  const field = find("path", HTMLTextAreaElement);
  const notation = find("notation", HTMLSelectElement);
  /** @type {Board | null} */
  let shown = null;

  /** @type {(text: string, isError?: boolean) => void} */
  const say = (text, isError = false) => {
    write("path-message", sentence(text));
    field.setAttribute("aria-invalid", String(isError));
  };

  async function load() {
    const query = queryFor(game.board.game, field.value);
    if (notation.value) query.set("notation", notation.value);
    try {
      const board = await boardFor(query);
      await game.takeUp(board);
      field.value = board.path;
      say(board.caveat ?? "");
      if (!board.caveat) part("board").scrollIntoView({ block: "nearest" });
    } catch (error) {
      if (!(error instanceof Setback)) throw error;
      say(error.message, true);
    }
  }

  async function copy() {
    try {
      await navigator.clipboard.writeText(game.board.path);
      say("Copied");
    } catch {
      // Browsers keep the clipboard from a page that another machine serves over plain HTTP.
      field.value = game.board.path;
      field.select();
      say(document.execCommand("copy") ? "Copied" : "The path is selected, for you to copy");
    }
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void load();
  });
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    form.requestSubmit();
  });
  field.addEventListener("input", () => (part("pairs").hidden &&= !NUMBER_PAIR.test(field.value)));
  part("copy-path").addEventListener("click", copy);
  part("save-picture").addEventListener("click", () =>
    savePicture(game.board.game, headline(game)),
  );

  return () => {
    if (shown === game.board) return;
    // What a person is typing outlasts the solver's move.
    const isTyping = document.activeElement === field && field.value !== shown?.path;
    shown = game.board;
    if (!isTyping) field.value = shown.path;
    say("");
  };
}
