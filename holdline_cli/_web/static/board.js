// The board to click on: a clear button over each dot of the drawing, and the words around it.

import { ButtonGroup, enable, part, write } from "./dom.js";
import { Drawing } from "./drawing.js";
import { linesInView, marksOf } from "./marks.js";
import { detail, goalOf, headline, prompt, sentence } from "./words.js";

/** @typedef {import("./game.js").Game} Game */

export class BoardView {
  #game;
  #dots;
  /** @type {{drawing: Drawing, board: Board, blunders: string} | null} */
  #drawn = null;
  /** @type {string | null} a dot or a move that is under the pointer or has the focus */
  #pointedAt = null;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    this.#dots = new ButtonGroup(
      "dots",
      (dot) => game.choose(dot),
      (dot) => this.pointAt(dot),
    );
    part("dots").addEventListener("keydown", ({ key }) => key === "Escape" && game.dropSelection());
    part("earlier").addEventListener("click", () => game.step(() => game.played - 1));
    part("later").addEventListener("click", () => game.step(() => game.played + 1));
    part("undo").addEventListener("click", () => game.step(() => game.undoTo));
    part("redo").addEventListener("click", () => game.step(() => game.redoTo));
    part("new-game").addEventListener("click", () => game.startAgain());
  }

  /** @param {string | null} dotOrMove */
  pointAt(dotOrMove) {
    this.#pointedAt = dotOrMove;
    this.#draw();
  }

  focus() {
    this.#dots.focus();
  }

  show() {
    const game = this.#game;
    const { board } = game;
    this.#draw();
    this.#showButtons();
    write("goal", goalOf(board.game));
    write("headline", headline(game));
    write("detail", detail(game));
    write("message", sentence(game.message));
    write("prompt", game.message ? "" : prompt(game));
    Object.assign(part("mover"), {
      hidden: false,
      className: `swatch ${board.winner ?? board.to_move}`,
    });
    enable("earlier", game.played > 0);
    enable("later", !game.isAtEnd);
    enable("undo", game.undoTo !== null);
    enable("redo", game.redoTo !== null);
  }

  #draw() {
    const game = this.#game;
    const { board, selected } = game;
    const blunders = game.blunders.map((row) => row.number);
    if (this.#drawn?.board !== board || this.#drawn.blunders !== String(blunders)) {
      const drawing = new Drawing(board, new Set(blunders));
      this.#drawn = { drawing, board, blunders: String(blunders) };
    }
    const reached = selected ? linesInView(game) : [];
    const preview =
      reached.find((line) => line.stop === this.#pointedAt) ??
      board.legal.find((line) => line.name === this.#pointedAt);
    const targets = reached.map((line) => line.stop);
    this.#drawn.drawing.mark({ selected, targets, marks: marksOf(game), preview });
  }

  #showButtons() {
    const game = this.#game;
    const { board, selected } = game;
    const [marks, reached] = [marksOf(game), selected ? linesInView(game) : []];
    const inRows = board.game.dots.toSorted((a, b) => a.row - b.row || a.column - b.column);
    this.#dots.columns = board.game.columns.length;
    this.#dots.show(
      inRows.map(({ name }) => {
        const words = [name, stateOf(name, board)];
        if (reached.some((line) => line.stop === name)) words.push("in reach");
        words.push(...marks.filter((mark) => mark.at === name).map((mark) => mark.spoken));
        const attributes = { "aria-pressed": String(name === selected) };
        return { key: name, label: words.filter(Boolean).join(", "), attributes };
      }),
    );
  }
}

/**
 * @param {string} dot
 * @param {Board} board
 */
function stateOf(dot, { ends, lines }) {
  if (ends.includes(dot)) return "end of the path";
  const at = lines.findIndex((line) => line.dots.includes(dot));
  return at < 0 ? "free" : `used by move ${at + 1}`;
}
