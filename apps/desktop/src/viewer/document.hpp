#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "scene/json_text.hpp"

namespace lapilli::desktop {

/// A scene file that is being edited, as its text, so that saving changes only what the user changed.
///
/// The text is always JSON, but may for a while break the rules of a scene. Unsaved work is also kept in a
/// hidden draft beside the file, which outlasts a crash.
class Document {
 public:
  /// Throws unless the text is a scene that can be shown.
  using Check = std::function<void(const std::string& text)>;

  /// `text` is the file's, or that of a new scene if there is no such file.
  Document(std::filesystem::path file, std::string text);

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  [[nodiscard]] const std::string& text() const { return text_; }

  /// Whether closing would lose work.
  [[nodiscard]] bool unsaved() const { return text_ != saved_ || (everOnDisk_ && !disk_); }
  [[nodiscard]] bool onDisk() const { return disk_.has_value(); }

  /// Edits up to the next `endGesture` are undone together.
  void edit(const Json& wanted);
  /// Throws if the draft cannot be written.
  void endGesture();

  [[nodiscard]] bool canUndo() const { return !past_.empty(); }
  [[nodiscard]] bool canRedo() const { return !future_.empty(); }
  void undo() { travel(past_, future_); }
  void redo() { travel(future_, past_); }

  /// Takes up another program's change, unless there is unsaved work. Says whether the file has changed.
  bool watch(const Check& check);

  /// Whether saving would overwrite another program's change.
  [[nodiscard]] bool inConflict() const { return disk_ && disk_ != saved_; }

  /// Why the file as it is now was not taken up. Empty if it was, or was not tried.
  [[nodiscard]] const std::string& diskProblem() const { return diskProblem_; }

  /// Takes up the file in place of unsaved work, which `undo` brings back.
  void reload(const Check& check);

  void save();

  /// Paths in the scene still lead to the same files. Throws if `file` exists.
  void saveAs(const std::filesystem::path& file);

  [[nodiscard]] std::filesystem::path draftFile() const;

  /// Whether an earlier run left unsaved work.
  [[nodiscard]] bool hasDraft() const;
  void writeDraft();
  void restoreDraft();
  void discardDraft();

 private:
  void remember();
  void travel(std::deque<std::string>& from, std::deque<std::string>& to);

  std::filesystem::path file_;
  std::string text_;
  std::string saved_;                ///< As it was last read or written.
  std::optional<std::string> disk_;  ///< As it was last seen.
  bool everOnDisk_ = false;
  std::optional<std::pair<std::filesystem::file_time_type, std::uintmax_t>> stamp_;
  std::string diskProblem_;
  std::string drafted_;  ///< What this run last put in the draft.
  std::deque<std::string> past_;
  std::deque<std::string> future_;
  bool inGesture_ = false;
};

}  // namespace lapilli::desktop
