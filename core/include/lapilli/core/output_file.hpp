#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace lapilli {

/// A file that appears whole or not at all.
///
/// It is written under a hidden name beside the target, and takes the target's name on `commit`. Until then
/// an older file of that name stays as it was. A target that is a device or a pipe is written in place.
class OutputFile {
 public:
  /// Creates the empty draft at once, so that a target that cannot be written fails before any work is done.
  explicit OutputFile(std::filesystem::path target);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Removes the draft, unless it was committed.
  ~OutputFile();

  [[nodiscard]] const std::filesystem::path& target() const { return target_; }

  /// Where a library or a program should write, instead of `write`. Absolute, with the target's extension.
  [[nodiscard]] const std::filesystem::path& path() const { return draft_; }

  /// Appends to the draft.
  void write(std::string_view bytes);

  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path destination_;  ///< The target, with its links followed.
  std::filesystem::path draft_;
  std::FILE* stream_ = nullptr;
};

/// For a program that is about to die: removes every draft, and blocks any thread that would make or commit
/// one.
void abandonOutputFiles();

}  // namespace lapilli
