/// @file
/// A small cache of the values that were used last.
#pragma once

#include <algorithm>
#include <vector>

namespace lanewise::python {

template <class Key, class Value, std::size_t Capacity>
class Recent {
 public:
  /// The value of `key`, from `make()` if need be. The reference lasts until the next call.
  template <class Make>
  Value& get(const Key& key, Make make) {
    auto found = std::find_if(entries.begin(), entries.end(), [&](const auto& entry) { return entry.first == key; });
    if (found == entries.end()) {
      if (entries.size() == Capacity) entries.pop_back();
      found = entries.emplace(entries.end(), key, make());
    }
    std::rotate(entries.begin(), found, found + 1);
    return entries.front().second;
  }

  std::vector<std::pair<Key, Value>> entries;  ///< the latest first
};

}  // namespace lanewise::python
