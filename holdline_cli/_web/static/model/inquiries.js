// The questions that a state needs answered, and the events by which the answers come.

import { chooseDot, dragLine, playReply, withPlay } from "./actions.js";
import { faultOf, setSeries } from "./address.js";
import {
  FRESH,
  awaitsSolver,
  isBySolver,
  judgedCount,
  levelOf,
  movesOf,
  ownMoves,
  queryFor,
  shownMoves,
  wantsReview,
  whyNoReview,
} from "./state.js";

const ROUNDS_BEFORE_A_REST = 32; // about a minute of search
const READ_ON_THE_DIAGRAM =
  "The path was read on the diagram. For the whole board, first choose Leave the diagram";

/**
 * The state after an event. Whatever was asked or known about a position goes with that position.
 * @template {unknown[]} Details
 * @param {State} before
 * @param {(state: State, ...details: Details) => State} event
 * @param {Details} details
 * @returns {State}
 */
export function nextState(before, event, ...details) {
  const state = event(before, ...details);
  if (state === before) return before;
  const inquiries = Object.entries(questionsOf(state)).flatMap(([kind, query]) => {
    const known = state.inquiries[/** @type {Kind} */ (kind)];
    return query === null ? [] : [[kind, known?.query === query ? known : newInquiry(query)]];
  });
  return { ...state, inquiries: Object.fromEntries(inquiries) };
}

/** @type {(state: State) => Record<Kind, string | null>} */
function questionsOf(state) {
  const { play, loading, hunt } = state;
  const about = (/** @type {string[]} */ moves) => String(queryFor(play.track.game, moves));
  const here = about(shownMoves(play));
  return {
    choices: "", // again and again, to know whether the source is still there
    track: loading ? loading.queries[0] : null,
    reply: awaitsSolver(state) && !loading ? `${here}&level=${levelOf(state)}` : null,
    values: state.showsValues && !awaitsSolver(state) && loading?.cause !== "address" ? here : null,
    judgement: play.puzzle ? about(movesOf(play).slice(0, judgedCount(play))) : null,
    review: wantsReview(play) && !whyNoReview(play) ? about(ownMoves(play)) : null,
    puzzle: hunt && !loading ? String(setSeries(queryFor(play.track.game, []), hunt)) : null,
  };
}

/** @type {(query: string) => Inquiry<any>} */
export const newInquiry = (query) => ({
  query,
  answer: null,
  progress: "searching",
  trouble: "",
  rounds: 0,
  open: Infinity,
  due: 0,
});

/** @param {Inquiry<unknown>} [inquiry] */
export const needsAsking = (inquiry) =>
  inquiry?.progress === "searching" || inquiry?.progress === "preparing";

/** @type {(state: State, kind: Kind) => State} */
export const searchOn = (state, kind) =>
  withInquiry(state, kind, { progress: "searching", trouble: "", rounds: 0 });

/**
 * A result for a question that is no longer asked changes nothing.
 * @type {(state: State, kind: Kind, query: string, result: Result) => State}
 */
export function answered(state, kind, query, result) {
  const inquiry = state.inquiries[kind];
  if (inquiry?.query !== query) return state;
  if ("trouble" in result) {
    const early = kind === "track" ? [] : state.early;
    return withInquiry({ ...state, early }, kind, result);
  }
  if (kind === "track" && state.loading) return afterLoading(state, state.loading, result);
  if ("refusal" in result)
    return withInquiry(state, kind, { progress: "refused", trouble: result.refusal });
  const { content, wasReady } = result;
  if (kind === "choices") return inquiry.trouble ? searchOn(state, kind) : state;
  // The solver thinks on without a rest, as the person can make it move.
  if (kind === "reply" && content.go_on_with_seed)
    return withInquiry(state, kind, { answer: content, progress: "searching", trouble: "" });
  if (kind === "reply" && wasReady) return playReply(state, content);
  if (kind === "puzzle" && content.track && state.hunt)
    return withPuzzle(state, state.hunt, content.track);
  return withInquiry(state, kind, afterRound(inquiry, content, leftIn(kind, content), wasReady));
}

/** @type {(state: State, kind: Kind, changes: Partial<Inquiry<unknown>>) => State} */
function withInquiry(state, kind, changes) {
  const inquiry = state.inquiries[kind];
  if (!inquiry) return state;
  return { ...state, inquiries: { ...state.inquiries, [kind]: { ...inquiry, ...changes } } };
}

/** @typedef {{open: number, due: number}} Left */

/** @type {(kind: Kind, answer: any) => Left} */
function leftIn(kind, answer) {
  if (kind === "review") return { open: answer.open.length, due: answer.inexact.length };
  if (kind === "puzzle" || kind === "reply") return { open: answer.why_not ? 0 : 1, due: 0 };
  const { moves, lengths_due } = /** @type {Values} */ (answer);
  return { open: moves.filter(({ result }) => !result).length, due: lengths_due ?? 0 };
}

/** @type {(inquiry: Inquiry<unknown>, answer: unknown, left: Left, wasReady: boolean) => Inquiry<unknown>} */
function afterRound(inquiry, answer, left, wasReady) {
  // A server may have forgotten what it proved, which is no less true for that.
  const isPoorer = left.open === inquiry.open ? left.due > inquiry.due : left.open > inquiry.open;
  const known = { ...inquiry, ...(isPoorer ? {} : { answer, ...left }), trouble: "" };
  if (!known.open && !known.due) return { ...known, progress: "settled" };
  if (!wasReady) return { ...known, progress: "preparing" };
  const rounds = inquiry.rounds + 1;
  return { ...known, rounds, progress: rounds < ROUNDS_BEFORE_A_REST ? "searching" : "resting" };
}

/** @type {(state: State, series: Series, track: Track) => State} */
function withPuzzle(state, series, track) {
  const shown = track.lines.length;
  const play = playOf({ ...FRESH, puzzle: { ...series, start: shown } }, track, shown);
  // Back should not lead to an address that only asks for this puzzle again.
  const historySteps = state.historySteps + (state.play.puzzle ? 1 : 0);
  return { ...withPlay(state, play), hunt: null, historySteps };
}

/** @type {(state: State, loading: Loading, result: {content: Loaded} | {refusal: string}) => State} */
function afterLoading(state, loading, result) {
  const inquiries = { ...state.inquiries, track: undefined };
  const done = { ...state, inquiries, loading: null, early: [] };
  const after =
    "refusal" in result
      ? withRefusal(done, loading, result.refusal)
      : withTrack(done, loading, result.content);
  return state.early.reduce(
    (now, name) => (name.includes("-") ? dragLine : chooseDot)(now, name),
    after,
  );
}

/** @type {(state: State, loading: Loading, text: string) => State} */
function withRefusal(state, loading, text) {
  const [[refused, ...queries], isOfPaste] = [loading.queries, loading.cause === "paste"];
  const isIllegalOnDiagram = loading.variant?.diagram && text.startsWith("move ");
  const where = isIllegalOnDiagram ? `. ${READ_ON_THE_DIAGRAM}` : "";
  if (loading.cause !== "address")
    return { ...state, notice: { text: text + where, kind: "error", isOfPaste } };
  const fault = state.fault ?? faultOf(text, new URLSearchParams(refused).get("path"));
  const plan = { ...FRESH, side: loading.plan.side };
  const rest = queries.length ? { ...loading, queries, plan } : null;
  return { ...state, fault, hunt: null, loading: rest };
}

/** @type {(state: State, loading: Loading, loaded: Loaded) => State} */
function withTrack(state, loading, { track, shown, unordered, remarks }) {
  const { cause, plan, move, settings } = loading;
  if (plan.puzzle && !track.stages[plan.puzzle.start]?.to_move)
    return withRefusal(state, loading, "its puzzle starts at no position of its game");
  const play = playOf({ ...plan, unordered: Math.max(plan.unordered, unordered) }, track, shown);
  const moved = { ...withPlay(state, play), ...settings };
  /** @type {State["notice"]} */
  const notice = remarks ? { text: remarks, kind: "remark", isOfPaste: cause === "paste" } : null;
  // Neither is a step of the person's: Back passes over a reply, and an address is already there.
  const { historySteps, fault } = state;
  if (move && isBySolver(plan.authors[shown - 1]))
    return { ...moved, historySteps, notice: state.notice?.kind === "error" ? null : state.notice };
  if (cause === "address") return { ...moved, historySteps, fault, notice };
  return { ...moved, notice: notice ?? moved.notice };
}

/** @type {(plan: Plan, track: Track, shown: number) => Play} */
function playOf(plan, track, shown) {
  const toMove = track.stages[plan.puzzle?.start ?? shown].to_move;
  const side = (plan.puzzle ? toMove : (plan.side ?? toMove)) ?? "first";
  const authors = track.lines.map((_, at) => plan.authors[at] ?? null);
  return { ...plan, track, shown, side, authors };
}
