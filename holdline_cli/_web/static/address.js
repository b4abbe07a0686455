// The page's address, which holds the game, the position and who plays.

import { queryFor } from "./server.js";

// The server says that the last is misspelt, which is better than another game in silence.
const FOR_THE_SERVER = ["size", "rules", "max_length", "path", "notation", "max-length"];

export function readAddress() {
  const given = new URLSearchParams(location.search);
  const [side, number] = [given.get("as"), given.get("puzzle")];
  return {
    query: new URLSearchParams([...given].filter(([name]) => FOR_THE_SERVER.includes(name))),
    later: given.get("later") ?? "",
    opponent: given.get("opponent") ?? given.get("level") ?? "perfect",
    /** @type {Player | null} */
    side: side === "first" || side === "second" ? side : null,
    showsValues: given.get("values") === "on",
    /** @type {Series | null} */
    series: number
      ? { number, seed: given.get("seed") ?? "", movesLeft: given.get("moves_left") ?? "" }
      : null,
    isUnproved: Boolean(history.state?.isUnproved),
  };
}

/**
 * @param {import("./game.js").Game} game
 * @param {"push" | "replace"} entry what to do to the browser's history
 */
export function writeAddress(game, entry) {
  const { board, whole, opponent, side, showsValues, series } = game;
  const query = queryFor(board.game, board.path);
  const later = whole.lines.slice(board.lines.length).map((line) => line.name);
  if (later.length) query.set("later", later.join(" "));
  query.set("opponent", opponent ?? "none");
  if (opponent) query.set("as", side);
  if (showsValues) query.set("values", "on");
  if (series) {
    query.set("puzzle", series.number);
    query.set("seed", series.seed);
    query.set("moves_left", series.movesLeft);
  }
  const state = { isUnproved: game.isLastMoveUnproved };
  if (entry === "replace") history.replaceState(state, "", `?${query}`);
  else if (location.search !== `?${query}`) history.pushState(state, "", `?${query}`);
}
