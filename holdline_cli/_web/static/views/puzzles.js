// The panel that sets puzzles, and what is said of each try.

import {
  nextPuzzle,
  showSolution,
  solutionInView,
  startPuzzles,
  tryAgain,
} from "../model/actions.js";
import { searchOn } from "../model/inquiries.js";
import { boardOf, chosenVariant, isBySolver, judgedCount } from "../model/state.js";
import { enable, find, onClick, part, scrollToBoard } from "./dom.js";
import { capitalised, counted } from "./words.js";

const LENGTHS_OFFERED = 6;

/** @type {(store: Store, choices: Choices) => () => void} */
export function puzzlesPanel(store, choices) {
  const { puzzles } = choices;
  const length = find("puzzle-length", HTMLSelectElement);
  const newSeed = () => puzzles?.seed ?? String(Math.floor(Math.random() * 10_000));
  const seriesInHand = () => store.state.hunt ?? store.state.play.puzzle;
  const start = () => {
    store.act(startPuzzles, length.value, newSeed());
    scrollToBoard();
  };
  part("puzzles").hidden = puzzles?.lengths.length === 0;
  onClick("start-puzzles", start);
  length.addEventListener("change", () => seriesInHand() && start());
  onClick("next-puzzle", () => store.act(nextPuzzle, newSeed()));
  onClick("try-again", () => store.act(tryAgain));
  onClick("give-up", () => store.act(showSolution));
  onClick("hunt-more", () => store.act(searchOn, "puzzle"));
  let offeredFor = "";

  return () => {
    const [{ state }, series] = [store, seriesInHand()];
    const [{ puzzle, shown }, { rules }] = [state.play, chosenVariant(state)];
    if (offeredFor !== rules) {
      const lengths = [...new Set(puzzles?.lengths ?? lengthsUnder(rules))].sort((a, b) => a - b);
      const options = lengths.map((left) => new Option(counted(left, "move"), String(left)));
      length.replaceChildren(...options, new Option("Any number of moves", ""));
      offeredFor = rules;
    }
    if (series) length.value = series.movesLeft;
    part("start-puzzles").hidden = Boolean(series);
    part("puzzle-controls").hidden = !series;
    part("hunt-more").hidden = state.inquiries.puzzle?.progress !== "resting";
    enable("try-again", Boolean(puzzle && shown !== puzzle.start));
    enable("next-puzzle", Boolean(state.hunt || (puzzle && !isLastPuzzle(puzzle, choices))));
    enable("give-up", Boolean(solutionInView(state)));
  };
}

/**
 * A player who can win has an even number of moves left, or an odd one under normal rules.
 * @param {string} rules
 */
function lengthsUnder(rules) {
  const shortest = rules === "misere" ? 2 : 1;
  return Array.from({ length: LENGTHS_OFFERED }, (_, at) => shortest + 2 * at);
}

/**
 * Only a source with a fixed set of puzzles can tell.
 * @type {(puzzle: Series, choices: Choices) => boolean}
 */
function isLastPuzzle({ movesLeft, number }, { puzzles }) {
  const alike = puzzles?.lengths.filter((length) => !movesLeft || String(length) === movesLeft);
  return Number(number) >= (alike?.length ?? Infinity);
}

/**
 * At the end of its game. It is solved if the person drew all their own lines, and no others.
 * @type {(play: Play, puzzle: Series & {start: number}, choices: Choices) => string}
 */
export function lastWordOnPuzzle(play, puzzle, choices) {
  const isWon = boardOf(play).winner === play.side;
  const tries = play.authors.slice(puzzle.start);
  const isOwnWork = tries.every((author, at) => (at % 2 ? isBySolver(author) : author === "you"));
  const wayOn = isLastPuzzle(puzzle, choices)
    ? "choose another length: this is the last of these puzzles"
    : "go on to the next puzzle";
  if (isWon && isOwnWork) return `Solved! ${capitalised(wayOn)}.`;
  return `${isWon ? "Won, but with help. " : ""}Try again, or ${wayOn}.`;
}

/**
 * The task, or how the person's latest move fares. It all comes from the position's values.
 * @type {(state: State) => {text: string, mark?: "right" | "wrong"} | null}
 */
export function judgementOf({ play, inquiries }) {
  const { puzzle, shown } = play;
  if (!puzzle || shown < puzzle.start) return null;
  const { moves = [], moves_left = null } = inquiries.judgement?.answer ?? {};
  const wins = moves.filter(({ result }) => result === "win").length;
  const isSettled = moves.length > 0 && moves.every(({ result }) => result);
  const isOnlyWin = isSettled && wins === 1;
  if (shown === puzzle.start) {
    const task = isOnlyWin ? ": only one move wins" : "";
    const length = moves_left ? ` Best play ends the game in ${counted(moves_left, "move")}.` : "";
    return { text: `Puzzle ${puzzle.number}${task}.${length}` };
  }
  if (!isSettled) return null;
  const judged = judgedCount(play);
  const [tried, reply] = boardOf(play).lines.slice(judged);
  const then = reply ? ` ${capitalised(reply.player)} drew ${reply.name}.` : "";
  if (moves.some(({ move, result }) => move === tried.name && result === "win")) {
    const isSolution = judged === puzzle.start && isOnlyWin;
    const praise = isSolution ? "is right: it is the only move that wins" : "keeps the win";
    // An answer that was shown has no author, and earns no mark.
    const mark = play.authors[judged] ? "right" : undefined;
    return { text: `${tried.name} ${praise}.${then}`, mark };
  }
  if (!wins) return { text: `The win was gone before ${tried.name}.${then}`, mark: "wrong" };
  const how = reply && play.authors[judged + 1] === "solver" ? ` to ${reply.name}` : "";
  return { text: `${tried.name} loses${how}.`, mark: "wrong" };
}
