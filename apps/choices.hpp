/// @file
/// The words that users type for the values of an enumeration.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Forces/lennard_jones.hpp>
#include <lanewise/Forces/topology.hpp>

namespace lanewise::app {

template <class Value>
using Choices = std::vector<std::pair<std::string_view, Value>>;

inline const Choices<CutoffForm> cutoff_forms{{"truncated", CutoffForm::truncated},
                                              {"shifted", CutoffForm::shifted},
                                              {"force-shifted", CutoffForm::force_shifted}};

inline const Choices<MixingRule> mixing_rules{{"lorentz-berthelot", MixingRule::lorentz_berthelot},
                                              {"geometric", MixingRule::geometric}};

inline const Choices<Constraints> constraint_sets{
    {"none", Constraints::none}, {"water", Constraints::water}, {"hydrogen-bonds", Constraints::hydrogen_bonds}};

/// The word in lower case, with hyphens for underscores and spaces.
inline std::string plain_spelling(std::string word) {
  std::ranges::transform(word, word.begin(), [](unsigned char letter) {
    return static_cast<char>(letter == '_' || letter == ' ' ? '-' : std::tolower(letter));
  });
  return word;
}

template <class Value>
std::string words_of(const Choices<Value>& choices, std::string_view separator) {
  std::string words;
  for (const auto& choice : choices) words.append(words.empty() ? "" : separator).append(choice.first);
  return words;
}

template <class Value>
std::string_view word_for(const Choices<Value>& choices, Value value) {
  return std::ranges::find(choices, value, &Choices<Value>::value_type::second)->first;
}

/// @throws InvalidInput with a message that reads on from the name of the option or key.
template <class Value>
Value choose(const Choices<Value>& choices, const std::string& typed) {
  for (const auto& [word, value] : choices) {
    if (word == plain_spelling(typed)) return value;
  }
  throw InvalidInput{"must be one of " + words_of(choices, ", ") + ", not '" + typed + "'"};
}

}  // namespace lanewise::app
