// The panel that reviews a game, and leads to each blunder on the board.

import { ButtonGroup, enable, html, part, prose, write } from "./dom.js";
import { saveReview } from "./saving.js";
import { progressOf } from "./words.js";

/** @param {import("./game.js").Game} game */
export function reviewPanel(game) {
  const blunders = new ButtonGroup("blunders", async (number) => {
    await game.step(() => Number(number) - 1);
    part("board").scrollIntoView({ block: "nearest" });
  });
  part("start-review").addEventListener("click", async () => {
    await game.startReview();
    part("save-review").focus(); // which also brings the review into sight
  });
  part("punish").addEventListener("click", () => game.punish());
  part("review-more").addEventListener("click", () => game.review.carryOn());
  part("save-review").addEventListener("click", () => {
    if (game.review.answer) saveReview(game.whole.game, game.review.answer.rows);
  });

  return () => {
    const { answer, progress } = game.review;
    part("review").hidden = progress === "none";
    part("start-review").hidden = progress !== "none" || !game.whole.lines.length;
    part("review-more").hidden = progress !== "resting";
    part("punish").hidden = !game.blunder?.refutation;
    enable("save-review", answer !== null);
    write("review-summary", answer?.summary.join(" ") ?? "");
    write("review-progress", progressOf(game.review));
    blunders.show(
      game.blunders.map((row) => ({
        key: String(row.number),
        label: game.noteOn(row),
        attributes: { "aria-current": String(row === game.blunder) },
        children: [html("span", { class: "mark blunder" }, "??"), prose(game.noteOn(row))],
      })),
    );
  };
}
