"""The job scripts, on a real one-node Slurm that lives in namespaces of its own."""
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, ROOT, lapilli
from scenes import spray, write_heightfield, write_raster, write_scene

CONFIGURATION = """
ClusterName=test
SlurmctldHost=node(127.0.0.2)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.2 CPUs=4
PartitionName=all Nodes=node Default=YES
"""

# Slurm resolves no address unless there is one besides 127.0.0.1.
START = """
hostname node && ip link set lo up && ip address add 127.0.0.2/8 dev lo
munged --force --key-file=munge.key --socket="$PWD/munge.socket" --pid-file=munge.pid --log-file=munge.log \
  --seed-file=munge.seed
slurmctld -D & slurmd -D & wait
"""


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture(scope="module")
def cluster():
    """Runs a command on the cluster, and returns what it prints."""
    if os.geteuid() != 0:
        pytest.skip("Slurm's daemons need root")
    if not all(map(shutil.which, ["slurmctld", "slurmd", "sbatch", "munged", "ip"])):
        pytest.skip("Slurm, munge or iproute2 is not installed")
    # The daemons end with their process namespace.
    unshare = ["unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child"]
    if subprocess.run([*unshare, "true"]).returncode != 0:
        pytest.skip("This machine does not allow new namespaces")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
        Path(folder, "munge.key").write_bytes(os.urandom(128))
        environment = {**os.environ, "SLURM_CONF": f"{folder}/slurm.conf", "LAPILLI": PROGRAM}
        daemons = subprocess.Popen([*unshare, "bash", "-ec", START], cwd=folder, env=environment)

        def run(*command, check=True, **variables):
            done = subprocess.run(["nsenter", f"--target={daemons.pid}", "--net", "--uts",
                                   *map(str, command)],
                                  env={**environment, **variables}, capture_output=True, text=True,
                                  timeout=200)
            assert done.returncode == 0 or not check, done.stderr
            return done.stdout
        try:
            wait_for(Path(folder, "slurmctld.pid").exists)
            wait_for(lambda: "idle" in run("sinfo", "--noheader", check=False))
            yield run
        finally:
            daemons.kill()
            daemons.wait()


SUBMIT = ROOT / "scripts/slurm/submit"


def test_a_killed_task_is_rerun_and_the_merge_equals_the_single_run(cluster):
    write_heightfield(up=lambda east, north: 5 * np.sin(east / 17) * np.cos(north / 23))
    write_scene(spray(lifetime=20, roughness=10,
                      drag={"diameter": {"weibull": {"scale": 0.2, "shape": 1.5}}}))
    run = ["simulate", "scene.json", "--until", 30, "--backend", "cpu"]
    outputs = ["--deposit", "my map.tif", "--map=map.png", "--impacts", "impacts.csv"]
    lapilli(*run, "--deposit", "single.tif", "--map", "single.png", "--impacts", "single.csv")

    # Task 2 hangs on writing to a pipe that nobody reads, so it is sure to be killed unfinished.
    Path("stalling").write_text('#!/bin/sh\n[ "$SLURM_ARRAY_TASK_ID" != 2 ] || set -- "$@" --rests pipe.csv\n'
                                f'exec "{PROGRAM}" "$@"\n')
    Path("stalling").chmod(0o755)
    os.mkfifo("pipe.csv")
    array, _ = cluster(SUBMIT, "-n", 4, *run, *outputs, LAPILLI=str(Path("stalling").absolute())).split()
    parts = Path("my map.tif.parts")
    wait_for(lambda: len(list(parts.glob("?-of-4.tif"))) == 3)
    cluster("scancel", f"{array}_2")
    wait_for(lambda: cluster("squeue", "--noheader") == "")
    assert sorted(part.name for part in parts.iterdir()) == ["0-of-4.tif", "1-of-4.tif", "3-of-4.tif"]
    assert not Path("my map.tif").exists()

    cluster(SUBMIT, "-n", 4, "-a", 2, *run, *outputs)
    wait_for(lambda: cluster("squeue", "--noheader") == "")
    for merged, single in [("my map.tif", "single.tif"), ("map.png", "single.png"),
                           ("impacts.csv", "single.csv")]:
        assert Path(merged).read_bytes() == Path(single).read_bytes()


def test_an_array_bakes_a_batch(cluster):
    write_raster("dem.tif", np.full((100, 100), 500.0), 1e-3, centre=(15, 37.75), crs="EPSG:4326")
    Path("sites.csv").write_text("name,lon,lat\n" + "".join(f"site{i},15.00{i},37.75\n" for i in range(3)))
    cluster(SUBMIT, "-n", 2, "-w", "bake", "dem.tif", "--sites", "sites.csv", "--size", 1000, "-o", "out")
    assert [item["status"] for item in json.loads(Path("out/manifest.json").read_text())["items"]] == [
        "up_to_date"] * 3
