// Answers from `holdline serve`.

import { cutTrack, queryFor, wordsIn } from "../model/state.js";

const ROUTES = {
  choices: "/page/choices",
  track: "/page/track",
  reply: "/api/reply",
  values: "/api/position",
  judgement: "/api/position",
  review: "/page/review",
  puzzle: "/page/puzzle",
};
const SECONDS_OF_FIRST_ROUND = 0.25;
const SECONDS_OF_LONGEST_ROUND = 2;
const SECONDS_OF_GRACE = 2; // on top of a search's own, before an answer is late
const SECONDS_FOR_A_SOLVER = 3; // that the server may wait until one is ready
const SECONDS_OF_LATENESS = 6; // before a request is given up, to be made again
const MOST_KEPT_TRACKS = 100;
// Only these blame the request itself. Any other status may be a proxy's, and may pass.
const STATUSES_OF_A_REFUSAL = [400, 413, 414, 431];
const STATUSES_WHEN_BUSY = [429, 503];

const LATE = "The server is slow to answer. Still trying…";
const BUSY = "The server is busy. Still trying…";
const GONE = "The server is not answering. Your game goes on when it is back.";

/** @type {Track[]} the latest first, so that going back through a game needs no server */
let tracks = [];
let secondsToReply = 0;

/** @type {Source} */
export async function askServer(kind, inquiry, signal, onLate) {
  const known = kind === "track" && knownTrack(new URLSearchParams(inquiry.query));
  if (known) return { content: known, wasReady: true };
  const { query, seconds } = requestFor(kind, inquiry);
  const request = new AbortController();
  signal.addEventListener("abort", () => request.abort());
  const timers = [
    setTimeout(() => onLate(LATE), 1000 * (seconds + SECONDS_OF_GRACE)),
    setTimeout(() => request.abort(), 1000 * (seconds + SECONDS_OF_GRACE + SECONDS_OF_LATENESS)),
  ];
  const result = await fetch(`${ROUTES[kind]}?${query}`, { signal: request.signal })
    .then(resultOf)
    .catch(() => ({ trouble: GONE }));
  timers.forEach(clearTimeout);
  if ("content" in result) {
    const { track, seconds } = result.content;
    if (track) tracks = [track, ...tracks].slice(0, MOST_KEPT_TRACKS);
    secondsToReply = seconds ?? secondsToReply;
  }
  return result;
}

/**
 * A search goes in rounds, so that what is found shows at once. It finds the winners first.
 * @type {(kind: Kind, inquiry: Inquiry<unknown>) => {query: string, seconds: number}}
 */
function requestFor(kind, { query, rounds, open, answer }) {
  if (kind === "choices" || kind === "track") return { query, seconds: 0 };
  if (kind === "reply") {
    const seed = /** @type {Reply | null} */ (answer)?.go_on_with_seed ?? "";
    const seconds = Math.max(secondsToReply, SECONDS_FOR_A_SOLVER);
    return { query: `in_rounds&seed=${seed}&${query}`, seconds };
  }
  const limit = Math.min(SECONDS_OF_FIRST_ROUND * 2 ** rounds, SECONDS_OF_LONGEST_ROUND);
  const stress = open && kind !== "puzzle" ? "&winners_first" : "";
  return { query: `${query}&time_limit=${limit}${stress}`, seconds: SECONDS_FOR_A_SOLVER };
}

/** @type {(response: Response) => Promise<Result>} */
async function resultOf(response) {
  const { status, headers } = response;
  if (response.ok) return { content: await response.json(), wasReady: !headers.has("retry-after") };
  if (STATUSES_WHEN_BUSY.includes(status)) return { trouble: BUSY };
  const { error } = headers.get("content-type") === "application/json" && (await response.json());
  const why = typeof error === "string" ? error : `the server answered with status ${status}`;
  return STATUSES_OF_A_REFUSAL.includes(status)
    ? { refusal: why }
    : { trouble: `${why}. Still trying…` };
}

/** @type {(query: URLSearchParams) => Loaded | null} */
function knownTrack(query) {
  const [path, later] = [wordsIn(query, "path"), wordsIn(query, "later")];
  const moves = [...path, ...later];
  const names = ["size", "rules", "max_length", "diagram"];
  const track = tracks.find(({ game, lines }) => {
    const own = queryFor(game, []);
    const isSameGame = names.every((name) => own.get(name) === query.get(name));
    return isSameGame && moves.every((move, at) => move === lines[at]?.name);
  });
  if (!track) return null;
  return { track: cutTrack(track, moves.length), shown: path.length, unordered: 0, remarks: "" };
}
