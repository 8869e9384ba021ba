#include "sheet.hpp"

#include <tbb/parallel_for.h>

#include <cmath>
#include <utility>

#include "heights.hpp"

namespace lapilli::geo {
namespace {

// Up to this many pixels across, a cell is about as fine as the source.
constexpr double kMostPixelsForBilinear = 1.5;
constexpr int kMostSamplesASide = 4;
constexpr int kEdgeMargin = 2;

// Pixels are converted while they are still in the processor's cache.
constexpr int kSlabPixels = 1 << 17;

int samplesASideFor(Point pixelMetres, double cellMetres) {
  const double pixelsAcross = cellMetres / std::max(pixelMetres.x, pixelMetres.y);
  if (pixelsAcross <= kMostPixelsForBilinear) return 1;
  return static_cast<int>(std::min<double>(kMostSamplesASide, std::ceil(pixelsAcross - 0.01)));
}

Point coarsening(const DemFile& file, const DemFile::Level& level) {
  return {1.0 * file.pixels().right / level.columns, 1.0 * file.pixels().bottom / level.rows};
}

// An overview serves if it still has a pixel for each of a cell's samples.
DemFile::Level levelFor(const DemFile& file, Point pixelMetres, double cellMetres) {
  DemFile::Level best = file.levels().front();
  for (const DemFile::Level& level : file.levels()) {
    const Point factor = coarsening(file, level);
    const double metres = std::max(pixelMetres.x * factor.x, pixelMetres.y * factor.y);
    if (metres * kMostSamplesASide <= cellMetres * 1.01 && level.columns < best.columns) best = level;
  }
  return best;
}

}  // namespace

Sheet::Sheet(const DemFile& file) : Sheet(file, file.levels().front(), 0) {}

Sheet::Sheet(const DemFile& file, const DemFile::Level& level, double xShift)
    : pieces_{{&file, level, {0, 0, level.columns, level.rows}}},
      affine_(file.affine().coarsened(coarsening(file, level))) {
  affine_.terms[0] += xShift;
}

std::vector<Sheet> Sheet::arrange(std::span<const DemFile* const> files, Point originLonLat,
                                  double cellMetres) {
  std::vector<Sheet> sheets;
  for (const DemFile* file : files) {
    const Point metres = file->pixelMetresNear(originLonLat);
    const DemFile::Level level = levelFor(*file, metres, cellMetres);
    const Point factor = coarsening(*file, level);
    const Projection& projection = file->reference().projection;
    Point origin = originLonLat;
    projection.fromLonLat({&origin, 1});

    // A geographic file is laid down once for each turn of the globe on which it can be seen from the origin.
    const double oneSide = file->affine()({0, 0}).x;
    const double otherSide = file->affine()({1.0 * file->pixels().right, 1.0 * file->pixels().bottom}).x;
    const double middle = (oneSide + otherSide) / 2;
    const double reach = (projection.fullCircle + std::abs(otherSide - oneSide)) / 2 +
                         kEdgeMargin * factor.x * std::abs(file->affine().terms[1]);
    for (const int turn : {0, -1, 1}) {
      const double x = projection.nearest(middle, origin.x) + turn * projection.fullCircle;
      if (turn != 0 && (projection.fullCircle == 0 || !(std::abs(x - origin.x) < reach))) continue;
      Sheet sheet(*file, level, x - middle);
      sheet.pixelMetres_ = {metres.x * factor.x, metres.y * factor.y};
      sheet.fileMetres_ = std::sqrt(metres.x * metres.y);
      sheet.middleX_ = origin.x;
      if (std::ranges::none_of(sheets, [&](Sheet& other) { return other.absorb(sheet); }))
        sheets.push_back(sheet);
    }
  }
  for (Sheet& sheet : sheets) {
    sheet.samplesASide_ = samplesASideFor(sheet.pixelMetres_, cellMetres);
    if (sheet.samplesASide_ == 1) continue;
    const auto block = [&](double pixelMetres) {
      return static_cast<int>(
          std::clamp(std::round(cellMetres / sheet.samplesASide_ / pixelMetres), 1.0, 1e6));
    };
    sheet.blockColumns_ = block(sheet.pixelMetres_.x);
    sheet.blockRows_ = block(sheet.pixelMetres_.y);
  }
  std::ranges::stable_sort(sheets, {}, &Sheet::fileMetres_);
  return sheets;
}

bool Sheet::absorb(const Sheet& other) {
  Piece piece = other.pieces_.front();
  const auto isAt = [](Point pixel, double column, double row) {
    constexpr double kSlackPixels = 2e-3;
    return std::abs(pixel.x - column) < kSlackPixels && std::abs(pixel.y - row) < kSlackPixels;
  };
  const auto placed = [&](double column, double row) {
    return affine_.pixelAt(other.affine_({column, row}));
  };
  const Point corner{std::round(placed(0, 0).x), std::round(placed(0, 0).y)};
  const double columns = piece.level.columns;
  const double rows = piece.level.rows;
  const double fineness =
      coarsening(*piece.file, piece.level).x / coarsening(*pieces_[0].file, pieces_[0].level).x;
  constexpr double kFarthestPixel = 1 << 28;
  if (!isAt(placed(0, 0), corner.x, corner.y) || !isAt(placed(columns, 0), corner.x + columns, corner.y) ||
      !isAt(placed(0, rows), corner.x, corner.y + rows) || std::hypot(corner.x, corner.y) > kFarthestPixel ||
      std::abs(fineness - 1) > 0.01 || reference().projection != other.reference().projection ||
      reference().datum != other.reference().datum) {
    return false;
  }
  piece.rect = piece.rect.moved(static_cast<int>(corner.x), static_cast<int>(corner.y));
  pieces_.push_back(piece);
  return true;
}

bool Sheet::isNear(const Ecef& place, double metres) const {
  return std::ranges::any_of(pieces_, [&](const Piece& piece) { return piece.file->isNear(place, metres); });
}

Rect Sheet::blocksOf(const Rect& source) const {
  return {floorDivide(source.left, blockColumns_), floorDivide(source.top, blockRows_),
          ceilDivide(source.right, blockColumns_), ceilDivide(source.bottom, blockRows_)};
}

Rect Sheet::sourceOf(const Rect& blocks) const {
  return {blocks.left * blockColumns_, blocks.top * blockRows_, blocks.right * blockColumns_,
          blocks.bottom * blockRows_};
}

Rect Sheet::occupied(const Rect& wanted) const {
  Rect all;
  for (const Piece& piece : pieces_) {
    const Rect part = blocksOf(piece.rect).grown(kEdgeMargin).clippedTo(wanted);
    if (!part.empty()) all = all.joinedWith(part);
  }
  return all;
}

// `heights` hold NaN on entry.
void Sheet::readSource(const Rect& source, float* heights, std::int64_t stride) const {
  Rect written;
  for (const Piece& piece : pieces_) {
    const Rect part = piece.rect.clippedTo(source);
    if (part.empty()) continue;
    float* corner = heights + (part.top - source.top) * stride + (part.left - source.left);
    const Rect inFile = part.moved(-piece.rect.left, -piece.rect.top);
    if (part.clippedTo(written).empty()) {
      piece.file->read(piece.level, inFile, corner, stride);
    } else {
      std::vector<float> beneath(part.area());
      piece.file->read(piece.level, inFile, beneath.data(), part.width());
      const float* from = beneath.data();
      for (int row = 0; row < part.height(); ++row) {
        for (float& height : std::span(corner + row * stride, part.width())) {
          if (std::isnan(height)) height = *from;
          ++from;
        }
      }
    }
    written = written.joinedWith(part);
  }
}

void Sheet::readBlocks(const Rect& blocks, Window& window) const {
  const Rect source = sourceOf(blocks);
  const int slabRows = std::max(pieces_.front().file->striped() ? 1 : 128, kSlabPixels / source.width());
  const auto slabAt = [&](int top) {
    return Rect{source.left, top, source.right, top + slabRows}.clippedTo(source);
  };
  if (blockColumns_ * std::int64_t{blockRows_} == 1) {
    for (int top = source.top; top < source.bottom; top += slabRows) {
      readSource(slabAt(top), &window.at(source.left, top), window.rect.width());
    }
    return;
  }
  Window slab;
  std::vector<double> sums(source.width());
  std::vector<int> counts(source.width());
  for (int row = source.top; row < source.bottom; ++row) {
    if (row == source.top || row == slab.rect.bottom) {
      slab.rect = slabAt(row);
      slab.heights.assign(slab.rect.area(), kNoGround);
      readSource(slab.rect, slab.heights.data(), source.width());
    }
    const float* heights = &slab.at(source.left, row);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const bool known = !std::isnan(heights[i]);
      sums[i] += known ? heights[i] : 0.0F;
      counts[i] += known ? 1 : 0;
    }
    if ((row + 1 - source.top) % blockRows_ != 0) continue;
    float* means = &window.at(blocks.left, floorDivide(row, blockRows_));
    for (int block = 0; block < blocks.width(); ++block) {
      double sum = 0;
      double count = 0;
      for (int i = block * blockColumns_; i < (block + 1) * blockColumns_; ++i) {
        sum += std::exchange(sums[i], 0);
        count += std::exchange(counts[i], 0);
      }
      if (2 * count >= 1.0 * blockColumns_ * blockRows_) means[block] = static_cast<float>(sum / count);
    }
  }
}

Window Sheet::read(const Rect& rect) const {
  Window window{rect, emptyHeights(rect.area())};
  const DemFile& first = *pieces_.front().file;
  // Parts start at round numbers of pixels, so that two threads seldom decode the same stored block.
  const int partColumns = first.striped() ? 1 << 29 : std::max(1, 1024 / blockColumns_);
  const int partRows = std::max(1, (first.striped() ? 256 : 512) / blockRows_);
  std::vector<Rect> parts;
  for (int top = floorDivide(rect.top, partRows) * partRows; top < rect.bottom; top += partRows) {
    for (int left = first.striped() ? rect.left : floorDivide(rect.left, partColumns) * partColumns;
         left < rect.right; left += partColumns) {
      const Rect part = occupied(Rect{left, top, left + partColumns, top + partRows}.clippedTo(rect));
      if (!part.empty()) parts.push_back(part);
    }
  }
  if (pieces_.size() == 1 && !first.randomAccess()) {
    for (const Rect& part : parts) readBlocks(part, window);
  } else {
    tbb::parallel_for(std::size_t{0}, parts.size(), [&](std::size_t i) { readBlocks(parts[i], window); });
  }
  return window;
}

void Sheet::extendEdges(Window& window) const {
  const int margin = blockColumns_ * std::int64_t{blockRows_} == 1 ? 1 : kEdgeMargin;
  for (const Piece& piece : pieces_) {
    const Rect whole =
        Rect{ceilDivide(piece.rect.left, blockColumns_), ceilDivide(piece.rect.top, blockRows_),
             floorDivide(piece.rect.right, blockColumns_), floorDivide(piece.rect.bottom, blockRows_)}
            .clippedTo(window.rect);
    if (whole.empty()) continue;
    const Rect extended = whole.grown(margin).clippedTo(window.rect);
    for (int row = extended.top; row < extended.bottom; ++row) {
      const int fromRow = std::clamp(row, whole.top, whole.bottom - 1);
      for (int column = extended.left; column < extended.right; ++column) {
        if (row == fromRow && column == whole.left) column = whole.right - 1;
        float& height = window.at(column, row);
        if (std::isnan(height)) height = window.at(std::clamp(column, whole.left, whole.right - 1), fromRow);
      }
    }
  }
}

}  // namespace lapilli::geo
