// The page's one state, which `types.d.ts` spells out, and what can be read from it.

/** @type {Plan} */
export const FRESH = {
  authors: [],
  unordered: 0,
  side: null,
  keptItsSides: false,
  isReviewed: false,
  puzzle: null,
  home: null,
};

/** @type {(empty: Track, levels: string[]) => State} */
export const initialState = (empty, levels) => ({
  levels,
  opponent: null,
  nextSide: "first",
  showsValues: false,
  play: { ...FRESH, track: empty, shown: 0, side: "first" },
  selected: null,
  loading: null,
  early: [],
  hunt: null,
  notice: null,
  fault: null,
  historySteps: 0,
  inquiries: {},
});

/** @param {string} move as it is written, and backwards */
export const bothWays = (move) => [move, move.split("-").reverse().join("-")];

/** @param {Play} play */
export const movesOf = (play) => play.track.lines.map((line) => line.name);

/** @param {Play} play */
export const shownMoves = (play) => movesOf(play).slice(0, play.shown);

/** @param {Play} play the moves of the person's game, even while a side line is shown */
export const ownMoves = (play) => play.home?.moves ?? movesOf(play);

/** @type {(first: string[], second: string[]) => number} how many moves both start with */
export function sharedCount(first, second) {
  const at = first.findIndex((move, at) => move !== second[at]);
  return at < 0 ? first.length : at;
}

/** @param {Play} play how many of the moves in the list are of the person's game */
export const ownCount = (play) => sharedCount(movesOf(play), ownMoves(play));

/** @type {(play: Play) => Board} */
export const boardOf = ({ track, shown }) => ({
  game: track.game,
  lines: track.lines.slice(0, shown),
  ...track.stages[shown],
});

/** @type {(board: Board, dot: string) => "end" | "missing" | "used" | "free"} */
export function kindOfDot({ game, lines, ends }, dot) {
  if (ends.includes(dot)) return "end";
  if (game.missing.includes(dot)) return "missing";
  return [...game.set_lines, ...lines].some((line) => line.dots.includes(dot)) ? "used" : "free";
}

/** @param {Board} board as it stands */
export function diagramOf(board) {
  const { columns, rows, set_lines } = board.game;
  const signs = { end: "E", missing: "o", used: "o", free: "." };
  const grid = rows.map((row) =>
    columns.map((column) => signs[kindOfDot(board, column + row)]).join(""),
  );
  return [grid.join("/"), ...[...set_lines, ...board.lines].map(({ name }) => name)].join(" ");
}

/** @param {Play} play */
export const isAtEnd = (play) => play.shown === play.track.lines.length;

/** @param {Play} play */
export const isFinished = ({ track }) => Boolean(track.stages[track.lines.length].winner);

/** @param {Play} play a game that has begun keeps its sides, until a step back frees them */
export const hasFixedSides = (play) =>
  Boolean(play.puzzle || play.home) || (isAtEnd(play) && play.authors.some(Boolean));

/** @param {Play} play whether its review was asked for, or comes with the end of the game */
export const wantsReview = (play) =>
  ownMoves(play).length > 0 && (play.isReviewed || (isFinished(play) && !play.puzzle));

/** @param {Play} play */
export function whyNoReview({ unordered, puzzle, track }) {
  if (unordered)
    return (
      "There is no review, as a list of dots does not tell in what order the lines were drawn. " +
      "Paste the moves as they were played: a1-d4 d4-d2 a1-a3."
    );
  const isUntried = puzzle?.start === track.lines.length;
  return isUntried ? "A review would give the answer away. Try a move first." : null;
}

/** @param {State} state the game that the settings name, which may still be loading */
export const chosenVariant = ({ loading, play }) => loading?.variant ?? play.track.game;

/** @param {State} state null where the solver does not play */
export const levelOf = ({ play, opponent }) =>
  play.home ? null : play.puzzle ? "perfect" : opponent;

/** @type {(state: State, player: Player | null) => "you" | "solver" | null} who now plays for it */
export function seatOf(state, player) {
  if (!player || !levelOf(state)) return null;
  return player === state.play.side ? "you" : "solver";
}

/** @type {(state: State, played?: number) => boolean} */
export function isSolversTurn(state, played = state.play.shown) {
  return seatOf(state, state.play.track.stages[played].to_move) === "solver";
}

/** @param {State} state it moves unasked only where that takes no moves off the list */
export const awaitsSolver = (state) =>
  isSolversTurn(state) && isAtEnd(state.play) && !state.fault && !state.hunt;

/** @param {State} state the solver's guess, while it goes on looking for a proved move */
export function replyForNow({ inquiries }) {
  const reply = inquiries.reply?.answer;
  return reply?.go_on_with_seed ? reply : null;
}

/** @param {State} state the move that the person has made, until its board has come */
export function pendingMove({ loading, play }) {
  return loading?.move && !isBySolver(loading.plan.authors[play.shown]) ? loading.move : null;
}

/** @param {Author} author */
export const isBySolver = (author) => Boolean(author && author !== "you");

/** @param {State} state after how many moves a person last had a turn, within any puzzle, or null */
export function undoTarget(state) {
  let played = state.play.shown - (pendingMove(state) ? 0 : 1);
  while (played >= 0 && isSolversTurn(state, played)) played--;
  return played < (state.play.puzzle?.start ?? 0) ? null : played;
}

/** @param {State} state after how many moves a person next has a turn or the list ends, or null */
export function redoTarget(state) {
  const { shown, track } = state.play;
  if (isAtEnd(state.play)) return null;
  return Math.min(shown + (isSolversTurn(state, shown + 1) ? 2 : 1), track.lines.length);
}

/** @param {Play} play in a puzzle, how many moves came before the person's latest one */
export function judgedCount({ puzzle, shown }) {
  const start = puzzle?.start ?? 0;
  return shown > start ? shown - 1 - ((shown - 1 - start) % 2) : start;
}

/** @param {State} state those of the person's game */
export const blundersOf = ({ inquiries }) =>
  inquiries.review?.answer?.rows.filter((row) => row.verdict === "blunder") ?? [];

/** @param {State} state the next move in the list, if it is a blunder of the person's game */
export function blunderInView(state) {
  const { shown } = state.play;
  if (shown >= ownCount(state.play)) return null;
  return blundersOf(state).find((row) => row.number === shown + 1) ?? null;
}

/** @param {State} state why answers are not coming, if they are not */
export const troubleOf = ({ inquiries }) =>
  Object.values(inquiries).find((each) => each.trouble && each.progress !== "refused")?.trouble;

/**
 * The query for a position. It names the whole game, so a server's defaults cannot change it.
 * @type {(game: Variant, path: string[], later?: string[]) => URLSearchParams}
 */
export function queryFor({ size, rules, max_length, diagram }, path, later = []) {
  const limit = String(max_length ?? "");
  const query = new URLSearchParams({ size, rules, max_length: limit, path: path.join(" ") });
  if (diagram) query.set("diagram", diagram);
  if (later.length) query.set("later", later.join(" "));
  return query;
}

/** @type {(query: URLSearchParams, name: string) => string[]} */
export const wordsIn = (query, name) => query.get(name)?.match(/\S+/g) ?? [];

/** @type {(track: Track, played: number) => Track} */
export const cutTrack = ({ game, lines, stages }, played) => ({
  game,
  lines: lines.slice(0, played),
  stages: stages.slice(0, played + 1),
});
