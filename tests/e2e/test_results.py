"""What simulate writes besides its particles, and how merge joins it."""
import json
import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyproj
import pytest
from harness import PROGRAM, ROOT, SANITIZED, lapilli, refusal
from osgeo import gdal
from scenes import (ORIGIN, ball, columns, read_csv, read_png, spray, write_heightfield, write_raster,
                    write_scene)

ROCKS = {"diameter": {"lognormal": {"median": 0.2, "sigma": 0.8}}, "density": [2000, 2600]}
STATES = ("flying", "sliding", "resting", "ended", "lost")
on_every_backend = pytest.mark.parametrize("backend", ["cpu", "mrt", "feedback", "compute"])


def simulate(*options, until=20):
    return json.loads(lapilli("simulate", "scene.json", "--until", until, "--json", *options).stdout)


def write_varied_scene(**keys):
    """By 20 s it has particles in every state."""
    write_heightfield(up=lambda east, north: 4 * np.sin(east / 17) * np.cos(north / 23), cells=15)
    write_scene(spray(name='=b, "c"\nd', lifetime=[6, 15], drag=ROCKS, roughness=10, friction=[0.1, 0.9]),
                spray(name="2014-09-27", rate=60, lifetime=14, drag=ROCKS,
                      bursts=[{"time": 1.01, "count": 1500}],
                      revisions=[{"time": 16, "speed": 5, "clear": True}]), **keys)


def write_zones(name="zones.geojson"):
    """Two boxes in degrees, of which the first has a hole."""
    def ring(west, south, east, north):
        return [[ORIGIN[0] + x, ORIGIN[1] + y] for x, y in
                [(west, south), (east, south), (east, north), (west, north), (west, south)]]
    shapes = {"=hut": [ring(0, 0, 0.01, 0.01), ring(1e-4, 1e-4, 3e-4, 3e-4)], "far": [ring(1, 1, 2, 2)]}
    Path(name).write_text(json.dumps({"type": "FeatureCollection", "features": [
        {"type": "Feature", "properties": {"Name": name},
         "geometry": {"type": "Polygon", "coordinates": rings}}
        for name, rings in shapes.items()]}))
    return name


def features(name):
    dataset = gdal.OpenEx(name, open_options=["DATE_AS_STRING=YES"] if name.endswith("json") else [])
    return [(feature.items(), feature.geometry().GetPoints()) for feature in dataset.GetLayer()]


@on_every_backend
def test_impacts_and_rests_outlive_their_particles(backend):
    write_scene(ball(position={"enu": [3, 4, 20]}, bursts=[], rate=0.25, lifetime=5, restitution=0.2),
                gravity=10)
    summary = simulate("--impacts", "impacts.csv", "--rests", "rests.csv", "--backend", backend, until=10.005)
    assert Path("impacts.csv").read_text().startswith(
        "emitter,id,time,east,north,up,lon,lat,height,speed,energy\n")
    assert columns(read_csv("impacts.csv"), "id", "time", "east", "north", "up", "speed",
                   "energy") == pytest.approx(
        np.array([[i, 4 * i + 2, 3, 4, 0, 20, 200] for i in range(3)]), abs=2e-3, rel=1e-5)
    assert columns(read_csv("rests.csv"), "id", "east", "up", "mass") == pytest.approx(
        np.array([[0, 3, 0, 1], [1, 3, 0, 1]]), abs=1e-3)
    assert [summary[key] for key in ("born", "impacts", *STATES)] == [3, 3, 1, 0, 0, 2, 0]


@on_every_backend
@pytest.mark.parametrize("keys, hits", [
    ({"lifetime": 2.008}, 1), ({"lifetime": 2.003}, 0),
    ({"revisions": [{"time": 2.008, "clear": True}]}, 1),
    ({"revisions": [{"time": 2.003, "clear": True}]}, 0)])
def test_only_the_living_hit(keys, hits, backend):
    write_scene(ball(position={"enu": [0, 0, 5 * 2.005**2]}, **keys), gravity=10)
    summary = simulate("--impacts", "impacts.csv", "--backend", backend)
    assert (summary["impacts"], summary["ended"]) == (hits, 1)


def test_every_particle_is_accounted_for_alike_on_both_backends():
    write_varied_scene()
    cpu, mrt = (simulate("--impacts", f"{name}.csv", "--rests", f"rests-{name}.csv", "--backend", name)
                for name in ("cpu", "mrt"))
    assert cpu["born"] == sum(cpu[state] for state in STATES) == 4001 + 1201 + 1500
    for key in ("impacts", *STATES):
        assert cpu[key] > 0 and mrt[key] == pytest.approx(cpu[key], rel=0.03, abs=5)
    assert len(read_csv("rests-mrt.csv")) == pytest.approx(len(read_csv("rests-cpu.csv")), rel=0.02)
    assert columns(read_csv("mrt.csv"), "time", "east") == pytest.approx(
        columns(read_csv("cpu.csv"), "time", "east"), abs=0.01)


def test_a_late_time_costs_one_lifetime():
    write_scene(spray())
    summary = simulate(until=1e8)
    assert (summary["born"], summary["alive"], summary["ended"]) == (2e10 + 1, 1600, None)


@pytest.mark.skipif(SANITIZED, reason="AddressSanitizer holds on to what is freed.")
def test_memory_does_not_grow_with_the_count():
    def peak_megabytes(count):
        write_scene(ball(position={"enu": [0, 0, 0.01]}, bursts=[{"time": 0, "count": count}],
                         on_impact={"kill": True}))
        process = subprocess.Popen([PROGRAM, "simulate", "scene.json", "--until", "1", "--threads", "2"])
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_maxrss / 1000
    assert peak_megabytes(4_000_000) < peak_megabytes(1000) + 30


@pytest.mark.parametrize("extension", ["gpkg", "geojson"])
def test_gis_formats_hold_what_csv_does(extension):
    write_varied_scene()
    for ending in ("csv", extension):
        simulate("--impacts", f"impacts.{ending}", "--particles", f"particles.{ending}", until=7)
    for table in ("impacts", "particles"):
        rows, points = read_csv(f"{table}.csv"), features(f"{table}.{extension}")
        assert len(rows) > 100
        for row, (fields, (place,)) in zip(rows, points, strict=True):
            assert fields == {key: text.lstrip("'") if key in ("emitter", "state") else float(text)
                              for key, text in row.items()}
            assert place == pytest.approx((fields["lon"], fields["lat"], fields["height"]), abs=1e-10)


def test_the_deposit_bins_the_impacts_and_rests():
    write_varied_scene()
    simulate("--deposit", "map.tif", "--impacts", "impacts.csv", "--rests", "rests.csv", "--map", "map.png")
    raster = gdal.Open("map.tif")
    assert raster.GetSpatialRef().GetAuthorityCode(None) == "32633"
    assert [raster.GetRasterBand(i + 1).GetDescription() for i in range(raster.RasterCount)] == [
        "impacts", "resting_mass", "greatest_energy", "earliest_arrival"]
    west, cell, _, north, _, _ = raster.GetGeoTransform()
    bands = raster.ReadAsArray()

    def binned(table, column, how, start):
        lon, lat, values = columns(read_csv(table), "lon", "lat", column).T
        x, y = pyproj.Transformer.from_crs(4326, 32633, always_xy=True).transform(lon, lat)
        grid = np.full(bands[0].shape, start)
        how.at(grid, (((north - y) // cell).astype(int), ((x - west) // cell).astype(int)), values)
        return grid
    assert cell == 10 and bands[0].sum() == len(read_csv("impacts.csv"))
    assert bands[1] == pytest.approx(binned("rests.csv", "mass", np.add, 0.0) / cell**2, rel=1e-5)
    assert bands[2] == pytest.approx(binned("impacts.csv", "energy", np.maximum, 0.0), rel=1e-5)
    assert bands[3] == pytest.approx(binned("impacts.csv", "time", np.fmin, np.nan), rel=1e-5, nan_ok=True)

    bounds = [float(item.get("value")) for item in ElementTree.parse("map.qml").iter("item")]
    assert bounds[-2] < bands[0].max() <= bounds[-1]
    picture = read_png("map.png")
    assert np.mean(picture[..., 0] != picture[..., 2]) == pytest.approx(np.mean(bands[0] > 0), abs=0.05)


def test_a_style_that_the_user_has_saved_stays():
    write_scene(spray())
    Path("map.qml").write_text("<qgis/>")
    simulate("--deposit", "map.tif", until=1)
    assert Path("map.qml").read_text() == "<qgis/>"


def test_zones_count_their_impacts_in_any_crs():
    write_varied_scene()
    gdal.VectorTranslate("zones.shp", write_zones(), dstSRS="EPSG:3857")
    hut, far = simulate("--zones", "zones.shp", "--impacts", "impacts.csv", "--zone-table",
                        "zones.csv")["zones"]
    x, y, energy = (columns(read_csv("impacts.csv"), "lon", "lat", "energy") - [*ORIGIN[:2], 0]).T
    inside = (x > 0) & (y > 0) & ~((x > 1e-4) & (x < 3e-4) & (y > 1e-4) & (y < 3e-4))
    assert hut == {"name": "=hut", "hits": inside.sum(), "energy": pytest.approx(energy[inside].sum()),
                   "greatest_energy": pytest.approx(energy[inside].max())}
    assert hut["hits"] > 100 and far["hits"] == 0
    assert [(row["zone"], int(row["hits"])) for row in read_csv("zones.csv")] == [("'=hut", hut["hits"]),
                                                                                  ("far", 0)]
    Path("zones.prj").unlink()
    assert "coordinate system" in refusal("simulate", "scene.json", "--until", 1, "--zones", "zones.shp")


@on_every_backend
def test_tracks_run_from_launch_through_impact(backend):
    write_scene(ball(position={"enu": [0, 0, 0]}, direction=[3, 0, 4], speed=12.6, restitution=0, friction=1,
                     bursts=[{"time": 0.55, "count": 1000}]), gravity=10, epoch="2014-09-27T08:52:00.5+09:00")
    simulate("--tracks", "tracks.csv", "--track-count", 4, "--backend", backend, until=5)
    ids, times, east, up = columns(read_csv("tracks.csv"), "id", "time", "east", "up").T
    assert set(ids) == {0, 250, 500, 750}
    age, landing = times[ids == 0] - 0.55, 2.016
    assert age[0] == 0 and np.abs(age - landing).min() < 1e-4 and age[-1] == pytest.approx(4.45)
    age = np.minimum(age, landing)
    assert east[ids == 0] == pytest.approx(7.56 * age, abs=2e-3)
    assert up[ids == 0] == pytest.approx(10.08 * age - 5 * age**2, abs=2e-3)

    for name in ("tracks.czml", "tracks.gpkg"):
        simulate("--tracks", name, "--track-count", 4, "--backend", backend, until=5)
    samples = columns(read_csv("tracks.csv"), "time", "lon", "lat", "height")[ids == 0]
    document, first, *others = json.loads(Path("tracks.czml").read_text())
    assert document["clock"]["interval"] == "2014-09-26T23:52:00.500000Z/2014-09-26T23:52:05.500000Z"
    assert first["position"]["cartographicDegrees"] == samples.ravel().tolist() and len(others) == 3
    assert np.array_equal(features("tracks.gpkg")[0][1], samples[:, 1:])


def test_ontake_lands_on_its_dem_as_gdal_reads_it():
    """On a cone in the summit's place, or on the real DEM that LAPILLI_ONTAKE_DEM names."""
    if "LAPILLI_ONTAKE_DEM" in os.environ:
        shutil.copy(os.environ["LAPILLI_ONTAKE_DEM"], "ontake-dem.tif")
    else:
        east, north = np.meshgrid(*[np.linspace(-4000, 4000, 300)] * 2)
        write_raster("ontake-dem.tif", 3000 - 0.4 * np.hypot(np.hypot(east, north), 300), 3e-4,
                     centre=(137.48, 35.89), crs="EPSG:4326")
    Path("scene.json").write_text((ROOT / "data/ontake.json").read_text().replace("100000", "2000"))
    simulate("--impacts", "impacts.gpkg", until=40)
    impacts = [fields for fields, _ in features("impacts.gpkg")]
    lon, lat, height, energy = columns(impacts, "lon", "lat", "height", "energy").T
    assert len(impacts) == 2000 and 5e3 < energy.mean() < 2e4

    gdal.Warp("fine.tif", "ontake-dem.tif", srcSRS="EPSG:4326+5773", dstSRS="EPSG:4979",
              resampleAlg="bilinear",
              outputType=gdal.GDT_Float32,
              outputBounds=(lon.min(), lat.min(), lon.max() + 1e-4, lat.max() + 1e-4),
              width=1000, height=1000)
    ground = subprocess.run(["gdallocationinfo", "-valonly", "-geoloc", "fine.tif"], text=True, check=True,
                            input="".join(f"{x} {y + 1e-9}\n" for x, y in zip(lon, lat)), capture_output=True)
    assert np.percentile(np.abs(np.array(ground.stdout.split(), float) - height), 95) < 1.5


def shards(*options, count=3, until=20):
    for index in range(count):
        simulate("--shard", f"{index}/{count}", *(str(option).format(index) for option in options),
                 until=until)


@on_every_backend
def test_merged_parts_are_the_single_run_to_the_byte(backend):
    write_varied_scene()
    outputs = {"deposit": "tif", "impacts": "csv", "rests": "geojson", "particles": "csv", "tracks": "csv"}
    common = ("--zones", write_zones(), "--backend", backend, "--track-count", 7)
    whole = simulate(*(f"--{kind}={kind}.{ending}" for kind, ending in outputs.items()), *common, "--map",
                     "map.png")
    shards(*(f"--{kind}={kind}-{{}}.{ending}" for kind, ending in outputs.items()), *common, "--threads", 1)
    for kind, ending in outputs.items():
        parts = sorted(Path().glob(f"{kind}-*"), reverse=True)
        drawn = ("--map", "merged.png", "--scene", "scene.json") if kind == "deposit" else ()
        assert json.loads(lapilli("merge", *parts, "-o", f"merged.{ending}", "--json",
                                  *drawn).stdout) == whole
        assert Path(f"merged.{ending}").read_bytes() == Path(f"{kind}.{ending}").read_bytes(), kind
    assert Path("merged.png").read_bytes() == Path("map.png").read_bytes()


def test_merge_converts_between_formats():
    write_varied_scene()
    simulate("--impacts", "impacts.gpkg", "--rests", "rests.csv", "--tracks", "tracks.czml")
    shards("--impacts", "i{}.csv", "--rests", "r{}.gpkg", "--tracks", "t{}.csv", count=2)
    lapilli("merge", "i0.csv", "i1.csv", "-o", "merged.gpkg")
    assert features("merged.gpkg") == features("impacts.gpkg")
    for parts, name in [("r{}.gpkg", "rests.csv"), ("t{}.csv", "tracks.czml")]:
        lapilli("merge", parts.format(0), parts.format(1), "-o", f"merged-{name}")
        assert Path(f"merged-{name}").read_bytes() == Path(name).read_bytes()


@pytest.mark.parametrize("option, ending", [("--deposit", "tif"), ("--impacts", "csv")])
def test_merge_refuses_what_is_not_one_whole_run(option, ending):
    def refused(*names):
        return refusal("merge", *(f"{name}.{ending}" for name in names), "-o", f"out.{ending}")
    write_scene(spray())
    shards(option, f"{{}}.{ending}", until=7)
    simulate(option, f"out.{ending}", until=7)
    before = Path(f"out.{ending}").read_bytes()
    assert "missing: 1." in refused(0, 2)
    assert "repeated" in refused(0, 1, 1, 2)
    assert "also given as a part" in refused(0, 1, 2, "out")
    assert "no such file" in refused(0, 1, 3)
    simulate(option, f"whole.{ending}", until=7)
    assert "not the output of a shard" in refused("whole")
    for words, change, shard, until in [("end time", lambda: None, "2/3", 8),
                                        ("number of shards", lambda: None, "2/4", 7),
                                        ("terrain", lambda: write_heightfield(cell=11.0), "2/3", 7),
                                        ("scene", lambda: write_scene(spray(), seed=1), "2/3", 7)]:
        change()
        simulate(option, f"other.{ending}", "--shard", shard, until=until)
        assert f"another {words}" in refused(0, 1, "other")
    os.truncate(f"1.{ending}", Path(f"1.{ending}").stat().st_size - 200)
    assert f"1.{ending}" in refused(0, 1, 2)
    assert Path(f"out.{ending}").read_bytes() == before


@pytest.mark.parametrize("name", ["out.csv", "out.gpkg", "out.geojson", "out.tif"])
def test_an_output_that_cannot_be_finished_replaces_nothing(name):
    write_scene(spray(cone_angle=60, speed=[20, 70], lifetime=20))
    Path(name).write_text("older")
    before = sorted(Path().iterdir())
    option = "--deposit" if name.endswith("tif") else "--impacts"
    done = subprocess.run(["bash", "-c", 'trap "" XFSZ; ulimit -f 8; exec "$@"', "bash", PROGRAM, "simulate",
                           "scene.json", "--until", "20", option, name], capture_output=True, text=True)
    assert done.returncode == 1 and name in done.stderr
    assert Path(name).read_text() == "older" and sorted(Path().iterdir()) == before


@pytest.mark.parametrize("options, words", [
    ("--impacts a.czml", ".gpkg"),
    ("--deposit a.png", ".tif"),
    ("--deposit ground.tif", "terrain"),
    ("--impacts a.csv --rests ./a.csv", "twice"),
    ("--deposit a.tif --cell 0.01", "cells wide"),
    ("--zones scene.json", "polygons"),
    ("--zone-table a.csv", "needs zones"),
    ("--map a.png --shard 0/2", "merge"),
    ("--tracks a.czml --shard 0/2", "CSV"),
])
def test_wrong_calls(options, words):
    assert words in refusal("simulate", write_scene(spray()), "--until", 1, *options.split())


def test_no_output_replaces_or_joins_the_terrain():
    Path("dems").mkdir()
    write_raster("dems/hill.tif", np.full((60, 60), 500.0), 30, (500000, 4178000), "EPSG:32633")
    write_scene(spray(), terrain={"dem": "dems"})
    assert "terrain" in refusal("simulate", "scene.json", "--until", 1, "--deposit", "dems/hill.tif")
    first, second = (simulate("--deposit", "dems/map.tif", "--cell", 5) for _ in range(2))
    assert first == second
    assert "deposit" in refusal("bake", "dems/map.tif", "-o", "baked.tif")
    lapilli("bake", "dems", "--each", "-o", "each")
    assert [path.name for path in Path("each").glob("*.tif")] == ["hill.tif"]
    simulate("--deposit", "part.tif", "--shard", "0/1")
    assert "terrain" in refusal("merge", "part.tif", "-o", "dems/hill.tif", "--scene", "scene.json")


def test_contacts_beyond_the_terrain_are_in_the_tables_and_not_on_the_rim_of_the_map():
    write_scene(ball(position={"enu": [400, 0, 20]}, direction=[1, 0, 0], speed=200), gravity=10,
                colliders=[{"plane": {"center": [0, 0, 15], "normal": [0, 0, 1]}}])
    simulate("--impacts", "impacts.csv", "--deposit", "map.tif", until=5)
    assert columns(read_csv("impacts.csv"), "east")[0] == pytest.approx(600, abs=0.1)
    assert gdal.Open("map.tif").ReadAsArray()[:3].sum() == 0


def test_it_says_what_does_not_count_as_a_block_would():
    up = {"direction": [0, 0, 1], "speed": 100, "lifetime": 2}
    write_scene(ball(drag=ROCKS, **up), ball(name="a", **up), ball(name="b", **up),
                ball(name="rain", motion="analytic"))
    notes = lapilli("simulate", "scene.json", "--until", 5, "--impacts", "impacts.csv").stderr
    assert '1 kg each: "a", "b".' in notes and 'left out: "rain".' in notes
    assert "1 blocks ended in the air" in notes


def test_shards_know_a_file_by_its_contents_and_not_by_its_path():
    grid = {"center": [0, 0, 30], "size": [8, 8, 8], "cells": [2, 2, 2], "file": "grid.f32"}
    write_scene(spray(), colliders=[{"sdf": grid}])
    for name, scene, shard, distance in (("a", "scene.json", 0, 1), ("b", Path.cwd() / "scene.json", 1, 1),
                                         ("c", "scene.json", 1, -1)):
        np.full(8, distance, "<f4").tofile("grid.f32")
        lapilli("simulate", scene, "--until", 1, "--impacts", f"{name}.csv", "--shard", f"{shard}/2")
    lapilli("merge", "a.csv", "b.csv", "-o", "whole.csv")
    assert "another scene" in refusal("merge", "a.csv", "c.csv", "-o", "mixed.csv")


def test_zones_may_count_longitude_on_past_180():
    write_heightfield(origin=(-155, 19, 0))
    write_scene(ball())
    Path("zones.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [
        {"type": "Feature", "properties": {}, "geometry": {"type": "Polygon", "coordinates": [
            [[west, 18], [west + 2, 18], [west + 2, 20], [west, 20], [west, 18]]]}}
        for west in (-156, 204, 179)]}))
    assert [zone["hits"] for zone in simulate("--zones", "zones.geojson")["zones"]] == [1, 1, 0]


@on_every_backend
def test_a_quota_ends_a_particle_before_it_can_rest(backend):
    # Each lands dead after 2.02 s, a step after the twentieth that follows it is born.
    keys = {"position": {"enu": [0, 0, 5 * 2.02**2]}, "bursts": [], "rate": 10, "restitution": 0}
    for quota, rests in ((20, 0), (21, 30)):
        write_scene(ball(quota=quota, **keys), gravity=10)
        simulate("--rests", "rests.csv", "--backend", backend, until=5)
        assert len(read_csv("rests.csv")) == rests


def test_tracks_of_children_and_under_a_force_hook_start_at_their_launch():
    write_scene(ball(bursts=[], rate=7, stop=1, on_impact={"emit": "chip", "kill": True},
                     force_glsl="return vec3(0.0);"), {"name": "chip", "speed": 20})
    simulate("--tracks", "tracks.csv", until=6)
    launches = {row["id"]: float(row["up"]) for row in reversed(read_csv("tracks.csv"))
                if row["emitter"] == "chip"}
    assert list(launches.values()) == pytest.approx([0] * 7, abs=2e-3)
