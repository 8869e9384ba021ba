#include <fmt/format.h>
#include <gmock/gmock.h>

#include <lapilli/core/error.hpp>
#include <lapilli/core/scene_check.hpp>
#include <lapilli/core/scene_file.hpp>
#include <random>

namespace lapilli {
namespace {

using testing::HasSubstr;

constexpr std::string_view kEveryKey = R"({
  "version": 1, "seed": -9007199254740993,
  "terrain": [{"heightfield": "fine.tif"},
              {"dem": ["tiles\\a.tif", "/dems/b.tif"], "origin": [15, 37.75], "size": 8000, "resolution": 10,
               "crs": "EPSG:32633", "height_unit": "us-ft", "vertical_datum": "egm96", "fill": "sea"}],
  "origin": {"lon": 15, "lat": 37.75, "height": 3000}, "epoch": "2024-02-29T12:00:00.5+01:00",
  "step": 0.01, "gravity": 3.71, "wind": [1, 2, 3], "air_density": 0.02,
  "camera": {"enu": [0, -100, 50], "look_at": [0, 0, 5], "fov": 30},
  "emitters": [
    {"name": "a // \"b\",]", "position": {"lon": 15, "lat": 37.7, "above_ground": 2}, "direction": [1, 0, 1],
     "cone_angle": 20, "speed": [5, 9], "rate": 0.5, "start": 1, "stop": 8, "lifetime": [2, 3],
     "bursts": [{"time": 4, "count": 1e3}], "drag": {"linear": 0.1}, "restitution": 0, "friction": [0.1, 0.2],
     "motion": "simulated", "size": {"over_life": [[0, 1], [1, 4]], "scale": [1, 2]}, "opacity": [0.5, 1],
     "color": {"over_life": [[0, "#F00"], [0.5, "#0033ff"]]}, "blend": "additive",
     "revisions": [{"time": 5, "rate": 9}, {"time": 6, "clear": true, "stop": null}]},
    {"name": "b", "preset": "fountain", "position": {"lon": 15, "lat": 37.7, "height": 9}, "rate": 7}
  ]
})";

Scene parse(std::string_view text) { return parseScene(text, "site", "scene.json"); }

std::string withEmitter(std::string_view keys) {
  return fmt::format(R"({{"emitters": [{{"name": "a", "position": {{"enu": [0, 0, 0]}}, {}}}]}})", keys);
}

Problem problemOf(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), Error::Kind::kBadInput);
    return error.problem();
  }
  return {.cause = "accepted"};
}

TEST(SceneFile, ReadsEveryKey) {
  const Scene scene = parse(kEveryKey);
  EXPECT_EQ(scene.seed, -9007199254740993);
  const BakeOptions bake{BakeOrigin{15, 37.75},     8000,    10,        "EPSG:32633",
                         HeightUnit::kUsSurveyFoot, "egm96", Fill::kSea};
  EXPECT_EQ(scene.terrain,
            (std::vector<TerrainSource>{HeightfieldSource{"site/fine.tif"},
                                        DemSource{{"site/tiles/a.tif", "/dems/b.tif"}, bake}}));
  EXPECT_EQ(scene.origin, (Geodetic{15, 37.75, 3000}));
  EXPECT_EQ(scene.epoch, "2024-02-29T12:00:00.5+01:00");
  EXPECT_EQ(scene.step, 0.01);
  EXPECT_EQ(scene.gravity, 3.71);
  EXPECT_EQ(scene.wind, (Enu{1, 2, 3}));
  EXPECT_EQ(scene.airDensity, 0.02);
  EXPECT_EQ(scene.camera, (Camera{{0, -100, 50}, {0, 0, 5}, 30}));

  EmitterSettings settings{.position = AboveGround{15, 37.7, 2},
                           .direction = {1, 0, 1},
                           .coneAngle = 20,
                           .speed = {5, 9},
                           .rate = 0.5,
                           .start = 1,
                           .stop = 8,
                           .lifetime = {2, 3},
                           .linearDrag = 0.1,
                           .restitution = 0,
                           .friction = {0.1, 0.2},
                           .size = {{1, 2}, {{0, 1}, {1, 4}}},
                           .opacity = {{0.5, 1}, {}},
                           .color = {{0, {1, 0, 0}}, {0.5, {0, 0.2, 1}}},
                           .blend = Blend::kAdditive};
  Emitter expected{"a // \"b\",]", settings, {{4, 1000}}, {}};
  settings.rate = 9;
  expected.revisions.push_back({5, settings, false});
  settings.stop = kNever;
  expected.revisions.push_back({6, settings, true});
  EXPECT_EQ(scene.emitters.at(0), expected);
}

TEST(SceneFile, OwnKeysOverrideThePreset) {
  const EmitterSettings own = parse(kEveryKey).emitters.at(1).settings;
  EmitterSettings preset = parse(withEmitter(R"("preset": "fountain")")).emitters.at(0).settings;
  EXPECT_GT(preset.speed.low, 0);
  preset.position = Geodetic{15, 37.7, 9};
  preset.rate = 7;
  EXPECT_EQ(own, preset);
}

TEST(SceneFile, ReadsBackWhatItWrites) {
  const Scene scene = parse(kEveryKey);
  const std::string text = formatScene(scene, "site");
  EXPECT_EQ(parse(text), scene);
  EXPECT_THAT(text, HasSubstr(R"({"time": 5, "rate": 9})"));
  EXPECT_THAT(text, HasSubstr(R"({"heightfield": "fine.tif"})"));
}

TEST(SceneFile, ReadsBodiesAndDistributionsAndWritesThemBack) {
  const Scene scene = parse(withEmitter(R"("preset": "eruption", "roughness": 10, "on_impact": {"kill": true},
      "drag": {"diameter": {"weibull": {"scale": 0.2, "shape": 2, "min": 0.1}}, "coefficient": [0.6, 1]},
      "tangential_restitution": {"normal": {"mean": 0.9, "sd": 0.2}}, "size": {"lognormal": {"median": 2, "sigma": 1}},
      "revisions": [{"time": 1, "drag": {"linear": 2}, "tangential_restitution": null}])"));
  const Emitter& emitter = scene.emitters.at(0);
  EXPECT_EQ(emitter.settings.linearDrag, Range(0));
  EXPECT_EQ(emitter.settings.body,
            (Body{{{Distribution::Shape::kWeibull, 0.2, 2}, 0.1, 1e5}, 2500, {0.6, 1}}));
  EXPECT_EQ(emitter.settings.tangentialRestitution.value_or(0).high, 1);
  EXPECT_NEAR(emitter.settings.size.scale.quantile(0.8413447), 2 * 2.7182818, 1e-5);
  EXPECT_FALSE(emitter.revisions.at(0).settings.body);
  EXPECT_EQ(parse(formatScene(scene, "site")), scene);
}

TEST(SceneFile, EveryPresetStartsAValidScene) {
  ASSERT_THAT(presetNames(), testing::IsSupersetOf({"eruption", "fountain"}));
  for (const std::string& preset : presetNames()) {
    const Scene scene = parse(starterScene(HeightfieldSource{"a.tif"}, Enu{1, 2, 3}, preset));
    EXPECT_NO_THROW(checkScene(scene)) << preset;
    for (const Emitter& emitter : scene.emitters)
      EXPECT_EQ(emitter.settings.position, Position(Enu{1, 2, 3}));
  }
}

TEST(SceneFile, ReadsTextAsEditorsSaveIt) {
  EXPECT_EQ(
      parse("\xEF\xBB\xBF// it's \"a\r\n{\"seed\": 3, /* ,] */\r\n\t\"wind\": [1, 2, 3,], // last\r\n}\r\n"),
      parse(R"({"seed": 3, "wind": [1, 2, 3]})"));
}

TEST(SceneFile, RefusalsNameThePlaceTheCauseAndARemedy) {
  struct Case {
    std::string text;
    std::string place;
    std::string words;
  };
  const std::vector<Case> cases{
      {"", "line 1, column 1", "end of input"},
      {"{\n  \"seed\": 1\n  \"step\": 1}", "line 3, column 8", "expected '}'"},
      {"{\"gravity\": NaN}", "line 1, column 13", "finite"},
      {"{\"gravity\": 1e999}", "line 1, column 17", "too large"},
      {"{,}", "line 1, column 2", "not JSON"},
      {std::string("{}\0{}", 5), "line 1, column 3", "UTF-8"},
      {"[]", "", "not an object"},
      {R"({"seed": 1, // Fixed.  "emitters": []})", "line 1, column 39", "curl -T"},
      {R"({"version": 2, "a": 1})", "version", "newer Lapilli"},
      {R"({"seed": 1.5})", "seed", "whole number"},
      {R"({"seed": 9223372036854775808})", "seed", "64 bits"},
      {R"({"Gravity": 9})", "Gravity", "Did you mean \"gravity\""},
      {R"({"step": 0})", "step", "from 0.0001 to 1"},
      {R"({"wind": [1, 2]})", "wind", "not 3"},
      {R"({"epoch": "2024-05-01T12:00:00"})", "epoch", "time zone"},
      {R"({"epoch": "2023-02-29T12:00:00Z"})", "epoch", "no day 2023-02-29"},
      {R"({"terrain": {"heightfield": "a", "size": 3}})", "terrain", "heightfield alone"},
      {R"({"terrain": {"heightfield": "a", "dem": "b"}})", "terrain", "heightfield alone"},
      {R"({"terrain": [{"dem": "a\u0000b"}]})", "terrain[0].dem", "zero character"},
      {R"({"camera": {"enu": [1, 2, 3], "look_at": [1, 2, 3]}})", "camera.look_at", "own place"},
      {R"({"colliders": [{}]})", "colliders[0]", "one key"},
      {R"({"emitters": [{"name": "a"}]})", "emitters[0]", "\"position\" is missing"},
      {R"({"emitters": [{"position": {"longitude": 1}}]})", "emitters[0].position.longitude", "\"lon\""},
      {R"({"emitters": [{"position": {"lon": 1, "lat": 2, "height": 3, "above_ground": 4}}]})",
       "emitters[0].position", "not both"},
      {withEmitter(R"("rate": 1}, {"name": "a", "position": {"enu": [0, 0, 0]})"), "emitters[1].name",
       "also named"},
      {withEmitter(R"("rate": 1, "rate": 2)"), "emitters[0].rate", "twice"},
      {withEmitter(R"("sped": 1)"), "emitters[0].sped", "Did you mean \"speed\""},
      {withEmitter(R"("rate": -1)"), "emitters[0].rate", "negative"},
      {withEmitter(R"("rate": "5")"), "emitters[0].rate", "not a number"},
      {withEmitter(R"("speed": [9, 5])"), "emitters[0].speed", "backwards"},
      {withEmitter(R"("lifetime": [0, 5])"), "emitters[0].lifetime[0]", "above 0"},
      {withEmitter(R"("start": 9, "stop": 5)"), "emitters[0].stop", "before it starts"},
      {withEmitter(R"("direction": [0, 0, 0])"), "emitters[0].direction", "no length"},
      {withEmitter(R"("color": "red")"), "emitters[0].color", "#ff8c33"},
      {withEmitter(R"("opacity": {"over_life": [[0, 2]]})"), "emitters[0].opacity.over_life[0][1]", "0 to 1"},
      {withEmitter(R"("size": {"over_life": [[1, 2], [0, 1]]})"), "emitters[0].size.over_life[1]",
       "in order"},
      {withEmitter(R"("preset": "eruptoin")"), "emitters[0].preset", "Did you mean \"eruption\""},
      {withEmitter(R"("motion": "analytic", "drag": {"diameter": 1})"), "emitters[0].drag", "no closed form"},
      {withEmitter(R"("drag": {"diameter": 1, "linear": 1})"), "emitters[0].drag", "linear alone"},
      {withEmitter(R"("speed": {"normal": {"mean": 9, "sd": 1, "min": 90}})"), "emitters[0].speed",
       "Next to none"},
      {withEmitter(R"("speed": {"log_normal": {}})"), "emitters[0].speed.log_normal", "lognormal"},
      {withEmitter(R"("size": {"scale": 2})"), "emitters[0].size", "over_life"},
      {withEmitter(R"("restitution": {"normal": {"mean": 1, "sd": 1, "max": 2}})"),
       "emitters[0].restitution.normal.max", "out of range"},
      {withEmitter(R"("on_impact": {"emit": "a"})"), "emitters[0].on_impact.emit", "cycle: a -> a"},
      {withEmitter(R"("revisions": [{"time": 2}, {"time": 1}])"), "emitters[0].revisions[1]",
       "order of time"},
  };
  for (const Case& bad : cases) {
    const Problem problem = problemOf([&] { parse(bad.text); });
    EXPECT_EQ(problem.file, "scene.json") << bad.text;
    EXPECT_EQ(problem.place, bad.place) << bad.text;
    EXPECT_THAT(problem.cause + " " + problem.remedy, HasSubstr(bad.words)) << bad.text;
    EXPECT_NE(problem.remedy, "") << bad.text;
  }
}

TEST(SceneFile, RefusesTextPastItsLimits) {
  EXPECT_THAT(problemOf([] { parse(std::string(1'000'000, '[')); }).cause, HasSubstr("nested"));
  EXPECT_THAT(problemOf([] { parse(std::string(65 << 20, ' ')); }).cause, HasSubstr("64 MiB"));
  const std::string longColor = withEmitter("\"color\": \"#" + std::string(1'000'000, 'f') + '"');
  EXPECT_LT(problemOf([&] { parse(longColor); }).cause.size(), 200);
}

TEST(SceneFile, DamagedTextIsRefusedOrReadsAsAValidScene) {
  std::mt19937 random(1);
  constexpr std::string_view kStray = "[]{},:\"-.0e9/\\ \xff";
  int accepted = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string text(kEveryKey);
    text.replace(random() % text.size(), random() % 4, random() % 2, kStray[random() % kStray.size()]);
    Scene scene;
    if (problemOf([&] { scene = parse(text); }).cause != "accepted") continue;
    ++accepted;
    EXPECT_EQ(parse(formatScene(scene, "site")), scene) << text;
  }
  EXPECT_GT(accepted, 100);
}

TEST(CheckScene, HoldsAStructToTheRulesOfTheFile) {
  const auto placeOf = [](const std::function<void(Scene&)>& spoil) {
    Scene scene = parse(kEveryKey);
    spoil(scene);
    return problemOf([&] { checkScene(scene); }).place;
  };
  const double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_EQ(placeOf([](Scene&) {}), "");
  EXPECT_EQ(placeOf([&](Scene& scene) { scene.gravity = nan; }), "gravity");
  EXPECT_EQ(placeOf([&](Scene& scene) { scene.emitters[1].settings.stop = nan; }), "emitters[1].stop");
  EXPECT_EQ(placeOf([](Scene& scene) { scene.emitters[1].settings.rate = kNever; }), "emitters[1].rate");
  EXPECT_EQ(placeOf([](Scene& scene) { scene.emitters[1].name = ""; }), "emitters[1].name");
  EXPECT_EQ(placeOf([](Scene& scene) { scene.emitters[1].settings.color = {}; }),
            "emitters[1].color.over_life");
  EXPECT_EQ(placeOf([](Scene& scene) { scene.emitters[1].settings.color[0].value.red = 255; }),
            "emitters[1].color");
  EXPECT_EQ(placeOf([](Scene& scene) { scene.emitters[0].bursts[0].count = -1; }),
            "emitters[0].bursts[0].count");
  EXPECT_EQ(placeOf([](Scene& scene) { scene.emitters[0].revisions[1].settings.friction = -1; }),
            "emitters[0].revisions[1].friction");
}

}  // namespace
}  // namespace lapilli
