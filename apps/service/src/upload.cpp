#include "upload.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "json.hpp"

namespace lapilli::service {
namespace {

/// A file on its way in. It has its own name from the start, because some formats are known by it.
class Upload {
 public:
  Upload(const DataFolder& data, fs::path target) : data_(data), target_(std::move(target)) {}

  void append(std::string_view piece) {
    if (!file_) file_.emplace(draft_.emplace(data_.drafts()).path() / target_.filename(), O_WRONLY | O_CREAT);
    file_->write(piece);
  }

  Response finish(const UploadCheck& check) {
    if (!file_) {
      throw badInput(
          {target_.filename(), "", "The upload is empty.", "Send the file as the body, as curl -T does."});
    }
    file_->sync();
    if (!data_.holds(target_.parent_path())) {
      throw Refusal(403, {.cause = fmt::format("The folder {} leads out of the data folder.",
                                               data_.relative(target_.parent_path()))});
    }
    const fs::path draft = draft_->path() / target_.filename();
    check(draft);
    const bool created = !fs::exists(target_);
    const Json stored{{"path", data_.relative(target_)}, {"bytes", fs::file_size(draft)}};
    moveDurably(draft, target_);
    return jsonResponse(created ? 201 : 200, textOf(stored) + "\n");
  }

 private:
  const DataFolder& data_;
  fs::path target_;
  std::optional<DraftFolder> draft_;
  std::optional<Descriptor> file_;
};

}  // namespace

Pending receiveUpload(const Services& services, const fs::path& target, std::uint64_t mostBytes,
                      UploadCheck check, std::function<void()> stored) {
  const auto upload = std::make_shared<Upload>(services.data, target);
  const auto spool = [&services, upload](std::string_view piece, Reply reply) {
    services.answerOn(services.files, std::move(reply), [upload, piece] {
      if (!piece.empty()) upload->append(piece);
      return Response{.status = 100};
    });
  };
  const auto finish = [upload, check = std::move(check), stored = std::move(stored)] {
    Response response = upload->finish(check);
    stored();
    return response;
  };
  const auto answer = [&services, finish](const std::string&, Reply reply) {
    services.answerOn(services.slow, std::move(reply), finish);
  };
  return {.mostBytes = mostBytes, .spool = spool, .answer = answer};
}

Pending deleteUpload(const Services& services, const fs::path& file,
                     std::function<bool(const Version&)> uses) {
  const auto remove = [&services, file, uses = std::move(uses)](const std::string&) {
    if (!services.data.holds(file) || !fs::is_regular_file(file))
      throw Refusal(404, {.file = file.filename(), .cause = "There is no such upload."});
    for (const VersionPtr& version : services.store.all()) {
      if (!uses(*version)) continue;
      throw Refusal(409, {file.filename(), "", fmt::format("The scene \"{}\" uses it.", version->name),
                          "Replace or delete that first. Its history counts too."});
    }
    removeDurably(file);
    return Response{.status = 204};
  };
  return services.later(services.files, kMaxMessageBytes, remove);
}

}  // namespace lapilli::service
