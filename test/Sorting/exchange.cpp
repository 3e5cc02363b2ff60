#include <numeric>
#include <random>

#include <lanewise/Sorting/shuffle_exchange.hpp>

#include "support/kernels.hpp"

using namespace lanewise;

namespace {

template <int Bytes>
struct Blob {
  unsigned char bytes[Bytes];
};

enum class Form { shuffles, warp_storage, block_storage };
enum class Move { to_striped, to_blocked, scatter, scatter_striped };

template <Form Chosen, int Threads, int Width, int Items, class T>
struct Exchange {
  static constexpr int max_threads = Threads;
  using Storage = TileStorage<Threads, Items>;

  T* data;
  const int* all_ranks;
  Move move;

  template <class Context>
  LANEWISE_DEVICE void operator()(Context context) const {
    constexpr int width = test::usable<Width, Context>;
    T items[Items];
    int ranks[Items];
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) {
      items[i] = data[context.thread() * Items + i];
      ranks[i] = all_ranks[context.thread() * Items + i];
    }
    const auto in_warp = [&](auto&... storage) {
      if (move == Move::to_striped) warp_blocked_to_striped<width>(context, storage..., items);
      if (move == Move::to_blocked) warp_striped_to_blocked<width>(context, storage..., items);
      if (move == Move::scatter) warp_scatter<width>(context, storage..., items, ranks);
      if (move == Move::scatter_striped) warp_scatter<width, Arrangement::striped>(context, storage..., items, ranks);
    };
    if constexpr (Chosen == Form::shuffles) {
      in_warp();
    } else if constexpr (Chosen == Form::warp_storage) {
      in_warp(*shared<Storage>(context));
    } else {
      Storage& storage = *shared<Storage>(context);
      if (move == Move::to_striped) block_blocked_to_striped(context, storage, items);
      if (move == Move::to_blocked) block_striped_to_blocked(context, storage, items);
      if (move == Move::scatter) block_scatter(context, storage, items, ranks);
      if (move == Move::scatter_striped) block_scatter<Arrangement::striped>(context, storage, items, ranks);
    }
    LANEWISE_UNROLL
    for (int i = 0; i < Items; ++i) data[context.thread() * Items + i] = items[i];
  }
};

/// Runs each move on random bytes, and compares with the definitions of the arrangements.
void check_moves(int threads, int width, int items, int bytes,
                 const std::function<void(Stream&, unsigned char*, const int*, Move)>& run) {
  std::mt19937 random{static_cast<unsigned>(width * items)};
  const int tile = width * items;
  std::vector<unsigned char> input(threads * items * bytes);
  for (unsigned char& byte : input) byte = static_cast<unsigned char>(random());
  std::vector<int> ranks(threads * items);
  for (auto first = ranks.begin(); first != ranks.end(); first += tile) {
    std::iota(first, first + tile, 0);
    std::shuffle(first, first + tile, random);
  }
  Stream stream{test::device()};
  const Buffer<int> device_ranks = upload(stream, ranks);
  for (const Move move : {Move::to_striped, Move::to_blocked, Move::scatter, Move::scatter_striped}) {
    std::vector<unsigned char> expected(input.size());
    for (int slot = 0; slot < threads * items; ++slot) {
      const int own = slot % tile;
      const int position =
          move == Move::to_striped ? own : (move == Move::to_blocked ? own % items * width + own / items : ranks[slot]);
      const bool striped = move == Move::to_striped || move == Move::scatter_striped;
      const int target = slot - own + (striped ? position % width * items + position / width : position);
      std::copy_n(&input[slot * bytes], bytes, &expected[target * bytes]);
    }
    Buffer<unsigned char> data = upload(stream, input);
    run(stream, data.data(), device_ranks.data(), move);
    BOOST_TEST((download(stream, data) == expected),
               "move " << static_cast<int>(move) << ", " << width << " x " << items);
  }
}

template <Form Chosen, int Threads, int Width, int Items, class T>
void check_form() {
  using Kernel = Exchange<Chosen, Threads, Width, Items, T>;
  check_moves(Threads, Chosen == Form::block_storage ? Threads : test::usable_width(Width), Items, sizeof(T),
              [](Stream& stream, unsigned char* data, const int* ranks, Move move) {
                launch<compiled_platform>(stream, {1, Threads, sizeof(typename Kernel::Storage)},
                                          Kernel{reinterpret_cast<T*>(data), ranks, move});
              });
}

template <int Width, int Items, class T>
void check_warp() {
  check_form<Form::shuffles, 128, Width, Items, T>();
  check_form<Form::warp_storage, 128, Width, Items, T>();
}

/// The most threads of one 32-lane access that fall on one bank with different words.
template <int Items, int Width>
int worst_conflict() {
  std::vector<std::uint32_t> memory(detail::tile_words(64, Items));
  const detail::TileWords<Items, Width> words{memory.data()};
  const int vector = Width < 32 ? 1 : std::gcd(Items, 4);
  int worst = 0;
  const auto access = [&](int first_lane, int lanes, int length, auto position) {
    std::array<int, 32> banks{};
    for (int lane = first_lane; lane < first_lane + lanes; ++lane) {
      for (int word = 0; word < length; ++word)
        worst = std::max(worst, ++banks[(&words.at(position(lane) + word) - memory.data()) % 32]);
    }
  };
  for (int i = 0; i < Items; ++i) {
    access(32, 32, 1, [&](int lane) { return lane / Width * Width * Items + i * Width + lane % Width; });
    for (int first = 0; first < 64 && i % vector == 0; first += 32 / vector) {
      access(first, 32 / vector, vector, [&](int lane) { return lane * Items + i; });
    }
  }
  return worst;
}

}  // namespace

BOOST_AUTO_TEST_CASE(warp_exchanges_of_any_shape_and_type) {
  check_warp<1, 3, int>();
  check_warp<2, 12, Blob<2>>();
  check_warp<8, 1, double>();
  check_warp<8, 20, int>();
  check_warp<16, 6, Blob<7>>();
  check_warp<64, 4, Blob<20>>();
  check_warp<64, 15, int>();
  check_warp<64, 32, int>();
}

BOOST_AUTO_TEST_CASE(block_exchanges) {
  check_form<Form::block_storage, 128, 0, 7, double>();
  check_form<Form::block_storage, 192, 0, 16, int>();
  check_form<Form::block_storage, 1024, 0, 4, Blob<6>>();
}

#if defined(LANEWISE_EMULATE)  // the layout is device code elsewhere
BOOST_AUTO_TEST_CASE(the_layout_has_no_bank_conflicts) {
  []<int... Less>(std::integer_sequence<int, Less...>) {
    BOOST_TEST(std::max({worst_conflict<Less + 1, 32>()..., worst_conflict<Less + 1, 8>()..., worst_conflict<64, 32>(),
                         worst_conflict<16, 1>(), worst_conflict<24, 64>(), worst_conflict<6, 16>()}) == 1);
  }(std::make_integer_sequence<int, 32>{});
}
#endif
