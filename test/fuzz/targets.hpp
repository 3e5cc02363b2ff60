/// @file
/// The fuzz targets. Each returns if it accepts its bytes and throws an Error if it refuses them. All else is a fault.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>
#include <string>

namespace lanewise::fuzz {

/// By the name of their folder of seeds. They run in a scratch folder that holds a copy of every seed.
using Targets = std::map<std::string, void (*)(const std::string& bytes)>;

Targets format_targets();
Targets run_targets();

/// Reports a fault unless `promise` holds.
inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error{std::string{"a broken promise: "} + promise};
}

inline std::filesystem::path saved_as(const std::filesystem::path& name, const std::string& bytes) {
  std::filesystem::remove(name);  // truncating a file makes some file systems write it to the disk
  std::ofstream{name, std::ios::binary} << bytes;
  return name;
}

/// A checkpoint with its length and checksum put right, so that damage reaches the code behind them.
std::string resealed(std::string checkpoint);

}  // namespace lanewise::fuzz
