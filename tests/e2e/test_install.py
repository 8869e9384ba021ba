"""What `cmake --install` lays out, used from another folder as its users would."""
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from harness import BUILD, ROOT, SANITIZED, lapilli
from manual import examples
from scenes import spray, write_scene

links_libraries = pytest.mark.skipif(SANITIZED, reason="A plain program cannot link sanitized libraries.")


def run(*arguments, **options):
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after it is installed, so nothing in it may name its own place."""
    first = tmp_path_factory.mktemp("install") / "first"
    run("cmake", "--install", BUILD, "--prefix", first)
    return first.rename(first.with_name("moved"))


@pytest.fixture(scope="module")
def covered(prefix):
    """Pixels that the installed command covers in the picture that the consumer draws."""
    pixels = subprocess.check_output([prefix / "bin/lapilli", "render",
                                      prefix / "share/lapilli/eruption.json",
                                      "--time", "15", "--size", "320x180", "--backend", "cpu", "-o", "-"])
    count = int(np.frombuffer(pixels, np.uint8).reshape(-1, 4)[:, [0, 3]].any(axis=1).sum())
    assert count > 100
    return count


@links_libraries
def test_cmake_package(prefix, covered):
    run("cmake", "-S", ROOT / "tests/e2e/consumer", "-B", "build", "-G", "Ninja",
        f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build")
    assert int(run("build/consumer", prefix / "share/lapilli/eruption.json").stdout) == covered


@links_libraries
def test_c_program_links_by_pkg_config_and_by_a_cmake_project_without_gdal(prefix):
    Path("main.c").write_text('''#include <lapilli/lapilli.h>
        #include <stdio.h>
        int main(void) {
          lapilli_scene* scene = NULL;
          if (lapilli_scene_parse("{\\"emiters\\": []}", "typed", &scene)) puts(lapilli_last_error());
        }''')
    search = {**os.environ, "PKG_CONFIG_PATH": str(next(prefix.rglob("pkgconfig")))}
    run("cc", "main.c", *run("pkg-config", "--cflags", "--libs", "lapilli", env=search).stdout.split())
    assert "emitters" in run("./a.out").stdout

    Path("CMakeLists.txt").write_text('''cmake_minimum_required(VERSION 3.25)
        project(Host C)
        find_package(Lapilli REQUIRED COMPONENTS render)
        add_executable(host main.c)
        target_link_libraries(host Lapilli::render)''')
    run("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}",
        "-DCMAKE_DISABLE_FIND_PACKAGE_GDAL=ON")
    run("cmake", "--build", "build")
    assert "emitters" in run("build/host").stdout


@links_libraries
def test_the_manuals_cpp_and_c_examples(prefix):
    first, edits = examples("docs/library.md", "cpp")
    includes, start = first.split("\n\n", 1)
    pieces = {"includes": includes, "start": start, "edits": edits,
              "depth": examples("docs/embedding.md", "cpp")[0],
              "clip": examples("docs/back-ends.md", "cpp")[0], "c": examples("docs/library.md", "c")[0]}
    for name, text in pieces.items():
        Path(f"{name}.inc").write_text(text + "\n")
    Path(write_scene(spray(name="vent", rate=0, bursts=[{"time": 0, "count": 7}]))).rename("etna.json")
    search = {**os.environ, "PKG_CONFIG_PATH": str(next(prefix.rglob("pkgconfig")))}
    flags = run("pkg-config", "--cflags", "--libs", "lapilli", "egl", env=search).stdout.split()
    host = ROOT / "tests/e2e/consumer/manual.cpp.in"
    run("c++", "-std=c++20", "-I.", "-x", "c++", host, "-x", "none", *flags)
    drawn, edited, pictures, opacity = map(int, run("./a.out").stdout.split())
    assert (drawn, edited, pictures) == (7, 7 + 50_000 + 1 + 1, 3) and opacity > 0


def test_man_page_has_every_option_and_no_warning(prefix):
    page = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=999n", prefix / "share/man/man1/lapilli.1")
    assert page.stderr == ""
    commands = re.findall(r"^  ([a-z]+) ", lapilli("--help").stdout, re.MULTILINE)
    assert {"bake", "render", "serve"} <= set(commands)
    for command in commands:
        section = re.split(r"\n {3}lapilli ", page.stdout.split(f"   lapilli {command}\n")[1])[0]
        for option in set(re.findall(r"^  (?:-\w,)?(--[a-z-]+)", lapilli(command, "--help").stdout,
                                     re.MULTILINE)):
            assert option == "--help" or option in section


@pytest.mark.parametrize("line, offered", [
    ("sim", ["simulate"]),
    ("bake --height-u", ["--height-unit"]),
    ("bake x.tif --fill ", ["voids", "none", "sea"]),
    ("render --backend cp", ["cpu"]),
    ("render -o ", []),
])
def test_bash_completion(prefix, line, offered):
    words = ["lapilli", *line.split(" ")]
    script = '''source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _lapilli lapilli "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"'''
    done = run("bash", "-c", script, prefix / "share/bash-completion/completions/lapilli", *words)
    assert done.stdout.split() == offered
