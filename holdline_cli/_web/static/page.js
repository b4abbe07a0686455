// Running the page: events make the next state, and the views, the requests and the address follow.

import { addressOf, opened, returned } from "./model/address.js";
import { answered, needsAsking, newInquiry, nextState } from "./model/inquiries.js";
import { initialState, troubleOf } from "./model/state.js";
import { BoardView } from "./views/board.js";
import { find, ignoreSecondClicks, isFocusInSight, write } from "./views/dom.js";
import { movesPanel } from "./views/moves.js";
import { pathPanel } from "./views/path.js";
import { puzzlesPanel } from "./views/puzzles.js";
import { reviewPanel } from "./views/review.js";
import { settingsPanel } from "./views/settings.js";
import { turnPanel } from "./views/turn.js";
import { valuesPanel } from "./views/values.js";

const HAS_VISITED = "holdline.hasVisited";
const SECONDS_BEFORE_A_REPLY = 0.35; // so that the two lines are seen to come one after the other
const SECONDS_BETWEEN_ROUNDS = 0.05;
const SECONDS_BETWEEN_CALLS = 1.5; // to a source that is in trouble, or to see that it is not

/** @param {Source} source */
export async function startPage(source) {
  find("rules", HTMLDetailsElement).open = isFirstVisit();
  write("detail", ""); // which is there in case no script runs
  ignoreSecondClicks();
  const [choices, { track }] = await Promise.all([
    firstAnswer(source, "choices"),
    firstAnswer(source, "track"),
  ]);
  let state = initialState(track, choices.levels);
  /** @type {Store} */
  const store = {
    get state() {
      return state;
    },
    act(event, ...details) {
      const before = state;
      state = nextState(before, event, ...details);
      keepAsking(); // even if nothing has changed, as an open question is asked again
      if (state === before) return;
      show();
      keepAddress();
    },
  };
  const keepAsking = asker(store, source);
  const show = viewer(store, choices);
  const keepAddress = addressKeeper(store);
  addEventListener("popstate", () => store.act(returned, location.search, history.state ?? {}));
  store.act(opened, location.search, history.state ?? {});
}

/** @type {<Each extends Kind>(source: Source, kind: Each) => Promise<Answers[Each]>} */
async function firstAnswer(source, kind) {
  const say = (/** @type {string} */ trouble) => write("offline", trouble);
  for (;;) {
    const result = await source(kind, newInquiry(""), new AbortController().signal, say);
    if ("content" in result) return result.content;
    say("trouble" in result ? result.trouble : result.refusal);
    await pause(SECONDS_BETWEEN_CALLS);
  }
}

/**
 * Keeps one request under way for each open question. Hanging up on one stops its search.
 * @type {(store: Store, source: Source) => () => void}
 */
function asker(store, source) {
  /** @type {Map<Kind, {query: string, request: AbortController}>} */
  const underWay = new Map();

  /** @type {(kind: Kind, inquiry: Inquiry<unknown>) => Promise<void>} */
  async function ask(kind, inquiry) {
    const [{ query }, request] = [inquiry, new AbortController()];
    underWay.set(kind, { query, request });
    if (inquiry.trouble || kind === "choices") await pause(SECONDS_BETWEEN_CALLS);
    else if (inquiry.answer) await pause(SECONDS_BETWEEN_ROUNDS);
    if (request.signal.aborted) return;
    const [result] = await Promise.all([
      source(kind, inquiry, request.signal, (trouble) =>
        store.act(answered, kind, query, { trouble }),
      ),
      kind === "reply" && pause(SECONDS_BEFORE_A_REPLY),
    ]);
    if (request.signal.aborted) return;
    underWay.delete(kind);
    store.act(answered, kind, query, result);
  }

  return () => {
    const { inquiries } = store.state;
    for (const [kind, { query, request }] of underWay) {
      if (inquiries[kind]?.query === query) continue;
      request.abort();
      underWay.delete(kind);
    }
    for (const kind of /** @type {Kind[]} */ (Object.keys(inquiries))) {
      const inquiry = inquiries[kind];
      if (inquiry && needsAsking(inquiry) && !underWay.has(kind)) void ask(kind, inquiry);
    }
  };
}

/** @type {(store: Store, choices: Choices) => () => void} */
function viewer(store, choices) {
  const board = new BoardView(store);
  const views = [
    () => board.show(),
    turnPanel(store, choices),
    valuesPanel(store, (move) => board.pointAt(move)),
    movesPanel(store),
    puzzlesPanel(store, choices),
    reviewPanel(store),
    settingsPanel(store, choices),
    pathPanel(store, choices),
  ];
  return () => {
    // Another board would only flash by before that of the address.
    if (store.state.loading?.cause === "address" && !troubleOf(store.state)) return;
    document.body.classList.add("ready");
    const hadFocus = isFocusInSight();
    for (const show of views) show();
    if (hadFocus && !isFocusInSight()) board.focus();
  };
}

/** @type {(store: Store) => () => void} */
function addressKeeper(store) {
  let stepsBefore = store.state.historySteps;
  return () => {
    const address = addressOf(store.state);
    const isStep = stepsBefore !== store.state.historySteps;
    stepsBefore = store.state.historySteps;
    if (!address) return;
    const { search, kept } = address;
    const isSame = search === location.search;
    // Safari allows a page only so many of these a minute.
    if (isSame && JSON.stringify(kept) === JSON.stringify(history.state)) return;
    if (isStep && !isSame) history.pushState(kept, "", search);
    else history.replaceState(kept, "", search);
  };
}

function isFirstVisit() {
  try {
    const isFirst = !localStorage.getItem(HAS_VISITED);
    localStorage.setItem(HAS_VISITED, "yes");
    return isFirst;
  } catch {
    return true; // the browser keeps nothing for this page
  }
}

/** @param {number} seconds */
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
