"""What every view needs of the application."""

from flask import current_app

from tare_cli.web.queue import Queue


def current_queue() -> Queue:
    queue: Queue = current_app.extensions["queue"]
    return queue
