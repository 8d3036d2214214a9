"""The routes under /api."""

import asyncio
import threading
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, HTTPException, Query, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from unslant._version import __version__
from unslant.core.errors import UnslantError
from unslant.core.progress import Progress
from unslant.editor import schemas
from unslant.editor.answers import failure
from unslant.editor.desk import Answer, Desk, open_file
from unslant.editor.word import tracked_docx

Result = TypeVar("Result")

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

_GONE = 499  # nobody reads it
_ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.ErrorAnswer, "description": meaning}
    for status, meaning in {
        401: "The token is missing or wrong",
        403: "The Host or the Origin is not allowed",
        413: "The body is past the limit",
        422: "Bad input",
    }.items()
}
_FILE = {"requestBody": {"content": {"application/octet-stream": {}}, "required": True}}


def api_routes(desk: Desk, *, needs_token: bool) -> APIRouter:
    api = APIRouter(prefix="/api", responses=_ERRORS)

    @api.get("/health", response_model=schemas.HealthAnswer)
    async def health() -> Answer:
        """Answers once the models are loaded. It needs no token."""
        engine = desk.engine.name.partition(":")[0]
        return {"status": "ok", "version": __version__, "engine": engine, "needs_token": needs_token}

    @api.post("/review", response_model=schemas.ReviewAnswer, response_model_exclude_unset=True)
    async def review(question: schemas.ReviewQuestion, request: Request) -> Answer:
        """Each sentence of an article, with its scores, its flags and guarded suggestions."""
        return await _aside(request, lambda progress: desk.review(question, progress))

    @api.post("/score", response_model=schemas.ScoreAnswer)
    async def score(question: schemas.ScoreQuestion, request: Request) -> Answer:
        """How readers would perceive each sentence."""
        return await _aside(request, lambda progress: desk.score(question, progress))

    @api.post("/check", response_model=schemas.CheckAnswer)
    async def check(question: schemas.CheckQuestion, request: Request) -> Answer:
        """Whether a rewrite says more, or less, than its source and the case card."""
        return await _aside(request, lambda _: desk.check(question))

    @api.post("/verify", response_model=schemas.VerifyAnswer)
    async def verify(question: schemas.VerifyQuestion, request: Request) -> Answer:
        """What in an edited article must be checked before publishing, under the card as it is now."""
        return await _aside(request, lambda _: desk.verify(question))

    @api.post("/open", response_model=schemas.OpenAnswer, openapi_extra=_FILE)
    async def open_(request: Request, name: Annotated[str, Query(max_length=300)] = "") -> Answer:
        """The headline and text of a .txt, .docx, .md or .html file: the body, with its `name`."""
        try:
            data = await request.body()
        except ClientDisconnect:
            raise HTTPException(_GONE, "the caller has gone.") from None
        return await _aside(request, lambda _: open_file(data, name))

    @api.post("/docx", response_class=Response, responses={200: {"content": {DOCX: {}}}})
    async def docx(question: schemas.WordQuestion, request: Request) -> Response:
        """A Word file in which the parts that have a `was` are tracked changes."""
        file = await _aside(request, lambda _: tracked_docx(question.headline, question.body))
        return Response(
            file, media_type=DOCX, headers={"Content-Disposition": 'attachment; filename="articolo.docx"'}
        )

    return api


async def _aside(request: Request, work: Callable[[Progress], Result]) -> Result:
    """In a thread of its own, which stops at its next step once the caller has gone."""
    is_abandoned = threading.Event()

    def progress(stage: str, done: int = 0, total: int | None = None) -> None:
        if is_abandoned.is_set():
            raise HTTPException(_GONE, "the caller has gone.")

    async def watch() -> None:
        try:
            while (await request.receive())["type"] != "http.disconnect":
                pass
        finally:
            is_abandoned.set()

    watcher = asyncio.create_task(watch())
    try:
        return await run_in_threadpool(work, progress)
    except (UnslantError, HTTPException):
        raise
    except Exception as error:
        raise failure(error) from None
    finally:
        watcher.cancel()
