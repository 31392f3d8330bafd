"""Scheduling: the form, its plan, and putting that in the queue."""

import threading
import time

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from tare_cli.web import offers, questions
from tare_cli.web.form import Form
from tare_cli.web.listing import format_time
from tare_cli.web.orders import Draw, Order, build_orders, fingerprint
from tare_cli.web.site import THIS_MACHINE
from tare_cli.web.views.context import current_queue
from tare_model.settings import SETTINGS_BY_NAME

blueprint = Blueprint("schedule", __name__)
QUEUEING = threading.Lock()


def render_form(form: Form, orders: list[Order], draw: Draw | None = None) -> str:
    return render_template(
        "schedule.html.j2",
        form=form,
        orders=orders,
        draw=draw,
        planned=fingerprint(orders, form),
        offers=offers,
        questions=questions.QUESTIONS,
        settings=SETTINGS_BY_NAME,
        now=f"{format_time(time.time())} {time.strftime('%Z')}",
    )


@blueprint.get("/new")
def show() -> str:
    """The address may hold what was filled in, so that going back or a new token loses nothing."""
    return render_form(Form(current_queue().site, {"machines": [THIS_MACHINE]} | request.args.to_dict(flat=False)), [])


def lead_to(folders: list[str]) -> Response:
    return redirect(url_for("runs.show_all") if folders[1:] else url_for("runs.show", name=folders[0]), 303)


@blueprint.post("/new")
def submit() -> Response | tuple[str, int]:
    queue = current_queue()
    form = Form(queue.site, request.form.to_dict(flat=False))
    draw, sent = Draw.of(form), repr(form.fields)
    # A second click waits for the first, and then leads to the same run.
    with QUEUEING if form.text("queue") else threading.Lock():
        if (folders := queue.accepted.get(sent)) and not any(map(queue.is_free, folders)):
            return lead_to(folders)
        if not (orders := build_orders(form, draw, queue)):
            return render_form(form, []), 422
        # Nothing is queued whose plan the user has not seen.
        if form.text("queue") != fingerprint(orders, form):
            return render_form(form, orders, draw), 200
        queue.add([order.job for order in orders])
        queue.accepted[sent] = [order.job.folder for order in orders]
    return lead_to(queue.accepted[sent])
