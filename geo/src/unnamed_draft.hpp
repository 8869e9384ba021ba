#pragma once

#include <lapilli/core/output_file.hpp>
#include <optional>

namespace lapilli::geo {

/// An `OutputFile` whose draft has no name while it is written, where the file system allows that. Even a
/// process that is killed outright, as batch schedulers do, then leaves nothing half-written.
class UnnamedDraft {
 public:
  explicit UnnamedDraft(std::filesystem::path target);
  UnnamedDraft(const UnnamedDraft&) = delete;
  UnnamedDraft& operator=(const UnnamedDraft&) = delete;
  ~UnnamedDraft();

  [[nodiscard]] const std::filesystem::path& target() const { return target_; }

  /// Where to write, within this process.
  [[nodiscard]] const std::filesystem::path& path() const { return draft_; }

  /// Sets the whole contents.
  void write(std::string_view bytes);

  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path draft_;
  std::optional<OutputFile> named_;
  int descriptor_ = -1;
};

}  // namespace lapilli::geo
