// Long arrays on a GPU: prepares the arrays for the vendor's radix sort.
#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Accelerator/vendor_sort.hpp>
#include <lanewise/Sorting/host/job.hpp>

namespace lanewise::detail {
namespace {

struct WritePositions {
  void* values;
  int value_bytes;

  LANEWISE_DEVICE void operator()(std::int64_t index) const {
    move_item<std::uint32_t>({}, index, {nullptr, values}, index, value_bytes);
  }
};

template <Platform P, class Unsigned, class Floating>
auto vendor_sort_for(KeyKind kind) {
  if (kind == KeyKind::floating) return &VendorSort<P, Floating>::run;
  return kind == KeyKind::signed_integer ? &VendorSort<P, std::make_signed_t<Unsigned>>::run
                                         : &VendorSort<P, Unsigned>::run;
}

}  // namespace

template <Platform P>
void sort_with_vendor(Stream& stream, const SortJob& job) {
  const auto run = job.key_bytes == 4 ? vendor_sort_for<P, std::uint32_t, float>(job.kind)
                                      : vendor_sort_for<P, std::uint64_t, double>(job.kind);
  const bool in_place = job.keys_in_place() && (job.value_bytes == 0 || job.values_in_place());
  VendorSortCall call{stream.native(), job.count,     job.value_bytes, job.descending, job.begin_bit, job.end_bit,
                      job.in.keys,     job.in.values, job.out.keys,    job.out.values, in_place};
  std::size_t vendor_bytes = 0;
  run(stream.device(), call, nullptr, vendor_bytes);

  // The vendor needs four separate arrays. Scratch space stands in for those that are missing or given twice.
  const std::int64_t key_bytes = job.count * job.key_bytes;
  const std::int64_t value_bytes = job.count * job.value_bytes;
  const auto [vendor_scratch, keys, values] = scratch_pieces(
      stream, {larger<std::int64_t>(vendor_bytes, 1), job.keys_in_place() || job.out.keys == nullptr ? key_bytes : 0,
               job.values_in_place() || job.in.values == nullptr ? value_bytes : 0});
  if (keys != nullptr) call.keys_out = keys;
  if (job.values_in_place()) {
    call.values_out = values;
  } else if (values != nullptr) {
    for_each<P>(stream, job.count, WritePositions{values, job.value_bytes});
    call.values_in = values;
  }
  if (run(stream.device(), call, vendor_scratch, vendor_bytes)) return;
  if (job.keys_in_place()) stream.queue().copy(job.out.keys, keys, key_bytes);
  if (job.values_in_place()) stream.queue().copy(job.out.values, values, value_bytes);
}

template void sort_with_vendor<compiled_platform>(Stream&, const SortJob&);

}  // namespace lanewise::detail
