#include <array>
#include <cstdint>

#include <lanewise/Formats/fields.hpp>
#include <lanewise/Formats/netcdf_header.hpp>

namespace lanewise::formats {
namespace {

constexpr std::size_t word_bytes = 4;
/// By the number of the type, which counts from 1.
constexpr std::array<std::size_t, 11> type_bytes{1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};

/// Steps through a header of version 1, 2 or 5.
class Header {
 public:
  explicit Header(std::string_view file) : unread_{file} {
    const char version = take(word_bytes).back();
    count_bytes_ = version == 5 ? 2 * word_bytes : word_bytes;
    offset_bytes_ = version == 1 ? word_bytes : 2 * word_bytes;
  }

  void walk() {
    take(count_bytes_);                      // records
    walk_list([&] { take(count_bytes_); });  // dimensions
    walk_attributes();
    walk_list([&] {  // variables
      take_array(count_bytes_);
      walk_attributes();
      take_type();
      take(count_bytes_ + offset_bytes_);
    });
  }

 private:
  static void require(bool holds) {
    if (!holds) refuse("the NetCDF header is cut short or damaged");
  }

  std::string_view take(std::size_t bytes) {
    require(bytes <= unread_.size());
    const std::string_view taken = unread_.substr(0, bytes);
    unread_.remove_prefix(bytes);
    return taken;
  }

  std::uint64_t take_number(std::size_t bytes) {
    std::uint64_t number = 0;
    for (const unsigned char byte : take(bytes)) number = number << 8 | byte;
    return number;
  }

  /// Returns the size of a value of the type.
  std::size_t take_type() {
    const std::uint64_t index = take_number(word_bytes) - 1;
    require(index < type_bytes.size());
    return type_bytes[index];
  }

  /// A count, and that many items, padded to whole words.
  void take_array(std::size_t item_bytes) {
    const std::uint64_t count = take_number(count_bytes_);
    require(count <= unread_.size());
    take((count * item_bytes + word_bytes - 1) / word_bytes * word_bytes);
  }

  /// A tag, a count, and that many items, each with its name first.
  template <class TakeItem>
  void walk_list(TakeItem take_item) {
    take(word_bytes);
    for (std::uint64_t left = take_number(count_bytes_); left > 0; --left) {
      take_array(1);
      take_item();
    }
  }

  void walk_attributes() {
    walk_list([&] { take_array(take_type()); });
  }

  std::string_view unread_;
  std::size_t count_bytes_;
  std::size_t offset_bytes_;
};

}  // namespace

void check_netcdf_header(std::string_view file) { Header{file}.walk(); }

}  // namespace lanewise::formats
