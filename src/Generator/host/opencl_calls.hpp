/// @file
/// OpenCL's error codes as exceptions, and its objects as owning pointers.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <CL/cl.h>

#include <lanewise/Accelerator/error.hpp>

namespace lanewise::generator::detail::opencl {

inline void check(cl_int code, const std::string& doing) {
  if (code != CL_SUCCESS) throw Error{"OpenCL failed to " + doing + ": error " + std::to_string(code)};
}

/// Calls a `clCreate` function, whose last parameter takes the error code.
template <class Object, class Create, class... Arguments>
std::shared_ptr<Object> make(const std::string& doing, cl_int (*release)(Object*), Create create,
                             Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  Object* const object = create(arguments..., &code);
  check(code, doing);
  return {object, release};
}

/// Calls a `clGet...Info` function for a list.
template <class T, class Get, class... Arguments>
std::vector<T> list_info(Get get, Arguments... arguments) {
  std::size_t bytes = 0;
  check(get(arguments..., 0, nullptr, &bytes), "describe an object");
  std::vector<T> list(bytes / sizeof(T));  // NOLINT(bugprone-sizeof-expression): handles are pointers
  check(get(arguments..., bytes, static_cast<void*>(list.data()), nullptr), "describe an object");
  return list;
}

template <class T, class Get, class... Arguments>
T info(Get get, Arguments... arguments) {
  return list_info<T>(get, arguments...).at(0);
}

template <class Get, class... Arguments>
std::string text_info(Get get, Arguments... arguments) {
  const std::vector<char> letters = list_info<char>(get, arguments...);
  return letters.empty() ? "" : letters.data();
}

}  // namespace lanewise::generator::detail::opencl
