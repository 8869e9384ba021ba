#include "viewer/widgets.hpp"

#include <fmt/format.h>

namespace lapilli::desktop {

void drawIcon(Icon icon, ImVec2 centre, ImU32 color) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const float unit = px(100) / 100;
  const auto at = [&](float x, float y) { return centre + ImVec2(x * unit, y * unit); };
  const auto stroke = [&](std::initializer_list<ImVec2> points) {
    for (const ImVec2 point : points) list.PathLineTo(at(point.x, point.y));
#if IMGUI_VERSION_NUM >= 19280
    list.PathStroke(color, 1.5F * unit);
#else
    list.PathStroke(color, 0, 1.5F * unit);
#endif
  };
  switch (icon) {
    case Icon::kPlay:
      return list.AddTriangleFilled(at(-4, -7), at(7, 0), at(-4, 7), color);
    case Icon::kPause:
      list.AddRectFilled(at(-5, -6), at(-1, 6), color, unit);
      return list.AddRectFilled(at(2, -6), at(6, 6), color, unit);
    case Icon::kOpen:
      return stroke({{-4, -2}, {0, 2}, {4, -2}});
    case Icon::kShut:
      return stroke({{-2, -4}, {2, 0}, {-2, 4}});
    case Icon::kMore:
      for (const float y : {-4.F, 0.F, 4.F}) list.AddCircleFilled(at(0, y), 1.2F * unit, color, 8);
      return;
    case Icon::kRemove:
      stroke({{-4, -4}, {4, 4}});
      return stroke({{-4, 4}, {4, -4}});
    case Icon::kCopy:
      stroke({{-5, -2}, {2, -2}, {2, 5}, {-5, 5}, {-5, -2.5F}});
      return stroke({{-2, -5}, {5, -5}, {5, 2}});
    case Icon::kUndo:
    case Icon::kRedo: {
      const float way = icon == Icon::kUndo ? 1 : -1;
      stroke({{-2 * way, -6}, {-6 * way, -2}, {-2 * way, 2}});
      return stroke({{-6 * way, -2}, {2 * way, -2}, {5 * way, -1}, {6 * way, 2}, {5 * way, 5}, {2 * way, 6}});
    }
  }
}

bool iconButton(Icon icon, const char* tip, bool enabled, float width) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size(width > 0 ? width : ImGui::GetFrameHeight(), ImGui::GetFrameHeight());
  ImGui::PushID(static_cast<int>(icon));
  const bool clicked = ImGui::InvisibleButton("icon", size) && enabled;
  ImGui::PopID();
  const bool hot = enabled && ImGui::IsItemHovered();
  if (hot)
    ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + size, ink::kHover,
                                              ImGui::GetStyle().FrameRounding);
  const bool prominent = hot || icon == Icon::kPlay || icon == Icon::kPause;
  drawIcon(icon, corner + ImVec2(size.x / 2, size.y / 2),
           !enabled    ? ink::kHover
           : prominent ? ink::kText
                       : ink::kQuiet);
  tooltip(tip);
  return clicked;
}

bool accentButton(const char* label, bool accented) {
  if (!accented) return ImGui::Button(label);
  ImGui::PushStyleColor(ImGuiCol_Button, ink::kAccent);
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered, IM_COL32(255, 170, 110, 255));
  ImGui::PushStyleColor(ImGuiCol_Text, ink::kPanel);
  const bool clicked = ImGui::Button(label);
  ImGui::PopStyleColor(3);
  return clicked;
}

bool beginChoice(const char* id, const std::string& text, float width) {
  const float height = ImGui::GetFrameHeight();
  drawIcon(Icon::kOpen, ImGui::GetCursorScreenPos() + ImVec2(width - height / 2, height / 2), ink::kQuiet);
  ImGui::SetNextItemWidth(width);
  return ImGui::BeginCombo(id, text.c_str(), ImGuiComboFlags_NoArrowButton | ImGuiComboFlags_HeightLarge);
}

bool option(const std::string& label, bool selected) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float padding = px(3);
  ImGui::PushID(label.c_str());
  const bool clicked = ImGui::Selectable("##option", selected, 0, {0, ImGui::GetFontSize() + 2 * padding});
  ImGui::PopID();
  // As an item, so that a popup grows to hold it.
  ImGui::SetCursorScreenPos(corner + ImVec2(0, padding));
  ImGui::TextUnformatted(label.c_str());
  ImGui::SameLine();
  ImGui::Dummy({1, ImGui::GetFontSize() + padding});
  return clicked;
}

void quietText(const std::string& text) { ImGui::TextDisabled("%s", text.c_str()); }

void tooltip(const std::string& text) {
  if (text.empty() || !ImGui::IsItemHovered() || ImGui::IsAnyMouseDown()) return;
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(px(300));
  ImGui::TextColored(ImColor(ink::kText), "%s", text.c_str());
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

void beginCard(const char* id, ImVec2 place, ImVec2 pivot, ImVec2 size, ImGuiWindowFlags flags) {
  ImGui::SetNextWindowPos(place, ImGuiCond_Always, pivot);
  ImGui::SetNextWindowSize(size);
  ImGui::Begin(id, nullptr,
               flags | ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoScrollWithMouse);
}

std::string fitted(std::string text, float width) {
  if (ImGui::CalcTextSize(text.c_str()).x <= width) return text;
  const auto continuesLetter = [](char byte) { return (byte & 0xC0) == 0x80; };
  while (!text.empty() && ImGui::CalcTextSize((text + "…").c_str()).x > width) {
    while (text.size() > 1 && continuesLetter(text.back())) text.pop_back();
    text.pop_back();
  }
  return text + "…";
}

std::string withCommas(double count) {
  std::string digits = fmt::format("{:.0f}", count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(digits.begin() + at, ',');
  return digits;
}

}  // namespace lapilli::desktop
