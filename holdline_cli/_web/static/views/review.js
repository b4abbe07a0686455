// The panel that reviews the person's game, and leads to each blunder on the board.

import { playItOut, showOwnGame, startReview } from "../model/actions.js";
import { searchOn } from "../model/inquiries.js";
import { blunderInView, blundersOf } from "../model/state.js";
import { ButtonGroup, enable, html, onClick, part, prose, scrollToBoard, write } from "./dom.js";
import { saveReview } from "./saving.js";
import { progressOf } from "./words.js";

/** @param {Store} store */
export function reviewPanel(store) {
  const blunders = new ButtonGroup("blunders", (number) => {
    store.act(showOwnGame, Number(number) - 1);
    scrollToBoard();
  });
  onClick("start-review", () => {
    store.act(startReview);
    part("save-review").focus(); // which also brings the review into sight
  });
  onClick("punish", () => {
    store.act(playItOut);
    scrollToBoard();
  });
  onClick("review-more", () => store.act(searchOn, "review"));
  onClick("save-review", () => {
    const { play, inquiries } = store.state;
    if (inquiries.review?.answer) saveReview(play.track.game, inquiries.review.answer);
  });

  return () => {
    const { state } = store;
    const [{ review }, inView] = [state.inquiries, blunderInView(state)];
    part("review").hidden = !review;
    part("start-review").hidden = Boolean(review) || !state.play.track.lines.length;
    part("review-more").hidden = review?.progress !== "resting";
    part("punish").hidden = !inView?.refutation;
    enable("save-review", Boolean(review?.answer));
    write(
      "save-review",
      review?.answer && review.progress !== "settled" ? "Save partial review" : "Save review",
    );
    write("review-summary", review?.answer?.summary.join(" ") ?? "");
    write("review-progress", progressOf(review));
    blunders.show(
      blundersOf(state).map((row) => {
        const note = review?.answer?.notes[row.number] ?? "";
        return {
          key: String(row.number),
          label: note,
          attributes: { "aria-current": String(row === inView) },
          children: [html("span", { class: "mark blunder" }, "??"), prose(note)],
        };
      }),
    );
  };
}
