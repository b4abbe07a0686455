// Answers from the game that a page in one file holds. They are the same as the server's.

import { bothWays } from "../model/state.js";
import { GraphPosition } from "./graph.js";
import { whyIllegal } from "./reasons.js";

class Refusal extends Error {}

/** @type {(whole: WholeGame, chance?: () => number) => Source} */
export function embeddedSource(whole, chance = Math.random) {
  /** @type {(query: URLSearchParams) => Values} */
  const values = (query) => valuesAt(lastOf(stagesIn(whole, query)));
  /** @type {{[Each in Kind]: (query: URLSearchParams) => Answers[Each]}} */
  const answers = {
    choices: () => choicesIn(whole),
    track: (query) => loadedFrom(whole, query),
    reply: (query) => replyIn(whole, query, chance),
    values,
    judgement: values,
    review: (query) => reviewOf(stagesIn(whole, query), whole.settings),
    puzzle: (query) => puzzleIn(whole, query),
  };
  return async (kind, { query }) => {
    try {
      return { content: answers[kind](new URLSearchParams(query)), wasReady: true };
    } catch (error) {
      if (error instanceof Refusal) return { refusal: error.message };
      throw error;
    }
  };
}

/** @type {<Item>(items: Item[]) => Item} */
const lastOf = (items) => items[items.length - 1];

/** @type {(whole: WholeGame) => Choices} */
const choicesIn = ({ levels, seed, puzzles }) => ({
  levels: Object.keys(levels),
  puzzles: { seed, lengths: puzzles.map((puzzle) => puzzle.moves_left) },
});

/** @type {(whole: WholeGame, query: URLSearchParams) => GraphPosition[]} */
function stagesIn(whole, query) {
  checkGame(whole.game, query);
  const stages = [new GraphPosition(whole)];
  for (const move of [...movesIn(query, "path"), ...movesIn(query, "later")]) {
    const position = lastOf(stages);
    const child = position.children().find((each) => bothWays(move).includes(each.move));
    if (!child)
      throw new Refusal(
        `move ${stages.length} (${move}) ${whyIllegal(move, position, whole.game)}`,
      );
    stages.push(child);
  }
  return stages;
}

/** @type {(game: Game, query: URLSearchParams) => void} */
function checkGame({ size, rules, max_length, columns, rows }, query) {
  const sizes = columns.length === rows.length ? [size, String(rows.length)] : [size];
  /** @type {Record<string, string[]>} */
  const allowed = {
    size: ["", ...sizes],
    rules: ["", rules],
    max_length: [String(max_length ?? "")],
    "max-length": [],
  };
  if (query.getAll("diagram").some(Boolean))
    throw new Refusal("this page plays only the whole board: a diagram needs holdline serve");
  const limit = max_length ? ` and a longest line of ${max_length}` : "";
  for (const [name, text] of query) {
    if (allowed[name]?.includes(text.toLowerCase().replace("è", "e")) === false)
      throw new Refusal(`this page plays only ${size}, with ${rules} rules${limit}`);
  }
}

/** @type {(query: URLSearchParams, name: string) => string[]} */
function movesIn(query, name) {
  if (query.getAll(name).length > 1) throw new Refusal(`give the ${name} once`);
  return (query.get(name)?.match(/[^\s,;]+/g) ?? []).map((word) => {
    const dots = word.toLowerCase().match(/^([a-z]\d+)[-–—]?([a-z]\d+)$/);
    if (dots) return `${dots[1]}-${dots[2]}`;
    throw new Refusal(
      `cannot read the path at '${word.slice(0, 40)}': this page reads only moves like a1-d4 d4-d2`,
    );
  });
}

/** @type {(whole: WholeGame, query: URLSearchParams) => Loaded} */
function loadedFrom(whole, query) {
  const positions = stagesIn(whole, query);
  const stages = positions.map((position) => ({
    ends: position.ends(),
    legal: position.children().map((child) => child.move),
    to_move: position.toMove,
    winner: position.toMove ? null : position.winner,
  }));
  const track = { game: whole.game, lines: lastOf(positions).lines, stages };
  return { track, shown: movesIn(query, "path").length, unordered: 0, remarks: "" };
}

/** @type {(position: GraphPosition) => Values} */
const valuesAt = (position) => ({
  winner: position.winner,
  moves_left: position.movesLeft,
  moves: position.ranked().map(({ move, winner, movesLeft }) => ({
    move,
    result: winner === position.toMove ? "win" : "loss",
    moves_left: movesLeft,
  })),
});

/** @type {(whole: WholeGame, query: URLSearchParams, chance: () => number) => Reply} */
function replyIn(whole, query, chance) {
  const position = lastOf(stagesIn(whole, query));
  const at_random = position.dotsInReach > whole.levels[query.get("level") ?? "perfect"];
  const options = position
    .children()
    .filter((child) => at_random || child.movesLeft === position.movesLeft - 1);
  const { move } = options[Math.floor(chance() * options.length)];
  return { move, proved: !at_random, at_random };
}

/** @type {(whole: WholeGame, query: URLSearchParams) => Answers["puzzle"]} */
function puzzleIn(whole, query) {
  const [number, length] = [Number(query.get("puzzle")), query.get("moves_left")];
  if (whole.seed !== (query.get("seed") || whole.seed))
    return { why_not: `this page has only the puzzles of seed ${whole.seed}` };
  const puzzles = whole.puzzles.filter((each) => !length || String(each.moves_left) === length);
  const puzzle = puzzles[number - 1];
  if (!puzzle) return { why_not: `this page has no ${number > 1 ? "more " : ""}such puzzles` };
  return { track: loadedFrom(whole, new URLSearchParams({ path: puzzle.path })).track };
}

/** @type {(stages: GraphPosition[], settings: WholeGame["settings"]) => Review} */
function reviewOf(stages, settings) {
  const rows = stages.slice(1).map((after, played) => reviewRow(stages[played], after));
  const blunders = rows.filter((row) => row.verdict === "blunder");
  const { winner, toMove } = lastOf(stages);
  const last = lastOf(blunders);
  const where = last
    ? `at move ${last.number}: ${last.move} gave the win to ${winner}, where ${last.best_move} kept it`
    : `from the start: ${winner} had the win and made no blunder`;
  return {
    rows: rows.map((row) => ({ ...row, ...settings })),
    summary: [`${toMove ? "So far the" : "The"} game was decided ${where}.`],
    notes: Object.fromEntries(blunders.map((row) => [row.number, blunderNote(row)])),
    open: [],
    inexact: [],
  };
}

/** @type {(before: GraphPosition, after: GraphPosition) => ReviewRow} */
function reviewRow(before, after) {
  const [{ player }, ranked] = [lastOf(after.lines), before.ranked()];
  const isBlunder = before.winner !== after.winner;
  let quality = after.movesLeft === before.movesLeft - 1 ? "best" : "slower";
  if (ranked.length === 1) quality = "forced";
  else if (after.winner !== player) quality = isBlunder ? "blunder" : "lost";
  return {
    number: after.lines.length,
    player,
    move: after.move,
    winner_before: before.winner,
    winner_after: after.winner,
    verdict: isBlunder ? "blunder" : "ok",
    best_move: ranked[0].move,
    quality,
    refutation: (isBlunder && after.bestLine().join(" ")) || null,
  };
}

/** @param {ReviewRow} row */
function blunderNote({ number, move, player, best_move, winner_after, refutation }) {
  const end = refutation
    ? `After ${move}, ${winner_after} wins by ${refutation}.`
    : `${move} was the last line.`;
  return `Move ${number}, ${move} by ${player}, was a blunder: ${best_move} kept the win. ${end}`;
}
