// The page's address, which holds the game, the position, who plays and who drew each line.

import { isSolversTurn, movesOf, ownMoves, queryFor, shownMoves, wordsIn } from "./state.js";

// The source says that the last is misspelt, which is better than another game in silence.
const FOR_THE_SOURCE = [
  "size",
  "rules",
  "max_length",
  "diagram",
  "notation",
  "path",
  "later",
  "max-length",
];

/** @type {Record<string, Author>} */
const AUTHORS = { y: "you", s: "solver", u: "solver, unproved", n: null };

/** @param {string} address which may have been copied from the source of a web page or a mail */
export const withPlainAmpersands = (address) => address.replace(/&(amp(;|%3B))+/gi, "&");

/**
 * The page opens at an address. What is wrong in it is said, and left out.
 * @type {(state: State, search: string, kept: Kept) => State & {loading: Loading}}
 */
export function opened(state, search, kept) {
  const given = new URLSearchParams(withPlainAmpersands(search));
  const opponent = given.get("opponent") ?? given.get("level") ?? "perfect";
  const side = /** @type {Player | undefined} */ (
    ["first", "second"].find((player) => player === given.get("as"))
  );
  const series = seriesIn(given);
  const start = given.get("start");
  const puzzle = series && start ? { ...series, start: Number(start) } : null;
  const home = homeIn(given, puzzle);
  const plan = {
    authors: authorsIn(given.get("by"), listedIn(given)),
    unordered: countIn(given, "unordered"),
    side: side ?? null,
    keptItsSides: kept.keptItsSides ?? false,
    isReviewed: given.get("review") === "on",
    puzzle: home ? null : puzzle,
    home,
  };
  const wrong =
    (opponent !== "none" && !state.levels.includes(opponent) && "it names no known opponent") ||
    (given.get("as") && !side && "you play as first or second");
  return {
    ...state,
    opponent: state.levels.includes(opponent) ? opponent : null,
    nextSide: kept.nextSide ?? side ?? "first",
    showsValues: given.get("values") === "on",
    loading: { cause: "address", queries: queriesIn(given), plan },
    hunt: puzzle ? null : series,
    fault: wrong ? faultOf(wrong, null) : null,
    selected: null,
    early: [],
    notice: null,
  };
}

/**
 * Back or Forward. The switch for values and the next game's side stay, as does a review of this game.
 * @type {(state: State, search: string, kept: Kept) => State}
 */
export function returned(state, search, kept) {
  const given = new URLSearchParams(withPlainAmpersands(search));
  const own = ownMoves(state.play);
  if (state.play.isReviewed && listedIn(given).every((move, at) => move === own[at]))
    given.set("review", "on");
  const { showsValues, nextSide } = state;
  return { ...opened(state, String(given), kept), showsValues, nextSide };
}

/** @type {(why: string, path: string | null) => State["fault"]} */
export const faultOf = (why, path) => ({ text: `the address is wrong: ${why}`, path });

/**
 * Null while the address has to stay as it is.
 * @param {State} state
 * @returns {{search: string, kept: Kept} | null}
 */
export function addressOf(state) {
  const { play, opponent, nextSide, showsValues, hunt, fault, loading } = state;
  if (fault || loading?.cause === "address") return null;
  const told = toldCount(state);
  const query = queryFor(play.track.game, shownMoves(play), movesOf(play).slice(play.shown, told));
  setAuthors(query, "by", play.authors.slice(0, told));
  if (play.unordered) query.set("unordered", String(play.unordered));
  if (play.home) setHome(query, play.home);
  query.set("opponent", opponent ?? "none");
  if (opponent) query.set("as", play.side);
  if (showsValues) query.set("values", "on");
  if (play.isReviewed) query.set("review", "on");
  const { puzzle } = play.home ?? play;
  const series = puzzle ?? hunt;
  if (series) setSeries(query, series);
  if (puzzle) query.set("start", String(puzzle.start));
  return { search: `?${query}`, kept: { keptItsSides: play.keptItsSides, nextSide } };
}

/**
 * How many moves the address holds. A try that was taken back would give a puzzle's answer away.
 * @param {State} state
 */
function toldCount(state) {
  const { puzzle, shown, track } = state.play;
  if (!puzzle) return track.lines.length;
  return Math.max(puzzle.start, shown + (isSolversTurn(state) ? 1 : 0));
}

/** @type {(given: URLSearchParams, name: string) => number} */
const countIn = (given, name) => Number(given.get(name)?.match(/^\d{1,3}$/) ?? 0);

/** @param {URLSearchParams} given */
const listedIn = (given) => [...wordsIn(given, "path"), ...wordsIn(given, "later")];

/** @type {(query: URLSearchParams, name: string, authors: Author[]) => void} */
function setAuthors(query, name, authors) {
  const letters = authors.map((author) =>
    Object.keys(AUTHORS).find((it) => AUTHORS[it] === author),
  );
  if (authors.some(Boolean)) query.set(name, letters.join(""));
}

/**
 * If the letters do not fit the moves, the path has been edited, and they are another game's.
 * @type {(letters: string | null, moves: string[]) => Author[]}
 */
function authorsIn(letters, moves) {
  return moves.map((_, at) => (letters?.length === moves.length && AUTHORS[letters[at]]) || null);
}

/** @type {(query: URLSearchParams, home: NonNullable<Play["home"]>) => void} */
function setHome(query, { moves, shown, authors }) {
  query.set("game", moves.join(" "));
  query.set("game_at", String(shown));
  setAuthors(query, "game_by", authors);
}

/** @type {(given: URLSearchParams, puzzle: Play["puzzle"]) => Play["home"]} */
function homeIn(given, puzzle) {
  const moves = wordsIn(given, "game");
  const [shown, authors] = [countIn(given, "game_at"), authorsIn(given.get("game_by"), moves)];
  return moves.length ? { moves, shown, authors, puzzle } : null;
}

/** @type {(query: URLSearchParams, series: Series) => URLSearchParams} */
export function setSeries(query, { number, seed, movesLeft }) {
  query.set("puzzle", number);
  query.set("seed", seed);
  query.set("moves_left", movesLeft);
  return query;
}

/** @type {(given: URLSearchParams) => Series | null} */
function seriesIn(given) {
  const number = given.get("puzzle");
  const [seed, movesLeft] = [given.get("seed") ?? "", given.get("moves_left") ?? ""];
  return number ? { number, seed, movesLeft } : null;
}

/** @param {URLSearchParams} given the whole, then less and less of it */
function queriesIn(given) {
  const pairs = [...given].filter(([name]) => FOR_THE_SOURCE.includes(name));
  const queries = [[], ["later"], ["later", "path"], FOR_THE_SOURCE].map((dropped) =>
    String(new URLSearchParams(pairs.filter(([name]) => !dropped.includes(name)))),
  );
  return [...new Set(queries)];
}
