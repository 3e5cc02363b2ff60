#include "bench.hpp"
namespace lanewise::bench {
void neighbors_suite(Session&) {}
}  // namespace lanewise::bench
