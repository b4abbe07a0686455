// Why a line is not in the graph, in the words of `_game/game_state.py`. It decides nothing.

import { bothWays } from "../model/state.js";
import { dotsBetween } from "./graph.js";

/** @typedef {import("./graph.js").GraphPosition} Position */

/** @type {(move: string, position: Position, game: Game) => string} */
export function whyIllegal(move, position, game) {
  if (!position.toMove) return "comes after the game's end";
  const [start, stop] = tipsOf(move, game);
  if (!start || !stop) return `goes off the board, which is ${game.size}`;
  if (start === stop) return "is no line: it starts and stops on the same dot";
  const [across, down] = [start.column - stop.column, start.row - stop.row].map(Math.abs);
  if (across && down && across !== down)
    return "is not straight: a line is horizontal, vertical or at 45 degrees";
  const ends = position.ends();
  const fromAnEnd = bothWays(move).find((name) => ends.includes(name.split("-")[0]));
  if (ends.length && !fromAnEnd)
    return `does not start from an end of the path: the ends are ${ends.join(" and ")}`;
  const obstacle = fromAnEnd && obstacleTo(fromAnEnd, position.lines, game);
  const steps = Math.max(across, down);
  return obstacle || `is ${steps} steps long, and the longest line is ${game.max_length}`;
}

/** @type {(move: string, lines: DrawnLine[], game: Game) => string | undefined} */
function obstacleTo(move, lines, game) {
  const [start, stop] = tipsOf(move, game);
  const dots = dotsBetween(start, stop, game);
  const isUsed = (/** @type {string} */ dot) => lines.some((line) => line.dots.includes(dot));
  if (isUsed(stop.name)) return `lands on ${stop.name}, a dot already used`;
  const passed = game.dots.find(({ name }) => dots.indexOf(name) > 0 && isUsed(name));
  if (passed) return `passes through ${passed.name}, a dot already used`;
  const middles = middlesOf(dots, game);
  const crossed = lines.find((line) =>
    middlesOf(line.dots, game).some((at) => middles.includes(at)),
  );
  return crossed && `crosses the line ${crossed.name}`;
}

/** @type {(move: string, game: Game) => Dot[]} those that are on the board */
const tipsOf = (move, game) => move.split("-").flatMap((name) => dotNamed(name, game));

/** @type {(name: string, game: Game) => Dot[]} one or none */
const dotNamed = (name, game) => game.dots.filter((dot) => dot.name === name);

/**
 * The middle of each step of a line. Lines that share no dot can meet only there.
 * @type {(names: string[], game: Game) => string[]}
 */
function middlesOf(names, game) {
  const dots = names.flatMap((name) => dotNamed(name, game));
  return dots
    .slice(1)
    .map((dot, at) => `${dot.column + dots[at].column} ${dot.row + dots[at].row}`);
}
