#include "mosaic.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <cmath>
#include <lapilli/core/error.hpp>
#include <map>

#include "text.hpp"

namespace lapilli::geo {
namespace {

struct Box {
  Point least{HUGE_VAL, HUGE_VAL};
  Point most{-HUGE_VAL, -HUGE_VAL};

  void add(Point point) {
    if (std::isnan(point.x)) return;
    least = {std::min(least.x, point.x), std::min(least.y, point.y)};
    most = {std::max(most.x, point.x), std::max(most.y, point.y)};
  }
};

Point middleOf(const DemFile& file) {
  return file.affine()({file.pixels().right / 2.0, file.pixels().bottom / 2.0});
}

}  // namespace

Mosaic::Mosaic(const DemSource& source) {
  checkReferenceOptions(source.options);
  const std::vector<std::string> paths = listDemFiles(source.paths);
  name_ = source.paths.front().string();
  if (source.paths.size() > 1) name_ += fmt::format(" and {} more", source.paths.size() - 1);

  const std::vector<BakeOptions> options = optionsForEach(paths, source.options);
  owned_.resize(paths.size());
  std::vector<std::exception_ptr> errors(paths.size());
  tbb::parallel_for(std::size_t{0}, paths.size(), [&](std::size_t i) {
    try {
      const GdalScope gdal;
      Dataset dataset = openRaster(paths[i]);
      // A folder of DEMs may also hold what was made from them.
      if ((isHeightfield(dataset.get()) || isDeposit(dataset.get())) && !isNamedIn(source, paths[i])) return;
      owned_[i] = std::make_unique<DemFile>(paths[i], std::move(dataset), options[i], pool_);
    } catch (const Error&) {
      errors[i] = std::current_exception();
    }
  });
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (errors[i]) std::rethrow_exception(errors[i]);
    if (owned_[i]) files_.push_back(owned_[i].get());
  }
  if (files_.empty())
    throw badInput({.file = name_, .cause = "It holds baked heightfields or deposits, but no DEM."});
  if (std::ranges::all_of(files_, &DemFile::eightBit)) return;
  for (const DemFile* file : files_) {
    if (!file->eightBit() || isNamedIn(source, file->path())) continue;
    throw badInput(
        {.file = file->path(),
         .cause = "It has 8-bit values, unlike the DEMs beside it, so it may be a hillshade or a mask.",
         .remedy = "Move it out of the folder, or name the files to use."});
  }
}

FileList Mosaic::near(Point lonLat, double metres) const {
  const Ecef point = onEllipsoid(lonLat);
  FileList found;
  std::ranges::copy_if(files_, std::back_inserter(found),
                       [&](const DemFile* file) { return file->isNear(point, metres); });
  return found;
}

// Taken in the first file's CRS, so that a raster cut into tiles keeps its centre.
Point Mosaic::centre() const {
  const Projection& projection = files_.front()->reference().projection;
  const double firstX = middleOf(*files_.front()).x;
  Box box;
  for (const DemFile* file : files_) {
    if (file->reference().projection == projection) {
      const double shift = projection.nearest(middleOf(*file).x, firstX) - middleOf(*file).x;
      const Point size{1.0 * file->pixels().right, 1.0 * file->pixels().bottom};
      for (const Point corner : {Point{0, 0}, Point{size.x, 0}, Point{0, size.y}, size}) {
        box.add({file->affine()(corner).x + shift, file->affine()(corner).y});
      }
    } else {
      std::vector<Point> outline = file->outline();
      projection.fromLonLat(outline);
      for (const Point& point : outline) box.add({projection.nearest(point.x, firstX), point.y});
    }
  }
  Point middle{(box.least.x + box.most.x) / 2, (box.least.y + box.most.y) / 2};
  projection.toLonLat({&middle, 1});
  return std::isnan(middle.x) ? files_.front()->centre() : middle;
}

double Mosaic::sizeAbout(Point lonLat) const {
  const EnuFrame frame({lonLat.x, lonLat.y, 0});
  double half = 0;
  for (const DemFile* file : files_) {
    for (const Point& point : file->outline()) {
      const Enu local = frame.toEnu({point.x, point.y, 0});
      half = std::max({half, std::abs(local.east), std::abs(local.north), -local.up});
    }
  }
  return 2 * half;
}

Mosaic::Bounds Mosaic::bounds() const {
  const double middle = centre().x;
  Box box;
  for (const DemFile* file : files_) {
    for (const Point& point : file->outline()) box.add({Projection().nearest(point.x, middle), point.y});
  }
  bool allRound = box.most.x - box.least.x > 300;
  for (const double pole : {-90.0, 90.0}) {
    if (!anyContains(files_, {middle, pole}, 1)) continue;
    box.add({middle, pole});
    allRound = true;
  }
  if (allRound) return {-180, box.least.y, 180, box.most.y};
  return {std::remainder(box.least.x, 360), box.least.y, std::remainder(box.most.x, 360), box.most.y};
}

bool anyContains(const FileList& files, Point lonLat, double inset) {
  const Ecef point = onEllipsoid(lonLat);
  return std::ranges::any_of(
      files, [&](const DemFile* file) { return file->isNear(point, 0) && file->contains(lonLat, inset); });
}

double naturalResolution(const DemFile& file, Point lonLat) {
  const Point pixel = file.pixelMetresNear(lonLat);
  // Geographic pixels narrow towards the poles without gaining detail.
  const double metres = std::max(std::min(pixel.x, pixel.y), std::max(pixel.x, pixel.y) / 2);
  const auto rounded = [&](int digits) {
    return parseNumber(fmt::format("{:.{}g}", metres, digits)).value_or(metres);
  };
  // A projection's scale makes 30 m pixels 30.012 m on the ground.
  return std::abs(rounded(2) / metres - 1) < 0.002 ? rounded(2) : rounded(3);
}

const DemFile& finestOf(const FileList& files, Point lonLat) {
  const DemFile* finest = files.front();
  double least = HUGE_VAL;
  for (const DemFile* file : files) {
    const double resolution = naturalResolution(*file, lonLat);
    if (resolution < least) finest = file;
    least = std::min(least, resolution);
  }
  return *finest;
}

DemProvenance provenanceOf(const FileList& files) {
  const auto listed = [&](std::string Reference::*field) {
    std::vector<std::string> answers;
    for (const DemFile* file : files) addOnce(answers, file->reference().*field);
    return joined(answers, "; ");
  };
  DemProvenance provenance{.crs = listed(&Reference::crsName),
                           .heightUnit = listed(&Reference::unitName),
                           .declaredDatum = listed(&Reference::declaredDatum),
                           .appliedDatum = listed(&Reference::appliedDatum)};
  for (const DemFile* file : files) {
    provenance.files.push_back(file->path());
    provenance.datumAssumed = provenance.datumAssumed || file->reference().datumAssumed;
  }
  return provenance;
}

std::vector<std::string> notesOf(const FileList& files) {
  std::map<std::string, FileList> subjects;
  for (const DemFile* file : files) {
    for (const std::string& note : file->notes()) subjects[note].push_back(file);
  }
  std::vector<std::string> notes;
  for (const auto& [note, about] : subjects) {
    const std::string others = about.size() > 1 ? fmt::format(" and {} more", about.size() - 1) : "";
    notes.push_back(fmt::format("{}{}: {}", about.front()->path(), others, note));
  }
  return notes;
}

}  // namespace lapilli::geo
