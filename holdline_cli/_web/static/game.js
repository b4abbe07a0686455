// The game in hand, and what a person can do to it. The server decides what is legal.

import { readAddress, writeAddress } from "./address.js";
import { Inquiry } from "./inquiry.js";
import { Refusal, Setback, Silence, boardFor, keyOf, pause, queryFor } from "./server.js";

const SECONDS_BEFORE_A_REPLY = 0.35; // so that the two lines are seen to come one after the other

export class Game {
  /** @type {string | null} the solver's level, or null for two people */
  opponent = null;
  /** @type {Player} */
  side = "first";
  /** @type {string | null} the dot that the next line starts from */
  selected = null;
  showsValues = false;
  /** Why the last thing that was tried did not happen. */
  message = "";
  /** Whether the last step put other moves in place of those in the list. */
  hasLeftMoves = false;
  /** @type {Series | null} while it is set, the solver does not play */
  series = null;

  /** @type {Inquiry<Values>} */
  values = new Inquiry(
    "/api/position",
    ({ moves }) => moves.filter((each) => !each.result).length,
    () => this.#onChange(),
  );
  /** @type {Inquiry<Review>} */
  review = new Inquiry(
    "/page/review",
    ({ open }) => open,
    () => this.#onChange(),
  );
  /** @type {Inquiry<Reply>} */
  reply = new Inquiry("/api/reply", null, () => void this.#playReply());
  /** @type {Inquiry<Puzzle | {why_not: string}>} */
  hunt = new Inquiry("/page/puzzle", null, () => void this.#setPuzzle());

  #levels;
  /** @type {Player} for a new game, whatever side a pasted path has given the person */
  #chosenSide = "first";
  #hasMissedAction = false;
  /** Whether the board is still that of before the puzzle that is on its way. */
  #awaitsPuzzle = false;
  #onChange;
  #turn = Promise.resolve();
  /** @type {Board | null} an unfinished game whose review was asked for */
  #reviewed = null;
  /** @type {Set<string>} the positions after the solver's unproved moves */
  #unproved = new Set();

  /**
   * @param {Board} start
   * @param {string[]} levels
   * @param {() => void} onChange
   */
  constructor(start, levels, onChange) {
    /** The position that is shown. */
    this.board = start;
    /** The position at the end of the list of moves, which is later after an undo. */
    this.whole = start;
    this.#levels = levels;
    this.#onChange = onChange;
  }

  get played() {
    return this.board.lines.length;
  }

  get isAtEnd() {
    return this.played === this.whole.lines.length;
  }

  get hasSolver() {
    return Boolean(this.opponent && !this.series);
  }

  get awaitsSolver() {
    return this.isAtEnd && this.isSolver(this.board.to_move);
  }

  get isLastMoveUnproved() {
    return this.#unproved.has(keyOf(this.board));
  }

  /** The moves of the list that the review calls so. */
  get blunders() {
    return this.review.answer?.rows.filter((row) => row.verdict === "blunder") ?? [];
  }

  /** The next move in the list, if it is one of them. */
  get blunder() {
    return this.blunders.find((row) => row.number === this.played + 1) ?? null;
  }

  /** The puzzle that has been set, wherever the board has gone since. */
  get puzzle() {
    const { answer } = this.hunt;
    return !answer || answer.why_not !== undefined || this.#awaitsPuzzle ? null : answer;
  }

  /** The move that the board shows as tried in the puzzle. */
  get attempt() {
    const set = this.puzzle?.path.match(/\S+/g) ?? [];
    const played = this.board.lines.map((line) => line.name);
    return (
      (this.puzzle && set.every((move, at) => move === played[at]) && played[set.length]) || null
    );
  }

  /** After how many moves a person last had a turn, or null. */
  get undoTo() {
    const last = this.board.lines.findLastIndex((line) => !this.isSolver(line.player));
    return last < 0 ? null : last;
  }

  /** After how many moves a person next has a turn or the list ends, or null. */
  get redoTo() {
    const { lines } = this.whole;
    const next = lines.findIndex((line, at) => at > this.played && !this.isSolver(line.player));
    return this.isAtEnd ? null : next < 0 ? lines.length : next;
  }

  /** @param {ReviewRow} blunder */
  noteOn(blunder) {
    return this.review.answer?.notes[blunder.number] ?? "";
  }

  /** @param {Player | null} player */
  isSolver(player) {
    return Boolean(this.hasSolver && player && player !== this.side);
  }

  /**
   * Go where the address says. What is wrong in it is said and left out.
   * @param {{keepsValues?: boolean}} options
   */
  open({ keepsValues = false } = {}) {
    const { query, later, opponent, side, showsValues, series, isUnproved } = readAddress();
    return this.#act(async () => {
      const withoutPath = new URLSearchParams([...query].filter(([name]) => name !== "path"));
      const board =
        (await this.#ifRight(query)) ?? (await this.#ifRight(withoutPath)) ?? this.board;
      const whole = later && !this.message && (await this.#ifRight(queryAfter(board, later)));
      this.opponent = this.#levels.includes(opponent) ? opponent : null;
      if (!this.opponent && opponent !== "none")
        this.message ||= "the address names no known opponent";
      this.side = side ?? board.to_move ?? "first";
      this.#chosenSide = side ?? "first";
      if (isUnproved) this.#unproved.add(keyOf(board));
      if (!keepsValues) this.showsValues = showsValues;
      this.series = series;
      this.#awaitsPuzzle = !board.path && !later;
      this.hasLeftMoves = false;
      // A wrong address stays, so that it can be put right.
      this.#show(board, whole || board, this.message ? null : "replace");
    }).then(() => this.#setPuzzle()); // which may have been found before
  }

  /** @param {string} dot */
  choose(dot) {
    return this.#act(async () => {
      const { ends } = this.board;
      this.#checkTurn();
      if (dot === this.selected) this.selected = null;
      else if (ends.length ? ends.includes(dot) : !this.selected) this.selected = dot;
      else if (this.selected) await this.#draw(`${this.selected}-${dot}`);
      else throw new Refusal(`first choose an end of the path: ${ends.join(" or ")}`);
    });
  }

  dropSelection() {
    return this.#act(() => void (this.selected = null));
  }

  /** @param {string} move one of the legal moves of the board that is shown */
  play(move) {
    const { board } = this;
    return this.#act(async () => {
      this.#checkTurn();
      if (board === this.board) await this.#draw(move);
    });
  }

  /** @param {() => number | null} count how many moves to show, asked when its turn comes */
  step(count) {
    return this.#act(async () => {
      const [played, { game, lines }] = [count(), this.whole];
      if (played === null || played < 0 || played > lines.length) return;
      const path = lines
        .slice(0, played)
        .map((line) => line.name)
        .join(" ");
      this.#show(await boardFor(queryFor(game, path)), this.whole, "push");
    });
  }

  /** @param {Partial<Variant>} changes */
  startAgain(changes = {}) {
    return this.#act(async () => {
      const board = await boardFor(queryFor({ ...this.board.game, ...changes }, ""));
      this.side = this.#chosenSide;
      this.series = null;
      this.#show(board, board, "push");
    });
  }

  /** @param {Board} board a position from elsewhere, in which it is the person's turn */
  takeUp(board) {
    return this.#act(() => {
      this.side = board.to_move ?? this.side;
      this.series = null;
      this.#show(board, board, "push");
    });
  }

  /** @param {Partial<Pick<Game, "opponent" | "side" | "showsValues">>} settings */
  change(settings) {
    return this.#act(() => {
      Object.assign(this, settings);
      if (!("showsValues" in settings)) this.series = null;
      this.#chosenSide = settings.side ?? this.#chosenSide;
      if (this.awaitsSolver) this.selected = null;
      writeAddress(this, "replace");
    });
  }

  /** @param {string} movesLeft */
  startPuzzles(movesLeft) {
    const seed = String(Math.floor(Math.random() * 10_000));
    return this.#act(() => this.#huntFor({ seed, movesLeft, number: "1" }));
  }

  nextPuzzle() {
    return this.#act(() => {
      const { series } = this;
      if (series && this.puzzle)
        this.#huntFor({ ...series, number: String(Number(series.number) + 1) });
    });
  }

  /** @param {string | null} move or null to go back to the puzzle as it was set */
  tryPuzzle(move) {
    return this.#act(async () => {
      const { puzzle, board } = this;
      if (!puzzle) return;
      const set = await boardFor(queryFor(board.game, puzzle.path));
      await (move ? this.#playOut(set, move, puzzle.lines[move]) : this.#show(set, set, "push"));
    });
  }

  /** Put the refutation of the blunder that is shown in place of the moves that followed it. */
  punish() {
    return this.#act(async () => {
      const { blunder, board } = this;
      if (blunder?.refutation) await this.#playOut(board, blunder.move, blunder.refutation);
    });
  }

  startReview() {
    return this.#act(() => void (this.#reviewed = this.whole));
  }

  retryWhatFailed() {
    // Back may have changed the address while there was no server to give its board.
    if (this.#hasMissedAction) void this.open({ keepsValues: true });
    this.#hasMissedAction = false;
    for (const inquiry of [this.values, this.review, this.reply, this.hunt]) {
      if (inquiry.progress === "failed") inquiry.carryOn();
    }
  }

  /**
   * Actions take turns, so each finds the position that the one before it left.
   * @param {() => void | Promise<void>} action
   */
  #act(action) {
    const turn = this.#turn.then(async () => {
      this.message = "";
      try {
        await action();
      } catch (error) {
        if (!(error instanceof Setback)) throw error;
        this.message = error.message;
        this.#hasMissedAction ||= error instanceof Silence;
      }
      this.#followPosition();
      this.#onChange();
    });
    this.#turn = turn.catch(reportError);
    return this.#turn;
  }

  #followPosition() {
    const { board, whole, awaitsSolver, series } = this;
    this.values.follow(this.showsValues && !awaitsSolver ? keyOf(board) : "");
    const isReviewed = (whole.winner && !series) || whole === this.#reviewed;
    this.review.follow(isReviewed ? keyOf(whole) : "");
    this.hunt.follow(series ? puzzleQuery(board.game, series) : "");
    this.reply.follow(awaitsSolver ? `${keyOf(board)}&level=${this.opponent}` : "");
  }

  /**
   * @param {Board} board
   * @param {Board} whole
   * @param {"push" | "replace" | null} entry
   */
  #show(board, whole, entry) {
    if (entry === "push") this.hasLeftMoves = !whole.path.startsWith(this.whole.path);
    Object.assign(this, { board, whole, selected: null });
    if (entry) writeAddress(this, entry);
  }

  #checkTurn() {
    if (this.board.winner) throw new Refusal("the game is over: undo, or start a new game");
    if (this.awaitsSolver) throw new Refusal("it is the solver's turn");
  }

  /** @param {string} move */
  async #draw(move) {
    const board = await boardFor(queryAfter(this.board, move));
    const name = board.lines[this.played].name;
    if (this.board.path === this.puzzle?.path)
      return this.#playOut(this.board, name, this.puzzle.lines[name]);
    const isInList = this.whole.lines[this.played]?.name === name;
    // The solver replies only at the end of the list.
    this.#show(board, isInList && !this.hasSolver ? this.whole : board, "push");
  }

  /**
   * Show a move, with a line after it to step through.
   * @type {(from: Board, move: string, line: string) => Promise<void>}
   */
  async #playOut(from, move, line) {
    const board = await boardFor(queryAfter(from, move));
    this.#show(board, await boardFor(queryAfter(board, line)), "push");
  }

  /** @param {Series} series */
  #huntFor(series) {
    Object.assign(this, { series, selected: null, showsValues: false });
    this.#awaitsPuzzle = true;
  }

  async #setPuzzle() {
    const { answer } = this.hunt;
    this.#onChange();
    if (!answer || answer.why_not !== undefined || !this.#awaitsPuzzle) return;
    await this.#act(async () => {
      if (answer !== this.hunt.answer) return;
      const board = await boardFor(queryFor(this.board.game, answer.path));
      this.#awaitsPuzzle = false;
      // Back should not lead to an address that only asks for this puzzle again.
      this.#show(board, board, readAddress().series && !this.played ? "replace" : "push");
      this.hasLeftMoves = false;
    });
  }

  async #playReply() {
    const { answer, progress } = this.reply;
    this.#onChange();
    if (!answer || progress !== "settled") return;
    await pause(SECONDS_BEFORE_A_REPLY);
    if (answer !== this.reply.answer) return;
    await this.#act(async () => {
      if (answer !== this.reply.answer) return; // an action that came first has left the position
      this.reply.follow(""); // so that it is asked again if the board does not come
      const board = await boardFor(queryAfter(this.board, answer.move));
      if (answer.proved || answer.at_random) this.#unproved.delete(keyOf(board));
      else this.#unproved.add(keyOf(board));
      // Back then leads to the person's turn, and not to this reply again.
      this.#show(board, board, "replace");
    });
  }

  /** @param {URLSearchParams} query */
  async #ifRight(query) {
    try {
      return await boardFor(query);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.message ||= `the address is wrong: ${error.message}`;
      return null;
    }
  }
}

/**
 * @param {Variant} game
 * @param {Series} series
 */
function puzzleQuery(game, { seed, movesLeft, number }) {
  return `${queryFor(game, "")}&${new URLSearchParams({ seed, moves_left: movesLeft, puzzle: number })}`;
}

/**
 * @param {Board} board
 * @param {string} moves
 */
function queryAfter(board, moves) {
  return queryFor(board.game, `${board.path} ${moves}`.trim());
}
