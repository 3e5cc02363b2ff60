/// @file
/// All that differs between the target languages. A `$word` in any text here is replaced by the printer.
#pragma once

#include <string_view>

#include <lanewise/Generator/options.hpp>

namespace lanewise::generator::detail {

struct Dialect {
  std::string_view suffix;
  std::string_view opening;          ///< what must come first
  std::string_view has_shuffles;     ///< a preprocessor condition, where there is one
  std::string_view shuffle_opening;  ///< extensions, and the macros for sub-groups
  std::string_view memory;           ///< buffers and shared memory, where they are declared outside kernels
  std::string_view packed_buffers;   ///< wider views of the buffers, where each access to one is costly

  std::string_view function;  ///< the qualifier of each
  std::string_view unroll;
  std::string_view rolled;
  std::string_view barrier;
  std::string_view thread;
  std::string_view block;
  std::string_view one;        ///< the grid's depth, which the compiler cannot know
  std::string_view span_bits;  ///< the logarithm of `job.span`

  std::string_view vector;       ///< a type of `$size` words
  std::string_view make_vector;  ///< what goes before their list
  std::string_view join;         ///< `$high` and `$low` as a 64-bit integer, where every device has those
  std::string_view registers;    ///< a parameter for an array that the function changes

  /// Parameters, and arguments, by which memory reaches a function.
  std::string_view buffer_parameters;
  std::string_view buffer_arguments;
  std::string_view tile_parameter;
  std::string_view tile_argument;

  std::string_view kernels_opening;
  std::string_view tile_kernel;  ///< runs `$call`; it has a `$name` and an `$index`
  std::string_view merge_kernel;
  std::string_view kernels_closing;
};

const Dialect& dialect_of(Target target);

}  // namespace lanewise::generator::detail
