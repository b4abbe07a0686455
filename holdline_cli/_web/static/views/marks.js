// What the board shows besides the path: where a line can go, values, and a blunder.

import { blunderInView, boardOf } from "../model/state.js";
import { counted, markOf, outlookOf } from "./words.js";

/**
 * A label on a dot, a line that leads to the dot, or both.
 * @typedef {{from: string | null, at: string, kind: string, text: string, spoken: string}} Mark
 */

/** @type {(name: string) => Line} */
export function lineNamed(name) {
  const [start, stop] = name.split("-");
  return { name, start, stop };
}

/**
 * The legal lines from the selected dot, or else all of them. A first line goes either way.
 * @type {(state: State) => Line[]}
 */
export function linesInView({ play, selected }) {
  return boardOf(play)
    .legal.map(lineNamed)
    .flatMap((line) => {
      if (!selected || line.start === selected) return [line];
      return line.stop === selected ? [{ ...line, start: line.stop, stop: line.start }] : [];
    });
}

/** @type {(state: State) => Mark[]} */
export function marksOf(state) {
  const [board, blunder] = [boardOf(state.play), blunderInView(state)];
  if (!blunder || state.selected) return valueMarks(state);
  const own = blunderMarks(board, blunder);
  const isTaken = (/** @type {Mark} */ { from, at }) =>
    own.some((mark) => mark.from === from && mark.at === at);
  return board.ends.length ? [...valueMarks(state).filter((mark) => !isTaken(mark)), ...own] : own;
}

/** @type {(state: State) => Mark[]} */
function valueMarks(state) {
  const [board, answer] = [boardOf(state.play), state.inquiries.values?.answer];
  if (!answer) return [];
  const values = new Map(answer.moves.map((value) => [value.move, value]));
  const valued = linesInView(state).flatMap((line) => {
    const value = values.get(line.name);
    return value ? [{ ...line, ...value }] : [];
  });
  if (!board.ends.length && !state.selected) return openingMarks(board, valued);
  return valued.map((each) => ({
    from: each.start,
    at: each.stop,
    kind: each.result ?? "unsettled",
    text: markOf(each),
    spoken: `from ${each.start} ${outlookOf(each)}`,
  }));
}

/**
 * First lines lie on top of each other, so until a dot is chosen only the winning ones are drawn,
 * and each dot sums up its own.
 * @param {Board} board
 * @param {(Line & MoveValue)[]} lines
 * @returns {Mark[]}
 */
function openingMarks(board, lines) {
  const wins = lines.filter(({ result }) => result === "win");
  return [
    ...wins.map(({ start, stop }) => ({
      from: start,
      at: stop,
      kind: "win",
      text: "",
      spoken: "",
    })),
    ...board.game.dots.flatMap((dot) => tally(dot.name, lines) ?? []),
  ];
}

/**
 * @param {string} dot
 * @param {(Line & MoveValue)[]} lines
 * @returns {Mark | null}
 */
function tally(dot, lines) {
  const own = lines.filter(({ start, stop }) => start === dot || stop === dot);
  if (!own.length) return null;
  const wins = own.filter(({ result }) => result === "win").length;
  const place = { from: null, at: dot };
  if (wins)
    return { ...place, kind: "win", text: `W×${wins}`, spoken: counted(wins, "winning line") };
  if (own.every(({ result }) => result))
    return { ...place, kind: "loss", text: "L", spoken: "every line loses" };
  return { ...place, kind: "unsettled", text: "?", spoken: "unsettled" };
}

/**
 * @param {Board} board
 * @param {ReviewRow} row
 * @returns {Mark[]}
 */
function blunderMarks(board, { move, best_move }) {
  return board.legal
    .filter((name) => name === move || name === best_move)
    .map(lineNamed)
    .map(({ name, start, stop }) => {
      const kind = name === move ? "blunder" : "better";
      return { from: start, at: stop, kind, text: kind, spoken: `${kind} from ${start}` };
    });
}
