// Words that several views use.

import { isBySolver } from "../model/state.js";

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text a message in the server's style, or none */
export const sentence = (text) => text && `${capitalised(text)}${/[.…]$/.test(text) ? "" : "."}`;

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @param {Variant} game */
export function nameOf({ size, rules, max_length, diagram }) {
  const limit = max_length ? `, longest line ${counted(max_length, "step")}` : "";
  return `${size} ${rules === "misere" ? "misère" : rules}${limit}${diagram ? ", from a diagram" : ""}`;
}

/** @param {Variant} game */
export const lengthRuleOf = ({ max_length }) =>
  max_length ? `of up to ${counted(max_length, "step")}` : "of any length";

/** @param {Variant} game */
export const goalOf = (game) =>
  `Whoever draws the last line ${game.rules === "misere" ? "loses" : "wins"}.`;

/**
 * Who drew a player's lines after the first `skipped` moves, if one author drew them all.
 * @type {(play: Play, player: Player, skipped?: number) => "you" | "solver" | null}
 */
export function roleOf({ track, authors }, player, skipped = 0) {
  const own = authors.filter((_, at) => at >= skipped && track.lines[at].player === player);
  if (own.length && own.every(isBySolver)) return "solver";
  return own.length && own.every((author) => author === "you") ? "you" : null;
}

/** @param {Inquiry<unknown>} [inquiry] */
export function progressOf(inquiry) {
  if (!inquiry) return "";
  if (inquiry.trouble) return sentence(inquiry.trouble);
  return {
    settled: "",
    refused: "",
    searching: "Searching…",
    preparing: "Waiting for the solver. The first time, that can take a minute…",
    resting: "The search has stopped for now.",
  }[inquiry.progress];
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
