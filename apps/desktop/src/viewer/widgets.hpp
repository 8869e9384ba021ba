#pragma once

#include "viewer/theme.hpp"

/// Small controls in the viewer's style.
namespace lapilli::desktop {

inline ImVec2 operator+(ImVec2 a, ImVec2 b) { return {a.x + b.x, a.y + b.y}; }
inline ImVec2 operator-(ImVec2 a, ImVec2 b) { return {a.x - b.x, a.y - b.y}; }

enum class Icon { kPlay, kPause, kOpen, kShut, kMore, kRemove, kCopy, kUndo, kRedo };

void drawIcon(Icon icon, ImVec2 centre, ImU32 color);

/// With no frame until the pointer is on it. It is a row high, and square unless it has a `width`.
bool iconButton(Icon icon, const char* tip, bool enabled = true, float width = 0);

/// The one that the user most likely wants.
bool accentButton(const char* label, bool accented = true);

/// A box with `text` that opens a list. If it returns true, call `ImGui::EndCombo`.
bool beginChoice(const char* id, const std::string& text, float width);

/// The row of a list, whose label is only ever text.
bool option(const std::string& label, bool selected = false);

void quietText(const std::string& text);

/// For the last item.
void tooltip(const std::string& text);

/// A fixed window over the picture, whose `pivot` is at `place`. A `size` of 0 fits. Call `ImGui::End`.
void beginCard(const char* id, ImVec2 place, ImVec2 pivot, ImVec2 size, ImGuiWindowFlags flags = 0);

/// Cut short with an ellipsis, if it is wider.
[[nodiscard]] std::string fitted(std::string text, float width);

/// 1234567 is "1,234,567".
[[nodiscard]] std::string withCommas(double count);

}  // namespace lapilli::desktop
