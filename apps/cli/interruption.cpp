#include "interruption.hpp"

#include <sys/wait.h>

#include <csignal>
#include <lapilli/core/output_file.hpp>
#include <mutex>
#include <thread>
#include <utility>

namespace lapilli::cli {
namespace {

std::mutex childMutex;
pid_t writingChild = 0;
std::function<void()> gentleStop;

bool stopGently() {
  const std::lock_guard lock(childMutex);
  if (!gentleStop) return false;
  std::exchange(gentleStop, nullptr)();
  return true;
}

void dieCleanlyOn(sigset_t signals) {
  int received = 0;
  do {
    if (sigwait(&signals, &received) != 0) return;
  } while (stopGently());
  // Held to the end, so that no other thread reports the child's death as a failure.
  const std::lock_guard lock(childMutex);
  if (writingChild != 0) {
    kill(writingChild, SIGKILL);
    waitpid(writingChild, nullptr, 0);
  }
  abandonOutputFiles();
  // Dying of the signal, and not by `exit`, is what tells a calling shell to stop too.
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(received);
}

}  // namespace

void cleanUpOnInterruption() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Where this is ignored, a child leaves no exit status.
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(number, nullptr, &inherited);
    // Such as SIGHUP under nohup.
    if (inherited.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(dieCleanlyOn, signals).detach();
}

void stopOnInterruption(pid_t child) {
  const std::lock_guard lock(childMutex);
  writingChild = child;
}

void windDownOnInterruption(std::function<void()> windDown) {
  const std::lock_guard lock(childMutex);
  gentleStop = std::move(windDown);
}

}  // namespace lapilli::cli
