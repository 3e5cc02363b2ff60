#include "run/selection.hpp"

#include <algorithm>
#include <charconv>
#include <functional>
#include <iterator>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

namespace lanewise::app {
namespace {

using Index = AtomSelector::Index;
using Mask = std::vector<char>;
/// The first number and the one after the last, counted from 0.
using Range = std::pair<int, int>;

constexpr int hydrogen = 1;
constexpr int oxygen = 8;

/// Splits text at commas and blanks, and takes numbers and arrays too.
std::vector<std::string> words_in(const InputValue& value, std::int64_t largest_number) {
  std::vector<std::string> words;
  for (const InputValue& element : value.is_array() ? value.elements() : std::vector{value}) {
    std::string text = element.is_text() ? element.text() : std::to_string(element.integer(1, largest_number));
    std::ranges::replace(text, ',', ' ');
    std::istringstream stream{text};
    words.insert(words.end(), std::istream_iterator<std::string>{stream}, {});
  }
  return words;
}

/// Reads "7" or "3-12", counted from 1.
std::optional<Range> range_in(const std::string& word, const InputValue& source, int count) {
  const char* end = word.data() + word.size();
  std::int64_t first = 0;
  auto parsed = std::from_chars(word.data(), end, first);
  std::int64_t last = first;
  if (parsed.ptr != end && *parsed.ptr == '-') parsed = std::from_chars(parsed.ptr + 1, end, last);
  if (parsed.ptr != end || parsed.ec != std::errc{}) return std::nullopt;
  if (first < 1 || last < first || last > count) {
    source.fail("has '" + word + "', but numbers and rising ranges go from 1 to " + std::to_string(count));
  }
  return Range{first - 1, last};
}

/// Marks each number once, however the ranges overlap.
void mark(const std::set<Range>& ranges, Mask& mask) {
  int next = 0;
  for (const auto& [first, end] : ranges) {
    for (next = std::max(next, first); next < end; ++next) mask[next] = 1;
  }
}

/// Which of `count` things any word of `value` stands for.
Mask mask_of(const InputValue& value, const char* default_word, int count, const Index& index) {
  Mask mask(count);
  std::set<Range> ranges;
  std::set<std::string> seen;
  for (const std::string& typed : value ? words_in(value, count) : std::vector<std::string>{default_word}) {
    const std::string word = plain_spelling(typed);
    if (const auto range = word == "all" ? Range{0, count} : range_in(word, value, count)) {
      ranges.insert(*range);
    } else if (seen.insert(word).second) {
      const auto members = index.find(word);
      if (members == index.end() || members->second.empty())
        value.fail((value ? "has '" : "is by default '") + typed + "', which matches nothing in the topology");
      for (const int member : members->second) mask[member] = 1;
    }
  }
  mark(ranges, mask);
  return mask;
}

std::vector<int> those_where(int count, const std::function<bool(int)>& holds) {
  std::vector<int> numbers;
  for (int number = 0; number < count; ++number) {
    if (holds(number)) numbers.push_back(number);
  }
  return numbers;
}

Index index_of(const std::vector<std::string>& names) {
  Index index;
  for (int number = 0; number < std::ssize(names); ++number) index[plain_spelling(names[number])].push_back(number);
  return index;
}

/// The residues that are neither water nor single atoms.
std::vector<int> solute_of(const Molecules& molecules) {
  const Topology& topology = molecules.force_field.topology;
  std::vector<std::vector<int>> elements(molecules.residue_names.size());
  for (int atom = 0; atom < topology.atoms(); ++atom) {
    if (topology.masses[atom] > 0) elements[molecules.residues[atom]].push_back(topology.atomic_numbers[atom]);
  }
  const std::vector<int> water{oxygen, hydrogen, hydrogen};
  return those_where(static_cast<int>(elements.size()), [&](int residue) {
    return elements[residue].size() > 1 && !std::ranges::is_permutation(elements[residue], water);
  });
}

}  // namespace

AtomSelector::AtomSelector(const Molecules& molecules)
    : molecules_{molecules}, atoms_{index_of(molecules.atom_names)}, residues_{index_of(molecules.residue_names)} {
  const Topology& topology = molecules.force_field.topology;
  atoms_["heavy"] = those_where(topology.atoms(), [&](int atom) { return topology.atomic_numbers[atom] != hydrogen; });
  atoms_["backbone"] = those_where(topology.atoms(), [&](int atom) {
    const std::string& name = molecules.atom_names[atom];
    return name == "N" || name == "CA" || name == "C" || name == "O";
  });
  residues_["solute"] = solute_of(molecules);
}

std::vector<int> AtomSelector::select(const InputValue& table) const {
  const Topology& topology = molecules_.force_field.topology;
  const Mask residues =
      mask_of(table["residues"], "solute", static_cast<int>(molecules_.residue_names.size()), residues_);
  const Mask named = mask_of(table["atoms"], "heavy", topology.atoms(), atoms_);
  std::vector<int> atoms = those_where(topology.atoms(), [&](int atom) {
    return named[atom] && residues[molecules_.residues[atom]] && topology.masses[atom] > 0;
  });
  if (atoms.empty()) table.fail("selects no atom: none of its atoms is in its residues, by default the solute's");
  return atoms;
}

}  // namespace lanewise::app
