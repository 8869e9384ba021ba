#!/usr/bin/python3
"""Times a frame of the standard workload through `lapilli render -o -`, beside the textbook method.

Start-up and the first seek are left out by subtracting a run of one frame.
"""
import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from osgeo import gdal

BIN = Path(__file__).resolve().parents[2] / "build/release/bin"
PARTICLES = 1 << 20
CAMERAS = {
    "scene": {"enu": [0, -2200, 1300], "look_at": [0, 0, 900]},
    "far": {"enu": [0, -220000, 40900], "look_at": [0, 0, 900]},
    "inside": {"enu": [0, -60, 1000], "look_at": [0, 0, 1000]},
}
VENT = {
    "name": "vent", "position": {"enu": [0, 0, 810]}, "cone_angle": 30, "speed": [60, 140],
    "rate": PARTICLES / 30, "lifetime": 30, "drag": {"linear": 0.08}, "restitution": 0.32, "friction": 0.2,
    "size": 7, "color": "#ff8c33", "opacity": {"over_life": [[0, 0.9], [1, 0]]},
}


def write_cone(path: Path) -> None:
    cell = 4000 / 1024
    centres = (np.arange(1024) + 0.5) * cell - 2000
    east, north = np.meshgrid(centres, centres[::-1])
    up = 800 * np.exp(-np.hypot(east, north) / 1200) + 8 * np.sin(east / 40) * np.sin(north / 55)
    raster = gdal.GetDriverByName("GTiff").Create(str(path), 1024, 1024, 1, gdal.GDT_Float32)
    raster.SetGeoTransform((-2000, cell, 0, 2000, 0, -cell))
    raster.SetMetadata({"LAPILLI_FORMAT": "1", "LAPILLI_ORIGIN": "15,37.75,0"})
    raster.GetRasterBand(1).WriteArray(up)
    raster.FlushCache()


def seconds_to_render(scene: Path, frames: int) -> float:
    start = time.perf_counter()
    options = ["--time", "30", "--fps", "60", "--duration", str(frames / 60), "-o", "-"]
    subprocess.run([BIN / "lapilli", "render", scene, *options], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=300)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--camera", choices=CAMERAS, default="scene")
    args = parser.parse_args()
    gdal.UseExceptions()

    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as folder:
        write_cone(Path(folder) / "cone.tif")
        scene = Path(folder) / "eruption.json"
        scene.write_text(json.dumps({"seed": 1, "gravity": 9.81, "terrain": {"heightfield": "cone.tif"},
                                     "camera": CAMERAS[args.camera], "emitters": [VENT]}))
        for _ in range(args.runs):
            extra = seconds_to_render(scene, args.frames + 1) - seconds_to_render(scene, 1)
            ours.append(1000 * extra / args.frames)
            report = subprocess.check_output([BIN / "lapilli-textbook", str(PARTICLES), "7"])
            theirs.append(json.loads(report)["frame_ms"])
    frame, textbook = statistics.median(ours), statistics.median(theirs)
    print(f"frame {frame:.2f} ms, textbook {textbook:.1f} ms: {textbook / frame:.1f} times as fast")


if __name__ == "__main__":
    main()
