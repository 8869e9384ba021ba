import contextlib
import json
import os
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, SANITIZED, lapilli, refusal
from scenes import CAMERA, ball, read_png, spray, write_heightfield, write_scene

INPUTS = {"ground.tif", "scene.json"}
SMALL = ("--size", "96x64")


def picture(*options):
    lapilli("render", "scene.json", "-o", "out.png", *options)
    return read_png("out.png")


def raw_frames(*options, shape=(64, 96)):
    data = lapilli("render", "scene.json", "-o", "-", *options, text=False).stdout
    return np.frombuffer(data, np.uint8).reshape(-1, *shape, 4).astype(int)


def decoded(name, shape, *decoder):
    data = subprocess.check_output(["ffmpeg", "-v", "error", *decoder, "-i", f"file:{name}", "-f", "rawvideo",
                                    "-pix_fmt", "rgba", "-"])
    return np.frombuffer(data, np.uint8).reshape(-1, *shape, 4).astype(int)


def test_png_has_straight_alpha_and_the_stream_premultiplied():
    write_scene(ball(color="#ff8000", opacity=0.5), gravity=0, camera=CAMERA)
    png = picture(*SMALL)
    assert png.shape == (64, 96, 4)
    assert png[32, 48] == pytest.approx([255, 128, 0, 128], abs=1)
    assert png[0, 0].tolist() == [0, 0, 0, 0]
    assert raw_frames(*SMALL)[0, 32, 48] == pytest.approx([128, 64, 0, 128], abs=1)


@pytest.mark.parametrize("blend", ["alpha", "additive"])
def test_png_over_black_is_the_stream(blend):
    write_scene(spray(blend=blend, opacity=0.4), camera=CAMERA)
    png, raw = picture(*SMALL), raw_frames(*SMALL)[0]
    assert raw.max() > 100
    assert np.array_equal(png[..., 3], raw.max(axis=2))
    assert np.array_equal(np.round(png[..., :3] * png[..., 3:] / 255), raw[..., :3])


def test_clip_frames_are_the_stills_at_their_times():
    write_scene(spray(), camera=CAMERA)
    clip = ("--time", 1, "--duration", 0.5, "--fps", 8, *SMALL)
    lapilli("render", "scene.json", "-o", "new folder/f%04d.png", *clip)
    assert sorted(os.listdir("new folder")) == [f"f000{i}.png" for i in range(4)]
    assert np.array_equal(read_png("new folder/f0003.png"), picture("--time", 1.375, *SMALL))
    stream = raw_frames(*clip)
    assert len(stream) == 4
    assert np.array_equal(stream[2], raw_frames("--time", 1.25, *SMALL)[0])
    assert not np.array_equal(stream[2], stream[3])


def test_host_frame_supplies_view_time_and_size():
    write_scene(ball(position={"enu": [20, 0, 50]}, speed=5, size=10), gravity=0)
    # From 100 m south of the origin looking north, 90 degrees each way, in a world that is the local frame.
    world_to_clip = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 98], [0, 1, 0, 100]])
    Path("frame.json").write_text(json.dumps({
        "time": 2, "viewport": [200, 200], "world_to_clip": world_to_clip.T.ravel().tolist(),
        "local_to_world": np.eye(4).ravel().tolist()}))
    alpha = picture("--frame", "frame.json")[..., 3]
    centre = [((axis + 0.5) * alpha).sum() / alpha.sum() for axis in np.indices((200, 200))]
    assert centre == pytest.approx([100 - 60, 100 + 20], abs=0.5)
    assert "stretch" in refusal("render", "scene.json", "-o", "b.png", "--frame", "frame.json", *SMALL)


def test_terrain_is_an_opaque_backdrop_under_the_same_particles():
    write_scene(spray(), camera=CAMERA)
    ground = picture("--terrain", "--time", -1, *SMALL)
    particles = raw_frames("--time", 5, *SMALL)[0]
    assert (ground[..., 3] == 255).all() and ground[..., :3].std() > 3
    expected = particles + ground * (1 - particles[..., 3:] / 255)
    assert np.abs(picture("--terrain", "--time", 5, *SMALL) - expected).max() <= 1


@pytest.mark.parametrize("emitter", [
    {"preset": "eruption"},
    {"preset": "fountain"},
    {"preset": "fountain", "rate": 0, "bursts": [{"time": 500, "count": 20000}]},
    {"preset": "fountain", "start": 40, "stop": 40.5},
], ids=["eruption", "fountain", "late burst", "short run"])
def test_defaults_show_the_effect_in_a_crater(emitter):
    write_heightfield(up=lambda east, north: 150 * np.exp(-((np.hypot(east, north) - 200) / 90) ** 2),
                      cell=40)
    write_scene({"name": "a", "position": {"lon": 15, "lat": 37.75}, **emitter})
    rows, columns = np.nonzero(picture("--size", "320x180")[..., 3] > 8)
    assert len(rows) > 0.005 * 320 * 180
    assert np.ptp(rows) > 0.4 * 180 or np.ptp(columns) > 0.4 * 320


def test_webm_keeps_alpha_at_an_odd_size():
    write_scene(ball(color="#ff8000", opacity=0.5), gravity=0, camera=CAMERA)
    name = "-a:b $(c) %d.webm"
    lapilli("render", "scene.json", f"--output={name}", "--size", "97x65", "--duration", 0.3, "--fps", 10)
    frames = decoded(name, (65, 97), "-c:v", "libvpx-vp9")
    assert len(frames) == 3
    assert frames[1, 32, 48] == pytest.approx([255, 128, 0, 128], abs=4)
    assert frames[1, 0, 0, 3] <= 2


def test_mp4_is_over_black_and_padded_to_even_sides():
    write_scene(ball(color="#ff8000", opacity=0.5), gravity=0, camera=CAMERA)
    done = lapilli("render", "scene.json", "-o", "a.MP4", "--size", "97x65", "--duration", 0.3, "--fps", 10)
    frames = decoded("a.MP4", (66, 98))
    assert len(frames) == 3 and "even" in done.stderr
    assert frames[1, 32, 48] == pytest.approx([128, 64, 0, 255], abs=4)


@pytest.mark.parametrize("ffmpeg", [None, "#!/bin/sh\nexit 1\n"], ids=["missing", "failing"])
def test_video_without_a_working_ffmpeg_keeps_the_old_file(ffmpeg):
    write_scene(spray(), camera=CAMERA)
    Path("bin").mkdir()
    if ffmpeg:
        Path("bin/ffmpeg").write_text(ffmpeg)
        Path("bin/ffmpeg").chmod(0o755)
    Path("a.mp4").write_text("old")
    done = lapilli("render", "scene.json", "-o", "a.mp4", "--duration", 1, *SMALL, status=1,
                   env={**os.environ, "PATH": str(Path("bin").resolve())})
    assert "ffmpeg" in done.stderr
    assert set(os.listdir()) == INPUTS | {"bin", "a.mp4"} and Path("a.mp4").read_text() == "old"


def is_writing(process):
    """Whether a process holds a draft with something in it."""
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            if link.readlink().parent == Path.cwd() and link.readlink().name not in INPUTS:
                return link.stat().st_size > 0
    return False


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_interruption_leaves_only_the_older_file(stop):
    write_scene(spray(), camera=CAMERA)
    Path("a.mp4").write_text("old")
    with subprocess.Popen([PROGRAM, "render", "scene.json", "-o", "a.mp4", "--duration", "1e5", *SMALL],
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        while process.poll() is None and not is_writing(process):
            time.sleep(0.01)
        process.send_signal(stop)
    assert process.returncode == -stop
    assert set(os.listdir()) == INPUTS | {"a.mp4"} and Path("a.mp4").read_text() == "old"


def test_a_replaced_output_keeps_its_link_and_stays_private():
    write_scene(spray(), camera=CAMERA)
    Path("private.png").touch(0o600)
    Path("out.png").symlink_to("private.png")
    assert picture(*SMALL).any()
    assert Path("out.png").is_symlink() and Path("private.png").stat().st_mode & 0o777 == 0o600
    assert set(os.listdir()) == INPUTS | {"out.png", "private.png"}


def test_closed_pipe_ends_the_stream():
    write_scene(spray(), camera=CAMERA)
    with subprocess.Popen([PROGRAM, "render", "scene.json", "-o", "-", "--duration", "1e5", *SMALL],
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert b"Standard output" in process.stderr.read()
    assert process.returncode == 1


def test_progress_shows_only_on_a_terminal_and_moves_before_the_first_frame():
    write_scene(spray(), camera=CAMERA)
    assert lapilli("render", "scene.json", "-o", "a.png", *SMALL).stderr == ""
    screen, terminal = os.openpty()
    # Nobody reads this frame, so it is never done.
    with subprocess.Popen([PROGRAM, "render", "scene.json", "-o", "-"], stdout=subprocess.PIPE,
                          stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while len(set(re.findall(rb"Rendering \[ *# *\]", shown))) < 3:
            shown += os.read(screen, 4096)
        process.kill()
    os.close(screen)


@pytest.mark.skipif(SANITIZED, reason="AddressSanitizer cannot start under a cap on memory.")
@pytest.mark.parametrize("limit", [resource.RLIMIT_AS, resource.RLIMIT_DATA], ids=["address space", "data"])
def test_more_particles_than_memory_holds(limit):
    write_scene(spray(rate=2e7, lifetime=10))
    message = refusal("render", "scene.json", "-o", "a.png", "--threads", 2,
                      preexec_fn=lambda: resource.setrlimit(limit, (2 << 30, 2 << 30)))
    assert "scene.json: emitters[0]" in message and "memory" in message


@pytest.mark.parametrize("options, keys, words", [
    (["--time", 1], {"start": 5}, "No particle is alive"),
    ([], {"size": 0.001}, "too small"),
])
def test_an_empty_picture_is_explained(options, keys, words):
    write_scene(spray(**keys))
    assert words in lapilli("render", "scene.json", "-o", "a.png", *SMALL, *options).stderr


@pytest.mark.parametrize("options, words", [
    ("-o a.jpg", ".png"),
    ("-o missing/a.png", "missing/a.png"),
    ("-o a.png --duration 1", "%04d.png"),
    ("-o f/%04d.png --duration 0", "0 frames"),
    ("-o a.png --size 0x5", "--size"),
    ("-o a.png --size 640", "1920x1080"),
    ("-o a.png --time nan", "finite"),
    ("-o a.png --time 1,5", "decimal point"),
    ("-o a.png --backend vulkan", "cpu"),
    ("-o a.png --frame scene.json", "unknown"),
])
def test_wrong_calls(options, words):
    assert words in refusal("render", write_scene(spray()), *options.split())


@pytest.mark.parametrize("output", ["a.png", "f/%04d.png", "a.webm"])
@pytest.mark.parametrize("keys, words", [
    ({"rate": -1}, "emitters[0].rate"),
    ({"position": {"enu": [9000, 0, 0]}}, "off the terrain"),
    ({"rate": 1e9, "lifetime": 1000}, "alive at once"),
    ({"position": {"enu": [0, 0, -9]}}, "underground"),
])
def test_bad_scenes_leave_nothing(output, keys, words):
    message = refusal("render", write_scene(spray(**keys)), "-o", output)
    assert "scene.json" in message and words in message
