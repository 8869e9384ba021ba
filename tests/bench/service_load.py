#!/usr/bin/python3
"""Times `lapilli serve` on loopback, beside nginx and `lapilli render`.

First run: scripts/install-packages test bench
"""
import argparse
import json
import os
import re
import resource
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import frames_through_command as standard
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import scenes  # noqa: E402
import service as helpers  # noqa: E402
from service import Service  # noqa: E402

SCENE, VENT = "/v1/scenes/etna", "/v1/scenes/etna/emitters/vent"
VIEWPORT = (1280, 720)


def put_standard_workload(service: Service, particles: int = standard.PARTICLES) -> None:
    standard.write_cone(service.data / "ground.tif")
    vent = {**standard.VENT, "rate": particles / standard.VENT["lifetime"]}
    service.put_scene(vent, seed=1, gravity=9.81, camera=standard.CAMERAS["scene"])


def standard_frame(seconds: float, number: int = 0) -> dict:
    """What that scene's camera sees."""
    eye, forward = np.array([0, -2200, 1300]), np.array([0, 2200, -400]) / np.hypot(2200, 400)
    right, focal = np.array([1, 0, 0]), 1 / np.tan(np.radians(22.5))
    across = focal * VIEWPORT[1] / VIEWPORT[0]
    rows = np.array([right * across, np.cross(right, forward) * focal, forward, forward])
    matrix = np.column_stack([rows, -rows @ eye - [0, 0, 0.1, 0]])
    return helpers.frame_at(seconds, VIEWPORT, id=number, world_to_clip=matrix.T.ravel().tolist())


@contextmanager
def nginx(upstreams: str, location: str) -> Iterator[str]:
    """Runs nginx on a free port of loopback, with a worker for each core, and gives its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    folders = "".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    Path("nginx.conf").write_text(f"""
        daemon off; pid nginx.pid; worker_processes auto; events {{}}
        http {{ {folders} access_log off; keepalive_requests 100000000; open_file_cache max=10; {upstreams}
                server {{ listen 127.0.0.1:{port} reuseport; location / {{ {location} }} }} }}""")
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([program, "-p", os.getcwd(), "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            helpers.eventually(Path("nginx.pid").exists)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def reads(service: Service) -> None:
    def rate(url: str) -> float:
        report = subprocess.check_output(["wrk", "-t1", "-c32", "-d2s", url], text=True)
        assert "Non-2xx" not in report and "Socket errors" not in report, report
        return float(re.findall(r"Requests/sec: +([\d.]+)", report)[0])

    put_standard_workload(service)
    with nginx("", "root data;") as url:
        rates = [(rate(service.url + SCENE), rate(url + "/etna.json")) for _ in range(3)]
    ours, theirs = np.median(rates, axis=0)
    print(f"Scene reads a second: {ours:,.0f}, logged; nginx {theirs:,.0f}, not logged: {ours / theirs:.2f}")


def fan_out(service: Service) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    put_standard_workload(service)
    clients = {client.socket.fileno(): client for client in (service.live() for _ in range(1000))}
    poller = select.epoll()
    for number, client in clients.items():
        client.receive()
        poller.register(number, select.EPOLLIN)
    times = []
    for change in range(20):
        began, heard = time.perf_counter(), []
        etag = service.call("PATCH", VENT, {"rate": change}).headers["ETag"]
        while len(heard) < len(clients):
            heard += [os.read(number, 1 << 16) for number, _ in poller.poll()]
        times.append(1000 * (time.perf_counter() - began))
        assert all(etag[1:-1].encode() in message for message in heard)
    print(f"A PATCH reaches 1,000 clients: median {np.median(times):.0f} ms, worst {max(times):.0f}")


def feed(service: Service) -> None:
    put_standard_workload(service)
    scene = service.call("GET", SCENE).json
    scene["emitters"][0]["revisions"] = [{"time": i / 10, "rate": i} for i in range(2000)]
    service.call("PUT", SCENE, scene)
    began = time.perf_counter()
    for change in range(50):
        service.call("PATCH", VENT, {"time": 1000 + change, "rate": change})
    print(f"An edit on top of 2,000 revisions: {20 * (time.perf_counter() - began):.1f} ms")


def health(service: Service) -> None:
    def during(name: str, work: Callable[[], object]) -> None:
        times = []
        with ThreadPoolExecutor(1) as pool:
            job = pool.submit(work)
            while not job.done():
                began = time.perf_counter()
                service.call("GET", "/healthz")
                times.append(1000 * (time.perf_counter() - began))
                time.sleep(0.002)
            job.result()
        print(f"/healthz during {name}: 99th percentile {np.percentile(times, 99):.1f} ms of {len(times)}")

    put_standard_workload(service)
    during("a render", lambda: [service.call("POST", SCENE + "/render", standard_frame(t)) for t in (90, 60)])
    heights = np.random.default_rng(1).random((2000, 2000))
    scenes.write_raster(service.data / "dem.tif", heights, 0.0003, centre=(15, 37.75), crs="EPSG:4326")
    terrains = [{"dem": "dem.tif", "size": 40000 - i, "resolution": 8} for i in range(3)]
    during("a bake", lambda: [service.put_scene(terrain=terrain) for terrain in terrains])


def stream(service: Service) -> None:
    put_standard_workload(service)
    client, frames = service.live(), 240
    client.receive()
    client.send(standard_frame(30))
    client.receive()
    began, sizes = time.perf_counter(), []
    for number in range(1, frames + 1):
        client.send(standard_frame(30 + number / 60, number))
        sizes.append(len(client.receive()["png"]))
    ours = frames / (time.perf_counter() - began)
    first, every = (standard.seconds_to_render(Path("data/etna.json"), count) for count in (1, frames + 1))
    local = frames / (every - first)
    print(f"Frames a second, each asked for once the last has come: {ours:.1f}, "
          f"of {np.mean(sizes) / 1000:.0f} kB; lapilli render {local:.1f}: {ours / local:.2f}")


def nodes(service: Service) -> None:
    put_standard_workload(service, 1 << 16)
    with helpers.Service() as other:
        ports = "".join(f"server 127.0.0.1:{node.port};" for node in (service, other))
        with nginx(f"upstream nodes {{ zone nodes 64k; least_conn; {ports} }}",
                   "proxy_pass http://nodes; proxy_http_version 1.1; proxy_set_header Host $http_host;"
                   "proxy_set_header Upgrade $http_upgrade;"
                   "proxy_set_header Connection $http_connection;") as url:
            proxy = socket.create_connection(("127.0.0.1", int(url.split(":")[2])))
            client = helpers.WebSocket(proxy, SCENE + "/live")
            client.receive()
            etag = other.call("POST", VENT + "/bursts", {"time": 29, "count": 5000}).headers["ETag"]
            assert client.receive()["etag"] == etag
            client.close()
            time.sleep(0.2)
            curl = ["curl", "-fsS", "-d", json.dumps(standard_frame(30)), url + SCENE + "/render"]
            pictures = {subprocess.check_output(curl) for _ in range(20)}
        shares = [node.metric("lapilli_pictures_total") for node in (service, other)]
    print(f"Behind nginx, nodes drew {shares[0]:.0f} and {shares[1]:.0f} pictures, {len(pictures)} distinct")


def soak(service: Service) -> None:
    put_standard_workload(service, 3000)
    watchers = [service.live(SCENE + "/live?edits") for _ in range(10)]
    began, readings = time.monotonic(), []
    while (seconds := time.monotonic() - began) < 600:
        service.call("PATCH", VENT, {"rate": 100 + seconds % 7})
        for watcher in watchers:
            watcher.receive()
        visitor = service.live()
        visitor.receive()
        visitor.send({**standard_frame(seconds), "viewport": [320, 180]})
        assert visitor.receive()["rect"]
        visitor.close()
        service.call("GET", SCENE)
        service.refusal(400, "PUT", SCENE, "{")
        readings.append((int(seconds // 60), service.metric("process_resident_memory_bytes") / 1e6))
        time.sleep(0.2)
    peaks = [max(size for at, size in readings if at == minute) for minute in range(10)]
    print(f"Peak MB in each minute of {len(readings)} rounds:", *(f"{peak:.1f}" for peak in peaks))


def main() -> None:
    parts = {part.__name__: part for part in (reads, fan_out, feed, health, stream, nodes, soak)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}. Default: all but the long soak")
    for name in parser.parse_args().parts or list(parts)[:-1]:
        if name not in parts:
            parser.error(f"there is no part {name}")
        with tempfile.TemporaryDirectory() as folder:
            # nginx's workers run as nobody.
            os.chmod(folder, 0o755)
            os.chdir(folder)
            with helpers.Service(*(["--history", 10] if name == "soak" else [])) as service:
                parts[name](service)


if __name__ == "__main__":
    main()
