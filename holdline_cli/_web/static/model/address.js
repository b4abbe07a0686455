// The page's address, which holds the game, the position and who plays.

import { FRESH, movesOf, ownMoves, queryFor, shownMoves } from "./state.js";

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

/**
 * The page opens at an address. What is wrong in it is said, and left out.
 * @type {(state: State, search: string, kept: Kept) => State & {loading: Loading}}
 */
export function opened(state, search, kept) {
  const given = new URLSearchParams(search);
  const opponent = given.get("opponent") ?? given.get("level") ?? "perfect";
  const side = /** @type {Player | undefined} */ (
    ["first", "second"].find((player) => player === given.get("as"))
  );
  const series = seriesIn(given);
  const start = given.get("start");
  const { authors = [], home = null, keptItsSides = false } = kept;
  const plan = {
    ...FRESH,
    authors,
    home,
    keptItsSides,
    side: side ?? null,
    isReviewed: given.get("review") === "on",
    puzzle: series && start ? { ...series, start: Number(start) } : null,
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
    hunt: plan.puzzle ? null : series,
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
  const given = new URLSearchParams(search);
  const moves = `${given.get("path")} ${given.get("later") ?? ""}`.trim().split(" ");
  const own = ownMoves(state.play);
  if (state.play.isReviewed && moves.every((move, at) => move === own[at]))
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
export function addressOf({ play, opponent, nextSide, showsValues, hunt, fault, loading }) {
  if (fault || loading?.cause === "address") return null;
  const query = queryFor(play.track.game, shownMoves(play), movesOf(play).slice(play.shown));
  query.set("opponent", opponent ?? "none");
  if (opponent) query.set("as", play.side);
  if (showsValues) query.set("values", "on");
  if (play.isReviewed) query.set("review", "on");
  const series = play.puzzle ?? hunt;
  if (series) setSeries(query, series);
  if (play.puzzle) query.set("start", String(play.puzzle.start));
  const { authors, home, keptItsSides } = play;
  return { search: `?${query}`, kept: { authors, home, keptItsSides, nextSide } };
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
