#pragma once

#include "dem_file.hpp"

namespace lapilli::geo {

/// Heights over a rectangle of a sheet's pixels.
struct Window {
  Rect rect;
  std::vector<float> heights;

  [[nodiscard]] float& at(int column, int row) { return heights[rect.indexOf(column, row)]; }
  [[nodiscard]] const float& at(int column, int row) const { return heights[rect.indexOf(column, row)]; }
};

/// Files whose pixels lie on one grid, read as a single raster, so that samples span their joins.
///
/// For cells much coarser than the source, a sheet's pixel is the mean of a block of the source's.
class Sheet {
 public:
  /// One file, pixel for pixel.
  explicit Sheet(const DemFile& file);

  /// The sheets through which `files` are sampled for cells of a size about an origin, finest first.
  [[nodiscard]] static std::vector<Sheet> arrange(std::span<const DemFile* const> files, Point originLonLat,
                                                  double cellMetres);

  [[nodiscard]] const Reference& reference() const { return pieces_.front().file->reference(); }

  /// From the sheet's pixels to its CRS.
  [[nodiscard]] Affine affine() const { return affine_.coarsened({1.0 * blockColumns_, 1.0 * blockRows_}); }
  [[nodiscard]] Point pixelMetres() const {
    return {pixelMetres_.x * blockColumns_, pixelMetres_.y * blockRows_};
  }

  /// In a geographic CRS, the sheet spans half a turn each way from this x.
  [[nodiscard]] double middleX() const { return middleX_; }

  /// A cell is the mean of this many samples a side.
  [[nodiscard]] int samplesASide() const { return samplesASide_; }

  /// Whether any of its files may come within `metres` of a place.
  [[nodiscard]] bool isNear(const Ecef& place, double metres) const;

  /// The part of `wanted` that holds the sheet's files and a narrow margin.
  [[nodiscard]] Rect occupied(const Rect& wanted) const;

  /// Reads on all cores. Where files overlap, the first with data wins.
  [[nodiscard]] Window read(const Rect& rect) const;

  /// Repeats each file's outermost pixels just beyond it, to close the gap to a neighbour on another grid.
  void extendEdges(Window& window) const;

 private:
  struct Piece {
    const DemFile* file = nullptr;
    DemFile::Level level;
    Rect rect;  ///< In source pixels, before blocks are averaged.
  };

  Sheet(const DemFile& file, const DemFile::Level& level, double xShift);
  bool absorb(const Sheet& other);
  [[nodiscard]] Rect blocksOf(const Rect& source) const;
  [[nodiscard]] Rect sourceOf(const Rect& blocks) const;
  void readSource(const Rect& source, float* heights, std::int64_t stride) const;
  void readBlocks(const Rect& blocks, Window& window) const;

  std::vector<Piece> pieces_;
  Affine affine_;
  Point pixelMetres_;
  double fileMetres_ = 0;  ///< Of the full raster's pixel, which decides who wins.
  double middleX_ = 0;
  int blockColumns_ = 1;
  int blockRows_ = 1;
  int samplesASide_ = 1;
};

}  // namespace lapilli::geo
