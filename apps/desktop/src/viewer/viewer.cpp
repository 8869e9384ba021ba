#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <glm/common.hpp>
#include <lapilli/core/camera.hpp>
#include <lapilli/core/error.hpp>
#include <lapilli/desktop/viewer.hpp>

#include "viewer/dialog.hpp"
#include "viewer/gui.hpp"
#include "viewer/meter.hpp"
#include "viewer/panel_cache.hpp"
#include "viewer/panels.hpp"
#include "viewer/widgets.hpp"

namespace lapilli::desktop {
namespace {

namespace fs = std::filesystem;

constexpr double kWatchSeconds = 0.25;

/// A window of `wanted` pixels, or else a comfortable one for the monitor.
void setFirstSize(const Window& window, const std::optional<std::array<int, 2>>& wanted) {
  const glm::ivec2 least(px(kSidePanelPoints + 440), px(400));
  glm::ivec2 size(px(1440), px(900));
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
    glm::ivec2 room{};
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &room.x, &room.y);
    size = glm::min(size, room * 9 / 10);
  }
  size = glm::max(wanted ? glm::ivec2((*wanted)[0], (*wanted)[1]) : size, least);
  glfwSetWindowSizeLimits(window.handle(), least.x, least.y, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwSetWindowSize(window.handle(), size.x, size.y);
}

/// For a driver that does not wait for the monitor. It is a little short, so as not to hinder one that does.
double shortestFrameSeconds() {
  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
  return 0.9 / std::max(mode != nullptr ? mode->refreshRate : 0, 60);
}

ImVec2 pictureSize() {
  const ImVec2 window = ImGui::GetIO().DisplaySize;
  return {std::max(window.x - px(kSidePanelPoints), 1.F), std::max(window.y, 1.F)};
}

class Viewer {
 public:
  explicit Viewer(const ViewerOptions& options)
      : options_(options), window_(Window::Kind::kOrdinary, "Lapilli", {800, 600}), gui_(window_) {
    setFirstSize(window_, options.size);
    if (options.file) {
      open(*options.file);
      Playback& playback = workspace_->playback;
      playback.time = options.time.value_or(playback.time);
      playback.playing = !options.paused;
      playback.fit(workspace_->stage.scene());
    }
    glfwSwapInterval(1);
    glfwShowWindow(window_.handle());
  }

  void run(const std::stop_token& stop) {
    const double shortest = shortestFrameSeconds();
    while (!closed_ && !stop.stop_requested()) {
      const double wait = needsFrame() ? shortest - secondsSince(lastFrame_) : kWatchSeconds;
      wait > 0 ? glfwWaitEventsTimeout(wait) : glfwPollEvents();
      watch();
      if (!needsFrame() || secondsSince(lastFrame_) < shortest) continue;
      drawFrame();
      if (workspace_ && options_.report && (meter_.reportIsDue() || !needsFrame()))
        options_.report(meter_.report(*workspace_, failure_, !needsFrame()));
    }
    if (closed_ || !workspace_ || !workspace_->document.unsaved()) return;
    workspace_->document.writeDraft();
    options_.notes(fmt::format("The unsaved work is in {}, and is offered when the scene is next opened.",
                               workspace_->document.draftFile().string()));
  }

 private:
  [[nodiscard]] bool needsFrame() {
    if (glfwGetWindowAttrib(window_.handle(), GLFW_ICONIFIED) == GLFW_TRUE) return false;
    if (gui_.needsFrame() || opening_) return true;
    if (!workspace_ || !drawable_) return false;
    return workspace_->playback.playing || workspace_->stage.isRefining();
  }

  /// What the user asked for may fail, and that must not end the program.
  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& error) {
      if (std::exchange(failure_, error.what()) != error.what()) gui_.requestFrames();
    }
  }

  void watch() {
    if (glfwWindowShouldClose(window_.handle()) == GLFW_TRUE) {
      glfwSetWindowShouldClose(window_.handle(), GLFW_FALSE);
      glfwRestoreWindow(window_.handle());
      close();
    }
    if (!workspace_ || dialog_ || secondsSince(lastWatch_) < kWatchSeconds) return;
    lastWatch_ = Clock::now();
    if (workspace_->watchFile()) gui_.requestFrames();
  }

  void open(const fs::path& file) {
    glm::ivec2 size{};
    glfwGetWindowSize(window_.handle(), &size.x, &size.y);
    auto opened = std::make_unique<Workspace>(
        file, options_, (static_cast<float>(size.x) - px(kSidePanelPoints)) / static_cast<float>(size.y));
    if (workspace_ && workspace_->document.unsaved()) workspace_->document.discardDraft();
    workspace_ = std::move(opened);
    failure_.clear();
    if (!workspace_->document.hasDraft()) return;
    const auto restore = [this](const std::string&) {
      workspace_->document.restoreDraft();
      workspace_->showDocument();
    };
    ask({"Restore unsaved work?",
         "The last time that this scene was open, it had changes that were not saved.",
         {{"Restore", restore},
          {"Discard", [this](const std::string&) { workspace_->document.discardDraft(); }}}});
  }

  void ask(Dialog dialog) {
    dialog_ = std::move(dialog);
    gui_.requestFrames();
  }

  void close() {
    leave([this] {
      if (workspace_ && workspace_->document.unsaved()) workspace_->document.discardDraft();
      closed_ = true;
    });
  }

  /// Does `then` once no work would be lost that the user has not given up.
  void leave(const std::function<void()>& then) {
    if (!workspace_ || !workspace_->document.unsaved()) return then();
    ask({"Save your changes?",
         fmt::format("{} has changes that are not saved.", workspace_->document.file().filename().string()),
         {{"Save", [this, then](const std::string&) { save(then); }},
          {"Discard", [then](const std::string&) { then(); }},
          {"Cancel", nullptr}}});
  }

  void checkSavable() const {
    if (workspace_->problem.empty()) return;
    throw badInput({.cause = "Only a scene that runs is saved. " + workspace_->problem});
  }

  void save(const std::function<void()>& then) {
    // The file may have changed since it was last watched.
    workspace_->watchFile();
    checkSavable();
    const auto write = [this, then](const std::string&) {
      workspace_->document.save();
      failure_.clear();
      then();
    };
    if (!workspace_->document.inConflict()) return write("");
    ask({"The file has changed",
         "Another program has written it since it was loaded. Overwriting loses what that wrote.",
         {{"Save as…", [this, then](const std::string&) { saveAs(then); }},
          {"Overwrite", write},
          {"Cancel", nullptr}}});
  }

  void saveAs(const std::function<void()>& then) {
    checkSavable();
    const auto write = [this, then](const std::string& name) {
      workspace_->document.saveAs(name);
      workspace_->showDocument();
      failure_.clear();
      then();
    };
    ask({"Save as",
         "Name a new file. The scene's paths will still lead to its terrain.",
         {{"Save", write}, {"Cancel", nullptr}},
         fs::absolute(workspace_->document.file()).string()});
  }

  void obey(Request request) {
    Workspace& workspace = *workspace_;
    if (request == Request::kSave || pressed(Shortcut::kSave)) save([] {});
    if (request == Request::kSaveAs || pressed(Shortcut::kSaveAs)) saveAs([] {});
    if (pressed(Shortcut::kUndo)) workspace.document.undo();
    if (pressed(Shortcut::kRedo)) workspace.document.redo();
    if (pressed(Shortcut::kUndo) || pressed(Shortcut::kRedo)) workspace.showDocument();
    if (pressed(Shortcut::kDelete)) removeSelectedEmitter(workspace);
    if (pressed(Shortcut::kFrame)) workspace.frameParticles();
    if (pressed(Shortcut::kRewind)) workspace.playback.time = 0;
    workspace.playback.playing ^= pressed(Shortcut::kPlay);
    debug_ ^= pressed(Shortcut::kDebug);
    if (!ImGui::IsAnyItemActive()) workspace.document.endGesture();
  }

  void showNotice(const std::string& title, const std::string& detail) {
    const ImVec2 window = ImGui::GetIO().DisplaySize;
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, px(24, 20));
    beginCard("notice", {window.x / 2, window.y / 2}, {0.5, 0.5}, px(440, failure_.empty() ? 100 : 0));
    ImGui::PopStyleVar();
    ImGui::PushTextWrapPos();
    heading(title);
    quietText(detail);
    if (!opening_ && !failure_.empty()) ImGui::TextColored(ImColor(ink::kTrouble), "%s", failure_.c_str());
    ImGui::PopTextWrapPos();
    ImGui::End();
  }

  void showWorkspace(double seconds) {
    Workspace& workspace = *workspace_;
    const ImGuiIO& io = ImGui::GetIO();
    const ImVec2 picture = pictureSize();
    const double before = workspace.playback.time;
    const bool held = showViewport(workspace, picture);
    showToolbar(workspace, debug_);
    showTimeline(workspace, picture);
    const Request request = showSidePanel(workspace, picture);
    if (!dialog_) attempt([&] { obey(request); });
    showBanner(workspace, picture, failure_);

    workspace.playback.advance(seconds);
    Stage& stage = workspace.stage;
    const HostFrame frame =
        frameOf(workspace.orbit.camera(stage.terrain()), stage.terrain().frame(),
                workspace.playback.timeToDraw(), static_cast<int>(picture.x * io.DisplayFramebufferScale.x),
                static_cast<int>(picture.y * io.DisplayFramebufferScale.y));
    drawable_ = false;
    attempt([&] {
      meter_.time(Meter::kGround, [&] { stage.prepareGround(frame, held); });
      meter_.time(Meter::kParticles, [&] {
        const bool still = workspace.playback.time == before && !ImGui::IsAnyItemActive();
        if (still && isFillingIn(stage.overlay())) fillIn(stage.overlay(), frame.time);
        stage.draw(frame, window_.capabilities());
      });
      drawable_ = true;
    });
    if (debug_) meter_.show(workspace, window_.capabilities().renderer, !needsFrame());
  }

  void drawFrame() {
    const double seconds = secondsSince(std::exchange(lastFrame_, Clock::now()));
    // The notice that it is opening has been on show since the last frame.
    if (const std::optional<fs::path> file = std::exchange(opening_, {})) attempt([&] { open(*file); });
    gui_.beginFrame();
    meter_.setExact(debug_);
    if (workspace_) showWorkspace(seconds);
    if (const auto dropped = gui_.takeDropped(); !dropped.empty() && !dialog_)
      leave([this, file = dropped.front()] { opening_ = file; });
    if (pressed(Shortcut::kQuit)) close();
    attempt([&] { showDialog(dialog_); });
    if (opening_) {
      showNotice("Opening…", opening_->filename().string());
    } else if (!workspace_) {
      showNotice("Drop a DEM or a scene here", "A DEM starts a new scene, with an eruption at its summit.");
    }
    ImGui::Render();
    const float pictureEdge = workspace_ && drawable_ ? pictureSize().x : 0;
    meter_.time(Meter::kPanels, [&] { panels_.draw(*ImGui::GetDrawData(), pictureEdge); });
    meter_.time(Meter::kPresent, [&] { glfwSwapBuffers(window_.handle()); });
    meter_.countFrame();
    showTitle();
  }

  void showTitle() {
    const Document* document = workspace_ ? &workspace_->document : nullptr;
    const std::string title = document == nullptr
                                  ? "Lapilli"
                                  : fmt::format("{}{} - Lapilli", document->file().filename().string(),
                                                document->unsaved() || !document->onDisk() ? "*" : "");
    if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_.handle(), title.c_str());
  }

  const ViewerOptions& options_;
  Window window_;
  Gui gui_;
  PanelCache panels_{window_.capabilities()};
  std::unique_ptr<Workspace> workspace_;
  std::optional<fs::path> opening_;
  std::optional<Dialog> dialog_;
  std::string failure_;
  std::string title_;
  Meter meter_;
  Clock::time_point lastFrame_ = Clock::now();
  Clock::time_point lastWatch_;
  bool debug_ = false;
  bool drawable_ = true;  ///< A picture that fails is not tried again until the user does something.
  bool closed_ = false;
};

}  // namespace

void runViewer(const ViewerOptions& options, const std::stop_token& stop) { Viewer(options).run(stop); }

}  // namespace lapilli::desktop
