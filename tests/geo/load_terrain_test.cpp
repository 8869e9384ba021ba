#include <cmath>
#include <lapilli/core/placement.hpp>
#include <lapilli/geo/bake_output.hpp>
#include <lapilli/geo/describe.hpp>
#include <lapilli/geo/heightfield_file.hpp>
#include <lapilli/geo/load_terrain.hpp>

#include "geo_files.hpp"

namespace lapilli::test {
namespace {

using testing::HasSubstr;

double slopeAt(double lon, double lat) { return 1000 + 20'000 * (lon - 15) - 10'000 * (lat - 37); }

class LoadTerrain : public WithFolder {
 protected:
  /// About 9 x 11 km of `slopeAt`, in ellipsoidal heights.
  [[nodiscard]] DemSource slope(BakeOptions options = {}) const {
    options.verticalDatum = "ellipsoid";
    return {{writeRaster("slope.tif", 100, {15, 37}, 0.001, SRS_WKT_WGS84_LAT_LONG, slopeAt)}, options};
  }

  [[nodiscard]] HeightfieldSource baked(const DemSource& source) const {
    bakeToFile(Dem(source), source.options, {pathOf("baked.tif")});
    return {pathOf("baked.tif")};
  }

  [[nodiscard]] std::filesystem::path handMade(const Metadata& metadata) const {
    return writeRaster(
        "made.tif", 8, {100, -50}, 10, nullptr, [](double x, double y) { return x + 2 * y; }, metadata);
  }

  static Scene sceneOf(std::vector<TerrainSource> terrain, Position emitter = Enu()) {
    return {
        .file = "scene.json", .terrain = std::move(terrain), .emitters = {{"vent", {.position = emitter}}}};
  }

  static void expectSlope(const Terrain& terrain, double lon, double lat) {
    const Enu point = terrain.frame().toEnu({lon, lat, slopeAt(lon, lat)});
    EXPECT_NEAR(terrain.groundAt({point.east, point.north}).value_or(NAN), point.up, 0.02)
        << lon << " " << lat;
  }
};

TEST_F(LoadTerrain, PutsTheOriginUnderTheFirstEmitterAndStillCoversTheDem) {
  const Terrain terrain = loadTerrain(sceneOf({slope()}, AboveGround{15.04, 37.03, 50}));
  EXPECT_EQ(terrain.frame().origin().lon, 15.04);
  EXPECT_NEAR(terrain.frame().origin().height, slopeAt(15.04, 37.03), 0.01);
  expectSlope(terrain, 14.953, 36.953);
}

TEST_F(LoadTerrain, PutsTheOriginAtTheCentreForAnEmitterInEnu) {
  const Geodetic origin = loadTerrain(sceneOf({slope()})).frame().origin();
  EXPECT_NEAR(origin.lon, 15, 1e-9);
  EXPECT_NEAR(origin.lat, 37, 1e-9);
}

TEST_F(LoadTerrain, PrefersTheScenesOriginThenAHeightfieldsThenALayers) {
  const DemSource coarse = slope({.origin = BakeOrigin{15.01, 37}});
  Scene scene = sceneOf({coarse}, AboveGround{15.04, 37.03});
  EXPECT_EQ(loadTerrain(scene).frame().origin().lon, 15.01);
  scene.terrain = {baked(slope({.origin = BakeOrigin{15.02, 37}, .size = 500, .resolution = 10})), coarse};
  EXPECT_EQ(loadTerrain(scene).frame().origin().lon, 15.02);
  scene.origin = {14.97, 37.02, 5};
  const Terrain terrain = loadTerrain(scene);
  EXPECT_EQ(terrain.frame().origin(), scene.origin);
  expectSlope(terrain, 15.02, 37);
  expectSlope(terrain, 14.98, 36.98);
}

TEST_F(LoadTerrain, KeepsAHeightfieldInPlaceUnderAnotherOrigin) {
  Scene scene = sceneOf({baked(slope())});
  for (const Geodetic origin : {Geodetic{15, 37, -200}, {15.03, 36.99, 0}, {15.9, 37.5, 3000}}) {
    scene.origin = origin;
    const Terrain terrain = loadTerrain(scene);
    expectSlope(terrain, 15.04, 37.04);
    expectSlope(terrain, 14.96, 36.97);
  }
  scene.origin = {37, 15, 0};
  EXPECT_THAT([&] { (void)loadTerrain(scene); }, refusesWith("km from the scene's origin"));
}

TEST_F(LoadTerrain, LeavesAnEmitterOffTheDemForPlacementToReport) {
  const AboveGround far{16, 37};
  const Terrain terrain = loadTerrain(sceneOf({slope()}, far));
  EXPECT_THAT([&] { (void)placeEmitter(far, terrain, "", ""); }, refusesWith("off the terrain"));
}

TEST_F(LoadTerrain, PassesOnEachAssumptionOnce) {
  DemSource fine = slope({.size = 1000, .resolution = 10});
  fine.options.verticalDatum.reset();
  std::vector<std::string> notes;
  (void)loadTerrain(sceneOf({fine, DemSource{fine.paths}}),
                    [&](const std::string& note) { notes.push_back(note); });
  EXPECT_THAT(notes, testing::ElementsAre(HasSubstr("EGM96")));
}

TEST_F(LoadTerrain, NamesTheSceneWhenItsTerrainIsWrong) {
  EXPECT_THAT([&] { (void)loadTerrain(sceneOf({})); }, refusesWith("scene.json: terrain"));
  EXPECT_THAT(
      [&] {
        (void)loadTerrain(sceneOf({slope(), slope({.size = 500, .resolution = 5})}));
      },
      refusesWith("scene.json: terrain: Terrain layer 2"));
}

TEST_F(LoadTerrain, ReadsAHeightfieldThatOthersWrote) {
  const Heightfield heightfield =
      readHeightfield(handMade({{"LAPILLI_FORMAT", "1"}, {"LAPILLI_ORIGIN", "15.0, 37.75, 0"}}));
  EXPECT_EQ(heightfield.origin(), (Geodetic{15, 37.75, 0}));
  EXPECT_NEAR(heightfield.groundAt({112, -43}).value_or(NAN), 112 - 2 * 43, 1e-4);
  EXPECT_FALSE(heightfield.geoidHeight());
}

TEST_F(LoadTerrain, RefusesWhatIsNotAHeightfieldOfFormatOne) {
  EXPECT_THAT([&] { (void)readHeightfield(handMade({})); }, refusesWith("made.tif: It is not a heightfield"));
  EXPECT_THAT(
      [&] {
        (void)readHeightfield(handMade({{"LAPILLI_FORMAT", "2"}}));
      },
      refusesWith("LAPILLI_FORMAT=2"));
  EXPECT_THAT(
      [&] {
        (void)readHeightfield(handMade({{"LAPILLI_FORMAT", "1"}, {"LAPILLI_ORIGIN", "15,137,0"}}));
      },
      refusesWith("LAPILLI_ORIGIN"));
  const std::filesystem::path cut = baked(slope()).path;
  std::filesystem::resize_file(cut, std::filesystem::file_size(cut) / 2);
  EXPECT_THAT([&] { (void)readHeightfield(cut); }, refusesWith("truncated"));
}

TEST_F(LoadTerrain, DescribesBothKindsOfRaster) {
  const DemSource source = slope();
  const DemDescription dem = describeDem(source);
  EXPECT_EQ(rasterKind(source.paths[0]), RasterKind::kDem);
  EXPECT_NEAR(dem.west, 14.95, 1e-9);
  EXPECT_NEAR(dem.north, 37.05, 1e-9);
  EXPECT_NEAR(dem.highest, slopeAt(15.0495, 36.9505), 1e-3);
  EXPECT_EQ(dem.resolution, 89);

  const std::filesystem::path path = baked(source).path;
  const HeightfieldDescription heightfield = describeHeightfield(path);
  EXPECT_EQ(rasterKind(path), RasterKind::kHeightfield);
  EXPECT_NEAR(heightfield.noGroundShare, 0.21, 0.02);
  EXPECT_NEAR(heightfield.summit.height, slopeAt(heightfield.summit.lon, heightfield.summit.lat), 0.02);
  EXPECT_GT(heightfield.summit.height, dem.highest - 80);
}

TEST_F(LoadTerrain, FindsASummitThatIsNoSpikeAndCanHoldAnEmitter) {
  const auto cone = [](double lon, double lat) {
    if (std::hypot(lon - 14.98, lat - 37.02) < 1e-4) return 9000.0;
    return 2000 - 30'000 * std::hypot(lon - 15.01, lat - 36.99);
  };
  const DemSource source{{writeRaster("cone.tif", 101, {15, 37}, 0.001, SRS_WKT_WGS84_LAT_LONG, cone)},
                         {.verticalDatum = "ellipsoid"}};
  const Geodetic summit = findSummit(source);
  EXPECT_NEAR(summit.lon, 15.01, 1e-9);
  EXPECT_NEAR(summit.lat, 36.99, 1e-9);
  EXPECT_NEAR(summit.height, 2000, 1e-3);

  const Geodetic corner = findSummit(slope());
  const AboveGround vent{corner.lon, corner.lat};
  EXPECT_NEAR(placeEmitter(vent, loadTerrain(sceneOf({slope()}, vent)), "", "").up, 0, 1e-3);
}

TEST(Volcano, IsAConeWithACrater) {
  const DemSource source{{LAPILLI_SOURCE_DIR "/data/volcano.tif"}};
  const Bake bake = Dem(source).bake({});
  EXPECT_THAT(bake.notes, testing::IsEmpty());
  EXPECT_GT(bake.heightfield.groundAt({190, 0}).value_or(NAN), 40);
  EXPECT_LT(bake.heightfield.groundAt({2400, 0}).value_or(NAN), -600);
}

}  // namespace
}  // namespace lapilli::test
