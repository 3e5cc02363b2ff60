#include "arrays.hpp"

#include <algorithm>

#include <lanewise/Accelerator/error.hpp>

namespace lanewise::python {
namespace {

Platform platform_of(const Array& array) {
  switch (array.device_type()) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value:
    case nb::device::rocm_host::value:
      return Platform::cpu;
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value:
      return Platform::cuda;
    case nb::device::rocm::value:
      return Platform::hip;
    default:
      throw InvalidInput{"Lanewise runs on the CPU, CUDA and HIP, but an array is on a device of DLPack type " +
                         std::to_string(array.device_type())};
  }
}

int dlpack_device(Platform platform) {
  if (platform == Platform::cpu) return nb::device::cpu::value;
  return platform == Platform::cuda ? nb::device::cuda::value : nb::device::rocm::value;
}

}  // namespace

Place place_of(const Array& array, std::uintptr_t stream) {
  return is_on_host(array) ? Place{} : Place{platform_of(array), array.device_id(), stream};
}

bool is_on_host(const Array& array) { return platform_of(array) == Platform::cpu; }

bool has_shape(const Array& array, std::initializer_list<std::int64_t> shape) {
  return array.ndim() == shape.size() &&
         std::equal(shape.begin(), shape.end(), array.shape_ptr(),
                    [](std::int64_t wanted, std::int64_t given) { return wanted == any_extent || wanted == given; });
}

void refuse_shape(const Array& array, const char* name, const std::string& expected) {
  std::string shape;
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    shape += (axis > 0 ? ", " : "") + std::to_string(array.shape(axis));
  }
  throw InvalidInput{std::string{name} + " must have the shape " + expected + ", not (" + shape +
                     (array.ndim() == 1 ? ",)" : ")")};
}

void require_at(const Place& place, const Array& array, const char* name) {
  if (!array.is_valid()) return;
  const Place own = place_of(array, 0);
  if (own.platform != place.platform || own.device != place.device) {
    throw InvalidInput{std::string{name} + " is on another device than the first argument"};
  }
}

nb::object Exporter::operator()(Block memory, nb::dlpack::dtype type, std::span<const std::size_t> shape) const {
  if (!memory) return nb::none();
  void* const data = memory.get();
  const nb::capsule owner{new Block{std::move(memory)},
                          [](void* block) noexcept { delete static_cast<Block*>(block); }};
  const nb::ndarray<> array{
      data, shape.size(), shape.data(), owner, nullptr, type, dlpack_device(place.platform), place.device};
  if (form == Export::numpy) return nb::cast(nb::ndarray<nb::numpy>{array});
  return form == Export::capsule ? nb::cast(array) : nb::cast(nb::ndarray<nb::array_api>{array});
}

}  // namespace lanewise::python
