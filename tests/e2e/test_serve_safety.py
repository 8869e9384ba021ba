"""The service's guards and limits. What it must not reach is the test's own file or listener."""
import os
import re
import socket
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from harness import refusal
from osgeo import gdal
from scenes import spray, write_heightfield, write_raster
from service import SCENE, SPRAY, Service, eventually, frame_at, scene_of

WRITER, READER = "w" * 20, "r" * 20


@pytest.fixture
def service():
    with Service() as running:
        yield running


@pytest.fixture
def bait_url():
    """The address of a listener that nothing may connect to."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/dem.tif"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def write_dem(name, crs="EPSG:4326"):
    write_raster(name, np.full((40, 40), 500.0), 0.0003, centre=(15, 37.75), crs=crs)
    return Path(name).resolve()


def exchange(service, request):
    with service.connect() as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


def test_it_listens_on_loopback_and_elsewhere_needs_a_token(service):
    assert service.url.startswith("http://127.0.0.1:")
    assert "needs a token" in refusal("serve", "--host", "0.0.0.0", "--port", 0)
    assert "token is empty" in refusal("serve", "--port", 0, env={**os.environ, "LAPILLI_TOKEN": ""})


def test_host_is_checked():
    with Service("--allow-host", "Twin.test") as service:
        for host in "localhost:7450", "[::1]:1", "127.0.0.1", "twin.test:443":
            service.call("GET", "/v1/scenes", Host=host)
        for host in "other.test", "127.0.0.1.other.test", "localhost.other.test:7450", "":
            assert "--allow-host" in service.refusal(403, "GET", "/v1/scenes", Host=host)
        assert exchange(service, b"GET /healthz HTTP/1.0\r\n\r\n").startswith(b"HTTP/1.1 400")


def test_origin_is_checked():
    with Service("--allow-origin", "https://Twin.test:443/", "--allow-origin", "http://b.test") as service:
        service.put_scene(spray())
        assert "Access-Control-Allow-Origin" not in service.call("GET", SCENE, Origin=service.url).headers
        for method in "GET", "OPTIONS":
            answer = service.call(method, SCENE, Origin="https://twin.test")
            assert answer.headers["Access-Control-Allow-Origin"] == "https://twin.test"
        assert service.live(Origin="http://b.test").status == 101
        for origin in ("https://other.test", "http://twin.test", "https://twin.test.other.test", "null",
                       "http://127.0.0.1:1"):
            assert "--allow-origin" in service.refusal(403, "POST", SPRAY + "/stop", Origin=origin)
            assert service.live(Origin=origin).status == 403
    assert "one site" in refusal("serve", "--port", 0, "--allow-origin", "*")


def test_tokens_give_their_rights_and_stay_out_of_the_log():
    with Service("--read-token", READER, env={**os.environ, "LAPILLI_TOKEN": WRITER}) as service:
        write_heightfield("data/ground.tif")
        service.call("PUT", SCENE, scene_of(spray()), Authorization="Bearer " + WRITER)
        for pattern, operations in service.call("GET", "/openapi.json").json["paths"].items():
            path = pattern.format(scene="etna", name="spray")
            for method in {name.upper() for name in operations} - {"PARAMETERS"}:
                if path.startswith(("/v1", "/metrics")):
                    service.refusal(401, method, path)
                    service.refusal(401, method, path, Authorization="Bearer " + WRITER[:-1])
                if method != "GET" and not path.endswith("render"):
                    assert "only read" in service.refusal(403, method, path, Authorization="Bearer " + READER)
        service.call("POST", f"{SCENE}/render?token={READER}", frame_at(1))
        assert [service.live(f"{SCENE}/live?token={token}").status for token in (READER, "x")] == [101, 401]
        service.call("GET", "/healthz")
        eventually(lambda: "healthz" in service.log.read_text())
        assert READER not in service.log.read_text()


def test_a_scene_reaches_no_path_link_or_url_outside(service, bait_url):
    Path("outside").mkdir()
    secret = write_dem("outside/secret.tif")
    Path("data/link.tif").symlink_to(secret)
    Path("data/linked").symlink_to(secret.parent)
    Path("data/tiles").mkdir()
    Path("data/tiles/link.tif").symlink_to(secret)
    write_dem("data/inside.tif")
    Path("data/inside.tif.ovr").symlink_to(secret)
    write_dem("data/.hidden.tif")
    for path in (secret, "../outside/secret.tif", "..\\outside\\secret.tif", "tiles/../../outside/secret.tif",
                 "link.tif", "linked/secret.tif", "linked", "tiles", "inside.tif", ".hidden.tif",
                 "../absent.tif", f"/vsicurl/{bait_url}", f"/vsigzip/{secret}"):
        for key in "dem", "heightfield":
            assert "data folder" in service.refusal(403, "PUT", SCENE, scene_of(terrain={key: str(path)}))
    os.mkfifo("data/pipe.tif")
    for path in bait_url, f"GTIFF_DIR:1:{secret}", f"vrt://{secret}", "pipe.tif":
        assert "no file" in service.refusal(422, "PUT", SCENE, scene_of(terrain={"dem": path}))

    Path("outside/other.json").write_text("{}")
    Path("data/other.json").symlink_to(Path("outside/other.json").resolve())
    service.refusal(404, "DELETE", "/v1/scenes/other")
    assert service.call("GET", "/v1/scenes").json == {"scenes": []}


def test_a_raster_cannot_point_elsewhere(service, bait_url):
    secret = write_dem("secret.tif")
    gdal.Translate("plain.vrt", str(secret))
    plain = re.sub(r'relativeToVRT="1">[^<]*', f'relativeToVRT="0">{secret}', Path("plain.vrt").read_text())
    with zipfile.ZipFile("packed.zip", "w") as archive:
        archive.writestr("dem.tif", plain)
    files = {"vrt.tif": plain.encode(),
             "url.asc": plain.replace(str(secret), f"/vsicurl/{bait_url}").encode(),
             "packed.zip": Path("packed.zip").read_bytes(),
             "wms.tif": f'<GDAL_WMS><Service name="TiledWMS"><ServerUrl>{bait_url}</ServerUrl>'
                        "<TiledGroupName>a</TiledGroupName></Service></GDAL_WMS>".encode()}
    for number, target in enumerate([str(secret), f"/vsicurl/{bait_url}"]):
        raster = gdal.Open(str(write_dem("overview.tif")), gdal.GA_Update)
        raster.SetMetadataItem("OVERVIEW_FILE", target, "OVERVIEWS")
        del raster
        files[f"overview{number}.tif"] = Path("overview.tif").read_bytes()
    for name, content in files.items():
        assert "bake" in service.refusal(422, "PUT", f"/v1/dems/{name}", content)
        Path("data", name).write_bytes(content)
        assert "bake" in service.refusal(422, "PUT", SCENE, scene_of(terrain={"dem": name}))
    assert not Path("data/dems").exists()

    write_dem("data/good.tif")
    for key in "crs", "vertical_datum":
        for text in (str(secret), bait_url, f"+proj=longlat +datum=WGS84 +geoidgrids={secret}",
                     f"+proj=longlat +ellps=WGS84 +nadgrids={bait_url}", f"+init={secret}:1"):
            service.refusal(422, "PUT", SCENE, scene_of(terrain={"dem": "good.tif", key: text}))
    service.call("PUT", SCENE, scene_of(terrain={"dem": "good.tif"}))


def test_no_shader_code_is_taken(service):
    service.put_scene(spray())
    for key in "shader", "glsl", "code":
        assert key in service.refusal(400, "PATCH", SPRAY, {key: "void main() {}"})
        assert key in service.refusal(400, "PUT", SCENE, scene_of(**{key: "void main() {}"}))


def test_names_stay_text(service):
    name = "<img src=x onerror=\"a\">'é %s{}"
    path = "/v1/scenes/" + quote(name, safe="")
    assert service.put_scene(path=path).headers["Location"] == path
    assert service.call("GET", "/v1/scenes").json["scenes"][0]["name"] == name
    emitter = "a/b\r\nX-Injected: 1"
    answer = service.call("PUT", f"{path}/emitters/{quote(emitter, safe='')}", spray(name=emitter))
    assert "X-Injected" not in answer.headers and answer.headers["X-Content-Type-Options"] == "nosniff"
    for bad in "..%2Fescape", "%2E%2E", ".hidden", "a%0D%0AX:%201", "a%5Cb", "%FF", "a%00", "%zz", "n" * 129:
        for route in "scenes", "dems":
            service.refusal(400, "PUT", f"/v1/{route}/{bad}", "{}")
    exchange(service, b'GET /\xc2\x9b"x HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n')
    eventually(lambda: '"/\\x9b\\"x"' in service.log.read_text())
    assert all(re.match(r"\d{4}-|lapilli: ", line) for line in service.log.read_text().splitlines())


def test_bodies_heads_and_messages_have_limits():
    with Service("--max-upload", 1) as service:
        service.put_scene(spray())
        for path, size in (SCENE, 4 << 20), ("/v1/dems/big.tif", 1 << 20):
            assert str(size) in service.refusal(413, "PUT", path, bytes(size + 1))
            service.refusal(413, "PUT", path, (bytes(size // 2) for _ in range(3)))
        service.call("PUT", SCENE, service.call("GET", SCENE).body.ljust(4 << 20))
        assert not list(Path("data/.lapilli/drafts").rglob("big.tif"))
        service.refusal(413, "POST", SCENE + "/render", bytes(20_000))
        service.refusal(431, "GET", "/healthz", Cookie="c" * 20_000)
        assert "nested" in service.refusal(400, "PUT", SCENE, "[" * 100_000)
        assert "nested" in service.refusal(400, "PATCH", SPRAY, '{"a":' * 100_000)
        bursts = [{"time": 0, "count": 0}] * 150_000
        assert "stored scene" in service.refusal(422, "PUT", SCENE, scene_of(spray(bursts=bursts)))
        for request in (b"\x16\x03\x01 hello\r\n\r\n",
                        b"PUT / HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: x\r\n\r\n"):
            assert exchange(service, request).startswith(b"HTTP/1.1 400")

        client = service.live()
        client.receive()
        client.send(b"[" * 16_000)
        assert "nested" in client.receive()["detail"]
        client.send(b" " * 20_000)
        assert client.receive() == {"closed": 1009}


def test_work_has_limits():
    with Service("--max-scenes", 1) as service:
        service.put_scene(spray(rate=100, lifetime=86400))
        assert "--max-seek" in service.refusal(422, "POST", SCENE + "/render", frame_at(86400))
        assert "--max-pixels" in service.refusal(422, "POST", SCENE + "/render", frame_at(1, (4097, 4096)))
        service.call("POST", SCENE + "/render", frame_at(1))
        assert "--max-particles" in service.refusal(422, "PUT", SCENE, scene_of(spray(rate=1e9)))
        assert "--max-particles" in service.refusal(422, "PATCH", SPRAY, {"rate": 1e6})
        assert "--max-particles" in service.refusal(422, "POST", SPRAY + "/bursts", {"count": 10**9})
        assert "--max-scenes" in service.refusal(422, "PUT", "/v1/scenes/second", scene_of())
        write_dem("data/dem.tif")
        huge = {"dem": "dem.tif", "size": 1000, "resolution": 0.1}
        assert "cells" in service.refusal(422, "PUT", SCENE, scene_of(terrain=huge))
    with Service("--max-bake-time", 0.001) as service:
        slow = {"dem": "dem.tif", "size": 1000, "resolution": 0.2}
        assert "--max-bake-time" in service.refusal(422, "PUT", SCENE, scene_of(terrain=slow))


def test_the_cell_limit_holds_where_the_size_comes_from_the_dem(service):
    # The DEM is 1,332 m from south to north, which makes 8,325 cells a side.
    write_dem("data/dem.tif")
    terrain = {"dem": "dem.tif", "resolution": 0.16}
    assert f"{8192 ** 2} cells" in service.refusal(422, "PUT", SCENE, scene_of(terrain=terrain))
    assert not list(Path("data/.lapilli").rglob("*.tif"))


def test_waiting_pictures_have_a_limit(service):
    # Each of these waits for a bake of 64 million cells.
    write_dem("data/dem.tif")
    Path("data/etna.json").write_text('{"terrain": {"dem": "dem.tif", "size": 1000, "resolution": 0.125}}')
    eventually(lambda: service.call("GET", "/v1/scenes").json["scenes"])
    clients = [service.live() for _ in range(32)]
    for client in clients:
        client.receive()
    for client in clients:
        client.send(frame_at(1))
        client.send({"type": "clock"})
    assert [client.receive()["type"] for client in clients] == ["clock"] * 32
    assert "32 pictures" in service.refusal(429, "POST", SCENE + "/render", frame_at(1))


def test_connections_and_large_requests_have_limits():
    with Service("--max-connections", 40) as service, ExitStack() as held:
        for _ in range(32):
            connection = held.enter_context(service.connect())
            connection.sendall(f"PUT {SCENE} HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
                               "Content-Length: 100000\r\n\r\n".encode())
            assert b" 100 " in connection.recv(100)
        assert "large requests" in service.refusal(429, "PUT", SCENE, bytes(100_000))
        service.call("PUT", SCENE, {})
        for _ in range(8):
            held.enter_context(service.connect())
        assert "--max-connections" in service.refusal(429, "GET", "/healthz")
        held.close()
        eventually(lambda: b" 200 " in exchange(service, b"GET /healthz HTTP/1.0\r\nHost: localhost\r\n\r\n"))


def test_stalled_connections_are_closed():
    with Service("--max-idle", 1) as service:
        service.call("PUT", SCENE, {})
        deaf = service.live()
        stalls = [b"", b"GET /healthz HT",
                  b"PUT /v1/dems/a HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n1"]
        with ThreadPoolExecutor(3) as pool:
            assert list(pool.map(lambda start: exchange(service, start), stalls)) == [b""] * 3
        eventually(lambda: service.metric("lapilli_live_clients") == 0)
        deaf.close()


def test_a_log_that_nobody_reads_holds_nothing_up():
    with Service(stderr=subprocess.PIPE) as service:
        for _ in range(400):
            service.call("GET", "/healthz/" + "x" * 300, status=404)
        service.process.terminate()
        assert service.process.wait(30) == 0
