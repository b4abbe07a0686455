// The panel that reviews the person's game, and leads to each blunder on the board.

import { playItOut, showOwnGame, startReview } from "../model/actions.js";
import { searchOn } from "../model/inquiries.js";
import { blunderInView, blundersOf, wantsReview, whyNoReview } from "../model/state.js";
import {
  ButtonGroup,
  bringIntoSight,
  enable,
  html,
  isBoardInSight,
  onClick,
  part,
  prose,
  scrollToBoard,
  write,
} from "./dom.js";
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
    part("review-title").focus(); // which also brings the review into sight
  });
  onClick("punish", () => store.act(playItOut));
  onClick("review-more", () => store.act(searchOn, "review"));
  onClick("save-review", () => {
    const { play, inquiries } = store.state;
    if (inquiries.review?.answer) saveReview(play.track.game, inquiries.review.answer);
  });
  let summaryBefore = "";

  return () => {
    const { state } = store;
    const [{ review }, inView] = [state.inquiries, blunderInView(state)];
    const isWanted = wantsReview(state.play);
    const summary = review?.answer?.summary.join(" ") ?? (isWanted && whyNoReview(state.play));
    part("review").hidden = !isWanted;
    part("play").classList.toggle("reviewed", isWanted);
    part("start-review").hidden = isWanted || !state.play.track.lines.length;
    part("save-review").hidden = !review;
    part("review-more").hidden = review?.progress !== "resting";
    part("punish").hidden = !inView?.refutation;
    enable("save-review", Boolean(review?.answer));
    write(
      "save-review",
      review?.answer && review.progress !== "settled" ? "Save partial review" : "Save review",
    );
    write("review-summary", summary || "");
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
    // A person who is reading elsewhere is left there.
    if (summary && !summaryBefore && !state.notice?.isOfPaste && isBoardInSight())
      bringIntoSight("review-summary", "turn");
    summaryBefore = summary || "";
  };
}
