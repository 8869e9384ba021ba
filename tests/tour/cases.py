"""What the tour times. Each case takes a size: 0.01 is small, 1 is usual, and 10 is ten times that."""
import math
from dataclasses import dataclass, field

import numpy as np

ORIGIN = (-70.8, -35.65, 1200.0)
EYE = (0, -900, 420)
ALIVE = 100_000


def ground(east, north):
    """Ridges that run askew, down a slope that faces the eye."""
    return 0.25 * north + 60 * np.abs(np.sin(east / 170
                                             + north / 410)) + 5 * np.sin(east / 13) * np.cos(north / 19)


@dataclass
class Case:
    emitters: list
    time: float = 12
    viewport: tuple = (1280, 720)
    keys: dict = field(default_factory=dict)


def vent(alive, name="vent", at=(0, 0), lifetime=12, **keys):
    return {"name": name, "position": {"enu": [*at, 0.25 * at[1] + 70]}, "cone_angle": 35, "speed": [25, 80],
            "rate": alive / lifetime, "lifetime": lifetime, "drag": {"linear": 0.1}, "size": 4,
            "color": {"over_life": [[0, "#ffe0a0"], [1, "#802010"]]}, **keys}


def spread(count):
    """Places on a spiral, 500 m across."""
    return [(250 * math.sqrt(i / count) * math.cos(2.4 * i), 250 * math.sqrt(i / count) * math.sin(2.4 * i))
            for i in range(count)]


def many_emitters(size):
    count = round(400 * size)
    return Case([vent(250, f"vent {i}" if i else "vent", at) for i, at in enumerate(spread(count))])


def long_history(size):
    """A feed that has changed the rate ten times a second."""
    count = round(5000 * size)
    revisions = [{"time": i / 10, "rate": 800 + i % 7, "cone_angle": 30 + i % 5} for i in range(1, count)]
    return Case([vent(10_000, revisions=revisions)], time=max(count / 10, 12))


def long_life(size):
    """Blocks that lie where they stop, for minutes."""
    seconds = max(120 * size, 12)
    return Case([vent(10_000, lifetime=seconds, friction=1.2)], time=seconds)


def buildings(size):
    boxes = [{"box": {"center": [east, north, 0.25 * north + 40], "size": [6, 4, 50], "heading": 7 * i % 360}}
             for i, (east, north) in enumerate(spread(round(100 * size) + 1)[1:])]
    return Case([vent(ALIVE)], keys={"colliders": boxes})


def large_picture(size):
    """Ten times the usual is 8K."""
    scale = math.sqrt(size / 10)
    return Case([vent(ALIVE)], viewport=(round(7680 * scale), round(4320 * scale)))


def splashes(size):
    return Case([vent(ALIVE * size / 4, on_impact={"emit": "dust", "count": 3, "kill": True}),
                 {"name": "dust", "speed": [2, 8], "cone_angle": 70, "lifetime": 3, "size": 5}])


def with_keys(share=1.0, **keys):
    return lambda size: Case([vent(ALIVE * size * share, **keys)])


CASES = {
    "particles": with_keys(),
    "emitters": many_emitters,
    "history": long_history,
    "long-life": long_life,
    "picture": large_picture,
    "colliders": buildings,
    "turbulence": with_keys(turbulence={"strength": 6, "scale": 60}),
    "analytic": with_keys(motion="analytic"),
    "sub-emitters": splashes,
    "lit": with_keys(lit=True),
    "textures": with_keys(0.1, texture={"builtin": "smoke"}),
    "streaks": with_keys(0.3, stretch=0.2),
    "trails": with_keys(0.02, trail={"duration": 1}),
    "meshes": with_keys(0.02, mesh={"builtin": "rock"}),
    "sorted": with_keys(0.1, blend="sorted"),
}
