// What a person can do. Each event is a function from a state and its details to the next state.

import { opened } from "./address.js";
import {
  FRESH,
  awaitsSolver,
  blunderInView,
  boardOf,
  chosenVariant,
  cutTrack,
  isAtEnd,
  isBySolver,
  isFinished,
  isSolversTurn,
  levelOf,
  movesOf,
  queryFor,
  redoTarget,
  sharedCount,
  shownMoves,
  undoTarget,
} from "./state.js";

const PASTED_ADDRESS =
  /^\s*(?:(?:https?|file):\/\/|localhost|[\d.]+:\d+\/|\/?(?=\?))[^\s?]*(\?[^#]*)?/;
const WAY_BACK = "The browser’s Back has the moves that you left.";

// Drawing

/** @type {(state: State, dot: string) => State} */
export function chooseDot(state, dot) {
  if (state.loading)
    return state.inquiries.track?.trouble ? state : { ...state, early: [...state.early, dot] };
  const { ends, game } = boardOf(state.play);
  const { selected } = state;
  if (!game.dots.some(({ name }) => name === dot)) return state; // one of the board before
  if (dot === selected) return dropSelection(state);
  if (canStartAt(state, dot) && (ends.length || !selected)) return takeHoldOf(state, dot);
  if (selected) return playMove(state, `${selected}-${dot}`);
  return refused(
    state,
    whyNoLine(state) ?? `first choose an end of the path: ${ends.join(" or ")}`,
  );
}

/** @type {(state: State, dot: string) => boolean} */
export function canStartAt(state, dot) {
  const { ends } = boardOf(state.play);
  return !state.loading && !whyNoLine(state) && (!ends.length || ends.includes(dot));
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
  const drawn = drawing({ ...state, notice: null }, move, levelOf(state) ? "you" : null);
  return { ...drawn, hunt: null };
}

/** @type {(state: State, move: string, author: Author) => State} */
export function drawing(state, move, author) {
  const { play } = state;
  const backwards = move.split("-").reverse().join("-");
  // With no solver to reply, a move that is next in the list is only a step along it.
  if (!levelOf(state) && [move, backwards].includes(movesOf(play)[play.shown]))
    return stepTo(state, play.shown + 1);
  const { authors, puzzle } = cutPlay(play, play.shown);
  // A review that followed the person's own moves would give away each blunder as it is made.
  const isReviewed = play.isReviewed && (play.home !== null || isBySolver(author));
  const plan = { ...play, authors: [...authors, author], puzzle, isReviewed };
  const queries = [String(queryFor(play.track.game, [...shownMoves(play), move]))];
  return { ...state, loading: { cause: "line", queries, plan, move } };
}

/** @param {State} state */
function whyNoLine(state) {
  if (boardOf(state.play).winner) return "the game is over: undo, or start a new game";
  return awaitsSolver(state) ? "it is the solver's turn" : null;
}

/** @type {(state: State, text: string) => State} */
const refused = (state, text) => ({ ...state, notice: { text, isError: true, place: "board" } });

// Stepping, which needs no source

/** @type {(state: State, shown: number | null) => State} */
export function stepTo(state, shown) {
  if (shown === null || !state.play.track.stages[shown]) return state;
  return withPlay(interrupted(state), { ...state.play, shown });
}

/** @type {(state: State, moves: number) => State} */
export const stepBy = (state, moves) => stepTo(state, state.play.shown + moves);

/** @param {State} state */
export const undo = (state) => stepTo(state, undoTarget(state));

/** @param {State} state */
export const redo = (state) => stepTo(state, redoTarget(state));

/** @param {State} state its move takes the place of any later ones */
export function letSolverMove(state) {
  if (!isSolversTurn(state)) return state;
  return { ...withPlay(interrupted(state), cutPlay(state.play, state.play.shown)), hunt: null };
}

/**
 * Every change of the position goes through here.
 * @type {(state: State, play: Play) => State}
 */
export function withPlay(state, play) {
  const before = movesOf(state.play);
  const isAside = play.home || play.puzzle || state.play.home || state.play.puzzle;
  const dropsMoves = !isAside && sharedCount(before, movesOf(play)) < before.length;
  /** @type {State["notice"]} */
  const notice = dropsMoves ? { text: WAY_BACK, isError: false, place: "board" } : null;
  return { ...state, play, selected: null, fault: null, notice, steps: state.steps + 1 };
}

/** @type {(play: Play, played: number) => Play} */
const cutPlay = (play, played) => ({
  ...play,
  track: cutTrack(play.track, played),
  shown: played,
  authors: play.authors.slice(0, played),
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
  const [queries, plan] = [[String(queryFor(variant, []))], { ...FRESH, side: state.side }];
  return {
    ...dropSelection(state),
    hunt: null,
    loading: { cause: "game", queries, plan, variant },
  };
}

/**
 * A path, or an address of the page.
 * @type {(state: State, text: string, notation: string) => State}
 */
export function paste(state, text, notation) {
  const address = text.match(PASTED_ADDRESS);
  if (address) return pasteAddress(state, (address[1] ?? "").trim());
  const variant = chosenVariant(state);
  const queries = [`${queryFor(variant, [text])}&notation=${notation}`];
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
  if (fault) return { ...state, notice: { text: fault.text, isError: true, place: "path" } };
  const [queries, settings] = [loading.queries.slice(0, 1), { opponent, showsValues, hunt }];
  return { ...dropSelection(state), loading: { ...loading, cause: "paste", queries, settings } };
}

/** @type {(state: State, opponent: string | null) => State} */
export function chooseOpponent(state, opponent) {
  const play = { ...state.play, puzzle: null };
  return { ...interrupted(state), opponent, play, hunt: null, fault: null };
}

/**
 * A game that is under way or over keeps its sides, unless the person steps back to play it anew.
 * @type {(state: State, side: Player) => State}
 */
export function chooseSide(state, side) {
  const { play, loading } = state;
  if (loading && loading.cause !== "line")
    return { ...state, side, loading: { ...loading, plan: { ...loading.plan, side } } };
  const chosen = { ...interrupted(state), side, fault: null };
  const hasBegun = play.authors.slice(0, play.shown).some(Boolean);
  if (play.puzzle || play.home || (hasBegun && (isAtEnd(play) || isFinished(play))))
    return { ...chosen, play: { ...play, nextSide: side === play.side ? null : side } };
  const seated = { ...chosen, play: { ...play, side, nextSide: null } };
  return isAtEnd(play) ? seated : letSolverMove(seated);
}

/** @type {(state: State, showsValues: boolean) => State} */
export const showValues = (state, showsValues) => ({ ...state, showsValues });

// The review

/** @type {(state: State) => State} */
export const startReview = (state) => ({ ...state, play: { ...state.play, isReviewed: true } });

/** @param {State} state show the blunder in view, with its refutation as a side line */
export function playItOut(state) {
  const [{ play }, blunder] = [state, blunderInView(state)];
  if (!blunder?.refutation) return state;
  const home = play.home ?? { moves: movesOf(play), shown: play.shown, authors: play.authors };
  const plan = { ...play, home, authors: home.authors.slice(0, blunder.number), isReviewed: true };
  const path = [...shownMoves(play), blunder.move];
  return loadingLine(state, queryFor(play.track.game, path, [blunder.refutation]), plan);
}

/** @type {(state: State, shown?: number) => State} */
export function showOwnGame(state, shown = state.play.home?.shown) {
  const { home, track } = state.play;
  if (!home) return stepTo(state, shown ?? null);
  const query = queryFor(track.game, home.moves.slice(0, shown), home.moves.slice(shown));
  return loadingLine(state, query, { ...state.play, authors: home.authors, home: null });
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
  if (hunt) return startPuzzles(state, /^\d+$/.test(hunt.movesLeft) ? hunt.movesLeft : "", newSeed);
  if (!puzzle) return state;
  const { seed, movesLeft, number } = puzzle;
  return hunting(state, { seed, movesLeft, number: String(Number(number) + 1) });
}

/** @type {(state: State, hunt: Series) => State} */
function hunting(state, hunt) {
  // The address asks for the first puzzle until it is found, and Back then leads to the game.
  const steps = state.steps + (state.play.puzzle || state.hunt ? 0 : 1);
  return { ...interrupted(state), hunt, steps, showsValues: false, fault: null };
}

/** @param {State} state */
export function tryAgain(state) {
  const { play } = state;
  if (!play.puzzle) return state;
  return { ...withPlay(interrupted(state), cutPlay(play, play.puzzle.start)), hunt: null };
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
    ? { ...drawing(dropSelection(state), move, null), hunt: null }
    : state;
}
