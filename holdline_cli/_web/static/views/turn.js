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
  judgedCount,
  pendingMove,
  redoTarget,
  replyForNow,
  seatOf,
  shownMoves,
  troubleOf,
  undoTarget,
} from "../model/state.js";
import { enable, newsIn, onClick, part, write } from "./dom.js";
import { linesInView } from "./marks.js";
import { judgementOf, lastWordOnPuzzle } from "./puzzles.js";
import {
  capitalised,
  goalOf,
  lengthRuleOf,
  nameOf,
  progressOf,
  roleOf,
  sentence,
} from "./words.js";

/** @type {(store: Store, choices: Choices) => () => void} */
export function turnPanel(store, choices) {
  onClick("earlier", () => store.act(stepBy, -1));
  onClick("later", () => store.act(stepBy, 1));
  onClick("undo", () => store.act(undo));
  onClick("redo", () => store.act(redo));
  onClick("new-game", () => store.act(newGame));
  onClick("solver-moves", () => store.act(letSolverMove));
  onClick("move-now", () => store.act(moveNow));
  onClick("leave-side-line", () => store.act(showOwnGame));
  const [showVerdict, showRefusal] = [newsIn("turn"), newsIn("said")];

  return () => {
    const { state } = store;
    const { play, fault } = state;
    const [board, judgement] = [boardOf(play), judgementOf(state)];
    const notice = state.notice?.isOfPaste ? null : state.notice;
    const said = (/** @type {string} */ kind) =>
      notice?.kind === kind ? sentence(notice.text) : "";
    const message = said("error") || sentence(fault?.text ?? "");
    const trouble = sentence(troubleOf(state) ?? "");
    write("length-rule", lengthRuleOf(board.game));
    write("goal", goalOf(board.game));
    write("terms", nameOf(board.game));
    write("headline", headline(state));
    write("badge", { right: "✓ Right", wrong: "✗ Wrong", "": "" }[judgement?.mark ?? ""]);
    write("detail", judgement?.text ?? onItsLine(play, whatHappened(play)));
    write("message", message);
    write("offline", trouble);
    write(
      "prompt",
      message || trouble
        ? ""
        : `${whatToDo(state, choices, judgement?.mark)} ${said("hint")}`.trim(),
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
    // A verdict is of the person's latest move, and the solver's reply only adds to it.
    showVerdict(judgement && String(shownMoves(play).slice(0, judgedCount(play) + 1)));
    // The same words may be said again, so it is the notice that tells a new refusal.
    showRefusal(said("error") ? notice : pendingMove(state) && trouble);
  };
}

/** @param {State} state for a picture */
export const captionOf = (state) => onItsLine(state.play, headline(state));

/** @type {(play: Play, news: string) => string} */
const onItsLine = (play, news) => (play.home ? `Side line. ${news}` : news);

/** @param {State} state */
function headline(state) {
  const { play } = state;
  const { winner, to_move } = boardOf(play);
  const role = winner ? roleOf(play, winner, play.puzzle?.start) : seatOf(state, to_move);
  const name = capitalised(winner ?? to_move ?? "");
  return `${name}${role ? ` (${role})` : ""} ${winner ? "wins" : "to move"}`;
}

/** @param {Play} play */
function whatHappened(play) {
  const { lines, winner, game } = boardOf(play);
  const last = lines[play.shown - 1];
  if (!last) return goalOf(game);
  const drawn = `${capitalised(last.player)} drew ${last.name}`;
  if (winner) return `${drawn}, and neither end can go on. ${goalOf(game)}`;
  if (play.authors[play.shown - 1] === "solver, unproved")
    return `${drawn}, which is unproved: the solver’s search ran out of time.`;
  return `${drawn}.`;
}

/** @type {(state: State, choices: Choices, mark?: "right" | "wrong") => string} */
function whatToDo(state, choices, mark) {
  const { play, selected, inquiries } = state;
  const [{ ends, winner }, blunder] = [boardOf(play), blunderInView(state)];
  if (state.hunt) {
    const news = sentence(inquiries.puzzle?.answer?.why_not ?? progressOf(inquiries.puzzle));
    return hasNoSuchPuzzles(state) ? `${news} Try other puzzles, or a new game.` : news;
  }
  if (winner && play.puzzle) return lastWordOnPuzzle(play, play.puzzle, choices);
  if (winner && !play.shown) return "No line can be drawn on this diagram.";
  if (winner && play.home) return "The side line ends here. Go back to the game.";
  if (winner)
    return inquiries.review ? "See the review, or start a new game." : "Start a new game.";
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
  if (play.puzzle && play.shown < play.puzzle.start)
    return `This is before puzzle ${play.puzzle.number}. Try again leads back to it.`;
  if (play.home && !isAtEnd(play)) return "Step on with › to see how the side line ends.";
  if (isSolversTurn(state)) return "Let the solver move, or draw its line yourself.";
  if (mark === "wrong") return "Try again, or play on to see how it ends.";
  if (!ends.length) return "Choose a dot to start from.";
  return `${isAtEnd(play) ? "Choose" : "To play on from here, choose"} an end: ${ends.join(" or ")}.`;
}
