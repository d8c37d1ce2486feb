"""The ASGI application."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import cache
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.openapi.utils import get_openapi
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp
from starlette.exceptions import HTTPException

from remitgate import __version__
from remitgate.api.approvals import add_approval_routes
from remitgate.api.authentication import Authentication, problem_response
from remitgate.api.events import add_event_routes
from remitgate.api.integration import add_integration_routes
from remitgate.api.mcp_server import mcp_endpoint
from remitgate.api.monitoring import add_monitoring_routes
from remitgate.api.rest import add_routes
from remitgate.api.rights import FOR_AGENTS, SECURITY_SCHEMES
from remitgate.client.replies import GUIDANCE, Problem
from remitgate.gateway.gateway import Gateway
from remitgate.gateway.problems import ProblemError, invalid

_OF_THE_FRAMEWORK = {
    404: ("not_found", "There is no such route. /openapi.json lists them."),
    405: ("method_not_allowed", "The Allow header lists the methods that it takes."),
}


def application(gateway: Gateway, beside: Callable[[], AbstractAsyncContextManager[None]]) -> FastAPI:
    mcp = mcp_endpoint(gateway)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with gateway.running(), mcp.run(), beside():
            yield

    app = FastAPI(
        lifespan=lifespan,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={RequestValidationError: _invalid, HTTPException: _of_the_framework},
    )
    add_routes(app, gateway)
    add_integration_routes(app, gateway)
    add_approval_routes(app, gateway)
    add_event_routes(app, gateway)
    add_monitoring_routes(app, gateway)

    # With no session there is nothing to stream on GET, and such a stream would only delay shutting down.
    app.router.add_route("/mcp", StreamableHTTPASGIApp(mcp), ["POST"], include_in_schema=False)  # type: ignore[arg-type]
    app.add_middleware(Authentication, gateway, app.routes)
    app.openapi = cache(lambda: _contract(app))  # type: ignore[method-assign]
    return app


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    faults = [
        ((), f"it is not JSON, at character {each['loc'][-1]}")
        if each["type"] == "json_invalid"
        else (each["loc"][1:], each["msg"])
        for each in error.errors()
    ]
    return problem_response(invalid(faults).problem)


async def _of_the_framework(_: Request, error: HTTPException) -> Response:
    code, detail = _OF_THE_FRAMEWORK.get(error.status_code, ("invalid", "body: it cannot be read as JSON."))
    return problem_response(ProblemError(code, detail).problem, dict(error.headers or {}))


def _contract(app: FastAPI) -> dict[str, Any]:
    """The framework's own account, with the key and the problems that authentication adds."""
    document = get_openapi(title="Remitgate", version=__version__, description=GUIDANCE, routes=app.routes)
    components, reference = document["components"], "#/components/schemas/{model}"
    problem = Problem.model_json_schema(ref_template=reference, mode="serialization")
    del (
        problem["$defs"],
        components["schemas"]["HTTPValidationError"],
        components["schemas"]["ValidationError"],
    )
    components["schemas"]["Problem"] = problem
    for schema in components["schemas"].values():
        _describe_defaults(schema)
    components["securitySchemes"] = SECURITY_SCHEMES
    content = {"application/problem+json": {"schema": {"$ref": reference.format(model="Problem")}}}
    for path, operations in document["paths"].items():
        for operation in operations.values():
            operation["responses"].pop("422", None)
            operation["responses"]["default"] = {"description": "No decision was made.", "content": content}
            operation.setdefault("security", [] if path == "/healthz" else FOR_AGENTS)
    return document


def _describe_defaults(schema: dict[str, Any]) -> None:
    """Generators such as openapi-typescript make a field required if it has a `default`."""
    for name, field in schema.get("properties", {}).items():
        if "default" in field and name not in schema.get("required", ()):
            default = json.dumps(field.pop("default"))
            field["description"] = f"{field.get('description', '')} By default {default}.".strip()
