// The zero-one principle: a network that sorts every sequence of zeros and ones sorts everything.
#include <random>

#include <lanewise/Sorting/network.hpp>

#include "support/support.hpp"

using namespace lanewise;

namespace {

/// Sixty-four sequences at once: a word for each position, and a bit of it for each sequence.
using Wires = std::vector<std::uint64_t>;

void order(Wires& wires, int low, int high) { wires[high] |= std::exchange(wires[low], wires[low] & wires[high]); }

void apply(NetworkKind kind, Wires& wires, int size, int first = 0) {
  for_each_comparator(kind, size, [&](int low, int high) { order(wires, low, high); }, first);
}

bool is_sorted(const Wires& wires) {
  return std::adjacent_find(wires.begin(), wires.end(), [](auto low, auto high) { return (low & ~high) != 0; }) ==
         wires.end();
}

/// Calls `check` on every sequence of `size` zeros and ones.
template <class Check>
void for_all_sequences(int size, Check check) {
  Wires first(size);
  for (int sequence = 0; sequence < 64; ++sequence) {
    for (int wire = 0; wire < std::min(size, 6); ++wire)
      first[wire] |= static_cast<std::uint64_t>(sequence >> wire & 1) << sequence;
  }
  for (int batch = 0; batch < 1 << std::max(size - 6, 0); ++batch) {
    Wires wires = first;
    for (int wire = 6; wire < size; ++wire) wires[wire] = (batch >> (wire - 6) & 1) != 0 ? ~std::uint64_t{0} : 0;
    check(wires);
  }
}

template <int Lanes>
void sort_across_lanes(Wires& wires, int items) {
  for (int lane = 0; lane < Lanes; ++lane) apply(NetworkKind::sort, wires, items, lane * items);
  for (const MergeStage stage : merge_schedule<Lanes>) {
    for (int lane = 0; lane < Lanes; ++lane) {
      const int partner = lane ^ stage.mask;
      if (stage.kind == MergeStage::Kind::clean) apply(NetworkKind::clean, wires, items, lane * items);
      for (int i = 0; i < items && lane < partner && partner < Lanes; ++i) {
        order(wires, lane * items + i, partner * items + (stage.kind == MergeStage::Kind::flip ? items - 1 - i : i));
      }
    }
  }
}

template <int Lanes>
void prove_schedule() {
  for (int items = 1; items * Lanes <= 21; ++items) {
    bool sorted = true;
    for_all_sequences(items * Lanes, [&](Wires& wires) {
      sort_across_lanes<Lanes>(wires, items);
      sorted &= is_sorted(wires);
    });
    BOOST_TEST(sorted, Lanes << " lanes of " << items);
  }
}

}  // namespace

BOOST_AUTO_TEST_CASE(sorting_networks_up_to_22_items_are_proved) {
  for (int size = 1; size <= 22; ++size) {
    bool sorted = true;
    for_all_sequences(size, [&](Wires& wires) {
      apply(NetworkKind::sort, wires, size);
      sorted &= is_sorted(wires);
    });
    BOOST_TEST(sorted, size << " items");
  }
}

BOOST_AUTO_TEST_CASE(larger_networks_sort_random_sequences) {
  std::mt19937_64 random{1};
  for (int size = 23; size <= max_network_items; ++size) {
    for (int trial = 0; trial < 20; ++trial) {
      Wires wires(size);
      for (auto& wire : wires) {
        wire = random();
        if (trial % 2 == 1) wire &= random();
      }
      apply(NetworkKind::sort, wires, size);
      BOOST_REQUIRE(is_sorted(wires));
    }
  }
}

BOOST_AUTO_TEST_CASE(cleaning_networks_sort_every_bitonic_sequence) {
  for (int size = 1; size <= 64; ++size) {
    for (int ones = 0; ones <= size; ++ones) {
      Wires wires(size);
      for (int start = 0; start < size; ++start) {
        for (int i = 0; i < ones; ++i) wires[(start + i) % size] |= std::uint64_t{1} << start;
      }
      apply(NetworkKind::clean, wires, size);
      BOOST_REQUIRE(is_sorted(wires));
    }
  }
}

BOOST_AUTO_TEST_CASE(merge_schedules_are_proved_for_any_number_of_lanes) {
  prove_schedule<2>();
  prove_schedule<3>();
  prove_schedule<4>();
  prove_schedule<5>();
  prove_schedule<7>();
  prove_schedule<8>();
  prove_schedule<16>();
}

BOOST_AUTO_TEST_CASE(networks_are_as_small_as_the_best_known) {
  BOOST_TEST((network<NetworkKind::sort, 8>.size()) == 19U);
  BOOST_TEST((network<NetworkKind::sort, 16>.size()) == 60U);
  BOOST_TEST((network<NetworkKind::sort, 32>.size()) == 185U);
  BOOST_TEST((network<NetworkKind::clean, 32>.size()) == 80U);
}
