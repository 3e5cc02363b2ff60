/// @file
/// The exceptions that Lanewise throws.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace lanewise {

/// The base of every Lanewise exception. The message says what was being done and why it failed.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument or a file that cannot be used.
class InvalidInput : public Error {
 public:
  using Error::Error;
};

/// An allocation that a device refused. The device stays usable.
class OutOfMemory : public Error {
 public:
  OutOfMemory(std::size_t bytes, const std::string& device)
      : Error{"out of memory: asked for " + std::to_string(bytes) + " bytes (" + std::to_string(bytes >> 20) +
              " MiB) on " + device},
        bytes_{bytes} {}

  /// For memory that a driver or a library wanted for itself.
  explicit OutOfMemory(const std::string& doing) : Error{"out of memory: " + doing} {}

  /// The size of the allocation, or 0 if that is not known.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::size_t bytes_ = 0;
};

}  // namespace lanewise
