#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Accelerator/peek.hpp>

namespace lanewise::detail {
namespace {

struct CopyWords {
  const int* from;
  int* to;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t word) const { to[word] = from[word]; }
};

}  // namespace

template <Platform P>
void post_to_mailbox(Stream& stream, const int* source, int words) {
  for_each<P>(stream, words, CopyWords{source, reinterpret_cast<int*>(stream.queue().mailbox())});
}

template void post_to_mailbox<compiled_platform>(Stream&, const int*, int);

}  // namespace lanewise::detail
