"""Put the views together, behind the guard."""

from importlib import import_module
from importlib.metadata import version
from pkgutil import iter_modules
from types import ModuleType

import cv2
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from oakgall.errors import CollectionError, OakgallError, for_the_user
from oakgall.workbench import views
from oakgall.workbench.guard import Guard
from oakgall.workbench.responses import Bench, render


def view_modules() -> list[ModuleType]:
    """Each has a router called `pages` or `api`, or both."""
    return [import_module(f"{views.__name__}.{module.name}") for module in iter_modules(views.__path__)]


def create_app(bench: Bench, token: str, port: int) -> FastAPI:
    app = FastAPI(
        title="oakgall",
        version=version("oakgall"),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
    )
    app.state.bench = bench
    for view in view_modules():
        if hasattr(view, "api"):
            app.include_router(view.api, prefix="/api")
        if hasattr(view, "pages"):
            app.include_router(view.pages, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("oakgall.workbench", "static")]))
    for kind in (
        OakgallError,
        OSError,
        MemoryError,
        UnicodeEncodeError,
        cv2.error,
        HTTPException,
        RequestValidationError,
    ):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, token=token, port=port)
    return app


def _explain(request: Request, error: Exception) -> Response:
    is_collections = isinstance(error, CollectionError)
    status, message = 409 if is_collections else 400, str(for_the_user(error) or error)
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        status, message = 422, " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": message}, status)
    return render(request, "error.html", status, message=message, offers_check=is_collections)
