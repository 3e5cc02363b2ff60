#include <lanewise/Accelerator/vendor_sort_impl.hpp>

namespace lanewise::detail {

template struct VendorSort<vendor_platform, std::uint32_t>;
template struct VendorSort<vendor_platform, std::int32_t>;
template struct VendorSort<vendor_platform, float>;

}  // namespace lanewise::detail
