#include "voids.hpp"

#include <tbb/parallel_for.h>

#include <cmath>
#include <utility>

#include "heights.hpp"

namespace lapilli::geo {
namespace {

constexpr auto kIsEmpty = [](float up) { return std::isnan(up); };

/// Empty cells side by side in a row.
struct Run {
  int begin = 0;
  int end = 0;
  std::size_t number = 0;
};
using RunsByRow = std::vector<std::vector<Run>>;

RunsByRow emptyRuns(std::span<const float> ups, const Grid& grid) {
  RunsByRow runs(grid.rows);
  tbb::parallel_for(0, grid.rows, [&](int row) {
    const std::span cells = ups.subspan(static_cast<std::size_t>(row) * grid.columns, grid.columns);
    for (auto at = cells.begin(); (at = std::find_if(at, cells.end(), kIsEmpty)) != cells.end();) {
      const int begin = static_cast<int>(at - cells.begin());
      at = std::find_if_not(at, cells.end(), kIsEmpty);
      runs[row].push_back({begin, static_cast<int>(at - cells.begin())});
    }
  });
  return runs;
}

/// Drops the runs that connect to the grid's edge, even by a corner.
void keepEnclosed(RunsByRow& runs, const Grid& grid) {
  constexpr std::size_t kOutside = 0;
  std::vector<std::size_t> parents{kOutside};
  const auto root = [&](std::size_t set) {
    while (parents[set] != set) set = parents[set] = parents[parents[set]];
    return set;
  };
  const auto unite = [&](std::size_t one, std::size_t other) {
    one = root(one);
    other = root(other);
    parents[std::max(one, other)] = std::min(one, other);
  };
  for (int row = 0; row < grid.rows; ++row) {
    const std::span<const Run> above = row > 0 ? runs[row - 1] : std::span<const Run>();
    auto first = above.begin();
    for (Run& run : runs[row]) {
      run.number = parents.size();
      parents.push_back(run.number);
      if (row == 0 || row == grid.rows - 1 || run.begin == 0 || run.end == grid.columns)
        unite(run.number, kOutside);
      while (first != above.end() && first->end < run.begin) ++first;
      for (auto other = first; other != above.end() && other->begin <= run.end; ++other) {
        unite(run.number, other->number);
      }
    }
  }
  for (std::vector<Run>& row : runs)
    std::erase_if(row, [&](const Run& run) { return root(run.number) == kOutside; });
}

/// Visits the cells of `runs` with their column, row and number.
void forEachCell(const RunsByRow& runs, int row, const auto& visit) {
  for (const Run& run : runs[row]) {
    for (int column = run.begin; column < run.end; ++column) visit(column, run.number + (column - run.begin));
  }
}

/// Numbers the cells of `runs` in order, and returns their count.
std::size_t numberCells(RunsByRow& runs) {
  std::size_t count = 0;
  for (std::vector<Run>& row : runs) {
    for (Run& run : row) run.number = std::exchange(count, count + (run.end - run.begin));
  }
  return count;
}

struct Estimate {
  float weightedUp = 0;
  float weight = 0;
};

// Adds, for each cell, the straight line across its hole in one direction. Near ends weigh most, so the fill
// meets the rim.
void addChords(std::span<const float> ups, const Grid& grid, const RunsByRow& runs, int east, int south,
               std::span<Estimate> estimates) {
  const std::ptrdiff_t step = std::ptrdiff_t{south} * grid.columns + east;
  const double stepSquared = std::pow(east * grid.cellEast, 2) + std::pow(south * grid.cellNorth, 2);
  tbb::parallel_for(0, grid.rows, [&](int row) {
    forEachCell(runs, row, [&](int column, std::size_t) {
      const float* start = &ups[static_cast<std::size_t>(row) * grid.columns + column] - step;
      if (std::isnan(*start)) return;
      int length = 1;
      while (std::isnan(start[length * step])) ++length;
      for (int along = 1; along < length; ++along) {
        const int atColumn = column + (along - 1) * east;
        const Run& run = *std::ranges::upper_bound(runs[row + (along - 1) * south], atColumn, {}, &Run::end);
        const double spread = stepSquared * along * (length - along);
        const double bulge = spread / (2 * kEarthRadius);
        const double up = *start + (double{start[length * step]} - *start) * along / length + bulge;
        Estimate& estimate = estimates[run.number + (atColumn - run.begin)];
        estimate.weightedUp += static_cast<float>(up / spread);
        estimate.weight += static_cast<float>(1 / spread);
      }
    });
  });
}

}  // namespace

void fillEnclosedVoids(std::span<float> ups, const Grid& grid) {
  RunsByRow runs = emptyRuns(ups, grid);
  keepEnclosed(runs, grid);
  std::vector<Estimate> estimates(numberCells(runs));
  if (estimates.empty()) return;
  for (const auto& [east, south] : {std::pair(1, 0), {0, 1}, {1, 1}, {-1, 1}}) {
    addChords(ups, grid, runs, east, south, estimates);
  }
  const auto update = [&](int row, const auto& value) {
    float* cells = &ups[static_cast<std::size_t>(row) * grid.columns];
    forEachCell(runs, row,
                [&](int column, std::size_t number) { cells[column] = value(cells + column, number); });
  };
  tbb::parallel_for(0, grid.rows, [&](int row) {
    update(row, [&](const float*, std::size_t number) {
      return estimates[number].weightedUp / estimates[number].weight;
    });
  });
  // Chords carry the rim's roughness inwards as streaks, which successive over-relaxation smooths away. Even
  // and odd rows take turns, so threads cannot race.
  constexpr int kBoldRounds = 36;
  constexpr int kSettlingRounds = 4;
  const auto curvature =
      static_cast<float>((std::pow(grid.cellEast, 2) + std::pow(grid.cellNorth, 2)) / kEarthRadius);
  for (int turn = 0; turn < 2 * (kBoldRounds + kSettlingRounds); ++turn) {
    const float boldness = turn < 2 * kBoldRounds ? 1.85F : 1;
    tbb::parallel_for(turn % 2, grid.rows, 2, [&](int row) {
      update(row, [&](const float* cell, std::size_t) {
        const auto rise = [cell](int step) { return (cell[step] - *cell) + (cell[-step] - *cell); };
        return *cell + (rise(grid.columns) + curvature + rise(1)) * (boldness / 4);
      });
    });
  }
}

std::vector<std::vector<std::size_t>> gapsInEdge(std::span<const float> ups, const Grid& grid) {
  std::vector<std::vector<std::size_t>> gaps;
  bool inGap = false;
  std::ptrdiff_t cell = 0;
  const auto walk = [&](int cells, std::ptrdiff_t step) {
    for (int i = 0; i < cells - 1; ++i, cell += step) {
      const bool wasInGap = std::exchange(inGap, std::isnan(ups[cell]));
      if (inGap && !wasInGap) gaps.emplace_back();
      if (inGap) gaps.back().push_back(cell);
    }
  };
  walk(grid.columns, 1);
  walk(grid.rows, grid.columns);
  walk(grid.columns, -1);
  walk(grid.rows, -grid.columns);
  if (inGap && gaps.size() > 1 && gaps.front().front() == 0) {
    gaps.front().insert(gaps.front().end(), gaps.back().begin(), gaps.back().end());
    gaps.pop_back();
  }
  return gaps;
}

}  // namespace lapilli::geo
