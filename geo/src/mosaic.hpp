#pragma once

#include <algorithm>
#include <lapilli/geo/dem.hpp>

#include "dem_file.hpp"

namespace lapilli::geo {

using FileList = std::vector<const DemFile*>;

/// The open files of a DEM, and what follows from their footprints.
class Mosaic {
 public:
  explicit Mosaic(const DemSource& source);

  /// What the user called it, for messages.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const FileList& files() const { return files_; }

  /// The files that may come within `metres` of a place.
  [[nodiscard]] FileList near(Point lonLat, double metres) const;

  [[nodiscard]] Point centre() const;

  /// The side of the smallest square about a place that holds every file.
  [[nodiscard]] double sizeAbout(Point lonLat) const;

  struct Bounds {
    double west = 0;
    double south = 0;
    double east = 0;
    double north = 0;
  };
  [[nodiscard]] Bounds bounds() const;

 private:
  std::string name_;
  DatasetPool pool_;
  std::vector<std::unique_ptr<DemFile>> owned_;
  FileList files_;
};

[[nodiscard]] bool anyContains(const FileList& files, Point lonLat, double inset = 0);

/// The cell size that keeps a file's detail near a place, as a round number of metres.
[[nodiscard]] double naturalResolution(const DemFile& file, Point lonLat);

[[nodiscard]] const DemFile& finestOf(const FileList& files, Point lonLat);

[[nodiscard]] DemProvenance provenanceOf(const FileList& files);

/// Each note once, after the name of the first file that it is about.
[[nodiscard]] std::vector<std::string> notesOf(const FileList& files);

/// Whether a file was given itself, and not found in a folder.
[[nodiscard]] inline bool isNamedIn(const DemSource& source, const std::filesystem::path& file) {
  return std::ranges::find(source.paths, file) != source.paths.end();
}

}  // namespace lapilli::geo
