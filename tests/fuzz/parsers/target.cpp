#include "target.hpp"

#include <filesystem>

#include "fuzzer.hpp"

using namespace lapilli::service;

void tryInput(std::string_view input) {
  std::ignore = listsEtag(input, "\"0123\"");
  for (const std::string& segment : parseTarget(input).segments) {
    require(parseTarget("/" + percentEncoded(segment)).segments == std::vector{segment});
    if (isName(segment))
      require((std::filesystem::path("/data") / segment).lexically_normal().parent_path() == "/data");
  }
}
