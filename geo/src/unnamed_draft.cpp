#include "unnamed_draft.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <lapilli/core/error.hpp>

namespace lapilli::geo {
namespace {

namespace fs = std::filesystem;

Error cannotWrite(const fs::path& target) {
  return failure(
      {.file = target.string(),
       .cause = fmt::format("The file cannot be written: {}.", std::generic_category().message(errno)),
       .remedy = "Check the free space there."});
}

}  // namespace

UnnamedDraft::UnnamedDraft(fs::path target) : target_(std::move(target)) {
#ifdef O_TMPFILE
  std::error_code error;
  const fs::file_status status = fs::status(target_, error);
  if ((!fs::exists(status) || fs::is_regular_file(status)) && target_.has_filename() &&
      fs::exists("/proc/self/fd", error)) {
    const fs::path folder = fs::weakly_canonical(fs::absolute(target_), error).parent_path();
    descriptor_ = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  }
#endif
  draft_ = descriptor_ >= 0 ? fs::path(fmt::format("/proc/self/fd/{}", descriptor_))
                            : named_.emplace(target_).path();
}

UnnamedDraft::~UnnamedDraft() {
  if (descriptor_ >= 0) close(descriptor_);
}

void UnnamedDraft::write(std::string_view bytes) {
  std::ofstream stream(draft_, std::ios::binary);
  stream.write(bytes.data(), std::ssize(bytes));
  stream.close();
  if (!stream) throw cannotWrite(target_);
}

void UnnamedDraft::commit() {
  const auto link = [&](const fs::path& name) {
    return linkat(AT_FDCWD, draft_.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  if (!named_) {
    if (link(target_)) return;
    // A link cannot replace a file, so the finished draft takes a name first.
    const fs::path& name = named_.emplace(target_).path();
    fs::permissions(draft_, fs::status(name).permissions());
    fs::remove(name);
    if (!link(name)) throw cannotWrite(target_);
  }
  named_->commit();
}

}  // namespace lapilli::geo
