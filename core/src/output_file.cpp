#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <lapilli/core/error.hpp>
#include <lapilli/core/output_file.hpp>
#include <mutex>
#include <random>
#include <set>
#include <utility>

namespace lapilli {
namespace {

namespace fs = std::filesystem;

struct Drafts {
  std::mutex mutex;
  std::set<fs::path> paths;
};

Drafts& drafts() {
  static Drafts all;
  return all;
}

std::error_code lastError() { return {errno, std::generic_category()}; }

Problem cannotWrite(const fs::path& target, std::error_code reason, std::string remedy) {
  return {target.string(), "", fmt::format("The file cannot be written: {}.", reason.message()),
          std::move(remedy)};
}

Error writeFailure(const fs::path& target, std::error_code reason) {
  return failure(cannotWrite(target, reason, "Check the free space there."));
}

fs::path hiddenNameBeside(const fs::path& file) {
  std::random_device random;
  return file.parent_path() / fmt::format(".lapilli-{:08x}{:08x}", random(), random());
}

std::error_code syncToDisk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return lastError();
  const std::error_code error = fsync(descriptor) == 0 ? std::error_code() : lastError();
  close(descriptor);
  return error;
}

/// Gives a file with no name the name `destination`, in place of any file there.
std::error_code name(const fs::path& unnamed, const fs::path& destination) {
  const auto linkAs = [&](const fs::path& path) {
    return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  if (linkAs(destination)) return {};
  // A link cannot replace a file, but a rename can.
  const fs::path hidden = hiddenNameBeside(destination);
  if (!linkAs(hidden)) return lastError();
  std::error_code error;
  fs::rename(hidden, destination, error);
  if (error) unlink(hidden.c_str());
  return error;
}

}  // namespace

OutputFile::OutputFile(fs::path target) : target_(std::move(target)) {
  std::error_code error;
  const fs::file_status status = fs::status(target_, error);
  if (fs::is_directory(status) || !target_.has_filename()) {
    throw badInput({target_.string(), "", "The output is not a file's name.", "Name a file, not a folder."});
  }
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    draft_ = destination_ = fs::absolute(target_);
    return;
  }
  destination_ = fs::weakly_canonical(fs::absolute(target_), error);
  if (error) throw badInput(cannotWrite(target_, error, "Choose another place."));
  if (!openUnnamed()) openHidden();
  // Replacing a private file must not publish it.
  if (fs::exists(status)) fs::permissions(draft_, status.permissions() | fs::perms::owner_write, error);
}

bool OutputFile::openUnnamed() {
#ifdef O_TMPFILE
  // By number, so that the path means the same to a child process.
  std::error_code noProc;
  const fs::path process = fs::canonical("/proc/self", noProc);
  if (!noProc) unnamed_ = open(destination_.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (unnamed_ >= 0) draft_ = process / "fd" / std::to_string(unnamed_);
#endif
  return unnamed_ >= 0;
}

void OutputFile::openHidden() {
  draft_ = hiddenNameBeside(destination_);
  const std::lock_guard lock(drafts().mutex);
  std::FILE* created = std::fopen(draft_.c_str(), "wbx");
  if (created == nullptr) {
    throw badInput(
        cannotWrite(target_, lastError(), "Choose a folder that exists and that you may write to."));
  }
  std::fclose(created);
  drafts().paths.insert(draft_);
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  if (unnamed_ >= 0) close(unnamed_);
  const std::lock_guard lock(drafts().mutex);
  std::error_code ignored;
  if (drafts().paths.erase(draft_) != 0) fs::remove(draft_, ignored);
}

const fs::path& OutputFile::vacantPath() {
  if (draft_ == destination_) {
    throw badInput(
        {target_.string(), "", "This format cannot be written to a device or a pipe.", "Name a file."});
  }
  if (unnamed_ >= 0) close(std::exchange(unnamed_, -1));
  const std::lock_guard lock(drafts().mutex);
  if (drafts().paths.erase(draft_) != 0) fs::remove(draft_);
  draft_ = hiddenNameBeside(destination_) += target_.extension();
  drafts().paths.insert(draft_);
  return draft_;
}

void OutputFile::write(std::string_view bytes) {
  if (stream_ == nullptr) stream_ = std::fopen(draft_.c_str(), "wb");
  if (stream_ == nullptr || std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size() ||
      std::fflush(stream_) != 0) {
    throw writeFailure(target_, lastError());
  }
}

void OutputFile::commit() {
  if (stream_ != nullptr && std::fclose(std::exchange(stream_, nullptr)) != 0) {
    throw writeFailure(target_, lastError());
  }
  if (draft_ == destination_) return;
  const std::lock_guard lock(drafts().mutex);
  std::error_code error;
  if (unnamed_ >= 0) {
    error = name(draft_, destination_);
  } else {
    fs::rename(draft_, destination_, error);
  }
  if (error) throw failure(cannotWrite(target_, error, "Choose another place."));
  drafts().paths.erase(draft_);
}

void OutputFile::commitDurably() {
  if (draft_ == destination_) return commit();
  if (const std::error_code error = syncToDisk(draft_)) throw writeFailure(target_, error);
  commit();
  // Some file systems cannot do this for a folder.
  std::ignore = syncToDisk(destination_.parent_path());
}

void abandonOutputFiles() {
  drafts().mutex.lock();
  std::error_code ignored;
  for (const fs::path& draft : drafts().paths) fs::remove(draft, ignored);
}

}  // namespace lapilli
