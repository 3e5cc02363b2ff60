#include "run/selection.hpp"

#include <algorithm>
#include <charconv>
#include <functional>
#include <iterator>
#include <optional>
#include <sstream>
#include <string>

namespace lanewise::app {
namespace {

using Mask = std::vector<bool>;
using Test = std::function<bool(int)>;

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

/// Which of `count` things any word of `value` stands for.
Mask mask_of(const InputValue& value, const char* default_word, int count,
             const std::function<Test(const std::string&)>& test_for) {
  Mask mask(count);
  for (const std::string& word : value ? words_in(value, count) : std::vector<std::string>{default_word}) {
    const Test matches = test_for(plain_spelling(word));
    bool found = false;
    for (int index = 0; index < count; ++index) {
      if (matches(index)) mask[index] = found = true;
    }
    if (!found) value.fail((value ? "has '" : "is by default '") + word + "', which matches nothing in the topology");
  }
  return mask;
}

/// Reads "7" or "3-12", counted from 1.
std::optional<Test> range_test(const std::string& word, const InputValue& source, int count) {
  const char* end = word.data() + word.size();
  std::int64_t first = 0;
  auto parsed = std::from_chars(word.data(), end, first);
  std::int64_t last = first;
  if (parsed.ptr != end && *parsed.ptr == '-') parsed = std::from_chars(parsed.ptr + 1, end, last);
  if (parsed.ptr != end || parsed.ec != std::errc{}) return std::nullopt;
  if (first < 1 || last < first || last > count) {
    source.fail("has '" + word + "', but numbers and rising ranges go from 1 to " + std::to_string(count));
  }
  return [first, last](int index) { return first <= index + 1 && index + 1 <= last; };
}

Test name_test(const std::string& word, const std::vector<std::string>& names) {
  return [word, &names](int index) { return plain_spelling(names[index]) == word; };
}

/// The residues that are neither water nor single atoms.
Mask solute_of(const Molecules& molecules) {
  const Topology& topology = molecules.force_field.topology;
  std::vector<std::vector<int>> elements(molecules.residue_names.size());
  for (int atom = 0; atom < topology.atoms(); ++atom) {
    if (topology.masses[atom] > 0) elements[molecules.residues[atom]].push_back(topology.atomic_numbers[atom]);
  }
  const std::vector<int> water{oxygen, hydrogen, hydrogen};
  Mask solute;
  for (const std::vector<int>& residue : elements) {
    solute.push_back(residue.size() > 1 && !std::ranges::is_permutation(residue, water));
  }
  return solute;
}

Mask select_residues(const InputValue& value, const Molecules& molecules) {
  const int count = static_cast<int>(molecules.residue_names.size());
  return mask_of(value, "solute", count, [&](const std::string& word) -> Test {
    if (word == "all") return [](int) { return true; };
    if (word == "solute") return [solute = solute_of(molecules)](int residue) { return solute[residue]; };
    return range_test(word, value, count).value_or(name_test(word, molecules.residue_names));
  });
}

Mask select_by_name(const InputValue& value, const Molecules& molecules) {
  const Topology& topology = molecules.force_field.topology;
  return mask_of(value, "heavy", topology.atoms(), [&](const std::string& word) -> Test {
    if (word == "all") return [](int) { return true; };
    if (word == "heavy") return [&](int atom) { return topology.atomic_numbers[atom] != hydrogen; };
    if (word == "backbone") {
      return [&](int atom) {
        const std::string& name = molecules.atom_names[atom];
        return name == "N" || name == "CA" || name == "C" || name == "O";
      };
    }
    return range_test(word, value, topology.atoms()).value_or(name_test(word, molecules.atom_names));
  });
}

}  // namespace

std::vector<int> select_atoms(const InputValue& table, const Molecules& molecules) {
  const Topology& topology = molecules.force_field.topology;
  const Mask residues = select_residues(table["residues"], molecules);
  const Mask named = select_by_name(table["atoms"], molecules);
  std::vector<int> atoms;
  for (int atom = 0; atom < topology.atoms(); ++atom) {
    if (named[atom] && residues[molecules.residues[atom]] && topology.masses[atom] > 0) atoms.push_back(atom);
  }
  if (atoms.empty()) table.fail("selects no atom: none of its atoms is in its residues, by default the solute's");
  return atoms;
}

}  // namespace lanewise::app
