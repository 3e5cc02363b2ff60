#include <nanobind/stl/optional.h>

#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Sorting/sort.hpp>

#include "arrays.hpp"
#include "kernels.hpp"
#include "module.hpp"

namespace lanewise::python {
namespace {

using namespace nb::literals;

/// At most one form is given. The Python side makes `begins` and `ends` of one type, of 4 or 8 bytes.
struct SegmentArrays {
  const Array& offsets;
  const Array& begins;
  const Array& ends;
  const Array& counts;

  [[nodiscard]] bool given() const { return offsets.is_valid() || begins.is_valid() || counts.is_valid(); }

  /// Nothing for a whole array.
  [[nodiscard]] std::optional<Segments> within(const Array& keys, const Place& place) const {
    for (const auto& [array, name] :
         {std::pair{&offsets, "offsets"}, {&begins, "ranges"}, {&ends, "ranges"}, {&counts, "counts"}}) {
      if (array->is_valid() && array->ndim() != 1) refuse_shape(*array, name, "(n,)");
      require_at(place, *array, name);
    }
    if (keys.ndim() == 0) refuse_shape(keys, "keys", "(n,) or (..., n)");
    if ((offsets.is_valid() || begins.is_valid()) && keys.ndim() != 1) refuse_shape(keys, "segmented keys", "(n,)");
    if (counts.is_valid() && !has_shape(keys, {counts.shape_ptr()[0], any_extent})) {
      refuse_shape(keys, "keys", "(" + std::to_string(counts.size()) + ", n), a row for each count");
    }
    const std::int64_t columns = keys.shape_ptr()[keys.ndim() - 1];
    const bool wide = offsets.itemsize() == 8 || begins.itemsize() == 8 || counts.itemsize() == 8;
    if (given()) return wide ? as<std::int64_t>(columns) : as<std::int32_t>(columns);
    if (keys.ndim() == 1 || columns == 0) return std::nullopt;
    return Segments::full_rows(static_cast<std::int64_t>(keys.size()) / columns, columns);
  }

  template <class Index>
  [[nodiscard]] Segments as(std::int64_t columns) const {
    if (offsets.is_valid()) return Segments::offsets(elements<Index>(offsets));
    if (begins.is_valid()) return Segments::ranges(elements<Index>(begins), elements<Index>(ends));
    return Segments::rows(elements<Index>(counts), columns);
  }
};

detail::KeyKind kind_of(const Array& keys) {
  const auto code = static_cast<nb::dlpack::dtype_code>(keys.dtype().code);
  if (code == nb::dlpack::dtype_code::Float) return detail::KeyKind::floating;
  return code == nb::dlpack::dtype_code::Int ? detail::KeyKind::signed_integer : detail::KeyKind::unsigned_integer;
}

/// Returns the sorted keys and values; or, with `index_bytes`, None and the positions that the keys came from.
nb::tuple sort_arrays(std::uintptr_t native, Export form, const Array& keys, const Array& values, int index_bytes,
                      bool descending, bool stable, int begin_bit, std::optional<int> end_bit, const Array& offsets,
                      const Array& begins, const Array& ends, const Array& counts, bool waits) {
  Workspace workspace = workspace_at(place_of(keys, native));
  const SegmentArrays parts{offsets, begins, ends, counts};
  const std::optional<Segments> segments = parts.within(keys, workspace.place);
  const std::vector<std::size_t> shape(keys.shape_ptr(), keys.shape_ptr() + keys.ndim());
  require_at(workspace.place, values, "values");
  if (values.is_valid() && !std::equal(keys.shape_ptr(), keys.shape_ptr() + keys.ndim(), values.shape_ptr(),
                                       values.shape_ptr() + values.ndim())) {
    refuse_shape(values, "values", "of the keys");
  }
  if (index_bytes == 4) detail::require_index_room(keys.size(), std::numeric_limits<int>::max());

  const auto size = static_cast<std::int64_t>(keys.size());
  const auto range = [&](const void* data, std::size_t bytes) {
    return bytes > 0 ? detail::RawRange{const_cast<void*>(data), size, static_cast<int>(bytes)} : detail::RawRange{};
  };
  const std::size_t key_bytes = index_bytes > 0 ? 0 : keys.itemsize();
  const std::size_t value_bytes = index_bytes > 0 ? index_bytes : values.itemsize();
  Block sorted_keys;
  Block sorted_values;
  {
    const nb::gil_scoped_release unlocked;
    Stream& stream = workspace.stream;
    const auto output = [&](const Array& input, std::size_t bytes) -> Block {
      if (bytes == 0) return {};
      Block block = workspace.blocks->take(size * bytes);
      if (!parts.given()) return block;
      const SortOutput array{input.data(), block.get(), size, static_cast<int>(bytes)};
      dispatch(workspace.place.platform,
               [&]<Platform P>() { Kernels<P>::keep_unsorted(stream, array, *segments, offsets.is_valid()); });
      return block;
    };
    sorted_keys = output(keys, key_bytes);
    sorted_values = output(values, value_bytes);
    detail::sort_ranges(stream,
                        {kind_of(keys), range(keys.data(), keys.itemsize()), range(values.data(), values.itemsize()),
                         range(sorted_keys.get(), key_bytes), range(sorted_values.get(), value_bytes)},
                        segments ? &*segments : nullptr,
                        {descending ? Direction::descending : Direction::ascending, stable, begin_bit, end_bit});
    if (waits || workspace.place.platform == Platform::cpu) stream.synchronize();
  }
  const Exporter give{form, workspace.place};
  const auto index_type = index_bytes == 4 ? nb::dtype<std::int32_t>() : nb::dtype<std::int64_t>();
  return nb::make_tuple(give(sorted_keys, keys.dtype(), shape),
                        give(sorted_values, index_bytes > 0 ? index_type : values.dtype(), shape));
}

}  // namespace

void bind_sorts(nb::module_& module) {
  module.def("sort", sort_arrays, "stream"_a, "form"_a, "keys"_a, "values"_a.none(), "index_bytes"_a, "descending"_a,
             "stable"_a, "begin_bit"_a, "end_bit"_a.none(), "offsets"_a.none(), "begins"_a.none(), "ends"_a.none(),
             "counts"_a.none(), "waits"_a);
}

}  // namespace lanewise::python
