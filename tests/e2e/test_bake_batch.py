"""Many bakes at once."""
import json
import os
import subprocess
import time
from pathlib import Path

import pytest
from dems import UTM_PLACE, Baked, bake, hills, moved, write_dem
from harness import PROGRAM, lapilli, refusal
from osgeo import gdal

SITES = "name,lon,lat,size,resolution\nnorth,14.997,37.763,300,10\nsouth,14.999,37.757,,\n"


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):
    write_dem("dem.tif", hills())
    Path("sites.csv").write_text(SITES)


def batch(*arguments, status=0):
    manifest = json.loads(lapilli("bake", *arguments, "--json", status=status).stdout)
    return {item["name"]: item for item in manifest["items"]}


def sites(*arguments, table="sites.csv", dem="dem.tif", status=0):
    return batch(dem, "--sites", table, "-o", "out", "--size", 400, *arguments, status=status)


def statuses(items):
    return [item["status"] for item in items.values()]


def test_a_site_is_the_same_as_a_single_bake():
    assert statuses(sites()) == ["baked", "baked"]
    assert sorted(os.listdir("out")) == ["manifest.json", "north.tif", "south.tif"]
    bake("dem.tif", "--origin", "14.997,37.763", "--size", 300, "--resolution", 10)
    assert Path("out/north.tif").read_bytes() == Path("out.tif").read_bytes()
    assert Baked("out/south.tif").up.shape == (20, 20)


@pytest.mark.parametrize("name, driver", [("sites.gpkg", "GPKG"), ("sites.geojson", "GeoJSON"),
                                          ("sites.shp", "ESRI Shapefile"), ("sites.xlsx", "XLSX")])
def test_sites_come_from_any_point_layer(name, driver):
    table = gdal.OpenEx("sites.csv", open_options=["X_POSSIBLE_NAMES=lon", "Y_POSSIBLE_NAMES=lat"])
    gdal.VectorTranslate(name, table, format=driver, srcSRS="EPSG:4326", dstSRS="EPSG:32633")
    sites(table=name)
    north = Baked("out/north.tif")
    assert (north.frame.lon, north.frame.lat, north.cell) == pytest.approx((14.997, 37.763, 10), abs=1e-8)


def test_bad_rows_do_not_stop_the_rest():
    bad_rows = "far,16,37\nword,east,37\nNORTH,14.997,37.763\nhuge,15,37.76,900,0.001\n"
    Path("sites.csv").write_text(SITES + bad_rows)
    items = sites(status=3)
    assert statuses(items) == ["baked"] * 2 + ["failed"] * 4
    for name, words in [("far", "outside"), ("word", "line 5"), ("NORTH", "Rename"), ("huge", "limit")]:
        assert words in items[name]["error"]
    assert json.loads(Path("out/manifest.json").read_text())["failed"] == 4


def test_a_name_never_leaves_the_folder():
    names = ["../up", str(Path("absolute").resolve()), "a/b", "..", "c\\d", ".hidden", "-rf", "Ätna 火"]
    Path("sites.csv").write_text("name,lon,lat\n" + "".join(f"{name},14.997,37.763\n" for name in names))
    items = sites()
    assert sorted(os.listdir()) == ["dem.tif", "out", "sites.csv"]
    assert sorted(os.listdir("out")) == sorted(["manifest.json", *(item["file"] for item in items.values())])
    assert items["Ätna 火"]["file"] == "Ätna 火.tif"


@pytest.mark.parametrize("kind", ["tif", "r16"])
def test_a_rerun_redoes_only_what_changed(kind):
    def rerun(*arguments):
        return statuses(sites("--format", kind, *arguments))

    rerun()
    assert rerun() == ["up_to_date", "up_to_date"]
    Path("sites.csv").write_text(SITES.replace("300", "200"))
    assert rerun() == ["baked", "up_to_date"]
    os.truncate(f"out/south.{kind}", os.path.getsize(f"out/south.{kind}") - 8)
    assert rerun() == ["up_to_date", "baked"]
    write_dem("dem.tif", hills(seed=2))
    assert rerun() == ["baked", "baked"]
    assert rerun("--preview") == ["baked", "baked"]
    assert rerun() == ["up_to_date", "up_to_date"]
    assert rerun("--vertical-datum", "ellipsoid") == ["baked", "baked"]


def test_shards_divide_the_work():
    assert list(sites("--shard", "1/2")) == ["south"]
    assert list(sites("--shard", "0/2")) == ["north"]
    assert sorted(os.listdir("out")) == ["manifest-0-of-2.json", "manifest-1-of-2.json", "north.tif",
                                         "south.tif"]
    assert statuses(sites()) == ["up_to_date", "up_to_date"]


def test_each_file_is_baked_by_itself():
    for number, name in enumerate(["in/a/dem.tif", "in/b/dem.tif", "in/c.tif"]):
        write_dem(name, hills(), moved(UTM_PLACE, 100 * number, 0))
    Path("in/broken.tif").write_text("no raster")
    items = batch("in", "--each", "-o", "in/out", status=3)
    assert [item.get("file") for item in items.values()] == ["a_dem_tif.tif", "b_dem_tif.tif", None, "c.tif"]
    assert Baked("in/out/c.tif").up.shape == (80, 80)
    assert statuses(batch("in", "--each", "-o", "in/out", status=3)).count("up_to_date") == 3


def test_a_batch_never_replaces_its_dems():
    before = Path("dem.tif").read_bytes()
    assert "replace" in batch("dem.tif", "--each", "-o", ".", status=3)["dem.tif"]["error"]
    Path("sites.csv").write_text("name,lon,lat\ndem,14.997,37.763\n")
    assert "replace" in batch("dem.tif", "--sites", "sites.csv", "-o", ".", status=3)["dem"]["error"]
    assert Path("dem.tif").read_bytes() == before


def test_an_unusable_sites_file_is_refused_before_any_work():
    Path("sites.csv").write_text("a,b,c\n1,2,3\n")
    assert "name,lon,lat" in refusal("bake", "dem.tif", "--sites", "sites.csv", "-o", "out")


def test_a_kill_leaves_only_whole_files_and_a_rerun_finishes():
    Path("sites.csv").write_text("name,lon,lat\n" + "".join(f"s{i},14.997,37.763\n" for i in range(100)))
    process = subprocess.Popen([PROGRAM, "bake", "dem.tif", "--sites", "sites.csv", "-o", "out",
                                "--size", "400", "--resolution", "1"], stderr=subprocess.DEVNULL)
    while process.poll() is None and len(list(Path("out").glob("*"))) < 3:
        time.sleep(0.001)
    process.kill()
    process.wait()
    left = list(Path("out").glob("*.tif"))
    assert all(Baked(path).up.shape == (400, 400) for path in left)
    assert statuses(sites("--resolution", 1)).count("up_to_date") == len(left) >= 3
