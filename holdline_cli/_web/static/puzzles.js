// The panel that sets puzzles. The game plays out each attempt, and `words.js` judges it.

import { enable, find, part } from "./dom.js";
import { counted } from "./words.js";

const LENGTHS_OFFERED = 6;

/** @param {import("./game.js").Game} game */
export function puzzlesPanel(game) {
  const length = find("puzzle-length", HTMLSelectElement);
  const toBoard = () => part("board").scrollIntoView({ block: "nearest" });
  const start = () => game.startPuzzles(length.value).then(toBoard);
  part("start-puzzles").addEventListener("click", start);
  length.addEventListener("change", () => game.series && start());
  part("next-puzzle").addEventListener("click", () => game.nextPuzzle());
  part("try-again").addEventListener("click", () => game.tryPuzzle(null));
  part("give-up").addEventListener("click", () => game.tryPuzzle(game.puzzle?.solution ?? null));
  let offeredFor = "";

  return () => {
    const { series, puzzle } = game;
    const { rules } = game.board.game;
    if (offeredFor !== rules) length.replaceChildren(...lengthsUnder((offeredFor = rules)));
    if (series) length.value = series.movesLeft;
    part("start-puzzles").hidden = Boolean(series);
    part("puzzle-controls").hidden = !series;
    const hasMovedOn = Boolean(puzzle && puzzle.path !== game.board.path);
    part("try-again").hidden = !hasMovedOn;
    part("give-up").hidden = hasMovedOn;
    for (const id of ["give-up", "next-puzzle"]) enable(id, Boolean(puzzle));
  };
}

/**
 * A player who can win has an even number of moves left, or an odd one under normal rules.
 * @param {string} rules
 */
function lengthsUnder(rules) {
  const shortest = rules === "misere" ? 2 : 1;
  return Array.from({ length: LENGTHS_OFFERED }, (_, at) => shortest + 2 * at).map(
    (left) => new Option(counted(left, "move"), String(left)),
  );
}
