// The panel of the moves so far, to step through.

import { stepTo } from "../model/actions.js";
import { ownCount, seatOf } from "../model/state.js";
import { ButtonGroup, bringIntoSight, html, write } from "./dom.js";
import { capitalised, roleOf } from "./words.js";

/** @param {Store} store */
export function movesPanel(store) {
  const list = new ButtonGroup("moves", (played) => {
    store.act(stepTo, Number(played));
    bringIntoSight("board");
  });

  return () => {
    const { state } = store;
    const { play } = state;
    const roles = { first: columnRole(state, "first"), second: columnRole(state, "second") };
    for (const [player, role] of Object.entries(roles))
      write(`${player}-player`, capitalised(player) + (role ? `: ${role}` : ""));
    write("moves-title", play.home ? "Side line" : "Moves");

    const own = ownCount(play);
    const moves = play.track.lines.map(({ name, player }, at) => {
      const author = play.authors[at];
      const quality = at < own && state.inquiries.review?.answer?.rows[at]?.quality;
      const said = [
        `Move ${at + 1} ${name} by ${player}${author ? ` (${author})` : ""}`,
        quality === "blunder" ? "a blunder" : quality,
      ];
      const children = [
        html("span", { class: "quiet" }, String(at + 1)),
        ` ${name}`,
        quality ? html("span", { class: `quality ${quality}` }, quality) : "",
        author && author !== roles[player] ? html("span", { class: "author" }, author) : "",
      ];
      return { label: said.filter(Boolean).join(", "), children };
    });
    const start = play.track.game.diagram ? "The diagram" : "Empty board";
    list.show(
      [{ label: start, children: [start] }, ...moves].map((item, played) => ({
        ...item,
        key: String(played),
        attributes: {
          "aria-current": played === play.shown ? "step" : "false",
          class: played > own ? "aside" : "",
        },
      })),
    );
  };
}

/**
 * Whose a player's column is, if that is true of every line in it.
 * @type {(state: State, player: Player) => string | null}
 */
function columnRole(state, player) {
  const hasLines = state.play.track.lines.some((line) => line.player === player);
  return hasLines ? roleOf(state.play, player) : seatOf(state, player);
}
