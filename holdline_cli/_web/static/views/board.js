// The board to draw on: a clear button over each dot of the drawing.

import { chooseDot, dropSelection } from "../model/actions.js";
import { blundersOf, boardOf, bothWays, kindOfDot, ownCount, pendingMove } from "../model/state.js";
import { ButtonGroup, part } from "./dom.js";
import { listenForDrags } from "./dragging.js";
import { Drawing } from "./drawing.js";
import { lineNamed, linesInView, marksOf } from "./marks.js";

export class BoardView {
  #store;
  #dots;
  /** @type {{drawing: Drawing, stage: Stage, blunders: string} | null} */
  #drawn = null;
  /** @type {string | null} a dot or a move that is under the pointer or has the focus */
  #pointedAt = null;

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
    this.#dots = new ButtonGroup(
      "dots",
      (dot) => store.act(chooseDot, dot),
      (dot) => this.pointAt(dot),
    );
    part("dots").addEventListener(
      "keydown",
      ({ key }) => key === "Escape" && store.act(dropSelection),
    );
    listenForDrags(store, (move) => this.pointAt(move));
  }

  /** @param {string | null} dotOrMove */
  pointAt(dotOrMove) {
    this.#pointedAt = dotOrMove;
    const { state } = this.#store;
    const move =
      state.selected && !dotOrMove?.includes("-") ? `${state.selected}-${dotOrMove}` : dotOrMove;
    const preview = [pendingMove(state), move].flatMap((name) => this.#legalLine(name));
    this.#drawn?.drawing.preview(preview[0]);
  }

  focus() {
    this.#dots.focus();
  }

  show() {
    const { state } = this.#store;
    const { selected, play } = state;
    const [board, stage] = [boardOf(play), play.track.stages[play.shown]];
    const own = ownCount(play);
    const blunders = blundersOf(state).flatMap(({ number }) => (number <= own ? number : []));
    if (this.#drawn?.stage !== stage || this.#drawn.blunders !== String(blunders)) {
      const drawing = new Drawing(board, new Set(blunders));
      this.#drawn = { drawing, stage, blunders: String(blunders) };
    }
    const targets = selected ? linesInView(state).map((line) => line.stop) : [];
    const marks = marksOf(state);
    this.#drawn.drawing.mark({ selected, targets, marks });
    this.pointAt(this.#pointedAt);

    const inRows = [...board.game.dots].sort((a, b) => a.row - b.row || a.column - b.column);
    this.#dots.columns = board.game.columns.length;
    this.#dots.show(
      inRows.map(({ name }) => {
        const words = [name, stateOf(name, board), targets.includes(name) && "in reach"];
        words.push(...marks.filter((mark) => mark.at === name).map((mark) => mark.spoken));
        const attributes = { "aria-pressed": String(name === selected) };
        return { key: name, label: words.filter(Boolean).join(", "), attributes };
      }),
    );
  }

  /** @param {string | null} move written either way round */
  #legalLine(move) {
    const { legal } = boardOf(this.#store.state.play);
    const names = move ? bothWays(move) : [];
    return legal.filter((name) => names.includes(name)).map(lineNamed);
  }
}

/**
 * @param {string} dot
 * @param {Board} board
 */
function stateOf(dot, board) {
  const kind = kindOfDot(board, dot);
  if (kind === "end") return "end of the path";
  const at = board.lines.findIndex((line) => line.dots.includes(dot));
  return at < 0 ? kind : `used by move ${at + 1}`;
}
