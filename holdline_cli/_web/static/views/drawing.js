// The board as a picture, in units of a hundredth of a step. board.css gives it its look.

import { kindOfDot } from "../model/state.js";
import { find, svg } from "./dom.js";
import { lineNamed } from "./marks.js";

const STEP = 100;
const RIM = 17; // for the names of columns and rows, and scaled as they are
const AXIS = 20;

/** @typedef {import("./marks.js").Mark} Mark */
/** @typedef {{x: number, y: number}} Point */

export class Drawing {
  #board;
  #places;
  #scale;
  #letterScale;

  /**
   * Draw the grid and the path, which stay until the position changes.
   * @param {Board} board
   * @param {Set<number>} blunders the numbers of those moves
   */
  constructor(board, blunders) {
    const { dots, columns, rows, set_lines } = board.game;
    this.#board = board;
    // On a large board or a small screen the steps shrink, and the rest has to shrink less.
    this.#scale = Math.max(1, (Math.max(columns.length, rows.length) + 4) / 8.5);
    this.#letterScale = this.#scale * (matchMedia("(max-width: 30rem)").matches ? 1.33 : 1);
    const rim = RIM * this.#letterScale;
    const centre = (/** @type {number} */ index) => rim + STEP * (index + 0.5);
    this.#places = new Map(
      dots.map((dot) => [dot.name, { x: centre(dot.column), y: centre(dot.row) }]),
    );
    const [width, height] = [columns, rows].map((side) => STEP * side.length + 2 * rim);
    find("drawing", SVGElement).setAttribute("viewBox", `0 0 ${width} ${height}`);
    const { style } = find("board", HTMLElement);
    const sizes = {
      width,
      height,
      rim,
      columns: columns.length,
      scale: this.#scale,
      letters: this.#letterScale,
    };
    for (const [name, size] of Object.entries(sizes)) style.setProperty(`--${name}`, String(size));
    const lines = board.lines.map(({ name, player }) => ({ ...lineNamed(name), player }));
    find("path-layer", SVGElement).replaceChildren(
      ...columns.map((name, at) => svg("text", { class: "axis", x: centre(at), y: AXIS }, name)),
      ...rows.map((name, at) => svg("text", { class: "axis", x: AXIS, y: centre(at) }, name)),
      ...set_lines.map(({ dots }) => this.#line(dots[0], dots[dots.length - 1], "drawn set")),
      ...lines.slice(-1).map((line) => this.#line(line.start, line.stop, `halo ${line.player}`)),
      ...lines.map((line) => this.#line(line.start, line.stop, `drawn ${line.player}`)),
      ...board.lines.map((line, at) => this.#number(line, at + 1, blunders.has(at + 1))),
    );
  }

  /** @param {{selected: string | null, targets: string[], marks: Mark[]}} shown */
  mark({ selected, targets, marks }) {
    const { game } = this.#board;
    const labels = marks.filter((mark) => mark.text);
    const isBare = (/** @type {string} */ dot) => !labels.some((label) => label.at === dot);
    find("mark-layer", SVGElement).replaceChildren(
      ...marks.flatMap(({ from, at, kind }) => (from ? [this.#line(from, at, `ray ${kind}`)] : [])),
      ...targets.filter(isBare).map((dot) => this.#circle(dot, 18, "target")),
      ...game.dots.flatMap(({ name }) => (isBare(name) ? this.#dot(name, name === selected) : [])),
      ...labels.map((label) => this.#label(label, labels)),
    );
  }

  /** @param {Line} [line] one that may be drawn next */
  preview(line) {
    const kind = `preview ${this.#board.to_move}`;
    const drawn = line ? [this.#line(line.start, line.stop, kind)] : [];
    find("preview-layer", SVGElement).replaceChildren(...drawn);
  }

  /** @type {(dot: string, isSelected: boolean) => SVGElement[]} */
  #dot(dot, isSelected) {
    const kind = kindOfDot(this.#board, dot);
    if (isSelected) return [this.#circle(dot, 24, "selection"), this.#circle(dot, 16, "end")];
    if (kind === "end") return [this.#circle(dot, 15, "end"), this.#circle(dot, 5, "eye")];
    return [
      kind === "missing" ? this.#cross(dot) : this.#circle(dot, kind === "used" ? 6.5 : 7.5, kind),
    ];
  }

  /** @param {string} dot */
  #cross(dot) {
    const { x, y } = this.#place(dot);
    const transform = `translate(${x} ${y}) scale(${this.#scale})`;
    return svg("path", { class: "missing", transform, d: "M-8-8 8 8M-8 8 8-8" });
  }

  /** @type {(line: DrawnLine, number: number, isBlunder: boolean) => SVGElement} */
  #number({ dots, player }, number, isBlunder) {
    // The middle of a line of even length is a dot, which the number would hide.
    const half = Math.floor(dots.length / 2);
    const [from, to] = [this.#place(dots[half - 1]), this.#place(dots[half])];
    const middle = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
    const kind = `number ${player}${isBlunder ? " mistaken" : ""}`;
    return this.#box(middle, `${number}${isBlunder ? "??" : ""}`, kind, 20, player === "first");
  }

  /** @type {(mark: Mark, marks: Mark[]) => SVGElement} */
  #label(mark, marks) {
    let { x, y } = this.#place(mark.at);
    const twin = marks.find((other) => other !== mark && other.at === mark.at);
    if (mark.from && twin?.from) {
      // Both ends reach this dot, so each label leans towards its own.
      const [own, other] = [this.#towards(mark.at, mark.from), this.#towards(mark.at, twin.from)];
      x += 9 * own.x;
      y += 13 * this.#letterScale * Math.sign(own.y - other.y || own.x - other.x);
    }
    return this.#box({ x, y }, mark.text, `label ${mark.kind}`, 25, true);
  }

  /** @type {(at: Point, text: string, kind: string, height: number, isRound: boolean) => SVGElement} */
  #box({ x, y }, text, kind, height, isRound) {
    const width = Math.max(height, height * (0.55 + 0.33 * text.length));
    const rect = { x: -width / 2, y: -height / 2, width, height, rx: isRound ? height / 2 : 3 };
    const transform = `translate(${x} ${y}) scale(${this.#letterScale})`;
    return svg("g", { class: kind, transform }, svg("rect", rect), svg("text", {}, text));
  }

  /** @type {(start: string, stop: string, kind: string) => SVGElement} */
  #line(start, stop, kind) {
    const [from, to] = [this.#place(start), this.#place(stop)];
    return svg("line", { class: kind, x1: from.x, y1: from.y, x2: to.x, y2: to.y });
  }

  /** @type {(dot: string, radius: number, kind: string) => SVGElement} */
  #circle(dot, radius, kind) {
    const { x, y } = this.#place(dot);
    return svg("circle", { class: kind, cx: x, cy: y, r: radius * this.#scale });
  }

  /** @type {(start: string, stop: string) => Point} */
  #towards(start, stop) {
    const [from, to] = [this.#place(start), this.#place(stop)];
    return { x: Math.sign(to.x - from.x), y: Math.sign(to.y - from.y) };
  }

  /** @param {string} dot */
  #place(dot) {
    const place = this.#places.get(dot);
    if (!place) throw new Error(`the board has no dot ${dot}`);
    return place;
  }
}
