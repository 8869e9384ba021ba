#include "interruption.hpp"

#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <lapilli/core/output_file.hpp>
#include <thread>

namespace lapilli::cli {
namespace {

std::atomic<pid_t> writingChild = 0;

void dieCleanlyOn(sigset_t signals) {
  int received = 0;
  if (sigwait(&signals, &received) != 0) return;
  if (const pid_t child = writingChild; child != 0) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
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

void stopOnInterruption(pid_t child) { writingChild = child; }

}  // namespace lapilli::cli
