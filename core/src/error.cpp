#include <lapilli/core/error.hpp>
#include <utility>

namespace lapilli {
namespace {

std::string describe(const Problem& problem) {
  std::string text;
  if (!problem.file.empty()) text += problem.file + ": ";
  if (!problem.place.empty()) text += problem.place + ": ";
  text += problem.cause;
  if (!problem.remedy.empty()) text += " " + problem.remedy;
  return text;
}

}  // namespace

Error::Error(Kind kind, Problem problem)
    : std::runtime_error(describe(problem)), kind_(kind), problem_(std::move(problem)) {}

Error badInput(Problem problem) { return {Error::Kind::kBadInput, std::move(problem)}; }

Error failure(Problem problem) { return {Error::Kind::kFailure, std::move(problem)}; }

}  // namespace lapilli
