#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace lapilli {

/// A file that appears whole or not at all.
///
/// Its draft takes the target's name on `commit`, and until then an older file of that name stays as it was.
/// The draft has no name, so that even a process killed outright leaves nothing half-written; where the file
/// system cannot do that, it has a hidden one. A target that is a device or a pipe is written in place.
class OutputFile {
 public:
  /// Creates the empty draft at once, so that a target that cannot be written fails before any work is done.
  explicit OutputFile(std::filesystem::path target);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Removes the draft, unless it was committed.
  ~OutputFile();

  [[nodiscard]] const std::filesystem::path& target() const { return target_; }

  /// Where a library or a program should write, instead of `write`. It must be told the format, and write
  /// into this file rather than replace it.
  [[nodiscard]] const std::filesystem::path& path() const { return draft_; }

  /// For a library that insists on creating its file: a hidden name, with the target's extension, at which
  /// there is no file yet. What is made there becomes the draft. Throws if the target is a device or a pipe.
  [[nodiscard]] const std::filesystem::path& vacantPath();

  /// Appends to the draft.
  void write(std::string_view bytes);

  void commit();

  /// The same, for what cannot be made again: it is on the disk before the older file goes, and on return.
  void commitDurably();

 private:
  bool openUnnamed();
  void openHidden();

  std::filesystem::path target_;
  std::filesystem::path destination_;  ///< The target, with its links followed.
  std::filesystem::path draft_;
  std::FILE* stream_ = nullptr;
  int unnamed_ = -1;  ///< The descriptor that keeps a draft with no name alive.
};

/// For a program that is about to die: removes every hidden draft, and blocks any thread that would make or
/// commit one.
void abandonOutputFiles();

}  // namespace lapilli
