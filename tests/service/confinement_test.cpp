#include "confinement.hpp"

#include <gtest/gtest.h>
#include <sys/socket.h>

#include <fstream>
#include <thread>

#include "files.hpp"

namespace lapilli::service {
namespace {

TEST(Confinement, TheKernelKeepsAThreadToItsFoldersAndOffTheNetwork) {
  if (!canConfineFiles()) GTEST_SKIP() << "This kernel has no Landlock.";
  const DraftFolder scratch(testing::TempDir());
  const fs::path inside = scratch.path() / "inside";
  const fs::path output = scratch.path() / "output";
  const fs::path outside = scratch.path() / "outside";
  for (const fs::path& folder : {inside, output, outside}) writeDurably(folder / "file", "text");
  fs::create_symlink(outside / "file", inside / "link");

  std::thread([&] {
    confine(std::array{inside}, output);
    EXPECT_TRUE(std::ifstream(inside / "file"));
    EXPECT_TRUE(std::ofstream(output / "new"));
    EXPECT_FALSE(std::ofstream(inside / "file"));
    EXPECT_FALSE(std::ifstream(outside / "file"));
    EXPECT_FALSE(std::ifstream(inside / "link"));
    EXPECT_EQ(socket(AF_INET, SOCK_STREAM, 0), -1);
  }).join();
}

}  // namespace
}  // namespace lapilli::service
