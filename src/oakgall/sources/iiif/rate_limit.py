"""Each server's rate limit. It is kept in a file, so that it holds across workers and runs."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from oakgall.cancelling import stop_if_cancelled
from oakgall.sources.iiif.errors import ServerError

DEFAULT_RATE_LIMIT = (
    120  # requests a minute to a public server. One on the user's own network is not paced unasked
)
LARGE = 1000  # px on the longer side
LARGE_IMAGE_RATE_LIMITS = {"gallica.bnf.fr": 5}  # a minute, as Segolene-Albouy/iiif-downloader reports it
MAX_WAIT_S = 900  # seconds. A server that asks for more is left for another run
MAX_FAILURES = 30  # requests in a row that failed, after which a run leaves the server alone
SERVER_FAILURE_WEIGHT = (
    10  # strikes for a failure of the whole server. A gathering of withheld pages must not stop a book
)


@dataclass(slots=True)
class _ServerState:
    pace: float | None = None  # as the user last set it
    asked: float = 0  # this and the other times are seconds since 1970
    usual_gap: float = 0  # seconds after that request, if the user has set no pace
    held_until: float = 0
    strikes: int = 0
    struck: float = 0
    cause: str = ""


@dataclass(frozen=True, slots=True)
class RateLimiter:
    name: str  # with its port, if that is not the usual one
    folder: Path
    since: float  # failures before this time belong to another run

    def await_turn(self, pace: float | None, public: bool, side: float) -> None:
        """Return when the server may be asked for a picture of this longer side, or for a document at 0."""
        usual = (
            LARGE_IMAGE_RATE_LIMITS.get(self.name, DEFAULT_RATE_LIMIT) if side > LARGE else DEFAULT_RATE_LIMIT
        )
        while True:
            stop_if_cancelled()
            with self._state() as state:
                now = time.time()
                self._give_up_if_need_be(state, now)
                state.pace = pace or state.pace
                state.asked = min(state.asked, now)  # the clock may have been put back
                gap = 60 / state.pace if state.pace else state.usual_gap
                wait = max(state.asked + gap, state.held_until) - now
                if wait <= 0:
                    state.asked, state.usual_gap = now, 60 / usual if public else 0
                    return
            time.sleep(wait)

    def hold(self, seconds: float) -> None:
        """Keep every worker away for so long."""
        with self._state() as state:
            state.held_until = max(state.held_until, time.time() + seconds)

    def strike(self, error: ServerError) -> None:
        with self._state() as state:
            earlier = state.strikes if state.struck >= self.since else 0
            state.strikes = earlier + (SERVER_FAILURE_WEIGHT if error.whole_server else 1)
            state.struck, state.cause = time.time(), str(error)

    def answered(self) -> None:
        with self._state() as state:
            state.strikes = 0

    def _give_up_if_need_be(self, state: _ServerState, now: float) -> None:
        if state.strikes >= MAX_FAILURES and state.struck >= self.since:
            raise ServerError(state.cause)
        if state.held_until - now > MAX_WAIT_S:
            until = time.strftime("%Y-%m-%d %H:%M", time.localtime(state.held_until))
            raise ServerError(f"{self.name} asks to be left alone until {until}. Try again then.")

    @contextmanager
    def _state(self) -> Iterator[_ServerState]:
        self.folder.mkdir(parents=True, exist_ok=True)
        path = self.folder / f"{hashlib.sha256(self.name.encode()).hexdigest()[:16]}.json"
        with FileLock(path.with_suffix(".lock")):
            try:
                state = _ServerState(**json.loads(path.read_bytes()))
            except (FileNotFoundError, ValueError, TypeError):
                state = _ServerState()
            yield state
            path.write_text(json.dumps(asdict(state)), "ascii")
