// The page's address, which holds the game, the position and who plays.

import { queryFor } from "./server.js";

const FOR_THE_SERVER = ["size", "rules", "max_length", "path", "notation"];

/** @param {string} search */
export function readAddress(search) {
  const given = new URLSearchParams(search);
  const side = given.get("as");
  return {
    query: new URLSearchParams([...given].filter(([name]) => FOR_THE_SERVER.includes(name))),
    later: given.get("later") ?? "",
    opponent: given.get("opponent") ?? "perfect",
    /** @type {Player | null} */
    side: side === "first" || side === "second" ? side : null,
    showsValues: given.get("values") === "on",
  };
}

/**
 * @param {import("./game.js").Game} game
 * @param {"push" | "replace"} entry what to do to the browser's history
 */
export function writeAddress({ board, whole, opponent, side, showsValues }, entry) {
  const query = queryFor(board.game, board.path);
  const later = whole.lines.slice(board.lines.length).map((line) => line.name);
  if (later.length) query.set("later", later.join(" "));
  query.set("opponent", opponent ?? "none");
  if (opponent) query.set("as", side);
  if (showsValues) query.set("values", "on");
  if (entry === "replace") history.replaceState(null, "", `?${query}`);
  else if (location.search !== `?${query}`) history.pushState(null, "", `?${query}`);
}
