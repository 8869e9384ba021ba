#pragma once

#include <sys/types.h>

namespace lapilli::cli {

/// Makes Ctrl-C, SIGTERM and SIGHUP remove unfinished outputs before they end the program, and makes a closed
/// pipe a write error. Call it before any thread starts.
void cleanUpOnInterruption();

/// Names the child process that an interruption must stop first, because it writes an output; 0 for none.
void stopOnInterruption(pid_t child);

}  // namespace lapilli::cli
