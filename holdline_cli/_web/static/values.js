// The panel of values: who wins, and every legal move, best first.

import { ButtonGroup, find, html, part, write } from "./dom.js";
import { counted, markOf, outlookOf, progressOf, verdict } from "./words.js";

/**
 * @param {import("./game.js").Game} game
 * @param {(move: string | null) => void} preview
 */
export function valuesPanel(game, preview) {
  const toggle = find("shows-values", HTMLInputElement);
  const ranked = new ButtonGroup("ranked", (move) => game.play(move), preview);
  toggle.addEventListener("change", () => game.change({ showsValues: toggle.checked }));
  part("values-more").addEventListener("click", () => game.values.carryOn());

  return () => {
    const { answer, progress } = game.values;
    toggle.checked = game.showsValues;
    part("values").hidden = !game.showsValues;
    part("values-more").hidden = progress !== "resting";
    // The legal moves are known before their values are.
    const moves =
      answer?.moves ??
      game.board.legal.map(({ name }) => ({ move: name, result: null, moves_left: null }));
    const open = moves.filter(({ result }) => !result).length;
    const count = answer && open ? `${open} of ${counted(moves.length, "move")} unsettled. ` : "";
    write(
      "verdict",
      answer ? verdict(answer) : game.awaitsSolver ? "After the solver’s move…" : "…",
    );
    write(
      "values-progress",
      answer || progress === "failed" ? count + progressOf(game.values) : "",
    );
    write("values-key", keyFor(game.board));
    ranked.show(game.showsValues ? moves.map(rowOf) : []);
  };
}

/** @param {MoveValue} value */
function rowOf(value) {
  const mark = html("span", { class: `mark ${value.result ?? "unsettled"}` }, markOf(value));
  return {
    key: value.move,
    label: `${markOf(value)} ${value.move} ${outlookOf(value)}`,
    children: [
      mark,
      " ",
      html("b", {}, value.move),
      " ",
      html("span", { class: "quiet" }, outlookOf(value)),
    ],
  };
}

/** @param {Board} board */
function keyFor({ ends, to_move }) {
  if (!to_move) return "";
  const key = `W wins and L loses for ${to_move}, with the moves left after it if they are known.`;
  return ends.length ? key : `${key} W×2 is a dot with two winning lines: choose it to see them.`;
}
