#!/usr/bin/python3
"""Times `lapilli bake` beside gdalwarp, as whole processes on two threads.

Usage: scripts/bench-bake.py [tile] [sites] [huge]     (default: all three)
Build first. `huge` needs GNU time and 3.3 GB of temporary space.
"""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from osgeo import gdal, osr

PROGRAM = os.environ.get("LAPILLI", str(Path(__file__).resolve().parents[1] / "build/release/bin/lapilli"))
THREADS = 2


def terrain(rows: int, columns: int) -> NDArray[np.int16]:
    y, x = np.ogrid[:rows, :columns]
    heights = 1500 + 1200 * np.sin(x / 310) * np.cos(y / 270) + 120 * np.sin(x / 17) * np.sin(y / 23)
    return np.asarray(heights + np.random.default_rng(1).integers(0, 4, (rows, columns)), dtype=np.int16)


def write_source(name: str, side: int, degrees: float, options: list[str]) -> None:
    dataset = gdal.GetDriverByName("GTiff").Create(name, side, side, 1, gdal.GDT_Int16, options)
    dataset.SetGeoTransform([15.5 - side * degrees / 2, degrees, 0, 37.5 + side * degrees / 2, 0, -degrees])
    dataset.SetProjection(osr.SRS_WKT_WGS84_LAT_LONG)
    dataset.GetRasterBand(1).SetNoDataValue(-32768)
    slab = terrain(side if side < 5000 else 512, side)
    for top in range(0, side, len(slab)):
        dataset.GetRasterBand(1).WriteArray(slab[:side - top], 0, top)
        dataset.FlushCache()


def seconds(commands: list[list[str]]) -> float:
    for old in Path().glob("out/*"):
        old.unlink()
    start = time.perf_counter()
    for command in commands:
        subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def warp(lon: float, lat: float, size: float, cells: int, geoid: bool) -> list[str]:
    target = f"+proj=ortho +lon_0={lon} +lat_0={lat} +datum=WGS84" + (" +vunits=m" if geoid else "")
    return ["gdalwarp", "-q", "-overwrite", "-multi", "-wo", f"NUM_THREADS={THREADS}", "-r", "bilinear",
            "-ot", "Float32", "-s_srs", "EPSG:4326+5773" if geoid else "EPSG:4326", "-t_srs", target,
            "-te", *(str(sign * size / 2) for sign in (-1, -1, 1, 1)), "-ts", str(cells), str(cells),
            "tile.tif", "out/warped.tif"]


def compare(title: str, rounds: int, ours: list[str], rivals: dict[str, list[list[str]]]) -> None:
    contenders = {"lapilli bake": [ours], **rivals}
    runs = [[seconds(commands) for commands in contenders.values()] for _ in range(rounds)]
    medians = [statistics.median(times) for times in zip(*runs)]
    print(f"{title} (median of {rounds})")
    for name, median in zip(contenders, medians):
        print(f"  {name:28} {median:7.3f} s  {median / medians[0]:6.1f} x")


def check_geoid_is_applied() -> None:
    """A baseline that skipped the geoid would be timed for less work than its name says."""
    middles = []
    for geoid in (True, False):
        seconds([warp(15.5, 37.5, 90, 3, geoid)])
        middles.append(gdal.Open("out/warped.tif").ReadAsArray()[1, 1])
    if not 30 < middles[0] - middles[1] < 50:
        sys.exit("This gdalwarp does not apply the geoid.")


def tile() -> None:
    size, cells = 86_016, 4096
    compare("3601 x 3601 Int16 to 4096 x 4096", 3,
            [PROGRAM, "bake", "tile.tif", "-o", "out/baked.tif", "--size", str(size), "--resolution", "21"],
            {"gdalwarp with the geoid": [warp(15.5, 37.5, size, cells, True)],
             "gdalwarp ignoring the geoid": [warp(15.5, 37.5, size, cells, False)]})


def sites() -> None:
    places = np.random.default_rng(2).uniform([15.1, 37.1], [15.9, 37.9], (200, 2)).round(5)
    rows = [f"site{number},{lon},{lat}\n" for number, (lon, lat) in enumerate(places)]
    Path("sites.csv").write_text("name,lon,lat\n" + "".join(rows))
    compare("200 sites of 256 x 256", 1,
            [PROGRAM, "bake", "tile.tif", "--sites", "sites.csv", "-o", "out", "--size", "5120",
             "--resolution", "20"],
            {"gdalwarp ignoring the geoid": [warp(lon, lat, 5120, 256, False) for lon, lat in places]})


def huge() -> None:
    areas: dict[str, list[str]] = {"a 5 km site": ["--size", "5000"], "all of it": []}
    for layout, option in [("tiled", "TILED=YES"), ("in rows", "TILED=NO")]:
        write_source("huge.tif", 40_000, 1 / 36_000, [option])
        for area, arguments in areas.items():
            # GNU time measures the command alone; a direct child would inherit this process's peak.
            command = [PROGRAM, "bake", "huge.tif", "-o", "out/baked.tif", *arguments]
            report = subprocess.run(["time", "-f", "%e %M", *command], check=True, capture_output=True)
            elapsed, kilobytes = report.stderr.decode().split()[-2:]
            print(f"40,000 x 40,000 {layout}, {area}: {elapsed} s, peak {int(kilobytes) * 1024e-6:.0f} MB")


if __name__ == "__main__":
    gdal.UseExceptions()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("out").mkdir()
        write_source("tile.tif", 3601, 1 / 3600, [])
        check_geoid_is_applied()
        for benchmark in (tile, sites, huge):
            if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
                benchmark()
