/// @file
/// Guards netCDF-C against a damaged header.
#pragma once

#include <string_view>

namespace lanewise::formats {

/// Refuses a file in one of the classic forms whose header counts more items than it holds. The library allocates by
/// those counts, and crashes if that fails.
void check_netcdf_header(std::string_view file);

}  // namespace lanewise::formats
