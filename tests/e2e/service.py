"""A real `lapilli serve` process on a free port of loopback, and clients for it."""
import base64
import http.client
import json
import os
import socket
import struct
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import scenes
from harness import PROGRAM

SCENE = "/v1/scenes/etna"
SPRAY = SCENE + "/emitters/spray"


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Service:
    def __init__(self, *arguments, data="data", prefix=(), **options):
        self.data = Path(data)
        self.log = Path(f"serve-{id(self)}.log")
        with self.log.open("w") as log:
            options.setdefault("stderr", log)
            self.process = subprocess.Popen(
                [*prefix, PROGRAM, "serve", "--port", "0", "--data", str(data), *map(str, arguments)],
                stdout=subprocess.PIPE, text=True, **options)
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.log.read_text()
        self.port = int(self.url.rpartition(":")[2])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)

    def call(self, method, path, body=None, status=None, **headers):
        """Underscores in header names stand for hyphens. Checks the status, or else that it is a success."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, json.dumps(body) if isinstance(body, (dict, list)) else body,
                               {name.replace("_", "-"): value for name, value in headers.items()})
            response = connection.getresponse()
            answer = Answer(response.status, response.headers, response.read())
        finally:
            connection.close()
        assert answer.status == status if status else answer.status < 300, (answer.status, answer.body)
        return answer

    def refusal(self, status, method, path, body=None, **headers):
        """Checks that a request is refused in the proper form, and returns the message."""
        answer = self.call(method, path, body, status, **headers)
        assert answer.headers["Content-Type"] == "application/problem+json"
        assert answer.json["status"] == status
        assert str(self.data.resolve()) not in answer.json["detail"]
        return answer.json["detail"]

    def put_scene(self, *emitters, path=SCENE, **keys):
        """Stores a scene on flat ground."""
        if not (self.data / "ground.tif").exists():
            scenes.write_heightfield(self.data / "ground.tif")
        return self.call("PUT", path, scene_of(*emitters, **keys))

    def metric(self, name):
        lines = self.call("GET", "/metrics").body.decode().splitlines()
        return next(float(line.rpartition(" ")[2]) for line in lines if line.startswith(name + " "))

    def live(self, path=SCENE + "/live", **headers):
        return WebSocket(self.connect(), path, **headers)


def scene_of(*emitters, **keys):
    return {"version": 1, "terrain": {"heightfield": "ground.tif"}, "emitters": emitters, **keys}


def frame_at(time, viewport=(160, 120), eye=(0, -100, 50), **keys):
    """Looks north and level, with a vertical field of 90 degrees, in a world that is the local frame."""
    east, north, up = eye
    across = viewport[1] / viewport[0]
    matrix = [across, 0, 0, 0, 0, 0, 1, 1, 0, 1, 0, 0, -east * across, -up, -north - 1, -north]
    return {"time": time, "viewport": viewport, "world_to_clip": matrix,
            "local_to_world": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1], **keys}


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class WebSocket:
    """Reads only when it is told to, which a library's client does not, so that it can play a slow one."""

    def __init__(self, connection, path, **headers):
        self.socket = connection
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        headers = {"Host": "127.0.0.1", "Upgrade": "websocket", "Connection": "Upgrade",
                   "Sec-WebSocket-Key": base64.b64encode(os.urandom(16)).decode(),
                   "Sec-WebSocket-Version": "13", **headers}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        connection.sendall(f"GET {path} HTTP/1.1\r\n{lines}\r\n".encode())
        self.stream = connection.makefile("rb")
        self.status = int(self.stream.readline().split()[1])
        http.client.parse_headers(self.stream)

    def close(self):
        self.stream.close()
        self.socket.close()

    def send(self, message, opcode=1):
        payload = json.dumps(message).encode() if isinstance(message, dict) else message
        size = len(payload)
        length = struct.pack("B", 128 + size) if size < 126 else struct.pack("!BH", 128 + 126, size)
        self.socket.sendall(bytes([128 + opcode]) + length + bytes(4) + payload)

    def receive(self):
        """A text message's JSON, a picture's header with its "png", or {"closed": code}."""
        head = self.stream.read(2)
        if not head:
            return {"closed": None}
        opcode, size = head[0] & 15, head[1]
        if size >= 126:
            size = int.from_bytes(self.stream.read(2 if size == 126 else 8), "big")
        payload = self.stream.read(size)
        if opcode == 9:
            self.send(payload, opcode=10)
            return self.receive()
        if opcode == 8:
            return {"closed": int.from_bytes(payload[:2], "big")}
        if opcode == 1:
            return json.loads(payload)
        end = 4 + int.from_bytes(payload[:4], "little")
        return {**json.loads(payload[4:end]), "png": payload[end:]}
