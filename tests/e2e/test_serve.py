"""The service's routes, live control and pictures."""
import asyncio
import json
import shutil
import signal
import subprocess
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import websockets
from harness import ROOT, lapilli, refusal
from osgeo import gdal
from scenes import ball, read_csv, read_png, spray, write_raster, write_scene
from service import SCENE, SPRAY, Service, eventually, frame_at, scene_of


@pytest.fixture
def service():
    with Service() as running:
        yield running


def pixels(png):
    Path("received.png").write_bytes(png)
    return read_png("received.png")


def particles(until):
    """Of the stored file, by the command."""
    lapilli("simulate", "data/etna.json", "--until", until, "--particles", "particles.csv")
    return read_csv("particles.csv")


def write_dem(name, height):
    write_raster(name, np.full((60, 60), float(height)), 0.0003, centre=(15, 37.75), crs="EPSG:4326")
    return Path(name).read_bytes()


def test_a_scene_is_stored_as_an_ordinary_file(service):
    before = time.time()
    created = service.put_scene(spray())
    assert (created.status, created.headers["Location"]) == (201, SCENE)
    read = service.call("GET", SCENE)
    assert read.body == Path("data/etna.json").read_bytes()
    assert before - 0.01 <= datetime.fromisoformat(read.json["epoch"]).timestamp() <= time.time()
    jsonschema.validate(read.json, service.call("GET", "/scene.schema.json").json)
    assert len(particles(0.999)) == 200

    etag = read.headers["ETag"]
    assert [(scene["name"], scene["etag"]) for scene in service.call("GET", "/v1/scenes").json["scenes"]] == [
        ("etna", etag)]
    assert service.call("GET", SCENE, status=304, If_None_Match=etag).body == b""
    assert service.call("HEAD", SCENE).headers["Content-Length"] == str(len(read.body))
    assert service.put_scene(spray(rate=5)).json["epoch"] == read.json["epoch"]
    service.call("DELETE", SCENE, status=204)
    assert "no scene" in service.refusal(404, "GET", SCENE)
    assert not Path("data/etna.json").exists()


def test_a_bad_request_names_its_cause_and_changes_nothing(service):
    stored = service.put_scene(spray()).body
    assert "cone_angle" in service.refusal(400, "PUT", SCENE, scene_of(spray(cone_angel=3)))
    assert "line 1" in service.refusal(400, "PUT", SCENE, "{")
    assert "underground" in service.refusal(400, "PUT", SCENE, scene_of(spray(position={"enu": [0, 0, -5]})))
    assert "absent.tif" in service.refusal(422, "PUT", SCENE, scene_of(terrain={"dem": "absent.tif"}))
    assert "off the terrain" in service.refusal(400, "PATCH", SPRAY, {"position": {"enu": [9000, 0, 0]}})
    assert service.refusal(400, "PATCH", SPRAY, {"rate": -1}).startswith("rate: ")
    for patch in [], {"name": "other"}, {"time": "soon"}, {"position": 3}, {"revisions": []}:
        service.refusal(400, "PATCH", SPRAY, patch)
    assert "count" in service.refusal(400, "POST", SPRAY + "/bursts", {})
    service.refusal(404, "PATCH", SCENE + "/emitters/absent", {})
    service.refusal(404, "GET", "/v2")
    assert service.call("POST", SCENE, status=405).headers["Allow"] == "GET, PUT, DELETE"
    service.refusal(426, "GET", SCENE + "/live")
    assert Path("data/etna.json").read_bytes() == stored


def test_of_writers_with_one_etag_only_one_wins_even_across_services(service):
    etag = service.put_scene(spray()).headers["ETag"]

    def stored(key):
        return json.loads(Path("data/etna.json").read_text())["emitters"][0][key]

    def wins(number):
        try:
            (service, other)[number % 2].call("PATCH", SPRAY, {"rate": number}, status=412, If_Match=etag)
            return False
        except AssertionError:
            return True

    with Service() as other, ThreadPoolExecutor(8) as pool:
        winners = [number for number, won in enumerate(pool.map(wins, range(8))) if won]
        assert [revision["rate"] for revision in stored("revisions")] == winners
        assert len(winners) == 1
        list(pool.map(lambda node: node.call("POST", SPRAY + "/bursts", {"count": 1}), [service, other] * 20))
    assert len(stored("bursts")) == 40
    service.refusal(412, "PUT", SCENE, scene_of(), If_Match=etag)
    service.refusal(412, "DELETE", SCENE, If_Match=etag)
    service.refusal(412, "PUT", SCENE, scene_of(), If_None_Match="*")
    service.refusal(412, "PUT", "/v1/scenes/new", scene_of(), If_Match="*")


def test_live_control_changes_only_the_future(service):
    service.put_scene(spray(rate=100, lifetime=100))
    past = particles(0.995)
    service.call("PATCH", SPRAY, {"time": 1, "rate": 10})
    service.call("POST", SPRAY + "/stop", {"time": 2})
    service.call("POST", SPRAY + "/bursts", {"time": 2.5, "count": 7})
    service.call("POST", SPRAY + "/start", {"time": 3})
    service.call("POST", SPRAY + "/clear", {"time": 4})
    service.call("PUT", SCENE + "/emitters/late", spray(name="late", rate=1, time=5), status=201)
    assert particles(0.995) == past
    assert [len(particles(time)) for time in (2.4, 2.9, 3.95, 4.95, 5.95)] == [110, 117, 127, 10, 21]
    service.call("DELETE", SPRAY, status=204)
    assert {row["emitter"] for row in particles(5.95)} == {"late"}


def test_an_edit_without_a_time_takes_effect_just_ahead_of_now(service):
    service.put_scene(spray(), epoch="2020-01-01T02:00:00+02:00")
    before = time.time() - 1577836800
    when = service.call("POST", SPRAY + "/bursts", {"count": 5}).json["time"]
    assert before + 0.2 <= when <= time.time() - 1577836800 + 0.201
    assert service.call("GET", SCENE).json["emitters"][0]["bursts"] == [{"time": when, "count": 5}]


def test_a_scene_that_is_edited_all_year_stays_small_and_the_same():
    with Service("--history", 60) as service:
        revisions = [{"time": 3 * i, "rate": 0.3 + i % 7} for i in range(1, 2000)]
        bursts = [{"time": 11 * i, "count": i % 5} for i in range(545)]
        epoch = datetime.utcfromtimestamp(time.time() - 6000).isoformat() + "Z"
        whole = service.put_scene(spray(revisions=revisions, bursts=bursts), epoch=epoch).body
        before = [particles(time) for time in (5990, 7000)]
        service.call("PATCH", SPRAY, {"time": 8000, "rate": 1})
        assert len(service.call("GET", SCENE).body) < len(whole) / 6
        assert [particles(time) for time in (5990, 7000)] == before and all(before)
        assert "no longer kept" in service.refusal(409, "POST", SPRAY + "/bursts", {"time": 5, "count": 1})


def test_an_upload_is_baked_again_only_when_it_changes(service):
    uploaded = service.call("PUT", "/v1/dems/hill.tif", write_dem("hill.tif", 500), 201)
    assert uploaded.json["path"] == "dems/hill.tif"
    vent = spray(position={"lon": 15.001, "lat": 37.75})
    stored = service.put_scene(vent, terrain={"dem": "hill.tif", "vertical_datum": "ellipsoid"}).json
    assert stored["terrain"]["dem"] == "dems/hill.tif"
    assert stored["origin"] == pytest.approx({"lon": 15.001, "lat": 37.75, "height": 500})

    def up_at_origin(server):
        Path("baked.tif").write_bytes(server.call("GET", SCENE + "/heightfield").body)
        assert "heightfield" in lapilli("info", "baked.tif").stdout.lower()
        return np.nanmax(gdal.Open("baked.tif").ReadAsArray())

    client = service.live()
    first = client.receive()["terrain"]
    service.call("DELETE", SPRAY)
    assert client.receive()["terrain"] == first
    assert up_at_origin(service) == pytest.approx(0, abs=0.01)
    baked = Path("baked.tif").read_bytes()
    assert service.metric("lapilli_bakes_total") == 2  # One finds the origin.
    with Service() as restarted:
        up_at_origin(restarted)
        assert restarted.metric("lapilli_bakes_total") == 0
    shutil.rmtree("data/.lapilli/bakes")
    assert service.call("GET", SCENE + "/heightfield").body == baked

    service.call("PUT", "/v1/dems/hill.tif", write_dem("hill.tif", 480), 200)
    assert client.receive()["terrain"]["id"] != first["id"]
    assert up_at_origin(service) == pytest.approx(-20, abs=0.01)
    service.refusal(404, "GET", SCENE + "/heightfield?layer=1")
    assert "etna" in service.refusal(409, "DELETE", "/v1/dems/hill.tif")
    service.call("DELETE", SCENE)
    service.call("DELETE", "/v1/dems/hill.tif", status=204)


def test_an_ascii_grid_takes_its_sidecar_and_the_geoid(service):
    write_dem("hill.tif", 0)
    gdal.Translate("hill.asc", "hill.tif")
    for name in "hill.asc", "hill.prj":
        subprocess.run(["curl", "-fsS", "-T", name, "-H", "Expect: 100-continue", service.url + "/v1/dems/"],
                       check=True)
    origin = service.put_scene(terrain={"dem": "dems/hill.asc", "vertical_datum": "egm96"}).json["origin"]
    assert 40 < origin["height"] < 46


@pytest.mark.parametrize("name", ["hill.nc", "hill.img", "hill.zip"])
def test_other_formats_are_taken(service, name):
    write_dem("hill.tif", 500)
    if name.endswith(".zip"):
        with zipfile.ZipFile(name, "w") as archive:
            archive.write("hill.tif")
    elif "no Landlock" in service.log.read_text():
        pytest.skip("This kernel has no Landlock.")
    else:
        gdal.Translate(name, "hill.tif")
    service.call("PUT", "/v1/dems/" + name, Path(name).read_bytes())
    origin = service.put_scene(terrain={"dem": name, "vertical_datum": "ellipsoid"}).json["origin"]
    assert origin == pytest.approx({"lon": 15, "lat": 37.75, "height": 500}, abs=0.001)


@pytest.mark.parametrize("backend", ["cpu", "mrt", "feedback", "compute"])
def test_a_picture_is_the_commands_own(backend):
    with Service("--backend", backend) as service:
        service.put_scene(spray())
        for seconds in 3, 1, 2.5:
            Path("frame.json").write_text(json.dumps(frame_at(seconds, id=881)))
            answer = service.call("POST", SCENE + "/render", Path("frame.json").read_text())
            lapilli("render", "data/etna.json", "--frame", "frame.json", "--backend", backend,
                    "-o", "local.png")
            assert (pixels(answer.body) == read_png("local.png")).all() and read_png("local.png").any()
            assert answer.headers["Lapilli-Frame-Id"] == "881"
            service.call("PATCH", SPRAY, {"time": 2, "color": "#00ff00"})


def test_a_scene_without_terrain_is_shared_but_not_rendered(service):
    service.call("PUT", SCENE, {"emitters": [spray()]})
    service.call("PATCH", SPRAY, {"position": {"lon": 15, "lat": 37}})
    assert service.live().receive()["terrain"] is None
    assert "no terrain" in service.refusal(409, "POST", SCENE + "/render", frame_at(1))


def test_a_standard_client_gets_each_change_and_the_clock(service):
    async def follow():
        async with websockets.connect(service.url.replace("http", "ws") + SCENE + "/live") as client:
            for count in 1, 2:
                message, stored = json.loads(await client.recv()), service.call("GET", SCENE)
                assert (message["scene"], message["etag"]) == (stored.json, stored.headers["ETag"])
                service.call("POST", SPRAY + "/bursts", {"count": count})
            await client.recv()
            before = time.time()
            await client.send('{"type": "clock", "sent": 5}')
            clock = json.loads(await client.recv())
            assert clock["sent"] == 5 and before <= clock["now"] <= time.time()
            assert clock["time"] == pytest.approx(clock["now"] - 1577836800, abs=1e-6)
            service.call("DELETE", SCENE)
            assert json.loads(await client.recv()) == {"type": "deleted"}

    service.put_scene(spray(), epoch="2020-01-01")
    asyncio.run(follow())


def test_edits_by_line_add_up_to_the_stored_scene(service):
    service.put_scene(spray(bursts=[{"time": i, "count": i} for i in range(200)]))
    client, lines = service.live(SCENE + "/live?edits"), []
    for step in range(6):
        edit = client.receive()
        lines[edit["keep_first"]:len(lines) - edit["keep_last"]] = edit["lines"]
        assert lines == service.call("GET", SCENE).body.decode().splitlines()
        assert step == 0 or len(edit["lines"]) < 8
        service.call("PATCH", SPRAY, {"rate": step})


def test_a_stream_sends_the_covered_rectangle(service):
    service.put_scene(ball(size=30, lifetime=5), gravity=0)
    client = service.live()
    client.receive()
    client.send(frame_at(1, id=7))
    picture = client.receive()
    whole = pixels(service.call("POST", SCENE + "/render", frame_at(1)).body)
    rows, columns = np.nonzero(whole[..., 3])
    x, y, width, height = picture["rect"]
    assert (picture["id"], x, y, x + width - 1, y + height - 1) == (
        7, columns.min(), rows.min(), columns.max(), rows.max())
    assert (pixels(picture["png"]) == whole[y:y + height, x:x + width]).all()

    client.send(frame_at(6, id=8))
    assert client.receive()["png"] == b""
    for bad in {"id": 9}, frame_at(1, (16000, 16000), id=9), {"type": "other", "id": 9}:
        client.send(bad)
        error = client.receive()
        assert (error["type"], error["id"], error["status"] // 100) == ("error", 9, 4)


def test_a_slow_client_gets_the_newest_frame_and_scene_and_no_queue(service):
    service.put_scene(spray(rate=3000, size=2, color={"over_life": [[0, "#f00"], [1, "#0ff"]]}))
    client = service.live()
    for number in range(30):
        client.send(frame_at(6, (1000, 1000), eye=(0, -30, 20), id=number))
        etag = service.call("POST", SPRAY + "/bursts", {"time": 100, "count": number}).headers["ETag"]
        service.call("POST", SCENE + "/render", frame_at(6, (8, 8)))
    ids, etags = [], []
    while 29 not in ids or etag not in etags:
        message = client.receive()
        ids.append(message["id"]) if "png" in message else etags.append(message["etag"])
    assert len(ids) <= 5 and len(etags) <= 10


def test_a_scene_file_is_served_from_anywhere_and_left_as_it_is():
    typed = "// My scene\n" + Path(write_scene(spray())).read_text()
    Path("etna.json").write_text(typed)
    with Service("etna.json") as service:
        service.call("PATCH", SPRAY, {"rate": 1})
        edited = service.call("GET", SCENE).json
        assert pixels(service.call("POST", SCENE + "/render", frame_at(2)).body).any()
    assert Path("etna.json").read_text() == typed
    with Service("etna.json") as service:
        assert service.call("GET", SCENE).json == edited
    Path("etna.json").write_text(typed.replace("200", "300"))
    with Service("etna.json") as service:
        assert "revisions" not in service.call("GET", SCENE).json["emitters"][0]
        service.put_scene(path="/v1/scenes/scene")
        service.call("DELETE", SCENE)
        service.put_scene()
    for name in ("scene.json", "etna.json"):
        assert "another scene" in lapilli("serve", name, "--data", "data", "--port", 0, status=2).stderr


def test_a_file_may_name_an_upload_bare_and_can_be_stopped_without_it(service):
    vent = spray(position={"lon": 15, "lat": 37.75})
    service.call("PUT", "/v1/dems/hill.tif", write_dem("hill.tif", 500))
    for name, dem in (("etna", "lost.tif"), ("other", "hill.tif")):
        Path(f"data/{name}.json").write_text(json.dumps(scene_of(vent, terrain={"dem": dem})))
    eventually(lambda: len(service.call("GET", "/v1/scenes").json["scenes"]) == 2)
    service.call("POST", SPRAY + "/stop")
    service.call("GET", "/v1/scenes/other/heightfield")
    service.call("PUT", "/v1/dems/lost.tif", write_dem("lost.tif", 500))
    service.call("GET", SCENE + "/heightfield")


def test_a_file_that_is_edited_by_hand_is_picked_up_and_never_overwritten_while_broken(service):
    service.put_scene(spray())
    client = service.live()
    client.receive()
    Path("data/etna.json").write_text(json.dumps(scene_of(spray(rate=9))))
    assert client.receive()["scene"]["emitters"][0]["rate"] == 9
    Path("data/etna.json").write_text('{"emitters": [')
    assert "line 1" in service.refusal(409, "PATCH", SPRAY, {"rate": 1})
    assert service.call("GET", SCENE).json["emitters"][0]["rate"] == 9
    assert Path("data/etna.json").read_text() == '{"emitters": ['
    Path("data/etna.json").write_text(json.dumps(scene_of(spray(rate=9))))
    service.call("PATCH", SPRAY, {"rate": 1})


def test_a_second_node_on_the_folder_follows_and_draws_the_same(service):
    with Service() as node:
        etag = service.put_scene(spray()).headers["ETag"]
        eventually(lambda: node.call("GET", "/v1/scenes").json["scenes"])
        client = node.live()
        assert client.receive()["etag"] == etag
        etag = service.call("POST", SPRAY + "/bursts", {"time": 1, "count": 500}).headers["ETag"]
        assert client.receive()["etag"] == etag
        assert len({each.call("POST", SCENE + "/render", frame_at(2)).body for each in (service, node)}) == 1


def test_every_described_route_exists(service):
    service.put_scene(spray())
    description = service.call("GET", "/openapi.json").json
    assert description == json.loads((ROOT / "data/openapi.json").read_text())
    for pattern, operations in description["paths"].items():
        methods = service.call("OPTIONS", pattern.format(scene="etna", name="spray")).headers["Allow"]
        assert set(methods.lower().split(", ")) == set(operations) - {"parameters"}


def test_health_metrics_and_log(service):
    assert service.call("GET", "/healthz").json == {"status": "ok"}
    service.refusal(404, "GET", "/v1/scenes/absent")
    assert service.metric('lapilli_requests_total{route="/v1/scenes/{scene}",status="404"}') == 1
    assert service.metric('lapilli_request_duration_seconds_bucket{route="/healthz",le="+Inf"}') == 1
    eventually(lambda: '127.0.0.1 GET "/v1/scenes/absent" 404' in service.log.read_text())


def test_the_page_says_how_to_get_its_packages_until_they_are_there():
    with Service("--web", "site") as service:
        assert b"scripts/pack-web" in service.call("GET", "/").body
        for name in "lapilli/dist/service_page.js", "cesium/Build/Cesium/Cesium.js", "lapilli/secret.js":
            Path("site/node_modules", name).parent.mkdir(parents=True, exist_ok=True)
            Path("site/node_modules", name).write_text(name)
        assert b"packages/lapilli/service_page.js" in service.call("GET", "/").body
        assert service.call("GET", "/packages/cesium/Cesium.js").headers["Content-Type"] == "text/javascript"
        for escape in "../secret.js", "..%2Fsecret.js", "%2E%2E/secret.js":
            service.refusal(404, "GET", "/packages/lapilli/" + escape)


def test_sigterm_finishes_requests_and_closes_clients(service):
    service.put_scene(spray())
    client = service.live()
    client.receive()
    with service.connect() as idle, service.connect() as writer:
        writer.sendall(f"POST {SPRAY}/bursts HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
                       "Content-Length: 12\r\n\r\n".encode())
        assert b" 100 " in writer.recv(1000)
        service.process.send_signal(signal.SIGTERM)
        assert client.receive() == {"closed": 1001}
        writer.sendall(b'{"count": 5}')
        assert b" 201 " in writer.recv(1000)
        assert idle.recv(1) == b""
    assert service.process.wait(30) == 0
    assert "/bursts" in service.log.read_text()


def test_a_wrong_start_says_why(service):
    assert "in use" in lapilli("serve", "--port", service.port, status=1).stderr
    assert "IP address" in refusal("serve", "--host", "the moon")
    assert "splat" in lapilli("serve", "--port", 0, "--backend", "mrt", "--draw", "splat", status=2).stderr
