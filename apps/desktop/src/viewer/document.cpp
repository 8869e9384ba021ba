#include "viewer/document.hpp"

#include <lapilli/core/error.hpp>
#include <lapilli/core/output_file.hpp>
#include <lapilli/core/scene_path.hpp>

#include "scene/scene_json.hpp"
#include "viewer/fields.hpp"
#include "viewer/json_edit.hpp"

namespace lapilli::desktop {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kUndoBytes = std::size_t{64} << 20;

/// It is as private as `original`, if there is such a file.
void writeWhole(const fs::path& file, std::string_view text, const fs::path& original) {
  OutputFile output(file);
  std::error_code ignored;
  if (const fs::file_status status = fs::status(original, ignored); fs::is_regular_file(status))
    fs::permissions(output.path(), status.permissions() | fs::perms::owner_write, ignored);
  output.write(text);
  output.commitDurably();
}

bool isThere(const fs::path& file) {
  std::error_code unreadable;
  return fs::exists(file, unreadable);
}

}  // namespace

Document::Document(fs::path file, std::string text)
    : file_(std::move(file)), text_(std::move(text)), saved_(text_), everOnDisk_(isThere(file_)) {
  if (everOnDisk_) disk_ = text_;
}

void Document::remember() {
  past_.push_back(text_);
  while (past_.size() > 1 && past_.size() * text_.size() > kUndoBytes) past_.pop_front();
  future_.clear();
}

void Document::edit(const Json& wanted) {
  std::string text = editedJson(text_, wanted, sceneKeyOrder());
  if (text == text_) return;
  if (!std::exchange(inGesture_, true)) remember();
  text_ = std::move(text);
}

void Document::endGesture() {
  inGesture_ = false;
  if (unsaved() && text_ != drafted_) writeDraft();
  if (!unsaved() && !drafted_.empty()) discardDraft();
}

void Document::travel(std::deque<std::string>& from, std::deque<std::string>& to) {
  if (from.empty()) return;
  to.push_back(std::exchange(text_, std::move(from.back())));
  from.pop_back();
  inGesture_ = false;
}

bool Document::watch(const Check& check) {
  std::error_code missing;
  const std::pair stamp(fs::last_write_time(file_, missing), fs::file_size(file_, missing));
  if (std::exchange(stamp_, stamp) == stamp) return false;
  const bool edited = text_ != saved_;
  diskProblem_.clear();
  try {
    disk_ = readJsonText(file_);
  } catch (const Error& error) {
    disk_.reset();
    if (everOnDisk_) diskProblem_ = error.what();
    return true;
  }
  everOnDisk_ = true;
  if (inConflict() && (!edited || disk_ == text_)) reload(check);
  return true;
}

void Document::reload(const Check& check) {
  if (!disk_) return;
  try {
    check(*disk_);
  } catch (const std::exception& error) {
    diskProblem_ = error.what();
    return;
  }
  if (text_ != *disk_) remember();
  text_ = saved_ = *disk_;
  inGesture_ = false;
  diskProblem_.clear();
}

void Document::save() {
  writeWhole(file_, text_, file_);
  disk_ = saved_ = text_;
  everOnDisk_ = true;
  diskProblem_.clear();
  discardDraft();
}

void Document::saveAs(const fs::path& file) {
  if (isThere(file)) throw badInput({file.string(), "", "The file exists.", "Choose another name."});
  Json json = parseJson(text_, file_.string());
  const auto folderOf = [](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path).parent_path());
  };
  forEachPath(sceneField(), json, [&](Json& path) {
    const fs::path written = path.get<std::string>();
    if (written.is_relative() && folderOf(file) != folderOf(file_))
      path = pathFromScene(file, file_.parent_path() / written).string();
  });
  Document moved(file, editedJson(text_, json, sceneKeyOrder()));
  moved.save();
  discardDraft();
  *this = std::move(moved);
}

fs::path Document::draftFile() const {
  return file_.parent_path() / ("." + file_.filename().string() + ".unsaved");
}

void Document::writeDraft() {
  writeWhole(draftFile(), drafted_ = text_, file_);
  if (!disk_ || !stamp_) return;
  // It has the file's time only if it was made from the file as that is. If this fails, saving asks.
  std::error_code ignored;
  fs::last_write_time(draftFile(), stamp_->first - std::chrono::minutes(inConflict() ? 1 : 0), ignored);
}

bool Document::hasDraft() const { return isThere(draftFile()); }

void Document::restoreDraft() {
  std::string draft = readJsonText(draftFile());
  std::ignore = parseJson(draft, draftFile().string());
  remember();
  // The draft knows nothing of another program's change to the file, so saving it must ask first.
  if (disk_ && fs::last_write_time(file_) != fs::last_write_time(draftFile())) saved_.clear();
  text_ = drafted_ = std::move(draft);
}

void Document::discardDraft() {
  std::error_code missing;
  fs::remove(draftFile(), missing);
  drafted_.clear();
}

}  // namespace lapilli::desktop
