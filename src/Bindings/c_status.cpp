#include <array>
#include <cstdio>
#include <new>

#include <lanewise/Bindings/c_support.hpp>
#include <lanewise/Neighbors/neighbor_list.hpp>

namespace {

/// Of a fixed size, so that reporting a lack of memory needs none.
thread_local std::array<char, 1024> last_error{};

lanewise_status fail(lanewise_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

}  // namespace

lanewise_status lanewise::detail::status_of_current_exception() noexcept {
  try {
    throw;
  } catch (const InvalidInput& error) {
    return fail(LANEWISE_INVALID_INPUT, error.what());
  } catch (const OutOfMemory& error) {
    return fail(LANEWISE_OUT_OF_MEMORY, error.what());
  } catch (const std::bad_alloc&) {
    return fail(LANEWISE_OUT_OF_MEMORY, "out of memory on the host");
  } catch (const ListOverflow& error) {
    return fail(LANEWISE_OVERFLOW, error.what());
  } catch (const std::exception& error) {
    return fail(LANEWISE_ERROR, error.what());
  } catch (...) {
    return fail(LANEWISE_ERROR, "an exception of unknown type");
  }
}

const char* lanewise_last_error() { return last_error.data(); }
