/// @file
/// `lanewise devices`.
#include <string>

#include <fmt/format.h>

#include "commands.hpp"
#include "output_file.hpp"

namespace lanewise::app {

void devices_command() {
  constexpr auto row = "{:<8}  {:>5}  {:<12}  {:>5}  {:>10}  {:>10}  {}\n";
  std::string table =
      fmt::format(row, "platform", "index", "architecture", "lanes", "processors", "memory_MiB", "name");
  for (const Device& device : devices()) {
    table += fmt::format(row, name_of(device.platform), device.index, device.architecture, device.lanes,
                         device.multiprocessors, device.memory_bytes >> 20, device.name);
  }
  print_result(table);
}

}  // namespace lanewise::app
