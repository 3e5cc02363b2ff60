/// @file
/// `lanewise neighbors`.
#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <fmt/compile.h>

#include <lanewise/Accelerator/buffer.hpp>
#include <lanewise/Formats/structure.hpp>
#include <lanewise/Neighbors/neighbor_list.hpp>

#include "commands.hpp"
#include "output_file.hpp"

namespace lanewise::app {
namespace {

constexpr std::int64_t entries_per_download = 1 << 18;
constexpr std::size_t bytes_per_write = 1 << 20;
constexpr std::size_t longest_line = 5 * sizeof("-2147483648");

/// j and the shift.
using Entry = std::array<int, 4>;

using TextSink = std::function<void(std::string_view)>;

/// Gathers whole lines into large writes.
class PairPrinter {
 public:
  explicit PairPrinter(TextSink sink) : sink_{std::move(sink)}, text_(bytes_per_write + longest_line) {}

  void print_row(std::size_t atom, std::span<const Entry> row) {
    for (const auto& [j, x, y, z] : row) {
      size_ = fmt::format_to(text_.data() + size_, FMT_COMPILE("{} {} {} {} {}\n"), atom, j, x, y, z) - text_.data();
      if (size_ >= bytes_per_write) flush();
    }
  }

  void flush() { sink_({text_.data(), std::exchange(size_, 0)}); }

 private:
  TextSink sink_;
  std::vector<char> text_;
  std::size_t size_ = 0;
};

/// Compressed rows in device memory.
struct DeviceRows {
  std::span<const std::int64_t> offsets;
  const int* neighbors;
  const Vec3i* shifts;
  bool sorted;
};

/// Downloads a run of whole rows at a time, so that the host never holds the list.
void print_rows(Stream& stream, const DeviceRows& rows, PairPrinter& printer) {
  const std::vector<std::int64_t> offsets = download(stream, rows.offsets);
  std::vector<Entry> row;
  for (std::size_t atom = 0; atom + 1 < offsets.size();) {
    const std::int64_t first = offsets[atom];
    const std::int64_t last =
        *std::lower_bound(offsets.begin() + atom + 1, offsets.end() - 1, first + entries_per_download);
    const std::vector<int> neighbors = download(stream, std::span{rows.neighbors + first, rows.neighbors + last});
    const std::vector<Vec3i> shifts = download(stream, std::span{rows.shifts + first, rows.shifts + last});
    for (; atom + 1 < offsets.size() && offsets[atom + 1] <= last; ++atom) {
      row.clear();
      for (std::int64_t entry = offsets[atom] - first; entry < offsets[atom + 1] - first; ++entry) {
        row.push_back({neighbors[entry], shifts[entry].x, shifts[entry].y, shifts[entry].z});
      }
      if (!rows.sorted) std::ranges::sort(row);
      printer.print_row(atom, row);
    }
  }
  printer.flush();
}

template <class Real>
void print_pairs(const NeighborsOptions& options, PairPrinter& printer) {
  const Structure structure = read_structure(options.structure, options.frame);
  std::vector<Vec3<Real>> rounded(structure.positions.size());
  std::ranges::transform(structure.positions, rounded.begin(), &Vec3d::as<Real>);

  const bool sorted = options.nearest == 0;
  Stream stream{options.compute.device()};
  NeighborList<Real> list{stream,
                          {.cutoff = options.cutoff,
                           .half = options.half,
                           .order = sorted ? RowOrder::by_index : RowOrder::by_distance,
                           .nearest = options.nearest}};
  const Buffer<Vec3<Real>> positions = upload(stream, rounded);
  const NeighborView<Real> view = list.update(positions.view(), structure.cell);
  print_rows(stream, {{view.offsets, positions.size() + 1}, view.neighbors, view.shifts, sorted}, printer);
}

}  // namespace

void neighbors_command(const NeighborsOptions& options) {
  std::optional<OutputFile> file;
  if (options.output) {
    file.emplace(*options.output, OverwriteRules{.overwrite = options.overwrite, .inputs = {options.structure}});
  }
  PairPrinter printer{[&file](std::string_view text) { file ? file->write(text) : print_result(text); }};
  if (options.compute.precision == Precision::full) {
    print_pairs<double>(options, printer);
  } else {
    print_pairs<float>(options, printer);
  }
  if (file) file->close();
}

}  // namespace lanewise::app
