// The page's values, for the type check.

// What a source sends.

type Player = "first" | "second";

interface Dot {
  name: string;
  column: number;
  row: number;
}

interface Variant {
  size: string;
  rules: string;
  max_length: number | null;
  diagram: string | null;
}

interface Game extends Variant {
  columns: string[];
  rows: string[];
  dots: Dot[];
  /** These two are what its diagram has set up. */
  missing: string[];
  set_lines: SetLine[];
}

interface SetLine {
  name: string;
  dots: string[];
}

type DrawnLine = SetLine & { player: Player };

interface Stage {
  ends: string[];
  legal: string[];
  to_move: Player | null;
  winner: Player | null;
}

/** A list of moves, with the stage before each and the one after the last. */
interface Track {
  game: Game;
  lines: DrawnLine[];
  stages: Stage[];
}

interface Loaded {
  track: Track;
  shown: number;
  unordered: number;
  remarks: string;
}

interface Choices {
  levels: string[];
  /** Of the boards on offer. Without it, there is only the one game. */
  longest_side?: number;
  /** A source with a fixed set of puzzles names their seed, and the length of each. */
  puzzles?: { seed: string; lengths: number[] };
}

interface MoveValue {
  move: string;
  result: "win" | "loss" | null;
  moves_left: number | null;
}

interface Values {
  winner: Player | null;
  moves_left: number | null;
  moves: MoveValue[];
  lengths_due?: number;
}

interface Reply {
  move: string;
  proved: boolean;
  at_random: boolean;
  /** If the move is only the one for now, and asking again with this seed will prove one. */
  go_on_with_seed?: string;
}

interface ReviewRow {
  number: number;
  player: Player;
  move: string;
  winner_before: Player | null;
  winner_after: Player | null;
  verdict: "ok" | "blunder" | null;
  best_move: string | null;
  quality: string | null;
  refutation: string | null;
}

interface Review {
  rows: ReviewRow[];
  summary: string[];
  notes: Record<number, string>;
  /** The numbers of the moves that lack a verdict or a refutation, and of those due a length. */
  open: number[];
  inexact: number[];
}

/** Each kind of question, and its answer. */
interface Answers {
  choices: Choices;
  track: Loaded;
  reply: Reply;
  values: Values;
  /** The values by which a move in a puzzle is right or wrong. */
  judgement: Values;
  review: Review;
  /** With neither, there is more to search. */
  puzzle: { track?: Track; why_not?: string };
}

type Kind = keyof Answers;

/** An answer, or why there will be none, or why there is none just now. */
type Result = { content: any; wasReady: boolean } | { refusal: string } | { trouble: string };

/** `onLate` may be called before the result comes. */
type Source = (
  kind: Kind,
  inquiry: Inquiry<unknown>,
  signal: AbortSignal,
  onLate: (trouble: string) => void,
) => Promise<Result>;

/** What a page in one file holds. `class_graph.py` explains the classes and the steps. */
interface WholeGame {
  game: Game;
  /** The columns that name the game in a review's rows. */
  settings: Record<string, string | number>;
  classes: number[][];
  steps: [[Place, Place], Placement][];
  levels: Record<string, number>;
  winner_after: Player[];
  move_scores: number[];
  puzzles: { path: string; moves_left: number }[];
  seed: string;
}

type Place = [column: number, row: number];
type Placement = [number, number, boolean, number, number];

// The state.

/** Nobody is the author of a line that was pasted, or drawn with two people playing. */
type Author = "you" | "solver" | "solver, unproved" | null;

/** Which puzzle of which set. The same three give the same puzzle. */
interface Series {
  seed: string;
  movesLeft: string;
  number: string;
}

/** All that holds for the moves in the list, and goes when other moves take their place. */
interface Play {
  track: Track;
  /** How many of the moves are on the board. */
  shown: number;
  authors: Author[];
  /** How many of the first moves came from a list of dots, so that their order is made up. */
  unordered: number;
  /** The person's, against the solver. */
  side: Player;
  /** Whether the last choice of a side came too late for this game. */
  keptItsSides: boolean;
  isReviewed: boolean;
  /** With the number of moves that were set. */
  puzzle: (Series & { start: number }) | null;
  /** While the list is a side line, the person's own game. */
  home: (Pick<Play, "shown" | "authors" | "puzzle"> & { moves: string[] }) | null;
}

/** A play whose track is still to come. Without a side, the person takes the one to move. */
type Plan = Omit<Play, "track" | "shown" | "side"> & { side: Player | null };

interface Loading {
  /** A "line" stays within the game in hand. */
  cause: "line" | "game" | "paste" | "address";
  /** Each is tried if the one before it is refused. */
  queries: string[];
  plan: Plan;
  variant?: Variant;
  settings?: Pick<State, "opponent" | "nextSide" | "showsValues" | "hunt">;
  /** The one move that it adds to the board. */
  move?: string;
}

/** A question, and what is known so far. Its answer is for its query and no other. */
interface Inquiry<Answer> {
  query: string;
  answer: Answer | null;
  progress: "searching" | "preparing" | "resting" | "refused" | "settled";
  /** Why it was refused, or is getting no answer. */
  trouble: string;
  rounds: number;
  /** How much of the answer lacks a winner, and how much only a length. */
  open: number;
  due: number;
}

interface State {
  readonly levels: string[];
  /** The solver's level, or null for two people. */
  readonly opponent: string | null;
  /** The person's, in a new game. */
  readonly nextSide: Player;
  readonly showsValues: boolean;
  readonly play: Readonly<Play>;
  /** The dot that the next line starts from. */
  readonly selected: string | null;
  readonly loading: Loading | null;
  /** Dots that were chosen, and lines that were dragged, while the last line was still loading. */
  readonly early: string[];
  /** The puzzle that is being looked for. */
  readonly hunt: Series | null;
  /** About the last thing that the person did. */
  readonly notice: { text: string; kind: "error" | "hint" | "remark"; isOfPaste?: boolean } | null;
  /** What is wrong with the address, which stays as it is until the person moves on. */
  readonly fault: { text: string; path: string | null } | null;
  /** Goes up with each step that the browser's Back should undo. */
  readonly historySteps: number;
  readonly inquiries: { readonly [Each in Kind]?: Inquiry<Answers[Each]> };
}

/** The person's choice for the next game, which a reload keeps but a link does not hand on. */
type Kept = Partial<Pick<Play, "keptItsSides"> & Pick<State, "nextSide">>;

interface Store {
  readonly state: State;
  act<Details extends unknown[]>(
    event: (state: State, ...details: Details) => State,
    ...details: Details
  ): void;
}

// For the views.

type Board = Stage & { game: Game; lines: DrawnLine[] };

interface Line {
  name: string;
  start: string;
  stop: string;
}
