// The panel of the moves so far, to step through.

import { ButtonGroup, html, write } from "./dom.js";
import { capitalised } from "./words.js";

/** @param {import("./game.js").Game} game */
export function movesPanel(game) {
  const list = new ButtonGroup("moves", (played) => game.step(() => Number(played)));

  /** @type {(played: number, label: string, ...children: (Node | string)[]) => Parameters<ButtonGroup["show"]>[0][number]} */
  const item = (played, label, ...children) => {
    const attributes = { "aria-current": played === game.played ? "step" : "false" };
    return { key: String(played), label, attributes, children };
  };

  return () => {
    for (const player of /** @type {const} */ (["first", "second"])) {
      const role = game.isSolver(player) ? "solver" : "you";
      write(`${player}-player`, capitalised(player) + (game.hasSolver ? `: ${role}` : ""));
    }
    const moves = game.whole.lines.map(({ name, player }, at) => {
      const quality = game.review.answer?.rows[at]?.quality;
      const spoken = quality ? `, ${quality === "blunder" ? "a " : ""}${quality}` : "";
      const label = `Move ${at + 1} ${name} by ${player}${spoken}`;
      const flag = quality ? [html("span", { class: `quality ${quality}` }, quality)] : [];
      return item(
        at + 1,
        label,
        html("span", { class: "quiet" }, String(at + 1)),
        ` ${name}`,
        ...flag,
      );
    });
    list.show([item(0, "Empty board", "Empty board"), ...moves]);
  };
}
