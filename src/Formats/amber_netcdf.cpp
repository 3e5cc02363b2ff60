#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <netcdf.h>
#include <netcdf_mem.h>

#include <lanewise/Formats/amber_netcdf.hpp>
#include <lanewise/Formats/fields.hpp>
#include <lanewise/Formats/line_reader.hpp>
#include <lanewise/Formats/netcdf_header.hpp>

namespace lanewise::formats {
namespace {

/// Above the positions and velocities of max_topology_atoms.
constexpr std::size_t max_file_bytes = std::size_t{1} << 30;

void check(int status) {
  if (status != NC_NOERR) refuse("the NetCDF data is cut short or damaged ({})", nc_strerror(status));
}

/// A file in memory, where the library reports a missing end instead of reading zeros.
class Dataset {
 public:
  explicit Dataset(std::string bytes) : bytes_{std::move(bytes)} {
    if (is_classic()) check_netcdf_header(bytes_);
    // The library reads a header in blocks, past the end of a file that holds little else. As data, this is NaN.
    constexpr std::size_t small = 16 << 10;
    if (bytes_.size() < small) bytes_.append(small, '\xFF');
    check(nc_open_mem("restart", NC_NOWRITE, bytes_.size(), bytes_.data(), &id_));
  }
  Dataset(const Dataset&) = delete;
  Dataset& operator=(const Dataset&) = delete;
  ~Dataset() { nc_close(id_); }

  [[nodiscard]] std::string conventions() const {
    std::size_t size = 0;
    if (nc_inq_attlen(id_, NC_GLOBAL, "Conventions", &size) != NC_NOERR) return {};
    std::string text(size, ' ');
    check(nc_get_att_text(id_, NC_GLOBAL, "Conventions", text.data()));
    return text;
  }

  /// The values of a variable times its scale factor, or none if it is absent.
  [[nodiscard]] std::vector<double> values(const char* name, std::size_t most) const {
    int variable = 0;
    if (nc_inq_varid(id_, name, &variable) != NC_NOERR) return {};
    std::vector<double> values(size_of(variable, name, most));
    check(nc_get_var_double(id_, variable, values.data()));
    double scale = 1;
    if (std::size_t size = 0; nc_inq_attlen(id_, variable, "scale_factor", &size) == NC_NOERR) {
      if (size != 1) refuse("the scale factor of '{}' is not one number", name);
      check(nc_get_att_double(id_, variable, "scale_factor", &scale));
    }
    for (double& value : values) {
      constexpr double unwritten = 1e36;  // just below the library's fill value
      if (!(std::abs(value) < unwritten) || !std::isfinite(value * scale))
        refuse("'{}' has a value that is missing or not finite: the file is cut short, or its run blew up", name);
      value *= scale;
    }
    return values;
  }

  [[nodiscard]] std::vector<Vec3d> vectors(const char* name, std::size_t most, double factor = 1) const {
    const std::vector<double> flat = values(name, 3 * most);
    if (flat.size() % 3 != 0) refuse("'{}' does not have three components", name);
    std::vector<Vec3d> vectors(flat.size() / 3);
    for (std::size_t at = 0; at < flat.size(); ++at) vectors[at / 3][at % 3] = factor * flat[at];
    return vectors;
  }

 private:
  /// The other form is HDF5, which may be compressed.
  [[nodiscard]] bool is_classic() const { return bytes_.starts_with("CDF"); }

  [[nodiscard]] std::size_t size_of(int variable, const char* name, std::size_t most) const {
    int rank = 0;
    check(nc_inq_varndims(id_, variable, &rank));
    std::vector<int> dimensions(rank);
    check(nc_inq_vardimid(id_, variable, dimensions.data()));
    std::size_t size = 1;
    for (const int dimension : dimensions) {
      std::size_t extent = 0;
      check(nc_inq_dimlen(id_, dimension, &extent));
      size *= std::min(extent, most + 1);
      if (size > most) refuse("'{}' is above the limit of {} values", name, most);
    }
    if (is_classic() && size > bytes_.size())
      refuse("the file is cut short: it cannot hold the {} values of '{}'", size, name);
    return size;
  }

  std::string bytes_;
  int id_ = 0;
};

}  // namespace

bool is_netcdf(const std::filesystem::path& path) {
  constexpr std::array<std::string_view, 4> signatures{"CDF\x01", "CDF\x02", "CDF\x05", "\x89HDF"};
  std::error_code missing;
  return !std::filesystem::is_fifo(path, missing) && std::ranges::count(signatures, read_bytes(path, 4)) > 0;
}

AmberRestart read_netcdf_restart(const std::filesystem::path& path) {
  if (is_longer_than(path, max_file_bytes))
    refuse("the file is above the limit of {} GiB for a restart", max_file_bytes >> 30);
  const Dataset file{read_bytes(path, max_file_bytes)};
  if (const std::string conventions = file.conventions(); conventions.find("AMBERRESTART") == std::string::npos) {
    refuse("this NetCDF file is {}, not an Amber restart",
           conventions.find("AMBER") == std::string::npos ? "of another kind" : "a trajectory");
  }

  AmberRestart restart;
  auto& [cell, positions, velocities] = restart.coordinates;
  positions = file.vectors("coordinates", max_topology_atoms);
  if (positions.empty()) refuse("the file has no coordinates");
  velocities = file.vectors("velocities", positions.size(), 1 / femtoseconds_per_picosecond);
  if (!velocities.empty() && velocities.size() != positions.size())
    refuse("the file has {} positions and {} velocities", positions.size(), velocities.size());
  const std::vector<Vec3d> lengths = file.vectors("cell_lengths", 1);
  const std::vector<Vec3d> angles = file.vectors("cell_angles", 1);
  if (lengths.size() != angles.size()) refuse("a box needs both 'cell_lengths' and 'cell_angles'");
  if (!lengths.empty()) cell = amber_box(lengths[0], angles[0]);
  for (const double time : file.values("time", 1)) restart.time = in_range(femtoseconds_per_picosecond * time, "time");
  return restart;
}

}  // namespace lanewise::formats
