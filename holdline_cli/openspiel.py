"""Hold That Line for OpenSpiel. Importing this registers the game `python_hold_that_line`."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

try:
    import pyspiel
    from open_spiel.python.observation import IIGObserverForPublicInfoGame
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "this needs OpenSpiel: install holdline with its `openspiel` extra, "
        "or run `pip install open_spiel`",
        name=error.name,
    ) from error

import numpy as np

from holdline_cli._game.game_state import GameState, every_move
from holdline_cli._game.notation import PLAYERS, Move
from holdline_cli._game.variant import Variant
from holdline_cli._render.board import Style, draw_board
from holdline_cli._solver.solver import recent_solvers
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import OptionError, PathError
from holdline_cli._support.listener import Console
from holdline_cli._support.machine import Resources

__all__ = ["PerfectBot"]

_DEFAULTS = {"size": "4x4", "rules": "misere", "max_length": 0}
_GAME_TYPE = pyspiel.GameType(
    short_name="python_hold_that_line",
    long_name="Python Hold That Line",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.DETERMINISTIC,
    information=pyspiel.GameType.Information.PERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=len(PLAYERS),
    min_num_players=len(PLAYERS),
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULTS,
)
_PLAYER_IDS = {"first": 0, "second": 1, None: int(pyspiel.PlayerId.TERMINAL)}
_RETURNS = {"first": (1.0, -1.0), "second": (-1.0, 1.0), None: (0.0, 0.0)}
_PLANES = ("free", "ends", "crossed", "second to move")

# Bots share these, so that a tournament loads each table or search once.
_solver_for = recent_solvers(Resources())


class _Actions(NamedTuple):
    """Every move of a board by its number, and the other way round."""

    moves: dict[int, Move]
    numbers: dict[Move, int]


@lru_cache(maxsize=16)
def _actions(variant: Variant) -> _Actions:
    moves = dict(enumerate(every_move(variant)))
    return _Actions(moves, {move: number for number, move in moves.items()})


def _variant_of(parameters: Mapping[str, Any]) -> Variant:
    given: dict[str, Any] = {**_DEFAULTS, **parameters}
    return Variant.parse(given["size"], given["rules"], given["max_length"] or None)


class HoldThatLineGame(pyspiel.Game):
    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        variant = _variant_of(params or {})
        info = pyspiel.GameInfo(
            num_distinct_actions=len(_actions(variant).moves),
            max_chance_outcomes=0,
            num_players=len(PLAYERS),
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=variant.dot_count - 1,
        )
        # OpenSpiel saves a game as text, from which a size such as "5" would come back a number.
        spelt_out = variant.size, variant.rules, variant.max_length or 0
        super().__init__(_GAME_TYPE, info, dict(zip(_DEFAULTS, spelt_out, strict=True)))
        self._start = GameState.start(variant)

    def __reduce__(self) -> tuple[type, tuple[Any]]:
        """For other processes, as in AlphaZero. OpenSpiel's own pickle would drop `_start`."""
        return type(self), (self.get_parameters(),)

    def new_initial_state(self) -> "HoldThatLineState":
        return HoldThatLineState(self, self._start)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Any:
        if iig_obs_type and (iig_obs_type.perfect_recall or not iig_obs_type.public_info):
            return IIGObserverForPublicInfoGame(iig_obs_type, params)
        if params:
            raise OptionError(f"an observation takes no parameters, and was given {params}")
        return _BoardObserver(self._start.variant)


class HoldThatLineState(pyspiel.State):
    """The methods whose names start with `_` are those that OpenSpiel asks a game to provide."""

    def __init__(self, game: HoldThatLineGame, position: GameState) -> None:
        super().__init__(game)
        self._position = position
        self._player = 0  # kept, as OpenSpiel asks for it several times in each step

    @property
    def path(self) -> str:
        """The moves so far, as holdline writes them."""
        return self._position.path()

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return self._player == _PLAYER_IDS[None]

    def returns(self) -> list[float]:
        return list(_RETURNS[self._position.winner])

    def _legal_actions(self, player: int) -> list[int]:
        numbers = _actions(self._position.variant).numbers
        return [numbers[move] for move in self._position.legal_moves]

    def _apply_action(self, action: int) -> None:
        move = self._move(action)
        after = self._position.play(move)
        if after.moves[-1] != move:
            raise PathError(f"action {action} ({move.name()}) draws its line from the wrong end")
        self._position = after
        self._player = _PLAYER_IDS[after.to_move]

    def _action_to_string(self, player: int, action: int) -> str:
        return self._move(action).name()

    def _move(self, action: int) -> Move:
        moves = _actions(self._position.variant).moves
        if action not in moves:
            raise PathError(f"the actions are 0 to {len(moves) - 1}, not {action}")
        return moves[action]

    def __str__(self) -> str:
        return draw_board(self._position, Style("a1"))


class _BoardObserver:
    """The position as planes of rows and columns, the same for both players.

    The turn has a plane, since the board does not tell it and AlphaZero learns player 0's return.
    """

    def __init__(self, variant: Variant) -> None:
        planes = np.zeros((len(_PLANES), variant.height, variant.width), np.float32)
        self.dict = {"observation": planes}
        self.tensor = planes.reshape(-1)

    def set_from(self, state: HoldThatLineState, player: int) -> None:
        position = state._position
        planes = self.dict["observation"]
        planes.fill(0)
        for plane, dots in enumerate([position.free_dots, position.ends, position.crossed_cells]):
            for column, row in dots:
                planes[plane, row, column] = 1
        planes[-1] = position.to_move == "second"

    def string_from(self, state: HoldThatLineState, player: int) -> str:
        return str(state)


class PerfectBot(pyspiel.Bot):
    """Plays the move of `holdline best-move`. It has no time limit, and never guesses."""

    def __init__(self, game: pyspiel.Game, player_id: int) -> None:
        super().__init__()
        if not isinstance(game, HoldThatLineGame):
            raise OptionError(f"this bot plays {_GAME_TYPE.short_name}, and not {game}")
        if player_id not in range(len(PLAYERS)):
            raise OptionError(f"the player is 0 or 1, not {player_id!r}")
        self._player_id = player_id
        self._solver = _solver_for(game._start.variant)
        self._budget = Budget(listener=Console())

    def player_id(self) -> int:
        return self._player_id

    def restart_at(self, state: HoldThatLineState) -> None:
        """It remembers nothing of a game, so it can start anywhere."""

    def step(self, state: HoldThatLineState) -> int:
        position = state._position
        if position.variant != self._solver.variant:
            raise PathError(f"the state is of {position.variant}, not {self._solver.variant}")
        move = self._solver.best_move(position, self._budget.renewed())
        return _actions(position.variant).numbers[move] if move else int(pyspiel.INVALID_ACTION)

    def provides_policy(self) -> bool:
        return True

    def step_with_policy(self, state: HoldThatLineState) -> tuple[list[tuple[int, float]], int]:
        best = self.step(state)
        return [(action, float(action == best)) for action in state.legal_actions()], best

    def get_policy(self, state: HoldThatLineState) -> list[tuple[int, float]]:
        return self.step_with_policy(state)[0]


pyspiel.register_game(_GAME_TYPE, HoldThatLineGame)
