/// @file
/// From a platform known at run time to the code that was compiled for it.
#pragma once

#include <string>
#include <type_traits>

#include <lanewise_built_platforms.hpp>

#include <lanewise/Accelerator/device.hpp>
#include <lanewise/Accelerator/error.hpp>

namespace lanewise {

/// Whether this build has a platform.
constexpr bool is_built(Platform platform) {
  return platform == Platform::cpu || (platform == Platform::cuda && LANEWISE_CUDA != 0) ||
         (platform == Platform::hip && LANEWISE_HIP != 0) || (platform == Platform::emulator && LANEWISE_EMULATOR != 0);
}

/// Calls `visitor.template operator()<P>()` with P equal to `platform`.
/// @throws Error if this build lacks the platform.
template <Platform First = Platform::emulator, class Visitor>
decltype(auto) dispatch(Platform platform, Visitor&& visitor) {
  if constexpr (First == Platform::cpu) {
    if (platform != First) throw Error{"this build of Lanewise has no " + std::string{name_of(platform)} + " platform"};
    return visitor.template operator()<First>();
  } else {
    if constexpr (is_built(First)) {
      if (platform == First) return visitor.template operator()<First>();
    }
    return dispatch<static_cast<Platform>(static_cast<int>(First) - 1)>(platform, visitor);
  }
}

}  // namespace lanewise
