#pragma once

#include "results/deposit.hpp"

namespace lapilli::geo {

/// The files that show a deposit. Either path may be empty.
class DepositFiles {
 public:
  DepositFiles(const std::filesystem::path& raster, const std::filesystem::path& map);

  /// Fills the drafts. `record` is as for `Deposit::write`, and only a map needs the `terrain`.
  void write(const Deposit& deposit, double until, const std::string& record, const Terrain* terrain);
  void commit();

 private:
  std::optional<OutputFile> raster_;
  std::optional<OutputFile> style_;
  std::optional<OutputFile> map_;
};

}  // namespace lapilli::geo
