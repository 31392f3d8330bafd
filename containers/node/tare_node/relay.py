"""Carries connections from a socket on the machine's loopback to the API server. TLS passes through untouched."""

import contextlib
import socket
import threading


def copy(source: socket.socket, sink: socket.socket) -> None:
    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def carry(client: socket.socket, port: int) -> None:
    with contextlib.suppress(OSError), client, socket.create_connection(("127.0.0.1", port)) as server:
        requests = threading.Thread(target=copy, args=(client, server), daemon=True)
        requests.start()
        copy(server, client)
        # Once the server has hung up, a silent client must not hold a thread.
        client.shutdown(socket.SHUT_RD)
        requests.join()


def relay(listener: socket.socket, port: int) -> None:
    while True:
        with contextlib.suppress(OSError):
            threading.Thread(target=carry, args=(listener.accept()[0], port), daemon=True).start()
