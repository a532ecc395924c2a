"""The reference of the JSON API. FastAPI's own would load its scripts from the internet."""

from collections import defaultdict

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from oakgall.workbench.responses import render

pages = APIRouter()


@pages.get("/reference")
def reference(request: Request) -> HTMLResponse:
    sections = defaultdict(list)
    for path, methods in request.app.openapi()["paths"].items():
        for method, operation in methods.items():
            sections[operation.get("tags", ["Other"])[0]].append((method.upper(), path, operation))
    return render(request, "reference.html", sections=sections)
