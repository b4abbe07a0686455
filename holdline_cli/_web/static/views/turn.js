// Around the board: whose turn it is, what happened, what to do, and the buttons that step.

import {
  hasNoSuchPuzzles,
  letSolverMove,
  moveNow,
  newGame,
  redo,
  showOwnGame,
  stepBy,
  undo,
} from "../model/actions.js";
import {
  awaitsSolver,
  blunderInView,
  boardOf,
  isAtEnd,
  isSolversTurn,
  redoTarget,
  replyForNow,
  seatOf,
  troubleOf,
  undoTarget,
} from "../model/state.js";
import { enable, onClick, part, write } from "./dom.js";
import { linesInView } from "./marks.js";
import { judgementOf } from "./puzzles.js";
import { capitalised, goalOf, nameOf, progressOf, roleOf, sentence } from "./words.js";

/** @param {Store} store */
export function turnPanel(store) {
  onClick("earlier", () => store.act(stepBy, -1));
  onClick("later", () => store.act(stepBy, 1));
  onClick("undo", () => store.act(undo));
  onClick("redo", () => store.act(redo));
  onClick("new-game", () => store.act(newGame));
  onClick("solver-moves", () => store.act(letSolverMove));
  onClick("move-now", () => store.act(moveNow));
  onClick("leave-side-line", () => store.act(showOwnGame));

  return () => {
    const { state } = store;
    const { play, fault } = state;
    const [board, judgement] = [boardOf(play), judgementOf(state)];
    const notice = state.notice?.isOfPaste ? null : state.notice;
    const said = (/** @type {string} */ kind) =>
      notice?.kind === kind ? sentence(notice.text) : "";
    const message = said("error") || sentence(fault?.text ?? "");
    const trouble = sentence(troubleOf(state) ?? "");
    write("goal", goalOf(board.game));
    write("terms", nameOf(board.game));
    write("headline", headline(state));
    write("badge", { right: "✓ Right", wrong: "✗ Wrong", "": "" }[judgement?.mark ?? ""]);
    write("detail", judgement?.text ?? whatHappened(play));
    write("message", message);
    write("offline", trouble);
    write(
      "prompt",
      message || trouble ? "" : `${whatToDo(state, judgement?.mark)} ${said("hint")}`.trim(),
    );
    write("remarks", said("remark"));
    part("play").dataset.mark = judgement?.mark ?? "";
    part("mover").className = `swatch ${board.winner ?? board.to_move}`;
    part("solver-moves").hidden = !isSolversTurn(state) || awaitsSolver(state);
    part("move-now").hidden = !replyForNow(state);
    part("leave-side-line").hidden = !play.home;
    enable("earlier", play.shown > 0);
    enable("later", !isAtEnd(play));
    enable("undo", undoTarget(state) !== null);
    enable("redo", redoTarget(state) !== null);
  };
}

/** @param {State} state */
export function headline(state) {
  const { play } = state;
  const { winner, to_move } = boardOf(play);
  const role = winner ? roleOf(play, winner) : seatOf(state, to_move);
  const name = capitalised(winner ?? to_move ?? "");
  return `${name}${role ? ` (${role})` : ""} ${winner ? "wins" : "to move"}`;
}

/** @param {Play} play */
function whatHappened(play) {
  const { lines, winner, game } = boardOf(play);
  const last = lines[play.shown - 1];
  if (!last) return goalOf(game);
  const drawn = `${play.home ? "Side line. " : ""}${capitalised(last.player)} drew ${last.name}`;
  if (winner) return `${drawn}, and neither end can go on. ${goalOf(game)}`;
  if (play.authors[play.shown - 1] === "solver, unproved")
    return `${drawn}, which is unproved: the solver’s search ran out of time.`;
  return `${drawn}.`;
}

/** @type {(state: State, mark?: "right" | "wrong") => string} */
function whatToDo(state, mark) {
  const { play, selected, inquiries } = state;
  const [{ ends, winner, game }, blunder] = [boardOf(play), blunderInView(state)];
  if (state.hunt) {
    const news = sentence(inquiries.puzzle?.answer?.why_not ?? progressOf(inquiries.puzzle));
    return hasNoSuchPuzzles(state) ? `${news} Try other puzzles, or a new game.` : news;
  }
  if (winner && play.puzzle) {
    const isSolved = roleOf(play, winner) === "you";
    return isSolved
      ? "Solved! Go on to the next puzzle."
      : "Try again, or go on to the next puzzle.";
  }
  if (winner && !play.shown) return "No line can be drawn on this diagram.";
  if (winner) return play.home ? goalOf(game) : "See the review, or start a new game.";
  if (awaitsSolver(state)) {
    const { reply } = inquiries;
    if (reply && reply.progress !== "searching") return progressOf(reply);
    return `The solver is thinking${replyForNow(state) ? " until its move is proved" : ""}…`;
  }
  if (selected) {
    return linesInView(state).length
      ? `From ${selected}, choose a ringed dot.`
      : `No line can start from ${selected}. Choose ${ends.length ? "the other end" : "it again to drop it"}.`;
  }
  if (blunder) return inquiries.review?.answer?.notes[blunder.number] ?? "";
  if (play.home && !isAtEnd(play)) return "Step on with › to see how the side line ends.";
  if (isSolversTurn(state)) return "Let the solver move, or draw its line yourself.";
  if (mark === "wrong") return "Try again, or play on to see how it ends.";
  if (!ends.length) return "Choose a dot to start from.";
  return `${isAtEnd(play) ? "Choose" : "To play on from here, choose"} an end: ${ends.join(" or ")}.`;
}
