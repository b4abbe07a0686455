"""A position: the game so far as an immutable value, which knows its legal moves."""

from collections.abc import Hashable
from functools import lru_cache, reduce
from itertools import accumulate, pairwise
from operator import or_
from typing import NamedTuple

from holdline_cli._game.bitboard import rules
from holdline_cli._game.bitboard.classes import canonicalize, free_in_reach, in_play, trimmed
from holdline_cli._game.bitboard.grid import Grid
from holdline_cli._game.bitboard.layout import (
    BrokenRule,
    bit_move_of,
    dots_in,
    empty_board,
    legal_moves,
    move_of,
    why_misshapen,
    word_of,
)
from holdline_cli._game.bitboard.ordering import mirror_wins_first
from holdline_cli._game.bitboard.rules import Bitboard
from holdline_cli._game.diagram import END, FREE, Diagram, parse_diagram
from holdline_cli._game.notation import Dot, Move, Player, describe_ends, path_name, player_after
from holdline_cli._game.parsing import TypedPath, parse_path
from holdline_cli._game.variant import Variant
from holdline_cli._support.errors import IllegalMoveError, OptionError, PairOrderError

_SHARED_MOVES = 3
# Most moves leave one of a few small shapes in reach.
_canonicalized = lru_cache(maxsize=1 << 14)(canonicalize)


class GameState(NamedTuple):
    """Start from `GameState.start(variant)`, and `play` from there."""

    variant: Variant
    moves: tuple[Move, ...]
    bitboard: Bitboard  # for the engines and the files
    diagram: Diagram | None = None  # that the moves start from, if one was given

    @classmethod
    def start(cls, variant: Variant, diagram: Diagram | None = None) -> "GameState":
        bitboard = _bitboard_in(variant, diagram) if diagram else empty_board(variant)
        return cls(variant, (), bitboard, diagram)

    @classmethod
    def parse(
        cls,
        size: str | int | None = None,
        rules: str | None = None,
        max_length: int | None = None,
        diagram: str | None = None,
    ) -> "GameState":
        """The start that these options choose, as users give them."""
        if diagram is None:
            return cls.start(Variant.parse(size, rules, max_length))
        board = parse_diagram(diagram)
        variant = Variant.parse(f"{board.width}x{board.height}", rules, max_length)
        if size is not None and (other := Variant.parse(size).size) != variant.size:
            raise OptionError(f"the diagram is {variant.size}, but the size is {other}")
        return cls.start(variant, board)

    def __deepcopy__(self, memo: object) -> "GameState":
        """It never changes, so a copy may be the thing itself. Tree searches copy a great deal."""
        return self

    @property
    def origin(self) -> "GameState":
        """The position before its moves."""
        return GameState.start(self.variant, self.diagram)

    @property
    def starting_board(self) -> Diagram:
        """The diagram that the game started from, or a blank one if none was given."""
        return self.diagram or Diagram((FREE * self.variant.width,) * self.variant.height)

    @property
    def settings(self) -> dict[str, str | int | None]:
        """What chooses its game, by the names of the options and the columns."""
        return {
            "size": self.variant.size,
            "rules": self.variant.rules,
            "max_length": self.variant.max_length,
            "diagram": self.diagram and str(self.diagram),
        }

    @property
    def unusual_settings(self) -> dict[str, str | int | None]:
        """The settings that are not the default."""
        return {
            name: value for name, value in self.settings.items() if value != DEFAULT_SETTINGS[name]
        }

    @property
    def is_set_up(self) -> bool:
        """Whether it starts from anything but the whole empty board."""
        return self.diagram is not None and not self.diagram.is_blank

    @property
    def awaits_first_line(self) -> bool:
        """Whether no line is drawn yet. The engines need an end, so they value its moves."""
        return not self.bitboard.ends and not self.is_over

    @property
    def is_over(self) -> bool:
        return rules.is_over(self.variant.grid, self.bitboard)

    @property
    def to_move(self) -> Player | None:
        """None when the game is over."""
        return None if self.is_over else player_after(len(self.moves))

    @property
    def winner(self) -> Player | None:
        """Who has won. None until the game is over."""
        return self.variant.winner_after(len(self.moves)) if self.is_over else None

    @property
    def ends(self) -> list[Dot]:
        return dots_in(self.variant.grid, self.bitboard.ends)

    @property
    def free_dots(self) -> list[Dot]:
        return dots_in(self.variant.grid, self.bitboard.free)

    @property
    def crossed_cells(self) -> list[Dot]:
        """The cells that a diagonal runs through, each by its top left dot."""
        return dots_in(self.variant.grid, self.bitboard.crossed)

    @property
    def dots_in_reach(self) -> int:
        """How many more dots the path could still get to."""
        return free_in_reach(self.variant.grid, self.bitboard)

    @property
    def class_key(self) -> Hashable:
        """Equal for positions that are the same game from here on, move for move."""
        grid = self.variant.grid
        return _canonicalized(grid, trimmed(grid, self.bitboard, in_play(grid, self.bitboard)))

    @property
    def legal_moves(self) -> list[Move]:
        """In the order of their names, which is also the order that breaks ties."""
        return legal_moves(self.variant, self.bitboard)

    @property
    def moves_by_class(self) -> list[list[Move]]:
        """The legal moves, grouped by the class that they lead to, the likeliest to win first."""
        groups = mirror_wins_first(self.bitboard, self.variant).values()
        return [[move_of(self.variant.grid, move) for move in moves] for moves in groups]

    def path(self, notation: str = "a1") -> str:
        return path_name(self.moves, notation)

    def as_diagram(self) -> Diagram:
        """The board as it stands."""
        width, height, *_ = self.variant
        lines = self.starting_board.lines + self.moves
        return Diagram.of(width, height, self.free_dots, self.ends, lines)

    def stages(self) -> list["GameState"]:
        """The position after each number of moves, from none to all."""
        return list(accumulate(self.moves, GameState.after, initial=self.origin))

    def children(self) -> list["GameState"]:
        """The position after each legal move."""
        return list(map(self.after, self.legal_moves))

    def after(self, move: Move) -> "GameState":
        """The position after one of `legal_moves`. Unlike `play`, this checks nothing."""
        return self._with(_stroke(self.variant, move))

    def play(self, moves: Move | str | TypedPath, notation: str | None = None) -> "GameState":
        """The position after a move, or after typed ones. A `PathError` names what is wrong."""
        if isinstance(moves, Move):
            return self._checked(moves, "a1")
        typed = parse_path(moves) if isinstance(moves, str) else moves
        typed_in = _pair_order(self, notation) if typed.in_pairs else "a1"
        played = typed.moves
        if typed_in == "rc":
            played = [Move(*(Dot(*dot[::-1]) for dot in move)) for move in played]
        position = _opened(self, typed_in, *played[:_SHARED_MOVES])
        for move in played[_SHARED_MOVES:]:
            position = position._checked(move, typed_in)
        return position

    def _with(self, stroke: "_Stroke") -> "GameState":
        move, grid, start, stop, line = stroke
        bitboard = rules.with_line(grid, self.bitboard, start, stop, line)
        return GameState(self.variant, (*self.moves, move), bitboard, self.diagram)

    def _checked(self, typed: Move, notation: str) -> "GameState":
        """A move may be written backwards. Errors name it as it was typed."""
        if not (broken := why_misshapen(self.variant, typed, notation)):
            stroke = _stroke(self.variant, typed)
            ends = self.bitboard.ends
            is_backwards = not ends >> stroke.start & 1 if ends else stroke.stop < stroke.start
            if is_backwards:
                stroke = _stroke(self.variant, Move(typed.stop, typed.start))
            if not (broken := self._fault(stroke, notation)):
                return self._with(stroke)
        number = len(self.moves) + 1
        cause = "comes after the game's end" if self.is_over else broken.cause
        message = f"move {number} ({typed.name(notation)}) {cause}"
        raise IllegalMoveError(message, number, broken.name)

    def _fault(self, stroke: "_Stroke", notation: str) -> BrokenRule | None:
        """Why a straight line on the board may not be drawn, or None if it may."""
        free, ends, crossed = self.bitboard
        move, grid, start, stop, (dots, cells) = stroke
        if ends and not ends >> start & 1:
            where = describe_ends(self.ends, notation)
            return BrokenRule("ends", f"does not start from an end of the path: {where}")
        if used := dots & ~free & ~(ends & 1 << start):
            dot = move.stop if used >> stop & 1 else dots_in(grid, used)[0]
            verb = {move.start: "starts on", move.stop: "lands on"}.get(dot, "passes through")
            kind = "a missing dot" if dot in self.starting_board.holes else "a dot already used"
            return BrokenRule(verb, f"{verb} {dot.name(notation)}, {kind}")
        if crossing := cells & crossed:
            lines = self.starting_board.lines + self.moves
            drawn = next(m for m in lines if _stroke(self.variant, m).line[1] & crossing)
            return BrokenRule("crossing", f"crosses the line {drawn.name(notation)}")
        if (limit := self.variant.max_length) and (steps := move.steps) > limit:
            return BrokenRule("length", f"is {steps} steps long, and the longest line is {limit}")
        return None


DEFAULT_SETTINGS = GameState.parse().settings


def every_move(variant: Variant) -> list[Move]:
    """Each line that fits the board, from each of its ends, in the order of their names."""
    lines = GameState.start(variant).legal_moves
    return sorted([*lines, *(Move(stop, start) for start, stop in lines)])


class IllegalMove(NamedTuple):
    name: str
    error: IllegalMoveError


class ParsedPath(NamedTuple):
    """The position that a user's path leads to, and what else the text showed."""

    position: GameState
    notation: str = "a1"  # to answer in
    is_order_known: bool = True  # which a list of dots leaves open
    doubt: str | None = None  # a warning about how the text was read
    cut_at: IllegalMove | None = None  # the move after the position, if that was illegal

    @classmethod
    def parse(
        cls,
        text: str,
        start: GameState,
        notation: str | None,
        echoes_notation: bool = False,
        keep_legal: bool = False,
    ) -> "ParsedPath":
        """With `echoes_notation` and no `notation`, a path in number pairs is answered in pairs.

        An illegal move raises. With `keep_legal`, the path ends before it instead.
        """
        typed = parse_path(text)
        answer_in = notation or (typed.notation if echoes_notation else "a1")
        cut_at = None
        try:
            position = start.play(typed, notation)
        except IllegalMoveError as error:
            if not keep_legal:
                raise
            *legal, illegal = typed.moves[: error.move_number]
            position = start.play(typed._replace(moves=legal), notation)
            cut_at = IllegalMove(illegal.name(typed.notation), error)
        return cls(position, answer_in, _tells_the_order(typed, start), typed.doubt, cut_at)


def _tells_the_order(typed: TypedPath, start: GameState) -> bool:
    """A list of dots does so only if it runs on, unbroken, from an end that a diagram gives."""
    if not typed.lists_dots:
        return True
    return bool(start.ends) and all(
        move.stop == after.start for move, after in pairwise(typed.moves)
    )


class _Stroke(NamedTuple):
    """A straight line on the board, in the terms of the rules."""

    move: Move
    grid: Grid
    start: int
    stop: int
    line: tuple[int, int]  # its dots and its cells


@lru_cache(maxsize=1 << 13)
def _opened(start: GameState, notation: str, *moves: Move) -> GameState:
    """The games of a long sheet share their first moves, so these are checked once."""
    return _opened(start, notation, *moves[:-1])._checked(moves[-1], notation) if moves else start


@lru_cache(maxsize=1 << 13)
def _stroke(variant: Variant, move: Move) -> _Stroke:
    start, stop = bit_move_of(grid := variant.grid, move)
    return _Stroke(move, grid, start, stop, rules.line_between(grid, start, stop))


@lru_cache(maxsize=1 << 10)
def _bitboard_in(variant: Variant, diagram: Diagram) -> Bitboard:
    free, ends = (word_of(variant.grid, diagram.dots_with(sign)) for sign in (FREE, END))
    cells = (_stroke(variant, line).line[1] for line in diagram.lines)
    return Bitboard(free, ends, reduce(or_, cells, 0))


def _pair_order(position: GameState, notation: str | None) -> str:
    """The order matters unless swapping rows and columns leaves the start as it is."""
    if notation in ("xy", "rc"):
        return notation
    variant = position.variant
    diagram = position.diagram
    if variant.width == variant.height and (diagram is None or diagram.is_own_transpose):
        return "xy"
    raise PairOrderError(
        f"on {'this diagram' if diagram else f'a {variant.size} board'}, number pairs could be "
        "(x,y) or (row,column): add --notation xy or --notation rc"
    )
