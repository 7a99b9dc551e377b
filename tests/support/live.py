"""Talking to a real server below the level of an HTTP client."""

import socket

from benchmarks.harness.instance import API


def begin_post(server, token, length, start=b""):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    head = f"POST {API}rating/submit HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
    connection.sendall(f"{head}Content-Length: {length}\r\n\r\n".encode() + start)
    return connection
