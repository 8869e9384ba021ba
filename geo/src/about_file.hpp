#pragma once

#include <lapilli/core/error.hpp>

namespace lapilli::geo {

/// Runs `work`, and gives any error of its that names no file this file, and this place if it has none.
auto aboutFile(const std::string& file, const auto& work, const std::string& place = "") {
  try {
    return work();
  } catch (const Error& error) {
    if (!error.problem().file.empty()) throw;
    Problem problem = error.problem();
    problem.file = file;
    if (problem.place.empty()) problem.place = place;
    throw Error(error.kind(), problem);
  }
}

}  // namespace lapilli::geo
