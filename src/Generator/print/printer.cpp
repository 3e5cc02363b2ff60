#include <numeric>
#include <set>

#include <fmt/format.h>

#include <lanewise/Generator/generate.hpp>
#include <lanewise/Generator/print/dialect.hpp>
#include <lanewise/Generator/print/items.hpp>
#include <lanewise/Generator/print/kernel_text.hpp>
#include <lanewise/Generator/schedule.hpp>
#include <lanewise/Sorting/network.hpp>

namespace lanewise::generator {
namespace detail {
namespace {

constexpr std::string_view checked_sub_groups = R"($shuffle_opening
// Reports sub-groups that are not runs of LANES consecutive threads. If their size is wrong, no key is touched.
#define CHECK_SUB_GROUPS \
  if (!SUB_GROUPS_FIT || SUB_GROUP_RANK != RANK) status[0] = SUB_GROUP_SIZE; if (!SUB_GROUPS_FIT) return;
)";

constexpr std::string_view no_sub_groups = "#define CHECK_SUB_GROUPS\n";

constexpr std::string_view merge_slab =
    R"(ROLLED for (uint index = 0u; index < SLAB_STEPS; ++index) {
  const Step now = step_at(index);
  if (now.run >= span) break;
  flip_lanes(x, now.flip);
  half_lanes(x, now.gap);
  $clean_lane
})";

std::string print_network(NetworkKind kind, int size, bool multiplies) {
  constexpr int per_line = 9;
  std::string text;
  int printed = 0;
  for_each_comparator(kind, size, [&](int low, int high) {
    if (printed > 0) text += printed % per_line == 0 ? '\n' : ' ';
    text += fmt::format("{}({}, {})", multiplies && printed % 3 != 0 ? "MULT" : "COMP", low, high);
    ++printed;
  });
  return text;
}

class Printer {
 public:
  explicit Printer(const Shape& shape) : shape_{shape}, dialect_{dialect_of(shape.target)} {}

  [[nodiscard]] std::string source() {
    Words words = item_words(shape_);
    words.merge(dialect_words());
    words.merge(shape_words());
    words.merge(whole_tile_words());
    words["schedule"] = by_exchange(schedule(shape_.lanes) + '\n' + std::string{shuffle_text}, schedule(1));
    words.merge(network_words());
    words["kernels"] = kernels(words);
    return substitute(kernel_text, words);
  }

 private:
  /// One text or the other, or both where the source itself decides.
  [[nodiscard]] std::string by_exchange(std::string_view shuffling, std::string_view otherwise = "") const {
    if (shape_.exchange != Exchange::automatic) {
      return std::string{shape_.exchange == Exchange::shuffle ? shuffling : otherwise};
    }
    if (otherwise.empty()) return fmt::format("#if SHUFFLES\n{}\n#endif", shuffling);
    return fmt::format("#if SHUFFLES\n{}#else\n{}#endif\n", shuffling, otherwise);
  }

  [[nodiscard]] Words dialect_words() const {
    const std::map<std::string_view, std::string_view> views{{"opening", dialect_.opening},
                                                             {"shuffle_opening", dialect_.shuffle_opening},
                                                             {"memory", dialect_.memory},
                                                             {"function", dialect_.function},
                                                             {"unroll", dialect_.unroll},
                                                             {"rolled", dialect_.rolled},
                                                             {"barrier", dialect_.barrier},
                                                             {"thread", dialect_.thread},
                                                             {"block", dialect_.block},
                                                             {"one", dialect_.one},
                                                             {"span_bits", dialect_.span_bits},
                                                             {"REGISTERS", dialect_.registers},
                                                             {"BUFFERS", dialect_.buffer_parameters},
                                                             {"buffers", dialect_.buffer_arguments},
                                                             {"TILE", dialect_.tile_parameter},
                                                             {"tile", dialect_.tile_argument}};
    return {views.begin(), views.end()};
  }

  [[nodiscard]] Words shape_words() const {
    const auto number = [](int value) { return fmt::format("{}u", value); };
    const std::string values =
        shape_.value == ValueType::none ? "" : fmt::format(" with {} values", word_for(shape_.value));
    const std::string choice =
        shape_.exchange != Exchange::automatic
            ? "\n"
            : fmt::format("\n#if {}\n#define SHUFFLES 1\n#else\n#define SHUFFLES 0\n#endif\n\n", dialect_.has_shuffles);
    return {{"description", fmt::format("{} keys{}, {} first", word_for(shape_.key), values,
                                        shape_.descending ? "largest" : "smallest")},
            {"manifest", shape_.name + ".json"},
            {"lanes", number(shape_.lanes)},
            {"warps", number(shape_.warps)},
            {"items", number(shape_.keys_per_lane)},
            {"threads", number(shape_.threads())},
            {"batch", number(std::gcd(shape_.keys_per_lane, 8))},
            {"pitch", number(shape_.pitch())},
            {"banks", std::string{shape_.swizzles() ? swizzled_text : padded_text}},
            {"in_tile", std::has_single_bit(static_cast<unsigned>(shape_.warps)) ? "true" : "slot < SLOTS"},
            {"sub_groups", choice + by_exchange(checked_sub_groups, no_sub_groups)},
            {"merge_slab", by_exchange(merge_slab)},
            {"clean_slab", by_exchange("half_lanes(x, now.gap);")}};
  }

  /// Packs of four need narrow keys and values, and lanes and rounds that start on a pack.
  [[nodiscard]] Words whole_tile_words() const {
    const bool fours = bytes_of(shape_.key) == 4 && bytes_of(shape_.value) <= 4 && shape_.keys_per_lane % 4 == 0;
    const int pack = fours ? 4 : 1;
    const bool used = !dialect_.packed_buffers.empty() && pack * shape_.threads() % shape_.keys_per_lane == 0;
    const auto branch = [&](std::string_view verb) {
      return used ? fmt::format("}} else if (place.whole && place.origin % PACK == 0u) {{\n  {}_whole(place.origin);",
                                verb)
                  : "";
    };
    return {{"whole_tiles", std::string{used ? whole_tile_text : ""}},
            {"load_whole", branch("load")},
            {"store_whole", branch("store")},
            {"packed_buffers", std::string{dialect_.packed_buffers}},
            {"pack", fmt::format("{}u", pack)},
            {"part", fours ? "packs[i / PACK][i % PACK]" : "packs[i]"},
            {"key_pack", fours ? "uvec4" : "Key"},
            {"value_pack", fours ? "uvec4" : "Value"}};
  }

  /// The steps of the sort and then those of the cleaning, as a function of their number.
  std::string schedule(int shuffle_lanes) {
    const StepLimits limits{shape_.most_ways(), shuffle_lanes};
    const bool printed = shape_.exchange != (shuffle_lanes > 1 ? Exchange::local : Exchange::shuffle);
    std::string cases;
    std::size_t index = 0;
    const auto print = [&](const std::vector<Step>& steps) {
      for (const Step& step : steps) {
        const int columns = step.cleans() ? 0 : step.clusters(shape_.threads()) * shape_.keys_per_lane;
        cases += fmt::format("    case {}u: return make_step({}u, {}u, {}u, {}u, {}u);\n", index++, step.run, step.ways,
                             step.gap, step.flip, columns);
        if (printed && !step.cleans()) ways_in_block_.insert(step.ways);
      }
    };
    const std::vector<Step> sorting = merge_steps(shape_.threads(), limits);
    print(sorting);
    const std::size_t first_cleaning = ++index;
    print(clean_steps(shape_.threads(), limits));
    return fmt::format(
        "#define SLAB_STEPS {}u\n#define FIRST_CLEANING_STEP {}u\n\n$function Step step_at(uint index) {{\n"
        "  switch (index) {{\n{}  }}\n  return make_step(NOWHERE, 0u, 0u, 0u, 0u);\n}}\n",
        std::ranges::count_if(sorting, [&](const Step& step) { return step.run < shuffle_lanes; }), first_cleaning,
        cases);
  }

  [[nodiscard]] Words network_words() const {
    std::set<int> sizes = ways_in_block_;
    sizes.insert(shape_.keys_per_lane);
    for (const Kernel& kernel : kernels_of(shape_)) sizes.insert(kernel.ways);
    sizes.erase(1);
    std::vector<std::string> networks;
    networks.reserve(sizes.size());
    for (const int size : sizes) {
      networks.push_back(substitute("void clean_$size($REGISTERS) {\n  $network\n}\n",
                                    {{"size", std::to_string(size)},
                                     {"REGISTERS", std::string{dialect_.registers}},
                                     {"network", print_network(NetworkKind::clean, size, shape_.multiplies())}}));
    }
    std::vector<std::string> merges;
    merges.reserve(ways_in_block_.size());
    for (const int ways : ways_in_block_) {
      merges.push_back(fmt::format("else if (now.ways == {0}u) MERGE_LANES({0}u, clean_{0})", ways));
    }
    return {{"register_count", fmt::format("{}u", *sizes.rbegin())},
            {"sort_network", print_network(NetworkKind::sort, shape_.keys_per_lane, shape_.multiplies())},
            {"clean_networks", fmt::format("$function {}", fmt::join(networks, "$function "))},
            {"clean_lane", shape_.keys_per_lane > 1 ? fmt::format("clean_{}(x);", shape_.keys_per_lane) : ""},
            {"merge_lanes", fmt::format("{}", fmt::join(merges, "\n"))}};
  }

  [[nodiscard]] std::string kernels(Words words) const {
    std::string text{dialect_.kernels_opening};
    std::size_t index = 0;
    for (const Kernel& kernel : kernels_of(shape_)) {
      const bool merges = kernel.role == Kernel::Role::merge;
      words["name"] = kernel.name;
      words["index"] = fmt::format("{}u", index++);
      words["call"] = merges ? fmt::format("MERGE_TILES({0}u, clean_{0})", kernel.ways)
                             : fmt::format("CHECK_SUB_GROUPS\n{}_tile($buffers $tile job);",
                                           kernel.role == Kernel::Role::sort ? "sort" : "clean");
      text += substitute(merges ? dialect_.merge_kernel : dialect_.tile_kernel, words);
    }
    return text.append(dialect_.kernels_closing);
  }

  const Shape& shape_;
  const Dialect& dialect_;
  std::set<int> ways_in_block_;
};

}  // namespace
}  // namespace detail

GeneratedSort generate(const Options& options) {
  const Shape shape = shape_for(options);
  return {shape, shape.name + std::string{detail::dialect_of(shape.target).suffix}, detail::Printer{shape}.source()};
}

}  // namespace lanewise::generator
