"""An X display of the test's own, with a window manager, and the windows of `lapilli` on it."""
import contextlib
import json
import os
import queue
import socket
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
import Xlib.display
import Xlib.protocol.event
from Xlib import X

from harness import PROGRAM
from service import Service, WebSocket, eventually

PATIENCE = 120

needs_windows = pytest.mark.skipif(os.environ.get("LAPILLI_WINDOWS") == "OFF",
                                   reason="This build has no windows.")


class Desktop(contextlib.ExitStack):
    def __init__(self, size=(640, 480), scale=1):
        super().__init__()
        self.size = size
        self.environment = {name: value for name, value in os.environ.items() if name != "WAYLAND_DISPLAY"}
        # Mesa's GLX driver leaks, and is unloaded before a suppression could name it.
        self.environment["LSAN_OPTIONS"] = "detect_leaks=0"
        server = self.start("Xvfb", "-displayfd", "1", "-screen", "0", "%dx%dx24" % size, "-nolisten", "tcp",
                            "-noreset", stdout=subprocess.PIPE)
        self.environment["DISPLAY"] = ":" + server.stdout.readline().strip()
        if scale != 1:
            self.run("xprop", "-root", "-f", "RESOURCE_MANAGER", "8s", "-set", "RESOURCE_MANAGER",
                     f"Xft.dpi: {96 * scale}")
        self.start("openbox", "--sm-disable", "--startup", "xprop -root -f READY 8s -set READY yes")
        self.until(lambda: "yes" in self.run("xprop", "-root", "READY"))

    def start(self, *command, **options):
        process = subprocess.Popen(list(map(str, command)), env=self.environment, text=True,
                                   **{"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options})
        self.callback(stop, process)
        return process

    def run(self, *command, check=True):
        return subprocess.run(list(map(str, command)), env=self.environment, capture_output=True, text=True,
                              check=check, timeout=PATIENCE).stdout.strip()

    def xdo(self, *words):
        return self.run("xdotool", *words)

    @staticmethod
    def until(condition):
        eventually(condition, PATIENCE)

    def start_compositor(self):
        # It paints the desktop grey, and does so only once it has taken over.
        compositor = self.start("xcompmgr", "-n")
        self.until(lambda: self.screenshot()[0, 0, 0] > 100)
        return compositor

    def window(self, title):
        """The id of the window that shows with such a title, or None."""
        return self.run("xdotool", "search", "--onlyvisible", "--name", title, check=False) or None

    def wait_for_window(self, title):
        self.until(lambda: self.window(title))
        return self.window(title)

    def drop(self, window, file):
        """Plays the part of a file manager in the XDND protocol."""
        display = Xlib.display.Display(self.environment["DISPLAY"])
        source = display.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        source.set_selection_owner(display.intern_atom("XdndSelection"), X.CurrentTime)
        target = display.create_resource_object("window", int(window))
        for name, words in [("XdndEnter", [5 << 24, display.intern_atom("text/uri-list"), 0, 0]),
                            ("XdndDrop", [0, X.CurrentTime, 0, 0])]:
            target.send_event(Xlib.protocol.event.ClientMessage(
                window=target, client_type=display.intern_atom(name), data=(32, [source.id, *words])))
        asked = display.next_event()
        asked.requestor.change_property(asked.property, asked.target, 8,
                                        Path(file).resolve().as_uri().encode() + b"\r\n")
        asked.requestor.send_event(Xlib.protocol.event.SelectionNotify(
            time=asked.time, requestor=asked.requestor, selection=asked.selection, target=asked.target,
            property=asked.property))
        display.next_event()
        display.close()

    def screenshot(self):
        """Rows, columns, channels."""
        pixels = subprocess.check_output(["import", "-silent", "-window", "root", "-depth", "8", "rgb:-"],
                                         env=self.environment)
        return np.frombuffer(pixels, np.uint8).reshape(self.size[1], self.size[0], 3).astype(int)


def stop(process):
    process.terminate()
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class Overlay(Service):
    """A `lapilli overlay` process, which is also a service."""

    def __init__(self, desktop, scene, *arguments):
        self.data = Path("overlay-temporary").resolve()
        self.data.mkdir(exist_ok=True)
        self.log = Path("overlay.log")
        self.route = f"/v1/scenes/{Path(scene).stem}"
        with self.log.open("w") as log:
            self.process = desktop.start("env", f"TMPDIR={self.data}", PROGRAM, "overlay", scene, "--port", 0,
                                         *arguments, stdout=subprocess.PIPE, stderr=log)
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.log.read_text()
        self.port = int(self.url.rpartition(":")[2])

    def host(self, **headers):
        return Host(socket.create_connection(("127.0.0.1", self.port), PATIENCE), self.route + "/live",
                    **headers)


class Host(WebSocket):
    frames = 0

    def ask(self, frame):
        """Sends a frame, and returns the first answer to it."""
        self.frames += 1
        self.send({**frame, "id": self.frames})
        return self.answer()

    def answer(self):
        while (message := self.receive()).get("id") != self.frames:
            assert "closed" not in message
        return message

    def show(self, frame):
        """Waits until the window shows every particle of a frame."""
        answer = self.ask(frame)
        while answer.get("thinning") != 1:
            assert answer["type"] == "shown", answer
            answer = self.answer()


class Viewer:
    """A `lapilli view` process. Places are in pixels from its window's top left."""

    def __init__(self, desktop, *arguments):
        self.desktop = desktop
        self.process = desktop.start(PROGRAM, "view", *arguments, "--json", stdout=subprocess.PIPE,
                                     stderr=None)
        self.reports = queue.Queue()
        threading.Thread(target=lambda: [self.reports.put(json.loads(line)) for line in self.process.stdout],
                         daemon=True).start()
        self.window = desktop.wait_for_window("Lapilli$")
        desktop.xdo("windowactivate", "--sync", self.window)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.desktop.until(lambda: not self.desktop.window("Lapilli$"))

    def report(self, condition=lambda report: True):
        """The next one that meets the condition."""
        while not condition(report := self.reports.get(timeout=PATIENCE)):
            pass
        return report

    def rest(self, condition=lambda report: True):
        return self.report(lambda report: report["at_rest"] and condition(report))

    def titled(self, name):
        self.desktop.until(lambda: self.desktop.xdo("getwindowname", self.window) == f"{name} - Lapilli")

    def to(self, place):
        return "mousemove", "--window", self.window, *place

    def click(self, place):
        self.desktop.xdo(*self.to(place), "click", 1)

    def drag(self, start, end):
        self.desktop.xdo(*self.to(start), "mousedown", 1, *self.to(end), "mouseup", 1)

    def keys(self, *keys):
        self.desktop.xdo("key", *keys)

    def enter(self, text):
        self.desktop.xdo("type", "--", text)
        self.keys("Return")
