"""Lets in only the user who started the server. Whoever gets in can start programs as that user, who may be root."""

import hmac
import re
from collections.abc import Iterable
from urllib.parse import parse_qs
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Response, abort, make_response, render_template, request

from tare_cli.web.site import Site

LOOPBACK_NAMES = ("127.0.0.1", "localhost")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; "
    "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, a browser would send its own forms with an Origin of null.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def name_cookie() -> str:
    """A browser shares its cookies between ports, and each server has a token of its own."""
    return f"tare-{request.environ['SERVER_PORT']}"


def is_token(site: Site, text: str) -> bool:
    return hmac.compare_digest(text.encode(errors="replace"), site.token.encode())


def under_prefix(site: Site, application: WSGIApplication) -> WSGIApplication:
    """Serve each page under any prefix, and under the site's own for whoever shows the token.

    A browser sends a cookie to every port of a host, but only for its path. No other server learns the prefix.
    """

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if found := re.match(r"/~[0-9a-f]+(?=/)", environ["PATH_INFO"]):
            environ["SCRIPT_NAME"], environ["PATH_INFO"] = found[0], environ["PATH_INFO"][found.end() :]
        if is_token(site, parse_qs(environ.get("QUERY_STRING", "")).get("token", [""])[0]):
            environ["SCRIPT_NAME"] = site.prefix
        return application(environ, start_response)

    return serve


def refuse(status: int, message: str, asks_token: bool = False) -> None:
    abort(make_response(render_template("refused.html.j2", message=message, asks_token=asks_token), status))


def check_request(site: Site) -> None:
    # Another site's name can be made to point at this machine, and its pages would then count as this server's own.
    host, port = request.headers.get("Host", ""), request.environ["SERVER_PORT"]
    if (host if ":" in host else f"{host}:80") not in (f"{name}:{port}" for name in LOOPBACK_NAMES):
        refuse(403, f"This server answers only to 127.0.0.1:{port} and localhost:{port}.")
    origin, only_reads = request.headers.get("Origin"), request.method in ("GET", "HEAD")
    if origin != f"http://{host}" and not (origin is None and only_reads):
        refuse(403, "This request did not come from the server's own page: its Origin is another, or is missing.")
    if request.endpoint == "style":
        return
    if not any(
        is_token(site, text) for text in (request.args.get("token", ""), request.cookies.get(name_cookie(), ""))
    ):
        opening = "That token is wrong. " if "token" in request.args else ""
        refuse(401, f"{opening}This page needs the token that `tare serve` printed when it last started.", True)


def protect_response(site: Site, response: Response) -> Response:
    if is_token(site, request.args.get("token", "")):
        # Lax lets a shared link work. No request that it allows from another site changes anything.
        response.set_cookie(name_cookie(), site.token, path=f"{site.prefix}/", httponly=True, samesite="Lax")
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response
