// The page's state under seeded random events, with answers that come late, fail or never come.

import assert from "node:assert/strict";
import * as actions from "../../holdline_cli/_web/static/model/actions.js";
import { addressOf, opened, returned } from "../../holdline_cli/_web/static/model/address.js";
import {
  answered,
  needsAsking,
  nextState,
} from "../../holdline_cli/_web/static/model/inquiries.js";
import * as read from "../../holdline_cli/_web/static/model/state.js";
import { embeddedSource } from "../../holdline_cli/_web/static/sources/embedded.js";
import { whole } from "./whole_game.js";

const [RUNS, EVENTS] = [150, 150];
const LEVELS = Object.keys(whole.levels);
const ADDRESSES = [
  "",
  "?as=second",
  "?opponent=none&values=on",
  "?path=a1-d4&later=d4-d2+a1-a3&as=first&review=on",
  "?path=a1-b3&as=second",
  "?path=a1-d4&later=zz",
  "?size=9&opponent=nobody",
  "?puzzle=2&moves_left=4",
  "?puzzle=99",
  "?path=a1-d4&puzzle=1&start=7",
];
const PASTES = ["a3-c1 c1-c4 c4-d4 a3-a4 d4-d1 a4-b4 b4-b3", "a1-b1", "nonsense", ...ADDRESSES];
const met = { replies: 0, sideLines: 0, puzzles: 0, faults: 0, reloads: 0, staleAnswers: 0 };

function frozen(value) {
  if (value && typeof value === "object" && !Object.isFrozen(value))
    Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

/** A page without its views, and a note of who really drew each line. */
class Run {
  asked = [];
  history = [];
  drawn = { you: new Set(), solver: new Set(), "solver, unproved": new Set() };

  constructor(seed) {
    this.chance = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
    this.source = embeddedSource(whole, this.chance);
  }

  pick(items) {
    return items[Math.floor(this.chance() * items.length)];
  }

  async open(search, kept) {
    const { content } = await this.source("track", { query: "" });
    this.state = read.initialState(content.track, LEVELS);
    this.act(opened, search, kept);
  }

  act(event, ...details) {
    const before = this.state;
    this.state = frozen(nextState(before, event, ...details));
    const { loading, play, historySteps, inquiries } = this.state;
    if (
      loading?.move &&
      loading !== before.loading &&
      details[0] !== "reply" &&
      event !== actions.moveNow
    )
      this.drawn.you.add(lineAfter(read.shownMoves(play), loading.move));
    const address = addressOf(this.state);
    if (address)
      this.history.splice(historySteps === before.historySteps ? -1 : Infinity, 1, address);
    for (const [kind, inquiry] of Object.entries(inquiries)) {
      const isAsked = this.asked.some((each) => each.kind === kind && each.query === inquiry.query);
      if (kind !== "choices" && needsAsking(inquiry) && !isAsked)
        this.asked.push({ kind, query: inquiry.query });
    }
  }

  async answer(canFail) {
    const [{ kind, query }] = this.asked.splice(Math.floor(this.chance() * this.asked.length), 1);
    const result =
      canFail && this.chance() < 0.15 ? { trouble: "gone" } : await this.source(kind, { query });
    if (kind === "reply" && result.content) {
      const isUnproved = this.chance() < 0.3;
      if (isUnproved) Object.assign(result.content, { proved: false, at_random: false });
      if (isUnproved && this.chance() < 0.5) result.content.go_on_with_seed = "1";
      const path = new URLSearchParams(query).get("path").match(/\S+/g) ?? [];
      this.drawn[isUnproved ? "solver, unproved" : "solver"].add(
        lineAfter(path, result.content.move),
      );
      met.replies++;
    }
    const before = this.state;
    this.act(answered, kind, query, result);
    if (before.inquiries[kind]?.query === query) return;
    assert.equal(this.state, before, "a stale answer changes nothing");
    met.staleAnswers++;
  }

  async settle() {
    for (let answers = 0; this.asked.length; answers++) {
      assert(answers < 100, "the questions come to an end");
      await this.answer(false);
    }
  }

  randomEvent() {
    const { play } = this.state;
    const move = this.pick(read.boardOf(play).legal) ?? "a1-a2";
    return this.pick([
      ...Array(8).fill([actions.playMove, move]),
      ...move.split("-").map((dot) => [actions.chooseDot, dot]),
      [actions.chooseDot, this.pick(whole.game.dots).name],
      [actions.dragLine, this.pick(read.bothWays(move))],
      [actions.dropSelection],
      [actions.stepBy, this.pick([-1, 1])],
      [actions.stepTo, this.pick([0, 1, 3, play.track.lines.length])],
      [actions.undo],
      [actions.redo],
      [actions.letSolverMove],
      ...Array(3).fill([actions.moveNow]),
      [actions.chooseSide, this.pick(["first", "second"])],
      [actions.chooseOpponent, this.pick([null, ...LEVELS])],
      [actions.showValues, this.chance() < 0.7],
      [actions.startReview],
      ...Array(2).fill([
        actions.showOwnGame,
        (this.pick(read.blundersOf(this.state))?.number ?? 1) - 1,
      ]),
      ...Array(3).fill([actions.playItOut]),
      [actions.tryAgain],
      [actions.showSolution],
      [actions.nextPuzzle, "1"],
      this.pick([
        [actions.newGame],
        [actions.paste, this.pick(PASTES), ""],
        [actions.startPuzzles, this.pick(["", "2", "4", "3"]), "1"],
        [returned, ...Object.values(this.pick(this.history) ?? { search: "", kept: {} })],
      ]),
    ]);
  }
}

const lineAfter = (path, move) => [...path, move.split("-").sort().join("-")].join(" ");

/** What holds after every event. */
async function checkState({ state, drawn, source }) {
  const { play, inquiries, selected } = state;
  const [moves, board] = [read.movesOf(play), read.boardOf(play)];
  const truth = async (kind, path) =>
    (await source(kind, { query: String(read.queryFor(whole.game, path)) })).content;
  assert.equal(play.authors.length, moves.length);
  assert.equal(play.track.stages.length, moves.length + 1);
  assert(play.shown >= 0 && play.shown <= moves.length);
  play.authors.forEach((author, at) =>
    assert(!author || drawn[author].has(lineAfter(moves.slice(0, at), moves[at])), "a true author"),
  );
  assert(!selected || !board.ends.length || board.ends.includes(selected));
  assert(!play.puzzle || play.track.stages[play.puzzle.start].to_move === play.side);
  const set = moves.slice(0, play.puzzle?.start).join(" ");
  assert(!play.puzzle || whole.puzzles.some(({ path }) => path === set), "a puzzle stays as set");
  assert(!play.puzzle || read.levelOf(state), "the solver defends a puzzle");
  assert(!state.early.length || state.loading);
  if (inquiries.values?.answer)
    assert.deepEqual(inquiries.values.answer, await truth("values", read.shownMoves(play)));
  const reviewed = inquiries.review?.answer?.rows.map((row) => row.move);
  assert.deepEqual(reviewed ?? read.ownMoves(play), read.ownMoves(play));
  assert(!state.fault || (!addressOf(state) && !inquiries.reply), "a damaged address stays");
  const isUntried = play.puzzle?.start === moves.length;
  assert(!isUntried || !inquiries.review, "no review gives a puzzle away");
  met.sideLines += Boolean(play.home);
  met.puzzles += Boolean(play.puzzle);
  met.faults += Boolean(state.fault);
}

/** What an event may not change. */
function checkStep(before, [event], after) {
  if ([actions.chooseSide, actions.chooseOpponent, actions.showValues].includes(event)) {
    const played = ({ play }) => [read.shownMoves(play), play.authors.slice(0, play.shown)];
    assert.deepEqual(played(after), played(before), "what was played stands");
  }
  if (after.play.home && after.loading?.cause !== "address" && before.loading?.cause !== "address")
    assert.deepEqual(read.ownMoves(after.play), read.ownMoves(before.play), "the game is kept");
}

/** Once every answer has come, somebody can move, and a link or a reload changes nothing. */
async function checkAtRest(run) {
  await run.settle();
  const { state } = run;
  assert(!state.loading && !read.awaitsSolver(state) && !read.troubleOf(state));
  const [move] = read.boardOf(state.play).legal;
  const tried = move && nextState(state, actions.playMove, move);
  assert(!tried || tried.loading || tried.play.shown > state.play.shown, "a person can move");
  const address = addressOf(state);
  if (!address || state.hunt) return;
  const { puzzle, shown, track, authors } = state.play;
  // A puzzle's address leaves out the tries that were taken back.
  const told = puzzle ? Math.max(puzzle.start, shown + read.isSolversTurn(state)) : Infinity;
  const play = {
    ...state.play,
    track: read.cutTrack(track, told),
    authors: authors.slice(0, told),
  };
  const lasting = ({ play, opponent, nextSide, showsValues }) => {
    const seat = opponent || play.puzzle ? play.side : null;
    return { play: { ...play, side: seat }, opponent, nextSide, showsValues };
  };
  const { keptItsSides } = play;
  await run.open(address.search, {});
  await run.settle();
  const linked = { ...run.state.play, keptItsSides };
  assert.deepEqual(lasting({ ...run.state, play: linked }).play, lasting({ ...state, play }).play);
  await run.open(address.search, JSON.parse(JSON.stringify(address.kept)));
  await run.settle();
  assert.deepEqual(lasting(run.state), lasting({ ...state, play }));
  met.reloads++;
}

for (let seed = 1; seed <= RUNS; seed++) {
  const run = new Run(seed * 7919);
  try {
    await run.open(run.pick(ADDRESSES), {});
    for (let events = 1; events <= EVENTS; events++) {
      const [before, isAnswer] = [run.state, run.asked.length && run.chance() < 0.7];
      const event = isAnswer ? [answered] : run.randomEvent();
      if (isAnswer) await run.answer(true);
      else run.act(...event);
      await checkState(run);
      checkStep(before, event, run.state);
      if (events % 50 === 0) await checkAtRest(run);
    }
  } catch (error) {
    console.log(`Seed ${seed} fails at`, run.history.slice(-3));
    throw error;
  }
}
console.log(JSON.stringify(met));
