// What the server sends, for the type check.

type Player = "first" | "second";

interface Dot {
  name: string;
  column: number;
  row: number;
}

interface Line {
  name: string;
  start: string;
  stop: string;
}

interface Variant {
  size: string;
  rules: string;
  max_length: number | null;
}

interface Board {
  game: Variant & { columns: string[]; rows: string[]; dots: Dot[] };
  path: string;
  lines: (Line & { player: Player; dots: string[] })[];
  ends: string[];
  legal: Line[];
  to_move: Player | null;
  winner: Player | null;
  caveat: string | null;
}

interface Choices {
  levels: string[];
  longest_side: number;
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
}

interface ReviewRow {
  number: number;
  player: Player;
  move: string;
  verdict: "ok" | "blunder" | null;
  best_move: string | null;
  quality: string | null;
  refutation: string | null;
}

interface Review {
  rows: ReviewRow[];
  summary: string[];
  notes: Record<number, string>;
  open: number;
  lengths_due: number;
}

interface Puzzle {
  path: string;
  solution: string;
  moves_left: number;
  lines: Record<string, string>;
  why_not?: undefined;
}

/** Which puzzle is set. The same three give the same puzzle. */
interface Series {
  seed: string;
  movesLeft: string;
  number: string;
}
