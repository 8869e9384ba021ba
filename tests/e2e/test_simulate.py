import json
from pathlib import Path

import numpy as np
import pyproj
import pytest
from harness import lapilli, refusal
from scenes import ORIGIN, ball, columns, read_csv, spray, write_scene

HEADER = "emitter,id,east,north,up,v_east,v_north,v_up,age,state,lon,lat,height\n"


def particles(until, *options):
    lapilli("simulate", "scene.json", "--until", until, "--particles", "out.csv", *options)
    return read_csv("out.csv")


def test_a_throw_follows_its_parabola():
    write_scene(ball(direction=[-3, 0, 4], speed=5), gravity=10)
    (row,) = particles(1.505)
    assert (row["emitter"], row["id"], row["state"]) == ("ball", "0", "flying")
    assert columns([row], "east", "north", "up", "v_east", "v_north", "v_up", "age")[0] == pytest.approx(
        [-3 * 1.505, 0, 50 + 4 * 1.505 - 5 * 1.505**2, -3, 0, 4 - 15.05, 1.505], abs=1e-3)


def test_geodetic_columns_agree_with_proj_to_a_fifth_of_a_millimetre():
    write_scene(spray())
    rows = particles(6)
    to_local = pyproj.Transformer.from_pipeline(
        "+proj=pipeline +step +proj=cart +ellps=WGS84 +step +proj=topocentric +ellps=WGS84 "
        "+lon_0={} +lat_0={} +h_0={}".format(*ORIGIN))
    local = np.transpose(to_local.transform(*columns(rows, "lon", "lat", "height").T))
    assert len(rows) > 1000
    assert np.abs(local - columns(rows, "east", "north", "up")).max() < 2e-4


def test_rows_go_by_name_then_id_and_shards_partition_them():
    write_scene(spray(name="b", rate=2000), spray(name="a"))
    whole = particles(10)
    keys = [(row["emitter"], int(row["id"])) for row in whole]
    assert keys == sorted(set(keys)) and len(keys) == pytest.approx(2200 * 8, abs=2)
    shard = particles(10, "--shard", "1/3", "--threads", 1)
    assert shard == [row for row in whole if int(row["id"]) % 3 == 1]


def test_counts_match_the_rows():
    write_scene(spray(lifetime=20, friction=[0, 0.5]))
    states = [row["state"] for row in particles(20)]
    counts = {state: states.count(state) for state in ("flying", "sliding", "resting")}
    assert min(counts.values()) > 0
    assert json.loads(lapilli("simulate", "scene.json", "--until", 20, "--json").stdout) == {
        "time": 20, "born": 4001, "alive": len(states), **counts, "ended": 1, "lost": 0}


def test_header_stands_alone_when_nothing_lives():
    assert lapilli("simulate", write_scene(), "--until", 1, "--particles", "-").stdout == HEADER


@pytest.mark.parametrize("name, cell", [
    ('Bocca "Nuova", sud\nÉtna', 'Bocca "Nuova", sud\nÉtna'),
    ("=1+1", "'=1+1"),
    (" @SUM(A1)", "' @SUM(A1)"),
])
def test_names_stay_text(name, cell):
    write_scene(ball(name=name))
    assert particles(0)[0]["emitter"] == cell


def test_output_through_a_link_replaces_its_target_and_keeps_its_permissions():
    write_scene()
    Path("private.csv").touch(0o600)
    Path("out.csv").symlink_to("private.csv")
    particles(0)
    assert Path("private.csv").read_text() == HEADER
    assert Path("out.csv").is_symlink() and Path("private.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("options, words", [
    ("--particles a.csv", "--until"),
    ("--until -1 --particles a.csv", "--until"),
    ("--until 1 --particles scene.json", "It is the scene"),
    ("--until 1 --particles out.json", ".csv"),
    ("--until 1 --particles a.csv --shard 2/2", "0 to 1"),
])
def test_wrong_calls(options, words):
    assert words in refusal("simulate", write_scene(spray()), *options.split())
