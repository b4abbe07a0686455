"""Our own output as input. Its `path` is a copy of an earlier column, and either may be edited."""

from collections.abc import Sequence

from holdline_cli._game.notation import Dot
from holdline_cli._game.parsing import TypedPath, parse_path
from holdline_cli._sheets.cells import folded
from holdline_cli._sheets.detect.evidence import PATH, PATH_NAMES, holds_path, series_in
from holdline_cli._sheets.detect.layout import game_in
from holdline_cli._sheets.inputs import GameRow, InputSheet, ReadOptions, sample
from holdline_cli._support.errors import OptionError, UnreadablePathError
from holdline_cli._support.text import quoted

_AFTER_OUR_PATH = ("to_move", "move", "moves")
_MOVES_WITHOUT_PATHS = (["move", "sequences"], ["move", "winner_before"])  # count, and review


def flag_edited_output(sheet: InputSheet, options: ReadOptions) -> InputSheet:
    """Give a problem to each row whose `path` no longer agrees with the column it came from."""
    ours = sheet.names[(own := sheet.path_columns[0]) :]
    if options.column is None and ours[:2] in _MOVES_WITHOUT_PATHS:
        raise OptionError(
            "these rows have moves, but not the paths that lead to them: add --move-per-row if "
            "they are the moves of one game, or `--column move` to take each as an opening"
        )
    is_copy = ours[:2] in [[PATH, name] for name in _AFTER_OUR_PATH] and "error" in ours
    is_checked = is_copy and options.column is None
    sources = _sources(sheet.names[:own], list(sample(sheet.games()))) if is_checked else []

    def checked(game: GameRow) -> GameRow:
        if ours[0] == "path_after" and not game.path:
            return game._replace(problem="`path_after` is empty, as that row had no move to play")
        for columns in sources:
            if _agrees(game, columns) is False:
                cause = f"{quoted(sheet.names[columns[0]])} and 'path' hold different paths"
                return game._replace(problem=f"the columns {cause}: choose one with --column")
        return game

    def was_list_of_dots(game: GameRow) -> bool:
        return any(_parsed(game_in(game.cells, columns)).lists_dots for columns in sources)

    return sheet._replace(
        games=lambda: map(checked, sheet.games()), was_list_of_dots=was_list_of_dots
    )


def _sources(names: Sequence[str], games: Sequence[GameRow]) -> list[list[int]]:
    """The columns that `path` was copied from: those that agree with it most, or by their name."""
    series = [each for stem, each in series_in(names).items() if stem not in PATH_NAMES]
    numbered = {index for each in series for index in each}
    candidates = [*series, *([index] for index in range(len(names)) if index not in numbered)]
    candidates = [each for each in candidates if any(holds_path(g.cells[each[0]]) for g in games)]
    counts = [sum(bool(_agrees(game, columns)) for game in games) for columns in candidates]
    most = max(counts, default=0)
    sources = []
    for columns, count in zip(candidates, counts, strict=True):
        name = folded(names[columns[0]])
        is_named = name in PATH_NAMES or name.endswith(("input_path", "move_1", "played"))
        if count == most > 0 or (is_named and 2 * count >= most):
            sources.append(columns)
    return sources


def _agrees(game: GameRow, columns: Sequence[int]) -> bool | None:
    """Whether the columns hold the same path as the row's, or None if they hold none."""
    theirs = _parsed(game_in(game.cells, columns))
    if not theirs.moves:
        return None
    ours = _parsed(game)
    their_lines = [set(line) for line in theirs.moves]
    if their_lines == [set(line) for line in ours.moves]:
        return True
    # With --notation rc, a path in pairs is the mirror image of the same in names.
    mirrored = [{Dot(dot.row, dot.column) for dot in line} for line in ours.moves]
    return theirs.in_pairs != ours.in_pairs and their_lines == mirrored


def _parsed(game: GameRow) -> TypedPath:
    """The row's path, with no moves if it is unreadable."""
    try:
        return parse_path(game.path)
    except UnreadablePathError:
        return TypedPath([], in_pairs=False)
