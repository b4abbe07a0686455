// The panel that chooses the players and the game. Another game starts from the empty board.

import { find } from "./dom.js";
import { counted } from "./words.js";

/**
 * @param {import("./game.js").Game} game
 * @param {Choices} choices
 */
export function settingsPanel(game, { levels, longest_side }) {
  const [opponent, side, columns, rows, rules, longest] = [
    "opponent",
    "side",
    "columns",
    "rows",
    "last-line",
    "longest",
  ].map((id) => find(id, HTMLSelectElement));
  const sides = Array.from({ length: longest_side }, (_, at) => at + 1);
  opponent.append(...levels.map((level) => new Option(`Solver: ${level}`, level)));
  opponent.append(new Option("Two people", ""));
  for (const select of [columns, rows])
    select.append(...sides.map((side) => new Option(String(side))));
  longest.append(new Option("No limit", ""));
  longest.append(
    ...sides.slice(0, -2).map((steps) => new Option(counted(steps, "step"), String(steps))),
  );

  opponent.addEventListener("change", () => game.change({ opponent: opponent.value || null }));
  side.addEventListener("change", () =>
    game.change({ side: side.value === "first" ? "first" : "second" }),
  );
  for (const select of [columns, rows, rules, longest]) {
    select.addEventListener("change", () => {
      const size = `${columns.value}x${rows.value}`;
      void game.startAgain({ size, rules: rules.value, max_length: Number(longest.value) || null });
    });
  }

  return () => {
    const variant = game.board.game;
    opponent.value = game.opponent ?? "";
    side.value = game.side;
    side.disabled = !game.opponent;
    columns.value = String(variant.columns.length);
    rows.value = String(variant.rows.length);
    rules.value = variant.rules;
    longest.value = String(variant.max_length ?? "");
    // A limit that no line on this board could pass is no limit.
    const mostSteps = Math.max(variant.columns.length, variant.rows.length) - 1;
    for (const option of longest.options)
      option.disabled = option.index > 0 && option.index >= mostSteps;
  };
}
