/// @file
/// A checked request for a sort, and the methods that can carry it out.
#pragma once

#include <lanewise/Sorting/order.hpp>
#include <lanewise/Sorting/sort.hpp>

namespace lanewise::detail {

/// Keys and values without their types. Null input values stand for the positions, and null output keys are not wanted.
struct SortArrays {
  void* keys;
  void* values;
};

struct SortJob {
  std::int64_t count;
  SortArrays in;
  SortArrays out;
  int key_bytes;
  int value_bytes;  ///< 0 for keys alone
  KeyKind kind;
  bool descending;
  bool ties_matter;  ///< keys that tie can be told apart, so the sort must be stable
  int begin_bit;
  int end_bit;

  [[nodiscard]] bool keys_in_place() const { return out.keys == in.keys; }
  [[nodiscard]] bool values_in_place() const { return value_bytes > 0 && out.values == in.values; }
};

/// A job's order on keys of one width. Every key type and direction shares its kernels.
template <class Bits>
struct JobOrder {
  KeyCodec<Bits> codec;
  Bits ignored;  ///< the bits outside the range

  static JobOrder of(const SortJob& job) {
    return {KeyCodec<Bits>::of(job.kind != KeyKind::unsigned_integer, job.kind == KeyKind::floating, job.descending),
            static_cast<Bits>(~(~Bits{0} >> (8 * sizeof(Bits) - (job.end_bit - job.begin_bit)) << job.begin_bit))};
  }

  /// What decides a key's place: its code, the same for keys that tie. The last code keeps all its bits.
  [[nodiscard]] LANEWISE_HOST_DEVICE Bits digest(Bits key) const {
    return codec.merge_zeros(codec.encode(key)) | ignored;
  }

  [[nodiscard]] LANEWISE_HOST_DEVICE Bits digest_at(const void* keys, std::int64_t index) const {
    return digest(static_cast<const Bits*>(keys)[index]);
  }

  // These branch once for a whole array, because integers take a fifth of the work of floats.

  /// Turns keys into digests, and tells whether to_keys() could fail to turn them back.
  template <int Items>
  LANEWISE_DEVICE bool to_digests(Bits (&items)[Items]) const {
    bool lossy = ignored != 0;
    map(
        items, [&](Bits key) { return (key ^ codec.flip) | ignored; },
        [&](Bits key) {
          const Bits code = codec.encode(key);
          lossy |= codec.merge_zeros(code) != code;
          return codec.merge_zeros(code);
        });
    return lossy;
  }

  template <int Items>
  LANEWISE_DEVICE void to_codes(Bits (&items)[Items]) const {
    map(items, [&](Bits key) { return key ^ codec.flip; }, [&](Bits key) { return codec.encode(key); });
  }

  template <int Items>
  LANEWISE_DEVICE void to_keys(Bits (&items)[Items]) const {
    map(items, [&](Bits code) { return code ^ codec.flip; }, [&](Bits code) { return codec.decode(code); });
  }

 private:
  template <int Items, class OfInteger, class OfFloat>
  LANEWISE_DEVICE void map(Bits (&items)[Items], OfInteger of_integer, OfFloat of_float) const {
    if (codec.negative_flip == 0) {
      LANEWISE_UNROLL
      for (Bits& item : items) item = of_integer(item);
    } else {
      LANEWISE_UNROLL
      for (Bits& item : items) item = of_float(item);
    }
  }
};

/// Calls `visitor` with the job's order.
template <class Visitor>
decltype(auto) visit_order(const SortJob& job, Visitor visitor) {
  return job.key_bytes == 8 ? visitor(JobOrder<std::uint64_t>::of(job)) : visitor(JobOrder<std::uint32_t>::of(job));
}

/// A scrambled place in one of the stretches of an array, so that no period in the input fools a sample.
LANEWISE_HOST_DEVICE unsigned sample_position(unsigned number, unsigned stretch) {
  return number * stretch + ((number * number * 0x9E3779B1U >> 16) * stretch >> 16);
}

/// Value number `index` of an input array.
template <class Value>
LANEWISE_HOST_DEVICE Value value_at(const void* values, std::int64_t index) {
  return values != nullptr ? static_cast<const Value*>(values)[index] : static_cast<Value>(index);
}

/// Copies one key and its value to their sorted position.
template <class Bits>
LANEWISE_HOST_DEVICE void move_item(SortArrays in, std::int64_t from, SortArrays out, std::int64_t to,
                                    int value_bytes) {
  if (out.keys != nullptr) static_cast<Bits*>(out.keys)[to] = static_cast<const Bits*>(in.keys)[from];
  if (value_bytes == 4) static_cast<std::uint32_t*>(out.values)[to] = value_at<std::uint32_t>(in.values, from);
  if (value_bytes == 8) static_cast<std::uint64_t*>(out.values)[to] = value_at<std::uint64_t>(in.values, from);
}

/// Pieces of a stream's scratch space, each aligned for any use.
template <std::size_t Pieces>
std::array<void*, Pieces> scratch_pieces(Stream& stream, const std::int64_t (&bytes)[Pieces]) {
  constexpr std::int64_t alignment = 256;
  std::int64_t total = 0;
  for (const std::int64_t piece : bytes) total += round_up(piece, alignment);
  std::byte* next = stream.queue().scratch(total);
  std::array<void*, Pieces> pieces{};
  for (std::size_t piece = 0; piece < Pieces; ++piece) {
    pieces[piece] = bytes[piece] > 0 ? next : nullptr;
    next += round_up(bytes[piece], alignment);
  }
  return pieces;
}

inline constexpr std::string_view invalid_segments_message =
    "segmented sort: invalid offsets or counts: a segment ends before it begins, lies outside the array or its row, "
    "or overlaps another";

void sort_on_cpu(Stream& stream, const SortJob& job, const Segments& segments);

/// Sorts a whole array in at most three launches. Returns false, having done nothing, if it is too long for that, or if
/// the `vendor_can` sort it and would be the faster.
template <Platform P>
bool sample_sort(Stream& stream, const SortJob& job, bool vendor_can);

template <Platform P>
void sort_segments(Stream& stream, const SortJob& job, const Segments& segments);

template <Platform P>
void sort_with_vendor(Stream& stream, const SortJob& job);

}  // namespace lanewise::detail
