// Sentences about a game.

/** @typedef {import("./game.js").Game} Game */

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text a message in the server's style, or none */
export const sentence = (text) => text && `${capitalised(text)}${text.endsWith(".") ? "" : "."}`;

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** @param {Variant} game */
export function nameOf({ size, rules, max_length }) {
  const limit = max_length ? `, longest line ${max_length}` : "";
  return `${size} ${rules === "misere" ? "misère" : rules}${limit}`;
}

/** @param {Variant} game */
export const goalOf = (game) =>
  `Whoever draws the last line ${game.rules === "misere" ? "loses" : "wins"}.`;

/** @param {Game} game */
export function headline(game) {
  const { winner, to_move } = game.board;
  const name = capitalised(winner ?? to_move ?? "");
  const role = !game.hasSolver ? "" : game.isSolver(winner ?? to_move) ? " (solver)" : " (you)";
  return `${name}${role} ${winner ? "wins" : "to move"}`;
}

/**
 * What has just happened.
 * @param {Game} game
 */
export function detail(game) {
  const { lines, winner, game: variant } = game.board;
  const last = lines.at(-1);
  if (game.puzzle && (game.attempt || game.board.path === game.puzzle.path))
    return puzzleNote(game, game.puzzle);
  if (!last) return `${nameOf(variant)}. ${goalOf(variant)}`;
  const drawn = `${capitalised(last.player)} drew ${last.name}`;
  if (winner) return `${drawn}, and neither end can go on. ${goalOf(variant)}`;
  if (game.isLastMoveUnproved)
    return `${drawn}, which is unproved: the solver’s search ran out of time.`;
  return `${drawn}.`;
}

/**
 * What to do next.
 * @param {Game} game
 */
export function prompt(game) {
  const { board, selected, blunder } = game;
  if (game.series && game.hunt.progress !== "settled") return progressOf(game.hunt);
  if (game.hunt.answer?.why_not) return sentence(game.hunt.answer.why_not);
  if (board.winner)
    return game.series ? goalOf(board.game) : "See the review, or start a new game.";
  if (game.awaitsSolver)
    return game.reply.progress === "searching" || game.reply.progress === "settled"
      ? "The solver is thinking…"
      : progressOf(game.reply);
  if (selected) {
    const canGoOn = board.legal.some((line) => !board.ends.length || line.start === selected);
    return canGoOn
      ? `From ${selected}, choose a ringed dot.`
      : `No line can start from ${selected}. Choose the other end.`;
  }
  if (blunder) return game.noteOn(blunder);
  if (game.attempt && !game.isAtEnd) return "Step on with › to see how the game ends.";
  const way =
    game.hasLeftMoves && !game.series ? " The browser’s Back has the moves that you left." : "";
  if (!board.ends.length) return `Choose a dot to start from.${way}`;
  return `${game.isAtEnd ? "Choose" : "To play on from here, choose"} an end: ${board.ends.join(" or ")}.${way}`;
}

/**
 * The task, or how the attempt at it fares.
 * @param {Game} game
 * @param {Puzzle} puzzle
 */
function puzzleNote({ attempt, series }, { solution, moves_left, lines }) {
  if (!attempt)
    return `Puzzle ${series?.number}: only one move wins. Best play ends the game in ${counted(moves_left, "move")}.`;
  if (attempt === solution) return `${attempt} is right: it is the only move that wins.`;
  const [answer] = lines[attempt].split(" ");
  return answer ? `${attempt} loses to ${answer}.` : `${attempt} loses: it is the last line.`;
}

/** @param {Pick<import("./inquiry.js").Inquiry<object>, "progress" | "failure">} inquiry */
export function progressOf({ progress, failure }) {
  return {
    none: "",
    settled: "",
    searching: "Searching…",
    preparing: "Waiting for the solver. The first time, that can take a minute…",
    resting: "The search has stopped for now.",
    failed: sentence(failure),
  }[progress];
}

/** @param {Values} values */
export function verdict({ winner, moves_left, lengths_due }) {
  if (!winner) return "Who wins is unsettled.";
  if (lengths_due) return `${capitalised(winner)} wins.`;
  if (moves_left === null) return `${capitalised(winner)} wins. Only the winner is proved.`;
  if (moves_left === 0) return `${capitalised(winner)} has won.`;
  return `${capitalised(winner)} wins in ${counted(moves_left, "move")}.`;
}

/** @param {MoveValue} value */
export function markOf({ result, moves_left }) {
  return `${result === "win" ? "W" : result ? "L" : "?"}${moves_left ?? ""}`;
}

/** @param {MoveValue} value */
export function outlookOf({ result, moves_left }) {
  const outcome = result === "win" ? "wins" : result ? "loses" : "unsettled";
  return moves_left === null ? outcome : `${outcome}, ${counted(moves_left, "move")} left`;
}
