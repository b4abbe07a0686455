// The panel of values: who wins, and the legal moves, best first.

import { playMove, showValues } from "../model/actions.js";
import { searchOn } from "../model/inquiries.js";
import { awaitsSolver, boardOf } from "../model/state.js";
import { ButtonGroup, bringIntoSight, find, html, onClick, part, write } from "./dom.js";
import { linesInView } from "./marks.js";
import { capitalised, counted, markOf, outlookOf, progressOf } from "./words.js";

const MOST_ROWS = 120; // more than any position has moves, but for a large empty board

/** @type {(store: Store, preview: (move: string | null) => void) => () => void} */
export function valuesPanel(store, preview) {
  const [toggle, list] = [find("shows-values", HTMLInputElement), part("ranked")];
  const choose = (/** @type {string} */ move) => {
    store.act(playMove, move);
    bringIntoSight("board");
  };
  const ranked = new ButtonGroup("ranked", choose, preview);
  let listed = { subject: "", moves: /** @type {string[]} */ ([]) };
  let isPointedAt = false;
  toggle.addEventListener("change", () => store.act(showValues, toggle.checked));
  onClick("values-more", () => store.act(searchOn, "values"));
  list.addEventListener("pointerenter", () => (isPointedAt = true));
  list.addEventListener("pointerleave", () => {
    isPointedAt = false;
    showRows();
  });

  function showRows() {
    const { state } = store;
    const { query = "", answer = null } = state.inquiries.values ?? {};
    const values = new Map(answer?.moves.map((value) => [value.move, value]));
    const isCut = values.size > MOST_ROWS;
    const subject = `${query} ${isCut && state.selected}`;
    if (subject !== listed.subject) list.scrollTop = 0;
    // While a search fills in the values, the row under the pointer stays where it is.
    if (subject !== listed.subject || !isPointedAt || !listed.moves.length) {
      const inView = new Set(isCut ? linesInView(state).map(({ name }) => name) : values.keys());
      const moves = [...values.keys()].filter((move) => inView.has(move)).slice(0, MOST_ROWS);
      listed = { subject, moves };
    }
    ranked.show(listed.moves.flatMap((move) => values.get(move) ?? []).map(rowOf));
    const share = `${listed.moves.length} of ${counted(values.size, "move")} are listed`;
    write("values-cut", isCut ? `${share}. Choose a dot to list its lines.` : "");
  }

  return () => {
    const { state } = store;
    const { values } = state.inquiries;
    const board = boardOf(state.play);
    toggle.checked = state.showsValues;
    part("values").hidden = !state.showsValues;
    part("values-more").hidden = values?.progress !== "resting";
    list.hidden = !board.to_move;
    const waiting = awaitsSolver(state) ? "After the solver’s move…" : "…";
    write("verdict", values?.answer ? verdictOf(values.answer) : waiting);
    const all = counted(board.legal.length, "move");
    const count =
      values?.answer && values.open
        ? `${values.open.toLocaleString("en")} of ${all} unsettled. `
        : "";
    write("values-progress", values?.answer || values?.trouble ? count + progressOf(values) : "");
    write("values-key", keyFor(board));
    showRows();
  };
}

/** @param {Values} values */
function verdictOf({ winner, moves_left, lengths_due }) {
  if (!winner) return "Who wins is unsettled.";
  if (lengths_due) return `${capitalised(winner)} wins.`;
  if (moves_left === null) return `${capitalised(winner)} wins. Only the winner is proved.`;
  if (moves_left === 0) return `${capitalised(winner)} has won.`;
  return `${capitalised(winner)} wins in ${counted(moves_left, "move")}.`;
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
