// Asking the server, and knowing whether it is there.

const SECONDS_BETWEEN_CALLS = 3;
const SECONDS_OF_SILENCE = 10;
const MOST_KEPT_BOARDS = 500;

/** Something that was asked for did not happen, and the message is fit to show. */
export class Setback extends Error {}

/** The server will not answer that, and the message says why. */
export class Refusal extends Setback {}

/** The server cannot answer just now. */
export class Silence extends Setback {}

/** Gives an "up" or a "down" event for every request. */
export const connection = new EventTarget();

/** @type {Map<string, Board>} */
const boards = new Map();

/**
 * The query for a position. It names the whole game, so a server's defaults cannot change it.
 * @param {Variant} game
 * @param {string} path
 */
export function queryFor({ size, rules, max_length }, path) {
  return new URLSearchParams({ size, rules, max_length: String(max_length ?? ""), path });
}

/** @param {Board} board */
export function keyOf(board) {
  return String(queryFor(board.game, board.path));
}

/**
 * @param {string} address
 * @param {AbortSignal} signal
 * @returns {Promise<{content: any, wasReady: boolean}>}
 */
export async function ask(address, signal = AbortSignal.timeout(1000 * SECONDS_OF_SILENCE)) {
  let response, text;
  try {
    response = await fetch(address, { signal });
    text = await response.text();
  } catch (error) {
    if (signal.reason?.name !== "AbortError") connection.dispatchEvent(new Event("down"));
    throw new Silence("the server is not answering", { cause: error });
  }
  connection.dispatchEvent(new Event("up"));
  if (response.status === 503) throw new Silence("the server is busy");
  const isJson = response.headers.get("content-type") === "application/json";
  if (!isJson) throw new Refusal(`the server cannot answer that (status ${response.status})`);
  if (!response.ok) throw new Refusal(JSON.parse(text).error);
  return { content: JSON.parse(text), wasReady: !response.headers.has("retry-after") };
}

/**
 * Boards are kept, so that stepping through a game needs no server.
 * @param {URLSearchParams} query
 * @returns {Promise<Board>}
 */
export async function boardFor(query) {
  const board = boards.get(String(query)) ?? (await ask(`/page/board?${query}`)).content;
  if (boards.size >= MOST_KEPT_BOARDS) boards.clear();
  boards.set(keyOf(board), { ...board, caveat: null });
  return board;
}

/**
 * Call the server now and then, for as long as the page is open.
 * @param {(choices: Choices) => Promise<void>} onAnswer
 */
export async function keepInTouch(onAnswer) {
  for (;;) {
    try {
      await onAnswer((await ask("/page/choices")).content);
    } catch (error) {
      if (!(error instanceof Silence)) reportError(error);
    }
    await pause(SECONDS_BETWEEN_CALLS);
  }
}

/** @param {number} seconds */
export function pause(seconds) {
  return new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
}
