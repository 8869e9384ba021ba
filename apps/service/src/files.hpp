#pragma once

#include <filesystem>
#include <utility>

#include "http.hpp"

/// Files that outlast a crash. A full disk is a `Refusal` with status 507.
namespace lapilli::service {

namespace fs = std::filesystem;

/// An open file, closed at the end.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  /// Throws if it cannot. `flags` are those of open(2).
  Descriptor(const fs::path& path, int flags);
  Descriptor(Descriptor&& other) noexcept
      : number_(std::exchange(other.number_, -1)), path_(std::move(other.path_)) {}
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  void write(std::string_view bytes) const;
  void sync() const;

 private:
  int number_;
  fs::path path_;
};

/// A new folder in `parent`, removed at the end with whatever is left in it.
class DraftFolder {
 public:
  explicit DraftFolder(const fs::path& parent);
  DraftFolder(const DraftFolder&) = delete;
  DraftFolder& operator=(const DraftFolder&) = delete;
  ~DraftFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

/// Puts a finished file or folder on the disk, and then in `target`'s place.
void moveDurably(const fs::path& draft, const fs::path& target);

/// The target is either as it was or whole. Only one writer at a time may have a target.
void writeDurably(const fs::path& target, std::string_view bytes);

void removeDurably(const fs::path& file);

/// Creates it, and its parents, if need be.
void makeFolder(const fs::path& folder);

[[nodiscard]] std::string readFile(const fs::path& file, std::size_t mostBytes);

/// For a file that is never rewritten in place.
[[nodiscard]] Bytes mapFile(const fs::path& file);

/// Text that differs once the file has changed. Empty if there is none.
[[nodiscard]] std::string stampOf(const fs::path& file);

}  // namespace lapilli::service
