#include "viewer/meter.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <lapilli/core/framing.hpp>

#include "viewer/fields.hpp"
#include "viewer/panels.hpp"
#include "viewer/widgets.hpp"

namespace lapilli::desktop {
namespace {

constexpr std::array<const char*, Meter::kPasses> kPassNames{"ground", "particles", "panels", "swap"};
constexpr double kSmoothing = 0.2;

std::int64_t residentBytes() {
  std::int64_t total = 0;
  std::int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

double aliveIn(Workspace& workspace, bool atRest) {
  return atRest ? static_cast<double>(workspace.stage.overlay().alive())
                : std::round(expectedAlive(workspace.stage.scene(), workspace.playback.time));
}

void showFigure(const std::string& label, const std::string& value) {
  const float right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x;
  quietText(label);
  ImGui::SameLine(right - ImGui::CalcTextSize(value.c_str()).x);
  ImGui::TextUnformatted(value.c_str());
}

void showGroup(const char* title) {
  ImGui::Dummy(px(0, 2));
  heading(title);
}

std::string megabytes(std::int64_t bytes) {
  return fmt::format("{:.1f} MB", static_cast<double>(bytes) / 1e6);
}

}  // namespace

void Meter::time(Pass pass, const std::function<void()>& work) {
  const Clock::time_point start = Clock::now();
  work();
  if (exact_) glFinish();
  milliseconds_.at(pass) += kSmoothing * (1000 * secondsSince(start) - milliseconds_.at(pass));
}

void Meter::countFrame() {
  ++count_;
  frames_.push_back(Clock::now());
  while (frames_.size() > 2 && secondsSince(frames_.front()) > 1) frames_.pop_front();
}

double Meter::framesPerSecond() const {
  if (frames_.size() < 2) return 0;
  return static_cast<double>(frames_.size() - 1) /
         std::chrono::duration<double>(frames_.back() - frames_.front()).count();
}

void Meter::show(Workspace& workspace, const std::string& renderer, bool atRest) {
  const Overlay& overlay = workspace.stage.overlay();
  const OverlayStats stats = overlay.stats();
  beginCard("debug", px(kMarginPoints, 2 * kMarginPoints + 34), {}, px(250, 0));
  heading("Engine");
  showFigure("Back end", nameOf(overlay.backend()));
  showFigure("Drawing", nameOf(overlay.drawMode()));
  showFigure("Driver", fitted(renderer.substr(0, renderer.find(" (")), px(170)));
  tooltip(renderer);
  showFigure("Live particles", (atRest ? "" : "≈ ") + withCommas(aliveIn(workspace, atRest)));
  showFigure("Shown", overlay.thinning() == 1   ? "all"
                      : overlay.thinning() == 0 ? "none yet"
                                                : fmt::format("1 in {}", overlay.thinning()));

  showGroup("Frame");
  showFigure("Rate", atRest ? "at rest" : fmt::format("{:.0f} a second", framesPerSecond()));
  for (std::size_t pass = 0; pass < kPasses; ++pass) {
    showFigure(labelOf(kPassNames.at(pass)), fmt::format("{:.1f} ms", milliseconds_.at(pass)));
    if (pass != kParticles) continue;
    for (const OverlayStats::Pass& part : stats.passes)
      showFigure("    " + labelOf(part.name), fmt::format("{:.1f} ms", part.milliseconds));
  }

  showGroup("Resources");
  showFigure("Draw calls", std::to_string(stats.drawCalls));
  showFigure("Bound textures", std::to_string(stats.textures));
  showFigure("GL memory", megabytes(stats.gpuBytes));
  showFigure("Process memory", megabytes(residentBytes()));
  ImGui::End();
}

std::string Meter::report(Workspace& workspace, const std::string& failure, bool atRest) {
  reported_ = Clock::now();
  const Overlay& overlay = workspace.stage.overlay();
  const OverlayStats stats = overlay.stats();
  Json line{{"time", workspace.playback.time},
            {"at_rest", atRest},
            {"alive", aliveIn(workspace, atRest)},
            {"thinning", overlay.thinning()},
            {"backend", nameOf(overlay.backend())},
            {"draw", nameOf(overlay.drawMode())},
            {"frames", count_},
            {"fps", framesPerSecond()},
            {"draw_calls", stats.drawCalls},
            {"textures", stats.textures},
            {"gl_bytes", stats.gpuBytes},
            {"process_bytes", residentBytes()},
            {"problem", !failure.empty()             ? failure
                        : !workspace.problem.empty() ? workspace.problem
                                                     : workspace.document.diskProblem()},
            {"conflict", workspace.document.inConflict()}};
  for (std::size_t pass = 0; pass < kPasses; ++pass)
    line["milliseconds"][kPassNames.at(pass)] = milliseconds_.at(pass);
  for (const OverlayStats::Pass& pass : stats.passes)
    line["particle_milliseconds"][std::string(pass.name)] = pass.milliseconds;
  return line.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace lapilli::desktop
