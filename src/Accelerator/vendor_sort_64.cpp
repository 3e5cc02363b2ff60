#include <lanewise/Accelerator/vendor_sort_impl.hpp>

namespace lanewise::detail {

template struct VendorSort<vendor_platform, std::uint64_t>;
template struct VendorSort<vendor_platform, std::int64_t>;
template struct VendorSort<vendor_platform, double>;

}  // namespace lanewise::detail
