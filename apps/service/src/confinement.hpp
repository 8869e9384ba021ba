#pragma once

#include <filesystem>
#include <span>

namespace lapilli::service {

/// Has the kernel stop the calling thread, and those that it starts, from making sockets, from reading
/// outside `readable` and `writable`, and from writing outside `writable`. There is no way back.
///
/// Files are confined only where the kernel has Landlock: see `canConfineFiles`.
void confine(std::span<const std::filesystem::path> readable, const std::filesystem::path& writable);

[[nodiscard]] bool canConfineFiles();

}  // namespace lapilli::service
