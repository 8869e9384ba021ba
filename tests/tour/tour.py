#!/usr/bin/python3
"""Times each feature through each interface, at a small size, the usual one and ten times that.

For pictures it prints milliseconds for start-up, a seek, a frame and a live edit. A mark follows any that
grows more than twelvefold with a tenfold job. Run scripts/build and scripts/pack-web first.
"""
import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from cases import CASES, EYE, ORIGIN, ground, vent

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import scenes  # noqa: E402
from harness import PROGRAM, ROOT  # noqa: E402
from service import SCENE, Service, frame_at  # noqa: E402

SIZES = {"small": 0.01, "usual": 1, "tenfold": 10}
FRAMES = 10
LIMITS = ("--max-pixels", 4e7, "--max-seek", 1e12, "--quiet")


def seconds_of(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def run(*arguments):
    subprocess.run([PROGRAM, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                   check=True)


def through_command(case):
    def render(at, frames):
        size = "{}x{}".format(*case.viewport)
        run("render", "scene.json", "--size", size, "--time", at, "--fps", 60, "--duration", frames / 60,
            "-o", "-")
    # Differences of whole runs are noisy, so this clip is longer than the others.
    frames = 6 * FRAMES
    start, still, clip = (seconds_of(render, *call)
                          for call in [(0, 1), (case.time, 1), (case.time, frames + 1)])
    return start, still - start, (clip - still) / frames


def through_program(*command):
    def timings(_case):
        return json.loads(subprocess.run([*command, "scene.json", "frame.json", str(FRAMES)],
                                         capture_output=True,
                                         check=True).stdout)
    return timings


def through_http(case):
    with tempfile.TemporaryDirectory() as data, Service(*LIMITS, data=data) as service:
        os.link("ground.tif", Path(data) / "ground.tif")

        def render(at):
            service.call("POST", SCENE + "/render", frame_at(at, case.viewport, EYE))
        start = seconds_of(service.call, "PUT", SCENE, Path("scene.json").read_bytes()) + seconds_of(render,
                                                                                                     0)
        seek = seconds_of(render, case.time)
        frames = [seconds_of(render, case.time + i / 60) for i in range(1, FRAMES + 1)]
        edits = [seconds_of(service.call, "PATCH", SCENE + "/emitters/vent",
                            {"time": case.time + i, "cone_angle": i}) for i in range(1, FRAMES + 1)]
        return start, seek, np.mean(frames), np.mean(edits)


LIBRARY = Path(PROGRAM).with_name("lapilli-time-library")
INTERFACES = {
    "command": through_command,
    "c++": through_program(LIBRARY, "c++"),
    "c": through_program(LIBRARY, "c"),
    "http": through_http,
    "browser": through_program(ROOT / "scripts/with-web-tools", "node", ROOT / "tests/web/bench/tour.js"),
}


def write_case(case):
    camera = {"enu": EYE, "look_at": [EYE[0], 0, EYE[2]], "fov": 90}
    scene = {"terrain": {"heightfield": "ground.tif"}, "origin": dict(zip(("lon", "lat", "height"), ORIGIN)),
             "camera": camera, "emitters": case.emitters, **case.keys}
    Path("scene.json").write_text(json.dumps(scene))
    Path("frame.json").write_text(json.dumps(frame_at(case.time, case.viewport, EYE)))


def file_jobs(size):
    """The commands that make no picture, each with its seconds."""
    side = round(1200 * size ** 0.5)
    axis = np.arange(side) * 10.0
    scenes.write_raster("dem.tif", 900 + ground(*np.meshgrid(axis, axis)) / size ** 0.5, 10,
                        (340_000, 6_050_000),
                        "EPSG:32719")
    Path("sites.csv").write_text("name,lon,lat\n" + "".join(
        f"site {i},{-70.768 + i % 10 / 1e4},{-35.680 + i % 7 / 1e4}\n"
        for i in range(max(round(20 * size), 1))))
    scenes.write_scene(vent(0, bursts=[{"time": 0, "count": round(20_000 * size)}]))
    simulate = ("simulate", "scene.json", "--until", 12)
    with tempfile.TemporaryDirectory() as out:
        for name, call in {
            "bake": ("bake", "dem.tif", "-o", f"{out}/baked.tif"),
            "bake --sites": ("bake", "dem.tif", "--sites", "sites.csv", "--size", 1000, "-o", f"{out}/sites"),
            "info": ("info", "dem.tif"),
            "init": ("init", "dem.tif", "-o", f"{out}/starter.json"),
            "simulate to CSV": (*simulate, "--impacts", f"{out}/all.csv"),
            "simulate to GeoPackage": (*simulate, "--impacts", f"{out}/all.gpkg"),
            "simulate a deposit": (*simulate, "--deposit", f"{out}/map.tif"),
            "simulate a shard": (*simulate, "--impacts", f"{out}/0.csv", "--shard", "0/2"),
            "simulate the other": (*simulate, "--impacts", f"{out}/1.csv", "--shard", "1/2"),
            "merge": ("merge", f"{out}/0.csv", f"{out}/1.csv", "-o", f"{out}/merged.csv"),
        }.items():
            yield name, seconds_of(run, *call)


def cell(timings, size):
    ours, usual = timings[size], timings.get("usual")
    if isinstance(ours, str):
        return ours
    grew = size == "tenfold" and isinstance(usual, (list, tuple))
    return " / ".join(f"{1000 * seconds:.{1 if seconds < 0.1 else 0}f}" + "!"
                      * bool(grew and seconds > 12 * usual[i])
                      for i, seconds in enumerate(ours))


def print_row(name, interface, timings):
    print(f"| {name} | {interface} |", " | ".join(cell(timings, size) for size in timings), "|", flush=True)


def attempt(interface, case):
    try:
        return INTERFACES[interface](case)
    except (subprocess.CalledProcessError, AssertionError) as error:
        print(getattr(error, "stderr", error), file=sys.stderr)
        return "refused"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, choices in (("cases", [*CASES, "files"]), ("interfaces", [*INTERFACES]), ("sizes", [*SIZES])):
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=choices)
    args = parser.parse_args()
    print("| Case | Interface |", " | ".join(args.sizes), "|\n|" + "---|" * (2 + len(args.sizes)))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        scenes.write_heightfield(up=ground, cells=777, cell=3.3, origin=ORIGIN)
        for name in (name for name in args.cases if name != "files"):
            for interface in args.interfaces:
                timings = {}
                for size in args.sizes:
                    write_case(case := CASES[name](SIZES[size]))
                    timings[size] = attempt(interface, case)
                print_row(name, interface, timings)
        if "files" in args.cases:
            jobs = {size: dict(file_jobs(SIZES[size])) for size in args.sizes}
            for name in jobs[args.sizes[0]]:
                print_row(name, "command", {size: [jobs[size][name]] for size in args.sizes})


if __name__ == "__main__":
    main()
