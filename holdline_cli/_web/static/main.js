// Starting the page: one game, and the panels that show it.

import { BoardView } from "./board.js";
import { find, part } from "./dom.js";
import { Game } from "./game.js";
import { movesPanel } from "./moves.js";
import { pathPanel } from "./path.js";
import { puzzlesPanel } from "./puzzles.js";
import { reviewPanel } from "./review.js";
import { boardFor, connection, keepInTouch } from "./server.js";
import { settingsPanel } from "./settings.js";
import { valuesPanel } from "./values.js";

const HAS_VISITED = "holdline.hasVisited";

/** @param {Choices} choices */
async function start(choices) {
  const game = new Game(await boardFor(new URLSearchParams()), choices.levels, () => {
    const hadFocus = isFocusInSight();
    for (const show of views) show();
    if (hadFocus && !isFocusInSight()) board.focus();
  });
  const board = new BoardView(game);
  const views = [
    () => board.show(),
    valuesPanel(game, (move) => board.pointAt(move)),
    movesPanel(game),
    reviewPanel(game),
    puzzlesPanel(game),
    settingsPanel(game, choices),
    pathPanel(game),
  ];
  addEventListener("popstate", () => game.open({ keepsValues: true }));
  await game.open();
  return game;
}

function isFocusInSight() {
  const focused = document.activeElement;
  return focused !== document.body && Boolean(focused?.getClientRects().length);
}

function isFirstVisit() {
  try {
    const isFirst = !localStorage.getItem(HAS_VISITED);
    localStorage.setItem(HAS_VISITED, "yes");
    return isFirst;
  } catch {
    return true; // the browser keeps nothing for this page
  }
}

find("rules", HTMLDetailsElement).open = isFirstVisit();
connection.addEventListener("down", () => (part("offline").hidden = false));
connection.addEventListener("up", () => (part("offline").hidden = true));

/** @type {Game | undefined} */
let game;
void keepInTouch(async (choices) => {
  game ??= await start(choices);
  game.retryWhatFailed();
});
