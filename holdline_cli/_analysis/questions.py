"""The questions about a path. Each takes many paths at once and gives a list of rows for each."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from holdline_cli._analysis.oracle import Oracle, Verdict
from holdline_cli._game.bitboard.rules import LONGEST_GAME, Move, after, legal_moves, merit
from holdline_cli._game.history import History, extended
from holdline_cli._game.notation import move_name, path_name, player, winner
from holdline_cli._game.parsing import parse_path
from holdline_cli._game.variant import Variant
from holdline_cli._support.errors import LimitError
from holdline_cli._support.progress import say
from holdline_cli._support.sheet import Column, Sheet

Answer = dict[str, str | int | None]

_NUMBERS = ("moves_left", "grundy", "number", "nodes", "rows", "max_length", "bytes")


class Asked(NamedTuple):
    """A game so far, and the notation to answer in."""

    history: History
    notation: str = "a1"


def read_asked(text: str, variant: Variant, notation: str | None, as_typed: bool = False) -> Asked:
    """With `as_typed` and no notation, a path in number pairs is answered in pairs."""
    typed = parse_path(text)
    history = extended(History.empty(variant), typed, notation)
    return Asked(history, notation or ("xy" if as_typed and typed.in_pairs else "a1"))


class Question(NamedTuple):
    names: tuple[str, ...]
    answer: Callable[[Oracle, Sequence[Asked]], list[list[Answer]]]

    def ask(self, oracle: Oracle, asked: Asked) -> list[Answer]:
        oracle.begin_question()
        return self.answer(oracle, [asked])[0]


def columns_of(names: Sequence[str], variant: Variant | None = None) -> list[Column]:
    """The columns with these names. Grundy values belong to normal rules alone."""
    return [
        Column(name, "integer" if name in _NUMBERS else "count" if name == "games" else "text")
        for name in names
        if not (name == "grundy" and variant and variant.misere)
    ]


def sheet_of(
    names: Sequence[str], answers: Sequence[Answer], variant: Variant | None = None
) -> Sheet:
    columns = columns_of(names, variant)
    rows = [[answer.get(column.name) for column in columns] for answer in answers]
    return Sheet(columns, rows, len(rows))


def value_of(verdict: Verdict, moves_played: int) -> Answer:
    return {
        "winner": winner(moves_played, verdict.mover_wins),
        "moves_left": verdict.moves_left,
        "grundy": verdict.grundy,
    }


def _outcomes(oracle: Oracle, paths: Sequence[Asked]) -> list[list[Answer]]:
    verdicts = oracle.verdicts([history.position for history, _ in paths])
    return [
        [
            {
                "path": path_name(history.moves, notation),
                "to_move": None if verdict.moves_left == 0 else player(len(history.moves)),
                **value_of(verdict, len(history.moves)),
            }
        ]
        for (history, notation), verdict in zip(paths, verdicts, strict=True)
    ]


def _best_moves(oracle: Oracle, paths: Sequence[Asked]) -> list[list[Answer]]:
    answers = _outcomes(oracle, paths)
    lines, finished = _perfect_play(oracle, paths)
    for (answer,), (_, notation), line in zip(answers, paths, lines, strict=True):
        answer["best_move"] = path_name(line[:1], notation) or None
        answer["line"] = path_name(line, notation) if line and finished else None
    return answers


def _perfect_play(oracle: Oracle, paths: Sequence[Asked]) -> tuple[list[list[Move]], bool]:
    """The best moves from each path on, and whether there was time to play them to the end."""
    lines: list[list[Move]] = [[] for _ in paths]
    going = [(line, history.position) for line, (history, _) in zip(lines, paths, strict=True)]
    while going:
        try:
            moves = oracle.best_moves([position for _, position in going])
        except LimitError:
            if not any(lines):
                raise
            say("The time limit came before the end of perfect play, so `line` is empty.")
            return lines, False
        played, going = zip(going, moves, strict=True), []
        for (line, position), move in played:
            if move:
                line.append(move)
                going.append((line, after(position, *move)))
    return lines, True


def judged_moves(oracle: Oracle, histories: Sequence[History]) -> Iterator[dict[Move, Verdict]]:
    """For each game, the verdict after each legal move, in the order of their names."""
    positions = [history.position for history in histories]
    moves = [legal_moves(position, oracle.variant.max_length) for position in positions]
    children = [after(p, *move) for p, own in zip(positions, moves, strict=True) for move in own]
    verdicts = iter(oracle.verdicts(children))
    return (dict(zip(own, islice(verdicts, len(own)), strict=True)) for own in moves)


def ranked_moves(oracle: Oracle, histories: Sequence[History]) -> Iterator[dict[Move, Verdict]]:
    """Like `judged_moves`, with the best first."""
    for history, verdicts in zip(histories, judged_moves(oracle, histories), strict=True):
        yield {move: verdicts[move] for move in _best_first(oracle, history, verdicts)}


def _best_first(oracle: Oracle, history: History, verdicts: dict[Move, Verdict]) -> list[Move]:
    merits = {
        move: merit(verdict.moves_left, oracle.variant.misere)
        for move, verdict in verdicts.items()
        if verdict.moves_left is not None
    }
    if len(merits) == len(verdicts):
        return sorted(verdicts, key=lambda move: -merits[move])
    (best,) = oracle.best_moves([history.position])
    # A game of unknown length ranks as the slowest win, or the longest resistance.
    long_game = merit(LONGEST_GAME, oracle.variant.misere)
    return sorted(
        verdicts, key=lambda m: (verdicts[m].mover_wins, m != best, -merits.get(m, long_game))
    )


def _moves(oracle: Oracle, paths: Sequence[Asked]) -> list[list[Answer]]:
    answers: list[list[Answer]] = []
    ranked = ranked_moves(oracle, [history for history, _ in paths])
    for (history, notation), verdicts in zip(paths, ranked, strict=True):
        path = path_name(history.moves, notation)
        answers.append(
            [
                {
                    "path": path,
                    "move": move_name(move, notation),
                    "result": "loss" if verdict.mover_wins else "win",
                    **value_of(verdict, len(history.moves) + 1),
                }
                for move, verdict in verdicts.items()
            ]
        )
    return answers


def _reviews(oracle: Oracle, paths: Sequence[Asked]) -> list[list[Answer]]:
    games = [[stage.position for stage in history.stages()] for history, _ in paths]
    verdicts = iter(oracle.verdicts([position for game in games for position in game]))
    best_moves = iter(oracle.best_moves([position for game in games for position in game[:-1]]))
    answers: list[list[Answer]] = []
    for (history, notation), game in zip(paths, games, strict=True):
        winners = [winner(n, v.mover_wins) for n, v in enumerate(islice(verdicts, len(game)))]
        answers.append(
            [
                {
                    "number": played + 1,
                    "player": player(played),
                    "move": move_name(move, notation),
                    "winner_before": winners[played],
                    "winner_after": winners[played + 1],
                    "verdict": "ok" if winners[played] == winners[played + 1] else "blunder",
                    "best_move": move_name(next(best_moves), notation),
                }
                for played, move in enumerate(history.moves)
            ]
        )
    return answers


_OUTCOME = ("path", "to_move", "winner", "moves_left")

OUTCOME = Question((*_OUTCOME, "grundy"), _outcomes)
BEST_MOVE = Question((*_OUTCOME, "best_move", "line", "grundy"), _best_moves)
MOVES = Question(("path", "move", "result", "winner", "moves_left", "grundy"), _moves)
REVIEW = Question(
    ("number", "player", "move", "winner_before", "winner_after", "verdict", "best_move"), _reviews
)
