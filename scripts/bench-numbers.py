#!/usr/bin/python3
"""Times `lapilli simulate` on Ontake-like blocks, beside a vectorised NumPy RK4 at the same step."""
import argparse
import json
import math
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from osgeo import gdal

ROOT = Path(__file__).resolve().parents[1]
STEP = 1 / 60
GRAVITY = 9.80665
ALTITUDE = 2800
DIAMETER, DENSITY = 0.2, 2300
SPEEDS, COEFFICIENTS = (145, 185), (0.62, 1.01)
CONE_DEGREES = 20

Array = NDArray[Any]


def numpy_ranges(count: int, precision: str) -> Array:
    """Flies blocks to flat ground, dropping those that have landed."""
    random = np.random.default_rng(0)
    up = random.uniform(math.cos(math.radians(CONE_DEGREES)), 1, count)
    bearing = random.uniform(0, 2 * math.pi, count)
    direction = [np.sqrt(1 - up**2) * np.cos(bearing), np.sqrt(1 - up**2) * np.sin(bearing), up]
    velocity = (np.array(direction) * random.uniform(*SPEEDS, count)).astype(precision)
    position = np.zeros_like(velocity)
    factor = (0.75 * 1.225 / (DIAMETER * DENSITY) * random.uniform(*COEFFICIENTS, count)).astype(precision)

    def acceleration(velocity: Array, drag: Array) -> Array:
        result: Array = velocity * (-drag * np.sqrt(np.einsum("ij,ij->j", velocity, velocity)))
        result[2] -= GRAVITY
        return result

    ranges = []
    while factor.size:
        # Like Lapilli, it looks the air up once a step.
        drag = factor * (1 - (position[2] + ALTITUDE) / 44330.8) ** 4.2559
        first = acceleration(velocity, drag)
        second = acceleration(velocity + STEP / 2 * first, drag)
        third = acceleration(velocity + STEP / 2 * second, drag)
        fourth = acceleration(velocity + STEP * third, drag)
        position += STEP * velocity + STEP**2 / 6 * (first + second + third)
        velocity += STEP / 6 * (first + 2 * (second + third) + fourth)
        flying = position[2] > 0
        if not flying.all():
            ranges.append(np.hypot(*position[:2, ~flying]))
            position, velocity = position.compress(flying, axis=1), velocity.compress(flying, axis=1)
            factor = factor[flying]
    return np.concatenate(ranges)


def write_plain(path: Path) -> None:
    raster = gdal.GetDriverByName("GTiff").Create(str(path), 500, 500, 1, gdal.GDT_Float32)
    raster.SetGeoTransform([-2500, 10, 0, 2500, 0, -10])
    raster.SetMetadata({"LAPILLI_FORMAT": "1", "LAPILLI_ORIGIN": f"137.48,35.89,{ALTITUDE}"})


def simulate(program: str, folder: Path, scene: dict[str, object], output: str) -> tuple[float, float]:
    """Seconds and peak megabytes of the whole command."""
    (folder / "scene.json").write_text(json.dumps(scene))
    started = time.perf_counter()
    process = subprocess.Popen([program, "simulate", "scene.json", "--until", "120", *output.split()],
                               cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit("lapilli failed")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


def scene_of(count: int, rugged: bool, kill: bool) -> dict[str, object]:
    place: dict[str, object] = {"lon": 14.397333, "lat": 39.252766} if rugged else {"enu": [0, 0, 0]}
    blocks = {"name": "blocks", "cone_angle": CONE_DEGREES, "speed": SPEEDS, "lifetime": 120,
              "position": place,
              "bursts": [{"time": 0, "count": count}], "on_impact": {"kill": kill}, "friction": 0.8,
              "drag": {"diameter": DIAMETER, "density": DENSITY, "coefficient": COEFFICIENTS}}
    terrain = {"dem": str(ROOT / "data/volcano.tif")} if rugged else {"heightfield": "plain.tif"}
    return {"version": 1, "terrain": terrain, "emitters": [blocks]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blocks", type=int, default=1_000_000)
    parser.add_argument("--lapilli", default=str(ROOT / "build/release/bin/lapilli"))
    parser.add_argument("--deposit-only", action="store_true", help="only the first case, for long runs")
    options = parser.parse_args()

    # NumPy is fastest on about this many at a time, which stay in the cache.
    batch = 16384
    baselines = {}
    for precision in ("float64", "float32"):
        started = time.perf_counter()
        reach = numpy_ranges(batch, precision).mean()
        baselines[precision] = rate = batch / (time.perf_counter() - started)
        print(f"{'NumPy RK4 on one core, ' + precision:46}{rate:>10,.0f} a second, mean range {reach:.1f} m")

    cases = [("plain, to first impact", False, True, "--deposit out.tif"),
             ("plain, to first impact", False, True, "--impacts out.csv"),
             ("volcano, to first impact", True, True, "--deposit out.tif"),
             ("volcano, to rest", True, False, "--deposit out.tif")]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_plain(folder / "plain.tif")
        for label, rugged, kill, output in cases[:1] if options.deposit_only else cases:
            scene = scene_of(options.blocks, rugged, kill)
            seconds, megabytes = simulate(options.lapilli, folder, scene, output + " --backend cpu")
            rate = options.blocks / seconds
            ratios = ", ".join(f"{rate / theirs:.1f} x {name}" for name, theirs in baselines.items())
            print(f"{label + ', ' + output:46}{rate:>10,.0f} a second, {ratios}, {megabytes:.0f} MB")
        if not options.deposit_only:
            east, north = np.loadtxt(folder / "out.csv", delimiter=",", skiprows=1, usecols=(3, 4),
                                     max_rows=100_000).T
            print(f"Lapilli's mean range on the plain: {np.hypot(east, north).mean():.1f} m")


if __name__ == "__main__":
    main()
