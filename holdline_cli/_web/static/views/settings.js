// The panel that chooses the players and the game. A diagram lasts until the size changes.

import { chooseOpponent, chooseSide, newGame } from "../model/actions.js";
import { chosenVariant, hasFixedSides } from "../model/state.js";
import { find, onClick, part, write } from "./dom.js";
import { counted } from "./words.js";

/** @type {(store: Store, choices: Choices) => () => void} */
export function settingsPanel(store, { levels, longest_side = 0 }) {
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
  part("other-games").hidden = !longest_side;
  for (const select of [columns, rows])
    select.append(...sides.map((side) => new Option(String(side))));
  longest.append(new Option("No limit", ""));
  longest.append(
    ...sides.slice(0, -2).map((steps) => new Option(counted(steps, "step"), String(steps))),
  );

  opponent.addEventListener("change", () => store.act(chooseOpponent, opponent.value || null));
  side.addEventListener("change", () =>
    store.act(chooseSide, side.value === "first" ? "first" : "second"),
  );
  for (const select of [columns, rows, rules, longest]) {
    select.addEventListener("change", () => {
      const size = `${columns.value}x${rows.value}`;
      const before = chosenVariant(store.state);
      const [max_length, diagram] = [
        Number(longest.value) || null,
        size === before.size ? before.diagram : null,
      ];
      store.act(newGame, { size, rules: rules.value, max_length, diagram });
    });
  }
  onClick("whole-board", () =>
    store.act(newGame, { ...chosenVariant(store.state), diagram: null }),
  );

  return () => {
    const { state } = store;
    const [variant, plan] = [chosenVariant(state), state.loading?.plan ?? state.play];
    opponent.value = state.opponent ?? "";
    const sideNow = plan.side ?? state.play.side;
    // Once a step back frees the sides, the list is for this game again.
    side.value = plan.keptItsSides && hasFixedSides(state.play) ? state.nextSide : sideNow;
    side.disabled = !state.opponent;
    write("players-note", noteOnPlayers(state, sideNow));
    [columns.value, rows.value] = variant.size.split("x");
    rules.value = variant.rules;
    part("whole-board").hidden = !variant.diagram;
    longest.value = String(variant.max_length ?? "");
    // A limit that no line on this board could pass is no limit.
    const mostSteps = Math.max(Number(columns.value), Number(rows.value)) - 1;
    for (const option of longest.options)
      option.disabled = option.index > 0 && option.index >= mostSteps;
  };
}

/**
 * Where the two choices do not tell all.
 * @type {(state: State, sideNow: Player) => string}
 */
function noteOnPlayers({ play, opponent, nextSide }, sideNow) {
  if (play.puzzle) return "In a puzzle the solver plays its best. Choosing an opponent leaves it.";
  const differs = opponent && nextSide !== sideNow;
  return differs ? `You play ${sideNow} in this game, and ${nextSide} in a new one.` : "";
}
