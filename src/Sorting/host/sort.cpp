// Checks a request for a sort, and chooses the method.
#include <lanewise/Accelerator/dispatch.hpp>
#include <lanewise/Sorting/host/job.hpp>

namespace lanewise::detail {
namespace {

[[noreturn]] void refuse(const std::string& why) { throw InvalidInput{"sort: " + why}; }

bool overlap(const RawRange& a, const RawRange& b) {
  const auto begin = [](const RawRange& range) { return reinterpret_cast<std::uintptr_t>(range.data); };
  const auto end = [&](const RawRange& range) { return begin(range) + range.size * range.element_bytes; };
  return begin(a) < end(b) && begin(b) < end(a);
}

void check_ranges(const SortRanges& ranges) {
  const auto& [kind, keys_in, values_in, keys_out, values_out] = ranges;
  for (const RawRange& range : {values_in, keys_out, values_out}) {
    if (range.element_bytes > 0 && range.size != keys_in.size) {
      refuse(std::to_string(keys_in.size) + " keys, but another range has " + std::to_string(range.size) + " elements");
    }
  }
  for (const RawRange& range : {keys_in, values_in, keys_out, values_out}) {
    if (range.element_bytes > 0 && reinterpret_cast<std::uintptr_t>(range.data) % range.element_bytes != 0) {
      refuse("a range of " + std::to_string(range.element_bytes) + "-byte elements is not aligned to that size");
    }
  }
  if ((overlap(keys_in, keys_out) && keys_in.data != keys_out.data) ||
      (overlap(values_in, values_out) && values_in.data != values_out.data) || overlap(keys_in, values_out) ||
      overlap(values_in, keys_out) || overlap(keys_out, values_out)) {
    refuse("an output overlaps another range without being its own input");
  }
}

SortJob make_job(const SortRanges& ranges, const SortOptions& options) {
  check_ranges(ranges);
  const int width = 8 * ranges.keys_in.element_bytes;
  const int end_bit = options.end_bit.value_or(width);
  if (options.begin_bit < 0 || options.begin_bit >= end_bit || end_bit > width) {
    refuse("bits " + std::to_string(options.begin_bit) + " up to " + std::to_string(end_bit) +
           " are no range within a " + std::to_string(width) + "-bit key");
  }
  const bool all_bits = end_bit - options.begin_bit == width;
  const bool floating = ranges.kind == KeyKind::floating;
  if (floating && !all_bits) refuse("a range of bits needs integer keys");
  return {.count = ranges.keys_in.size,
          .in = {ranges.keys_in.data, ranges.values_in.data},
          .out = {ranges.keys_out.data, ranges.values_out.data},
          .key_bytes = ranges.keys_in.element_bytes,
          .value_bytes = ranges.values_out.element_bytes,
          .kind = ranges.kind,
          .descending = options.direction == Direction::descending,
          .ties_matter = ranges.values_out.element_bytes > 0 || !all_bits || (floating && options.stable),
          .begin_bit = options.begin_bit,
          .end_bit = end_bit};
}

}  // namespace

void require_index_room(std::uint64_t count, std::uint64_t greatest) {
  if (count > 0 && count - 1 > greatest)
    refuse("the positions of " + std::to_string(count) + " keys need 64-bit indices");
}

void sort_ranges(Stream& stream, const SortRanges& ranges, const Segments* segments, const SortOptions& options) {
  const SortJob job = make_job(ranges, options);
  if (segments != nullptr ? segments->size() == 0 : job.count == 0) return;
  if (segments != nullptr && segments->stride() > 0 && segments->size() - 1 > job.count / segments->stride()) {
    refuse(std::to_string(segments->size()) + " rows of " + std::to_string(segments->stride()) + " do not fit " +
           std::to_string(job.count) + " keys");
  }
  const Segments parts = segments != nullptr ? *segments : Segments::full_rows(1, job.count);
  dispatch(stream.device().platform, [&]<Platform P>() {
    if constexpr (P == Platform::cpu) {
      sort_on_cpu(stream, job, parts);
    } else {
      // The vendor's kernels know nothing of gates.
      const bool vendor_can = P != Platform::emulator && segments == nullptr && stream.queue().gate == nullptr;
      if (segments == nullptr && sample_sort<P>(stream, job, vendor_can)) return;
      if constexpr (P != Platform::emulator) {
        if (vendor_can) return sort_with_vendor<P>(stream, job);
      }
      sort_segments<P>(stream, job, parts);
    }
  });
}

}  // namespace lanewise::detail
