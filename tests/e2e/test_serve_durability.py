"""What the service acknowledges survives a crash, and what it cannot store changes nothing."""
import http.client
import json
import random
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest
from scenes import spray, write_heightfield
from service import SCENE, SPRAY, Service, scene_of


def test_100_kills_during_writes_lose_nothing():
    numbers, acknowledged, chance = count(1), set(), random.Random(1)

    def write_until_killed(service, under_way):
        try:
            for number in numbers:
                service.call("POST", SPRAY + "/bursts", {"time": number, "count": 1})
                acknowledged.add(number)
                under_way.set()
        except (OSError, http.client.HTTPException):
            pass

    with Service() as service:
        service.put_scene(spray(), epoch="2100-01-01")
    with ThreadPoolExecutor(2) as pool:
        for _ in range(100):
            under_way = threading.Event()
            with Service("--quiet") as service:
                writers = [pool.submit(write_until_killed, service, under_way) for _ in range(2)]
                assert under_way.wait(60)
                threading.Event().wait(chance.uniform(0, 0.01))
            for writer in writers:
                writer.result()
            stored = json.loads(Path("data/etna.json").read_text())["emitters"][0]["bursts"]
            assert acknowledged <= {burst["time"] for burst in stored}
    assert len(list(Path("data").glob(".*.draft"))) <= 1


def test_a_full_disk_gives_an_error_and_keeps_the_old_scene():
    # A small disk that only the service sees, and the test through /proc.
    on_small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c",
                     'mount -t tmpfs -o size=1m tmpfs data && exec "$@"', "sh"]
    Path("data").mkdir()
    if subprocess.run([*on_small_disk, "true"]).returncode != 0:
        pytest.skip("This system does not let a process mount a disk of its own.")
    with Service(prefix=on_small_disk) as service:
        disk = Path(f"/proc/{service.process.pid}/cwd/data")
        write_heightfield()
        ground = Path("ground.tif").read_bytes()
        service.call("PUT", "/v1/dems/ground.tif", ground)
        old = service.call("PUT", SCENE, scene_of(spray())).body
        with pytest.raises(OSError):
            (disk / "filler").write_bytes(bytes(2 << 20))

        assert "No space" in service.refusal(507, "PATCH", SPRAY, {"rate": 1})
        service.refusal(507, "PUT", SCENE, scene_of(spray(rate=1)))
        service.refusal(507, "PUT", SCENE, scene_of(origin={"lon": 15, "lat": 37.751, "height": 0}))
        service.refusal(507, "PUT", "/v1/dems/ground.tif", ground)
        assert service.call("GET", SCENE).body == old == (disk / "etna.json").read_bytes()
        assert (disk / "dems/ground.tif").read_bytes() == ground
        assert not list(disk.glob(".*.draft"))

        (disk / "filler").unlink()
        service.call("PATCH", SPRAY, {"rate": 1})
