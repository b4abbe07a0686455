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

  /** @type {Inquiry<Values>} */
  values = new Inquiry(
    "/api/position",
    ({ moves }) => moves.filter((each) => !each.result).length,
    () => this.#onChange(),
  );
  /** @type {Inquiry<Review>} */
  review = new Inquiry(
    "/page/review",
    ({ rows }) => rows.filter((row) => !row.verdict || !row.best_move).length,
    () => this.#onChange(),
  );
  /** @type {Inquiry<Reply>} */
  reply = new Inquiry("/api/reply", null, () => void this.#playReply());

  #levels;
  /** @type {Player} for a new game, whatever side a pasted path has given the person */
  #chosenSide = "first";
  #hasMissedAction = false;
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

  /** @param {Player | null} player */
  isSolver(player) {
    return Boolean(this.opponent && player && player !== this.side);
  }

  /**
   * Go where the address says. What is wrong in it is said and left out.
   * @param {{keepsValues?: boolean}} options
   */
  open({ keepsValues = false } = {}) {
    const { query, later, opponent, side, showsValues, isUnproved } = readAddress();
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
      this.hasLeftMoves = false;
      // A wrong address stays, so that it can be put right.
      this.#show(board, whole || board, this.message ? null : "replace");
    });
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
      this.#show(board, board, "push");
    });
  }

  /** @param {Board} board a position from elsewhere, in which it is the person's turn */
  takeUp(board) {
    return this.#act(() => {
      this.side = board.to_move ?? this.side;
      this.#show(board, board, "push");
    });
  }

  /** @param {Partial<Pick<Game, "opponent" | "side" | "showsValues">>} settings */
  change(settings) {
    return this.#act(() => {
      Object.assign(this, settings);
      this.#chosenSide = settings.side ?? this.#chosenSide;
      if (this.awaitsSolver) this.selected = null;
      writeAddress(this, "replace");
    });
  }

  startReview() {
    return this.#act(() => void (this.#reviewed = this.whole));
  }

  retryWhatFailed() {
    // Back may have changed the address while there was no server to give its board.
    if (this.#hasMissedAction) void this.open({ keepsValues: true });
    this.#hasMissedAction = false;
    for (const inquiry of [this.values, this.review, this.reply]) {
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
    const { board, whole, awaitsSolver } = this;
    this.values.follow(this.showsValues && !awaitsSolver ? keyOf(board) : "");
    this.review.follow(whole.winner || whole === this.#reviewed ? keyOf(whole) : "");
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
    const isInList = this.whole.lines[this.played]?.name === board.lines.at(-1)?.name;
    // The solver replies only at the end of the list.
    this.#show(board, isInList && !this.opponent ? this.whole : board, "push");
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
 * @param {Board} board
 * @param {string} moves
 */
function queryAfter(board, moves) {
  return queryFor(board.game, `${board.path} ${moves}`.trim());
}
