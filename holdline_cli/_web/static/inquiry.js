// A question that may take a search, asked again and again until it is settled.

import { Setback, ask, pause } from "./server.js";

const SECONDS_BEFORE_A_REST = 60;
const SECONDS_OF_FIRST_ROUND = 0.25;
const SECONDS_OF_LONGEST_ROUND = 2;
const WEIGHT_OF_A_WINNER = 10_000;

/**
 * Follows one question at a time. Taking up another hangs up on the last, which stops its search,
 * and an answer that is already on its way is dropped.
 * The winners are asked for first, so that they show without a wait for the lengths.
 * @template {object & {lengths_due?: number}} Answer
 */
export class Inquiry {
  /** @type {Answer | null} */
  answer = null;
  /** @type {"none" | "searching" | "preparing" | "resting" | "failed" | "settled"} */
  progress = "none";
  failure = "";

  #route;
  #countOpen;
  #onChange;
  #query = "";
  #asking = new AbortController();

  /**
   * @param {string} route
   * @param {((answer: Answer) => number) | null} countOpen how much of an answer is unsettled, or
   *   null to take one answer, with all the time that the server allows
   * @param {() => void} onChange
   */
  constructor(route, countOpen, onChange) {
    this.#route = route;
    this.#countOpen = countOpen;
    this.#onChange = onChange;
  }

  /** @param {string} query or "" for no question */
  follow(query) {
    if (query === this.#query) return;
    this.#query = query;
    this.answer = null;
    this.#start();
  }

  carryOn() {
    this.#start();
    this.#onChange();
  }

  #start() {
    this.#asking.abort();
    this.#asking = new AbortController();
    this.progress = this.#query ? "searching" : "none";
    if (this.#query) void this.#pursue(this.#asking.signal);
  }

  /** @param {number} round */
  #address(round) {
    const address = `${this.#route}?${this.#query}`;
    if (!this.#countOpen) return address;
    const seconds = Math.min(SECONDS_OF_FIRST_ROUND * 2 ** round, SECONDS_OF_LONGEST_ROUND);
    const hasWinners = this.answer && !this.#countOpen(this.answer);
    return `${address}&time_limit=${seconds}${hasWinners ? "" : "&winners_first"}`;
  }

  /**
   * A winner that is settled adds a length that is due, so it has to count for more.
   * @param {Answer} answer
   */
  #workLeft(answer) {
    return WEIGHT_OF_A_WINNER * (this.#countOpen?.(answer) ?? 0) + (answer.lengths_due ?? 0);
  }

  /** @param {AbortSignal} signal */
  async #pursue(signal) {
    const restAt = Date.now() + 1000 * SECONDS_BEFORE_A_REST;
    for (let round = 0; !signal.aborted; round++) {
      try {
        const { content, wasReady } = await ask(this.#address(round), signal);
        if (signal.aborted) return;
        const open = this.#countOpen && this.#workLeft.bind(this);
        // A server may have forgotten what it proved, which is no less true for that.
        if (!open || !this.answer || open(content) <= open(this.answer)) this.answer = content;
        if (open ? open(content) === 0 : wasReady) this.progress = "settled";
        else if (!wasReady) this.progress = "preparing";
        else this.progress = Date.now() > restAt ? "resting" : "searching";
      } catch (error) {
        if (signal.aborted) return;
        if (!(error instanceof Setback)) throw error;
        this.progress = "failed";
        this.failure = error.message;
      }
      this.#onChange();
      if (this.progress !== "searching" && this.progress !== "preparing") return;
      await pause(0.05);
    }
  }
}
