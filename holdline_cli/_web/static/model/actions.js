// What a person can do. Each event is a function from a state and its details to the next state.

import { opened, withPlainAmpersands } from "./address.js";
import {
  FRESH,
  awaitsSolver,
  blunderInView,
  boardOf,
  bothWays,
  chosenVariant,
  cutTrack,
  hasFixedSides,
  isAtEnd,
  isBySolver,
  isFinished,
  isSolversTurn,
  kindOfDot,
  levelOf,
  movesOf,
  queryFor,
  redoTarget,
  replyForNow,
  sharedCount,
  shownMoves,
  undoTarget,
} from "./state.js";

const ADDRESS_OF_A_GAME = /^\s*[^\s?]*(\?(?:[^#]*&)?(?:size|path|diagram|puzzle)=[^#]*)/;
// Unlike a path, it starts with no dot's name or number. The source says what is wrong in it.
const LIKE_A_DIAGRAM = /^[\s"'`‘“„«]*(?:[^\s1-9]*[./…][^\s1-9]*(?:\s|$)|[oe]+\b)/i;
const WAY_BACK = "The browser’s Back has the moves that you left.";

// Drawing

/** @type {(state: State, dot: string) => State} */
export function chooseDot(state, dot) {
  if (state.loading) return putOff(state, dot);
  const { ends } = boardOf(state.play);
  const { selected } = state;
  if (!isOnBoard(state, dot)) return state;
  if (dot === selected) return dropSelection(state);
  if (canStartAt(state, dot) && (ends.length || !selected)) return takeHoldOf(state, dot);
  return selected ? playMove(state, `${selected}-${dot}`) : refusedAsNoStart(state);
}

/**
 * A drag may go from an end, or towards one.
 * @type {(state: State, move: string) => State}
 */
export function dragLine(state, move) {
  if (state.loading) return putOff(state, move);
  const dots = move.split("-");
  if (!dots.every((dot) => isOnBoard(state, dot))) return state;
  const hasStart = dots.some((dot) => canStartAt(state, dot));
  return hasStart ? playMove(state, move) : refusedAsNoStart(dropSelection(state));
}

/** @type {(state: State, dotOrMove: string) => State} */
const putOff = (state, dotOrMove) =>
  state.inquiries.track?.trouble ? state : { ...state, early: [...state.early, dotOrMove] };

/** @type {(state: State, dot: string) => boolean} one that was put off may be of the board before */
const isOnBoard = ({ play }, dot) => play.track.game.dots.some(({ name }) => name === dot);

/** @param {State} state */
function refusedAsNoStart(state) {
  const { ends } = boardOf(state.play);
  const start = ends.length ? `an end of the path: ${ends.join(" or ")}` : "a free dot";
  return refused(state, whyNoLine(state) ?? `first choose ${start}`);
}

/** @type {(state: State, dot: string) => boolean} */
export function canStartAt(state, dot) {
  const board = boardOf(state.play);
  const isStart = kindOfDot(board, dot) === (board.ends.length ? "end" : "free");
  return isStart && !state.loading && !whyNoLine(state);
}

/** @type {(state: State, dot: string) => State} */
export const takeHoldOf = (state, dot) =>
  canStartAt(state, dot) ? { ...state, selected: dot, notice: null } : state;

/** @type {(state: State) => State} */
export const dropSelection = (state) => ({ ...state, selected: null, early: [], notice: null });

/**
 * The source says whether the move is legal, and why not.
 * @type {(state: State, move: string) => State}
 */
export function playMove(state, move) {
  if (state.loading) return state;
  const why = whyNoLine(state);
  if (why) return refused(state, why);
  const drawn = loadingMove({ ...state, notice: null }, move, levelOf(state) ? "you" : null);
  return { ...drawn, hunt: null };
}

/** @type {(state: State, move: string, author: Author) => State} */
export function loadingMove(state, move, author) {
  const { play } = state;
  // With no solver to reply, a move that is next in the list is only a step along it.
  if (!levelOf(state) && bothWays(move).includes(movesOf(play)[play.shown]))
    return stepTo(state, play.shown + 1);
  const { authors, unordered, puzzle } = cutPlay(play, play.shown);
  // A review that followed the person's own moves would give away each blunder as it is made.
  const isReviewed = play.isReviewed && (play.home !== null || isBySolver(author));
  const plan = { ...play, authors: [...authors, author], unordered, puzzle, isReviewed };
  const queries = [String(queryFor(play.track.game, [...shownMoves(play), move]))];
  return { ...state, loading: { cause: "line", queries, plan, move } };
}

/** @type {(state: State, reply: Reply) => State} */
export const playReply = (state, { move, proved, at_random }) =>
  loadingMove(state, move, proved || at_random ? "solver" : "solver, unproved");

/** @param {State} state the solver plays what it has, without waiting for a proof */
export function moveNow(state) {
  const reply = replyForNow(state);
  return reply ? playReply(state, reply) : state;
}

/** @param {State} state */
function whyNoLine(state) {
  if (boardOf(state.play).winner) return "the game is over: undo, or start a new game";
  return awaitsSolver(state) ? "it is the solver's turn" : null;
}

/** @type {(state: State, text: string) => State} */
const refused = (state, text) => ({ ...state, notice: { text, kind: "error" } });

// Stepping, which needs no source

/** @type {(state: State, shown: number | null) => State} */
export function stepTo(state, shown) {
  if (shown === null || !state.play.track.stages[shown]) return state;
  return stepped(state, { ...state.play, shown });
}

/** @type {(state: State, moves: number) => State} */
export const stepBy = (state, moves) => stepTo(state, state.play.shown + moves);

/** @param {State} state */
export const undo = (state) => stepTo(state, undoTarget(state));

/** @param {State} state */
export const redo = (state) => stepTo(state, redoTarget(state));

/** @param {State} state its move takes the place of any later ones */
export function letSolverMove(state) {
  return isSolversTurn(state) ? stepped(state, cutPlay(state.play, state.play.shown)) : state;
}

/** @type {(state: State, play: Play) => State} */
const stepped = (state, play) => ({ ...withPlay(interrupted(state), play), hunt: null });

/**
 * Every change of the position goes through here.
 * @type {(state: State, play: Play) => State}
 */
export function withPlay(state, play) {
  const before = movesOf(state.play);
  const isAside = play.home || play.puzzle || state.play.home || state.play.puzzle;
  const dropsMoves = !isAside && sharedCount(before, movesOf(play)) < before.length;
  /** @type {State["notice"]} */
  const notice = dropsMoves ? { text: WAY_BACK, kind: "hint" } : null;
  return {
    ...state,
    play,
    selected: null,
    fault: null,
    notice,
    historySteps: state.historySteps + 1,
  };
}

/** @type {(play: Play, played: number) => Play} */
const cutPlay = (play, played) => ({
  ...play,
  track: cutTrack(play.track, played),
  shown: played,
  authors: play.authors.slice(0, played),
  unordered: Math.min(play.unordered, played),
  puzzle: play.puzzle && play.puzzle.start <= played ? play.puzzle : null,
});

/**
 * A line that is still loading is given up. Another game is not, as that would lose a setting.
 * @type {(state: State) => State}
 */
function interrupted(state) {
  const loading = state.loading?.cause === "line" ? null : state.loading;
  return { ...dropSelection(state), loading };
}

// Games and settings

/** @type {(state: State, variant?: Variant) => State} */
export function newGame(state, variant = chosenVariant(state)) {
  const [queries, plan] = [[String(queryFor(variant, []))], { ...FRESH, side: state.nextSide }];
  return {
    ...dropSelection(state),
    hunt: null,
    loading: { cause: "game", queries, plan, variant },
  };
}

/**
 * A path, a diagram, or an address of the page.
 * @type {(state: State, text: string, notation: string) => State}
 */
export function paste(state, text, notation) {
  const address = withPlainAmpersands(text).match(ADDRESS_OF_A_GAME);
  if (address) return pasteAddress(state, address[1].trim());
  const variant = chosenVariant(state);
  const query = LIKE_A_DIAGRAM.test(text)
    ? queryFor({ ...variant, size: "", diagram: text }, [])
    : queryFor(variant, [text]);
  const queries = [`${query}&notation=${notation}`];
  /** @type {Loading} */
  const loading = { cause: "paste", queries, plan: FRESH, variant };
  return { ...dropSelection(state), hunt: null, loading };
}

/**
 * Unlike the browser's own address, a pasted one changes nothing unless all of it is right.
 * @type {(state: State, search: string) => State}
 */
function pasteAddress(state, search) {
  const { loading, fault, opponent, showsValues, hunt } = opened(state, search, {});
  if (fault) return { ...state, notice: { text: fault.text, kind: "error", isOfPaste: true } };
  const settings = { opponent, showsValues, hunt, nextSide: loading.plan.side ?? state.nextSide };
  const queries = loading.queries.slice(0, 1);
  return { ...dropSelection(state), loading: { ...loading, cause: "paste", queries, settings } };
}

/** @type {(state: State, opponent: string | null) => State} */
export function chooseOpponent(state, opponent) {
  const play = { ...state.play, puzzle: null };
  return { ...interrupted(state), opponent, play, hunt: null, fault: null };
}

/** @type {(state: State, side: Player) => State} */
export function chooseSide(state, side) {
  const { play, loading } = state;
  if (loading && loading.cause !== "line")
    return { ...state, nextSide: side, loading: { ...loading, plan: { ...loading.plan, side } } };
  const chosen = { ...interrupted(state), nextSide: side, fault: null };
  if (hasFixedSides(play)) return { ...chosen, play: { ...play, keptItsSides: true } };
  const seated = { ...chosen, play: { ...play, side, keptItsSides: false } };
  // A move of the solver's would take the place of a finished game, and of its review.
  return isAtEnd(play) || isFinished(play) ? seated : letSolverMove(seated);
}

/** @type {(state: State, showsValues: boolean) => State} */
export const showValues = (state, showsValues) => ({ ...state, showsValues });

// The review

/** @type {(state: State) => State} */
export function startReview(state) {
  const { play, loading } = state;
  const coming = loading?.cause === "line" && {
    ...loading,
    plan: { ...loading.plan, isReviewed: true },
  };
  return { ...state, play: { ...play, isReviewed: true }, loading: coming || loading };
}

/** @param {State} state show the blunder in view, with its refutation as a side line */
export function playItOut(state) {
  const [{ play }, blunder] = [state, blunderInView(state)];
  if (!blunder?.refutation) return state;
  const { shown, authors, puzzle } = play;
  const home = play.home ?? { moves: movesOf(play), shown, authors, puzzle };
  const own = home.authors.slice(0, blunder.number);
  const plan = { ...play, home, authors: own, puzzle: null, isReviewed: true };
  const path = [...shownMoves(play), blunder.move];
  return loadingLine(state, queryFor(play.track.game, path, [blunder.refutation]), plan);
}

/** @type {(state: State, shown?: number) => State} */
export function showOwnGame(state, shown = state.play.home?.shown) {
  const { home, track } = state.play;
  if (!home) return stepTo(state, shown ?? null);
  const query = queryFor(track.game, home.moves.slice(0, shown), home.moves.slice(shown));
  const { authors, puzzle } = home;
  return loadingLine(state, query, { ...state.play, authors, puzzle, home: null });
}

/** @type {(state: State, query: URLSearchParams, plan: Plan) => State} */
function loadingLine(state, query, plan) {
  const calm = interrupted(state);
  return { ...calm, loading: calm.loading ?? { cause: "line", queries: [String(query)], plan } };
}

// Puzzles

/** @type {(state: State, movesLeft: string, seed: string) => State} */
export const startPuzzles = (state, movesLeft, seed) =>
  hunting(state, { movesLeft, seed, number: "1" });

/**
 * Where a hunt is taking long or has found nothing, the way on is the first puzzle of `newSeed`.
 * @type {(state: State, newSeed: string) => State}
 */
export function nextPuzzle(state, newSeed) {
  const [{ hunt }, { puzzle }] = [state, state.play];
  if (hunt) return startPuzzles(state, hasNoSuchPuzzles(state) ? "" : hunt.movesLeft, newSeed);
  if (!puzzle) return state;
  const { seed, movesLeft, number } = puzzle;
  return hunting(state, { seed, movesLeft, number: String(Number(number) + 1) });
}

/** @param {State} state whether the hunt is for a length of which there is not even one */
export function hasNoSuchPuzzles({ hunt, inquiries: { puzzle } }) {
  return (
    puzzle?.progress === "refused" || (hunt?.number === "1" && Boolean(puzzle?.answer?.why_not))
  );
}

/** @type {(state: State, hunt: Series) => State} */
function hunting(state, hunt) {
  // The address asks for the first puzzle until it is found, and Back then leads to the game.
  const historySteps = state.historySteps + (state.play.puzzle || state.hunt ? 0 : 1);
  return { ...interrupted(state), hunt, historySteps, showsValues: false, fault: null };
}

/** @param {State} state */
export function tryAgain(state) {
  const { play } = state;
  if (!play.puzzle) return state;
  return stepped(state, { ...cutPlay(play, play.puzzle.start), isReviewed: false });
}

/** @param {State} state the puzzle's winning move, while it is shown as it was set */
export function solutionInView({ play, inquiries }) {
  const best = inquiries.judgement?.answer?.moves[0];
  return play.shown === play.puzzle?.start && best?.result === "win" ? best.move : null;
}

/** @param {State} state */
export function showSolution(state) {
  const move = solutionInView(state);
  return move && !state.loading
    ? { ...loadingMove(dropSelection(state), move, null), hunt: null }
    : state;
}
