// Following the graph of a whole game. It has every move and value, so no rule is needed here.

/** @typedef {(place: Place) => Place} Frame from a class's columns and rows to the board's */

/** A position: its class, and where that lies on the board. */
export class GraphPosition {
  #whole;
  #row;
  #frame;

  /**
   * @param {WholeGame} whole
   * @param {number} number of its class
   * @param {Frame} frame
   * @param {DrawnLine[]} lines
   */
  constructor(whole, number = whole.classes.length - 1, frame = (place) => place, lines = []) {
    this.#whole = whole;
    this.#row = whole.classes[number];
    this.#frame = frame;
    this.lines = lines;
    this.movesLeft = this.#row[0];
    this.dotsInReach = this.#row[1];
    /** With perfect play. */
    this.winner = whole.winner_after[lines.length + this.movesLeft];
    /** @type {Player | null} */
    this.toMove = !this.movesLeft ? null : lines.length % 2 ? "second" : "first";
  }

  /** The move that led here. */
  get move() {
    return this.lines[this.lines.length - 1].name;
  }

  /** The position after each legal move, in the order of the moves' names. */
  children() {
    const { steps, game } = this.#whole;
    const found = [];
    for (let at = 2; this.toMove && at < this.#row.length; at += 2) {
      const [ends, placement] = steps[this.#row[at]];
      const [start, stop] = ends.map((end) => dotNumber(this.#frame(end), game));
      const dots = dotsBetween(game.dots[start], game.dots[stop], game);
      const name = `${game.dots[start].name}-${game.dots[stop].name}`;
      const lines = [...this.lines, { name, player: this.toMove, dots }];
      /** @type {Frame} */
      const frame = (place) => this.#frame(placed(place, placement));
      found.push({
        start,
        stop,
        child: new GraphPosition(this.#whole, this.#row[at + 1], frame, lines),
      });
    }
    return found.sort((a, b) => a.start - b.start || a.stop - b.stop).map(({ child }) => child);
  }

  /** The same, with the best move first. */
  ranked() {
    const scores = this.#whole.move_scores;
    return this.children().sort((a, b) => scores[b.movesLeft] - scores[a.movesLeft]);
  }

  /** @returns {string[]} best play from here to the end */
  bestLine() {
    const [best] = this.ranked();
    return best ? [best.move, ...best.bestLine()] : [];
  }

  /** The dots at which just one line starts or stops. */
  ends() {
    const tips = this.lines.flatMap(({ name }) => name.split("-"));
    const names = this.#whole.game.dots.map(({ name }) => name);
    return names.filter((name) => tips.filter((tip) => tip === name).length === 1);
  }
}

/** @type {(place: Place, placement: Placement) => Place} */
function placed([column, row], [columnMirror, rowMirror, isTransposed, left, top]) {
  const [across, down] = [Math.abs(columnMirror - column), Math.abs(rowMirror - row)];
  return isTransposed ? [left + down, top + across] : [left + across, top + down];
}

/** @type {(place: Place, game: Game) => number} */
const dotNumber = ([column, row], game) => column * game.rows.length + row;

/** @type {(start: Dot, stop: Dot, game: Game) => string[]} */
export function dotsBetween(start, stop, game) {
  const [across, down] = [stop.column - start.column, stop.row - start.row];
  return Array.from({ length: Math.max(Math.abs(across), Math.abs(down)) + 1 }, (_, step) => {
    const [column, row] = [
      start.column + step * Math.sign(across),
      start.row + step * Math.sign(down),
    ];
    return game.dots[dotNumber([column, row], game)].name;
  });
}
