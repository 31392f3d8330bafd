"""Puts the application together, and serves it on the loopback address."""

import contextlib
import functools
import logging
import signal
import socket
import threading
import time

import jinja2
import waitress
from flask import Flask, Response, g, render_template, url_for
from werkzeug.exceptions import HTTPException

from tare_analysis import numerals, units, wording
from tare_analysis.history.chart import draw_trace
from tare_analysis.history.points import describe_values
from tare_analysis.history.write import TEMPLATES
from tare_cli.web import guard
from tare_cli.web.jobs import JobStore
from tare_cli.web.listing import list_runs
from tare_cli.web.queue import Queue
from tare_cli.web.site import NotServed, Site
from tare_cli.web.views import compare, runs, schedule, values
from tare_model.errors import TareError, UsageError
from tare_runner.durable import locked
from tare_runner.progress import describe_time_left, say

LARGEST_REQUEST = 1 << 20


class TextResponse(Response):
    def set_data(self, value: bytes | str) -> None:
        """A name that was typed in another encoding must not take a whole page down."""
        super().set_data(value.encode(errors="replace") if isinstance(value, str) else value)


def start_timing() -> None:
    g.cpu_seconds = time.thread_time()


def report_timing(response: Response) -> Response:
    """The page's script asks less often for what costs more, since a benchmark may be running here."""
    response.headers["Server-Timing"] = f"cpu;dur={1000 * (time.thread_time() - g.cpu_seconds):.0f}"
    return response


def show_error(error: Exception) -> tuple[str, int]:
    if isinstance(error, HTTPException):
        message, status = str(error.description), error.code or 500
    else:
        message, status = str(error), 404 if isinstance(error, NotServed | FileNotFoundError) else 409
    return render_template("error.html.j2", message=message), status


def create_app(queue: Queue) -> Flask:
    app, site = Flask(__name__, static_folder=None), queue.site
    app.extensions["queue"] = queue
    # Flask would escape only the templates whose names end in .html.
    app.jinja_options = {
        "autoescape": True,
        "trim_blocks": True,
        "undefined": jinja2.StrictUndefined,
        "loader": jinja2.ChoiceLoader([app.create_global_jinja_loader(), jinja2.FileSystemLoader(TEMPLATES)]),
    }
    app.jinja_env.globals.update(site=site, numerals=numerals, units=units, wording=wording, draw_trace=draw_trace)
    app.jinja_env.globals.update(
        describe_values=describe_values, link_to_run=lambda name: url_for("runs.show", name=name)
    )
    app.jinja_env.globals.update(describe_time_left=describe_time_left)
    app.wsgi_app = guard.under_prefix(site, app.wsgi_app)  # type: ignore[assignment]
    app.response_class = TextResponse
    app.before_request(start_timing)
    app.after_request(report_timing)
    app.before_request(functools.partial(guard.check_request, site))
    app.after_request(functools.partial(guard.protect_response, site))
    for kind in (TareError, OSError, HTTPException):
        app.register_error_handler(kind, show_error)
    app.add_url_rule("/style.css", "style", lambda: Response(render_template("style.css.j2"), mimetype="text/css"))
    app.add_url_rule("/page.js", "script", lambda: Response(render_template("page.js.j2"), mimetype="text/javascript"))
    for view in (runs, schedule, values, compare):
        app.register_blueprint(view.blueprint)
    return app


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UsageError(f"port {port} cannot be used: {error.strerror}. Choose another with --port.") from None


def serve(site: Site, port: int) -> None:
    """Serve until Ctrl-C. The runs that have begun go on after that."""
    queue = Queue(site, JobStore.for_root(site.root))
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(queue.store.path))
        except BlockingIOError:
            raise UsageError(f"another `tare serve` is serving {site.root}") from None
        listener = stack.enter_context(listen(port))
        # It warns whenever one request waits for another.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = waitress.create_server(
            create_app(queue), sockets=[listener], threads=6, max_request_body_size=LARGEST_REQUEST, ident="tare"
        )
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        # Each journal is looked at once now, so that the first list is as quick as the later ones.
        list_runs(site, queue.store)
        threading.Thread(target=queue.work, daemon=True).start()
        print(f"http://127.0.0.1:{listener.getsockname()[1]}/?token={site.token}", flush=True)
        say(f"tare: serving {site.root}. Ctrl-C ends the server, and runs that have begun go on.")
        # It returns at an interrupt.
        server.run()
        # A job that is just being begun must be recorded before the process ends.
        queue.changing.acquire()
