"""What the server answers. The routes under /api/ are public, and those under /page/ are not."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from holdline_cli._analysis.bots import LEVELS, is_worth_more_time, plays_at_random, reply
from holdline_cli._analysis.query import MOVES
from holdline_cli._analysis.review import BY_MOVE, review
from holdline_cli._analysis.session import Session, chosen_seed
from holdline_cli._game.game_state import ParsedPath
from holdline_cli._game.notation import LONGEST_SIDE
from holdline_cli._render.phrases import blunder_note, review_summary
from holdline_cli._solver.answer import Answer, Reply, Wanted
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import OptionError, PathError
from holdline_cli._support.text import quoted
from holdline_cli._web.page import STATIC, track_data
from holdline_cli._web.puzzle_cache import PuzzleCache
from holdline_cli._web.query_string import Query, QueryReader
from holdline_cli._web.solver_pool import Found, HasLeft, Job, SharedWork, SolverPool

_Found = TypeVar("_Found")

_MOST_RECENT = 500
_LONGEST_WAIT = 86_400  # in seconds, as a browser's timer cannot be set for ever
# With this in its query, the page gets the winners without a wait for the lengths.
_WINNERS_FIRST = "winners_first"
# With this, the page gets a reply within the time limit, and is told whether to ask again.
_IN_ROUNDS = "in_rounds"
_TAKEN_FROM_END_TO_END = (
    "A list of dots does not tell in what order the lines were drawn, so the page takes "
    "them from end to end. Write the moves as they were played: a1-d4 d4-d2 a1-a3"
)
_OF_A_MOVE = ("move", "result", "winner", "moves_left")


class Routes:
    def __init__(self, reader: QueryReader, solvers: SolverPool, limit: Budget) -> None:
        self._reader = reader
        self._solvers = solvers
        self._limit = limit
        # The first positions of a game have the most moves, and everyone asks about them.
        self._recent: dict[ParsedPath, bytes] = {}
        self._shared = SharedWork[Response]()
        self._puzzles = PuzzleCache()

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
        query = self._read(request)
        if known := self._recent.get(query.parsed):
            return Response(known, media_type=JSONResponse.media_type)
        wanted = _wanted_now(request, query)
        key = query.parsed, query.budget.seconds, query.wanted, wanted
        work = partial(self._find_position, query, wanted)
        return await self._shared.result(key, work, request.is_disconnected)

    async def _find_position(self, query: Query, wanted: Wanted, has_left: HasLeft) -> Response:
        position = query.parsed.position
        is_in_book = Solver(position.variant).has_moves_in_book(position, wanted)
        question = partial(_position_with_moves, query.parsed, wanted)
        content, was_ready = await self._ask(has_left, query, question, is_in_book)
        response = _response(content, was_ready)
        if content["moves_left"] is not None:  # so there is no more to find
            self._recent[query.parsed] = bytes(response.body)
            if len(self._recent) > _MOST_RECENT:
                del self._recent[next(iter(self._recent))]
        return response

    async def _review(self, request: Request) -> Response:
        query = self._read(request)
        question = partial(review, games=query.parsed)
        report, was_ready = await self._ask(request.is_disconnected, query, question)
        return _response(report.sheet.records(), was_ready)

    async def _explained_review(self, request: Request) -> Response:
        query = self._read(request)
        question = partial(_review_with_summary, query.parsed, _wanted_now(request, query))
        return _response(*await self._ask(request.is_disconnected, query, question))

    async def _reply(self, request: Request) -> Response:
        query = self._read(request, [_IN_ROUNDS])
        position = query.parsed.position
        solver = Solver(position.variant)
        # A random move needs no solver to be ready, and nor does refusing a finished game.
        at_random = partial(_reply_at_level, query, "beginner")
        if position.is_over or plays_at_random(query.level, position):
            return JSONResponse(at_random(query.session(solver, query.budget)))
        is_limit_set = self._limit.is_users or query.budget.seconds < math.inf
        is_patient = not is_limit_set and _IN_ROUNDS not in request.query_params
        if is_limit_set or is_patient:
            question = partial(_reply_at_level, query, query.level, is_patient=is_patient)
        else:
            question = partial(_round_of_a_reply, query)
        is_in_book = solver.has_reply_in_book(position, query.wanted)
        # If no solver is ready in time, the reply is openly random, and not a guess in disguise.
        found = await self._ask(
            request.is_disconnected,
            query,
            question,
            is_in_book,
            fallback=at_random,
            may_overrun=is_patient,
        )
        return _response(*found)

    async def _puzzle(self, request: Request) -> Response:
        own = ("puzzle", "moves_left")
        number, moves_left = (_number_in(request, name) for name in own)
        # With `exact`, puzzles would be looked for in the largest positions too.
        query = self._read(request, own)._replace(wanted=Wanted.CHEAP_LENGTH)
        question = partial(self._puzzles.answer, number or 1, moves_left, query.seed or 0)
        # A solver that is not ready knows no lengths, and would pass over every puzzle.
        found = await self._ask(
            request.is_disconnected, query, question, is_long=True, fallback=lambda _: {}
        )
        return _response(*found)

    async def _track(self, request: Request) -> Response:
        """The game of `path` and then `later`, and how many of its moves are in `path`."""
        shown = self._read(request, ["later"]).parsed
        later = request.query_params.get("later", "")
        whole = ParsedPath.parse(later, shown.position, shown.notation)
        listed = [len(each.position.moves) for each in (shown, whole) if not each.is_order_known]
        remarks = [shown.doubt, whole.doubt, _TAKEN_FROM_END_TO_END if listed else None]
        return JSONResponse(
            {
                "track": track_data(whole.position),
                "shown": len(shown.position.moves),
                "unordered": max(listed, default=0),
                "remarks": " ".join(f"{each.removesuffix('.')}." for each in remarks if each),
            }
        )

    async def _choices(self, request: Request) -> Response:
        seconds = min(self._limit.seconds, _LONGEST_WAIT)
        return JSONResponse(
            {"levels": list(LEVELS), "longest_side": LONGEST_SIDE, "seconds": seconds}
        )

    async def _page(self, request: Request) -> Response:
        """A browser gets the page even for a bad address, and the page says what is wrong."""
        status = 200
        pairs = request.query_params.multi_items()
        try:
            self._reader.read([pair for pair in pairs if self._reader.knows(pair[0])])
        except (OptionError, PathError):
            if "text/html" not in request.headers.get("accept", ""):
                raise
            status = 400
        return FileResponse(STATIC / "index.html", status)

    def _read(self, request: Request, own: Sequence[str] = (_WINNERS_FIRST,)) -> Query:
        """Read the query, apart from the parameters that are the route's `own`."""
        return self._reader.read([p for p in request.query_params.multi_items() if p[0] not in own])

    async def _ask(
        self,
        has_left: HasLeft,
        query: Query,
        question: Callable[[Session], _Found],
        is_in_book: bool = False,
        is_long: bool = False,
        fallback: Callable[[Session], _Found] | None = None,
        may_overrun: bool = False,
    ) -> Found[_Found]:
        """The opening book answers at once. Anything else waits for a solver of the pool."""
        position = query.parsed.position
        if is_in_book:
            self._solvers.open(position)
            session = query.session(Solver(position.variant), query.budget.renewed())
            return Found(question(session), True)

        def in_session(work: Callable[[Session], _Found]) -> Job[_Found]:
            return lambda solver, budget: work(query.session(solver, budget))

        budget = query.budget.renewed(at_most=self._limit.seconds)
        job = in_session(question)
        if_unready = in_session(fallback) if fallback else None
        return await self._solvers.ask(
            position, job, budget, has_left, is_long, if_unready, may_overrun
        )


def _response(content: object, was_ready: bool) -> Response:
    return JSONResponse(content, headers=None if was_ready else {"Retry-After": "1"})


def _wanted_now(request: Request, query: Query) -> Wanted:
    return Wanted.WINNER if _WINNERS_FIRST in request.query_params else query.wanted


def _reply_at_level(
    query: Query, level: str, session: Session, is_patient: bool = False
) -> dict[str, object]:
    found = reply(session, query.parsed, level=level, seed=query.seed, is_patient=is_patient)
    return _reply_content(query.parsed, level, found)


def _round_of_a_reply(query: Query, session: Session) -> dict[str, object]:
    """A guess comes with `go_on_with_seed` if asking again with that seed will prove a move."""
    seed = chosen_seed(query.seed)
    found = reply(session, query.parsed, level=query.level, seed=seed)
    content = _reply_content(query.parsed, query.level, found)
    if is_worth_more_time(query.parsed.position, found, session.budget):
        content["go_on_with_seed"] = str(seed)
    return content


def _reply_content(parsed: ParsedPath, level: str, found: Reply) -> dict[str, object]:
    return {
        "move": found.move.name(parsed.notation),
        "proved": found.after.winner is not None,
        "at_random": plays_at_random(level, parsed.position),
    }


def _position_with_moves(
    parsed: ParsedPath, wanted_now: Wanted, session: Session
) -> dict[str, object]:
    position = parsed.position
    after = MOVES.ask(session._replace(wanted=wanted_now), parsed)
    inexact = (move for move, answer in after.items() if answer.moves_left is None)
    due = sum(after[move].lacks_length(position.after(move), session.wanted) for move in inexact)
    winner, moves_left, *_ = Answer.from_moves(position, list(after.values()))
    rows = MOVES.rows(parsed, after)
    return {
        "path": position.path(parsed.notation),
        "to_move": position.to_move,
        "winner": winner,
        "moves_left": moves_left,
        "best_move": rows[0]["move"] if rows and winner else None,
        "moves": [{name: row[name] for name in _OF_A_MOVE} for row in rows],
        **({"lengths_due": due} if due else {}),
        **position.unusual_settings,
    }


def _review_with_summary(
    parsed: ParsedPath, wanted_now: Wanted, session: Session
) -> dict[str, object]:
    found = BY_MOVE.ask(session._replace(wanted=wanted_now), parsed)
    moves = found.review
    return {
        "rows": BY_MOVE.report(parsed, found).sheet.records(),
        "summary": review_summary(parsed.position, moves, parsed.notation),
        "notes": {it.number: blunder_note(it, parsed.notation) for it in moves if it.is_blunder},
        "open": [it.number for it in moves if it.lacks_verdict or it.lacks_refutation],
        "inexact": [it.number for it in moves if it.lacks_length(session.wanted)],
    }


def _number_in(request: Request, name: str) -> int | None:
    text = request.query_params.get(name, "")
    if text and not re.fullmatch("[1-9][0-9]{0,5}", text):
        raise OptionError(f"the address's {name} is a number from 1, not {quoted(text)}")
    return int(text) if text else None
