"""What the server answers. The routes under /api/ are public, and those under /page/ are not."""

import contextlib
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from holdline_cli._analysis.bots import LEVELS, Opponent, plays_at_random
from holdline_cli._analysis.query import MOVES, ParsedPath
from holdline_cli._analysis.review import REVIEW
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import LONGEST_SIDE
from holdline_cli._render.phrases import blunder_note, review_summary
from holdline_cli._solver.answer import Answer
from holdline_cli._solver.lengths import lacks_length, review_lacks_length, wants_length
from holdline_cli._solver.solver import Solver
from holdline_cli._solver.sources.locator import BookTest
from holdline_cli._store.book import Book
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import OptionError, PathError
from holdline_cli._support.text import quoted
from holdline_cli._web.page import STATIC, track_data
from holdline_cli._web.puzzle_cache import PuzzleCache
from holdline_cli._web.query_string import Query, QueryReader
from holdline_cli._web.solver_pool import Found, HasLeft, SharedWork, SolverPool

_Found = TypeVar("_Found")

_MOST_RECENT = 500
_LONGEST_WAIT = 86_400  # in seconds, as a browser's timer cannot be set for ever
# With this in its query, the page gets the winners without a wait for the lengths.
_WINNERS_FIRST = "winners_first"
_TAKEN_FROM_END_TO_END = (
    "A list of dots does not tell in what order the lines were drawn, so the page takes "
    "them from end to end. Write the moves as they were played: a1-d4 d4-d2 a1-a3"
)
_OF_A_MOVE = ("move", "result", "winner", "moves_left")


class Routes:
    def __init__(self, reader: QueryReader, solvers: SolverPool, most_seconds: float) -> None:
        self._reader, self._solvers, self._most_seconds = reader, solvers, most_seconds
        # The first positions of a game have the most moves, and everyone asks about them.
        self._recent: dict[ParsedPath, bytes] = {}
        self._shared, self._searches = SharedWork[Response](), PuzzleCache()

    def all(self) -> list[BaseRoute]:
        return [
            Route("/api/position", self._position),
            Route("/api/review", self._review),
            Route("/api/reply", self._reply),
            Route("/page/track", self._track),
            Route("/page/review", self._explained_review),
            Route("/page/puzzle", self._puzzle),
            Route("/page/choices", self._choices),
            Route("/", self._page),
            Mount("/static", StaticFiles(directory=STATIC)),
        ]

    async def _position(self, request: Request) -> Response:
        query, waits = self._read(request), _WINNERS_FIRST not in request.query_params
        if known := self._recent.get(query.asked):
            return Response(known, media_type=JSONResponse.media_type)
        key = query.asked, query.budget.seconds, query.budget.is_exact, waits
        work = partial(self._find_position, query, waits)
        return await self._shared.result(key, work, request.is_disconnected)

    async def _find_position(self, query: Query, waits: bool, has_left: HasLeft) -> Response:
        def in_book(book: Book, position: GameState) -> bool:
            return book.has_every_move(position) and not (
                waits and any(_is_past_book(book, c, query.budget) for c in position.children())
            )

        question = partial(_position_with_moves, waits)
        content, was_ready = await self._ask(has_left, query, question, in_book)
        response = _response(content, was_ready)
        if content["moves_left"] is not None:  # so there is no more to find
            self._recent[query.asked] = bytes(response.body)
            if len(self._recent) > _MOST_RECENT:
                del self._recent[next(iter(self._recent))]
        return response

    async def _review(self, request: Request) -> Response:
        content, was_ready = await self._ask(
            request.is_disconnected, self._read(request), partial(_review_with_summary, True)
        )
        return _response(content["rows"], was_ready)

    async def _explained_review(self, request: Request) -> Response:
        question = partial(_review_with_summary, _WINNERS_FIRST not in request.query_params)
        return _response(*await self._ask(request.is_disconnected, self._read(request), question))

    async def _reply(self, request: Request) -> Response:
        query = self._read(request)
        position = query.asked.position

        def reply(level: str, asked: ParsedPath, solver: Solver, budget: Budget) -> object:
            move, after, _ = Opponent(solver, level, query.seed).reply(position, budget)
            return {
                "move": move.name(asked.notation),
                "proved": after.winner is not None,
                "at_random": plays_at_random(level, position),
            }

        def in_book(book: Book, position: GameState) -> bool:
            return book.has_best_move(position) and not _is_past_book(book, position, query.budget)

        # A move at random needs no solver, nor does refusing a finished game. With none ready, any
        # other move would be a guess in disguise.
        at_random = partial(reply, "beginner")
        if position.is_over or plays_at_random(query.level, position):
            return JSONResponse(at_random(query.asked, Solver(position.variant), query.budget))
        at_level, has_left = partial(reply, query.level), request.is_disconnected
        return _response(*await self._ask(has_left, query, at_level, in_book, instead=at_random))

    async def _puzzle(self, request: Request) -> Response:
        own = ("puzzle", "moves_left")
        number, moves_left = (_number_in(request, name) for name in own)
        query = self._read(request, own)
        query.budget.is_exact = False  # or puzzles would be looked for in the largest positions too
        question = partial(self._searches.answer, number or 1, moves_left, query.seed or 0)
        # A solver that is not ready knows no lengths, and would pass over every puzzle.
        found = await self._ask(
            request.is_disconnected, query, question, is_long=True, instead=lambda *_: {}
        )
        return _response(*found)

    async def _track(self, request: Request) -> Response:
        """The game of `path` and then `later`, and how many of its moves are in `path`."""
        shown, _, is_order_known, doubt, _ = self._read(request, ["later"]).asked
        whole = shown.play(request.query_params.get("later", ""))
        remarks = [doubt, None if is_order_known else _TAKEN_FROM_END_TO_END]
        return JSONResponse(
            {
                "track": track_data(whole),
                "shown": len(shown.moves),
                "remarks": " ".join(f"{each.removesuffix('.')}." for each in remarks if each),
            }
        )

    async def _choices(self, request: Request) -> Response:
        seconds = min(self._most_seconds, _LONGEST_WAIT)
        return JSONResponse(
            {"levels": list(LEVELS), "longest_side": LONGEST_SIDE, "seconds": seconds}
        )

    async def _page(self, request: Request) -> Response:
        """A browser gets the page even for a bad address, and the page says what is wrong."""
        status, pairs = 200, request.query_params.multi_items()
        try:
            self._reader.read([pair for pair in pairs if self._reader.knows(pair[0])])
        except (OptionError, PathError):
            if "text/html" not in request.headers.get("accept", ""):
                raise
            status = 400
        return FileResponse(STATIC / "index.html", status)

    def _read(self, request: Request, own: Sequence[str] = (_WINNERS_FIRST,)) -> Query:
        """All but the route's `own` names."""
        return self._reader.read([p for p in request.query_params.multi_items() if p[0] not in own])

    async def _ask(
        self,
        has_left: HasLeft,
        query: Query,
        question: Callable[[ParsedPath, Solver, Budget], _Found],
        in_book: BookTest | None = None,
        is_long: bool = False,
        instead: Callable[[ParsedPath, Solver, Budget], _Found] | None = None,
    ) -> Found[_Found]:
        position = query.asked.position
        if in_book and (solver := Solver(position.variant)).locator.is_in_book([position], in_book):
            self._solvers.open(position)
            return Found(question(query.asked, solver, query.budget.renewed()), True)
        return await self._solvers.ask(
            position,
            partial(question, query.asked),
            query.budget.renewed(at_most=self._most_seconds),
            has_left,
            is_long,
            instead and partial(instead, query.asked),
        )


def _response(content: object, was_ready: bool) -> Response:
    return JSONResponse(content, headers=None if was_ready else {"Retry-After": "1"})


def _is_past_book(book: Book, position: GameState, budget: Budget) -> bool:
    return book.moves_left(position) is None and wants_length(position, budget)


def _position_with_moves(
    waits: bool, asked: ParsedPath, solver: Solver, budget: Budget
) -> dict[str, object]:
    position = asked.position
    with contextlib.nullcontext() if waits else budget.winners_only():
        after = MOVES.ask(solver, asked, budget)
    inexact = (move for move, answer in after.items() if answer.moves_left is None)
    due = sum(lacks_length(position.after(move), after[move], budget) for move in inexact)
    winner, moves_left, *_ = Answer.from_moves(position, list(after.values()))
    rows = MOVES.rows(asked, after)
    return {
        "path": position.path(asked.notation),
        "to_move": position.to_move,
        "winner": winner,
        "moves_left": moves_left,
        "best_move": rows[0]["move"] if rows and winner else None,
        "moves": [{name: row[name] for name in _OF_A_MOVE} for row in rows],
        **({"lengths_due": due} if due else {}),
        **position.unusual_settings,
    }


def _review_with_summary(
    waits: bool, asked: ParsedPath, solver: Solver, budget: Budget
) -> dict[str, object]:
    with contextlib.nullcontext() if waits else budget.winners_only():
        review = REVIEW.ask(solver, asked, budget)
    return {
        "rows": REVIEW.sheet(asked, review).records(),
        "summary": review_summary(asked.position, review, asked.notation),
        "notes": {it.number: blunder_note(it, asked.notation) for it in review if it.is_blunder},
        "open": [it.number for it in review if it.lacks_verdict or it.lacks_refutation],
        "inexact": [it.number for it in review if review_lacks_length(it, budget)],
    }


def _number_in(request: Request, name: str) -> int | None:
    text = request.query_params.get(name, "")
    if text and not re.fullmatch("[1-9][0-9]{0,5}", text):
        raise OptionError(f"the address's {name} is a number from 1, not {quoted(text)}")
    return int(text) if text else None
