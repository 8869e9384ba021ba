#include <fstream>
#include <lapilli/geo/sites.hpp>

#include "geo_files.hpp"

namespace lapilli::test {
namespace {

class Sites : public WithFolder {
 protected:
  [[nodiscard]] std::vector<Site> read(const std::string& text) const {
    std::ofstream(pathOf("sites.csv"), std::ios::binary) << text;
    return readSites(pathOf("sites.csv"));
  }
};

TEST_F(Sites, ARowIsCommentedOutUnlessItsHashMarksANumber) {
  const std::vector<Site> sites = read("name,lon,lat\n#old,1,2\n# 3 pits,1,2\n#12 north,3,4\n");
  ASSERT_EQ(sites.size(), 1);
  EXPECT_EQ(sites[0].name, "#12 north");
}

TEST_F(Sites, ReadTheSameHoweverASpreadsheetSavesThem) {
  for (const char* text : {
           "name,lon,lat,size\nMt Hood,-121.695,45.374,2500",
           "\uFEFF\"Name\",\"Longitude\",\"Latitude\",\"Size (m)\"\r\n\"Mt "
           "Hood\",-121.695,45.374,\"2,500\"\r\n,,,\r\n",
           "sep=;\nlat;lon;name;size\n45,374;-121,695;Mt Hood;2.500,0\n",
           "Sites for May\n\nid\tname\tx\ty\tsize\n7\t Mt Hood \t\u2212121.695\t45.374\t2\u00A0500 m\n",
           "name, lon, lat, size, notes\r# checked\rMt Hood, 121.695\u00B0 W, 45.374 N, 2.5E+03, \"a, "
           "\"\"b\"\"\nc\"\r",
       }) {
    SCOPED_TRACE(text);
    const std::vector<Site> sites = read(text);
    ASSERT_EQ(sites.size(), 1);
    EXPECT_FALSE(sites[0].problem);
    EXPECT_EQ(sites[0].name, "Mt Hood");
    EXPECT_EQ(sites[0].lon, -121.695);
    EXPECT_EQ(sites[0].lat, 45.374);
    EXPECT_EQ(sites[0].size, 2500);
    EXPECT_FALSE(sites[0].resolution);
  }
}

TEST_F(Sites, MarkEachDoubtfulRow) {
  const std::vector<Site> sites =
      read("name,lon,lat\na,15,5,37,7\nb,nan,37\nc,15\nd,-15 W,37\n\xC4tna,15,37\n5\" vent,15,37\n");
  ASSERT_EQ(sites.size(), 6);
  for (int row = 0; row < 5; ++row)
    EXPECT_EQ(sites[row].problem.value_or(Problem()).place, "line " + std::to_string(row + 2));
  EXPECT_FALSE(sites[5].problem);
}

TEST_F(Sites, RefuseAFileThatIsDoubtfulAsAWhole) {
  EXPECT_THAT([&] { (void)read("name,lon,lat,size (km)\na,15,37,2\n"); }, refusesWith("metres"));
  EXPECT_THAT([&] { (void)read("name,lon,lat,lat\na,15,37,38\n"); }, refusesWith("repeated"));
  EXPECT_THAT([&] { (void)read("name,lon,lat\n\"a,15,37\nb,15,37\n"); }, refusesWith("line 2: A quote"));
  EXPECT_THAT([&] { (void)read("name,lon,lat\n"); }, refusesWith("no sites"));
  EXPECT_THAT([&] { (void)read({"\xFF\xFEn\0a\0", 6}); }, refusesWith("UTF-16"));
}

}  // namespace
}  // namespace lapilli::test
