#include <lanewise/Accelerator/launch.hpp>
#include <lanewise/Accelerator/peek.hpp>

namespace lanewise::detail {
namespace {

struct CopyWords {
  const std::uint32_t* from;
  Letter* to;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t word) const { to[word] = arrived | from[word]; }
};

}  // namespace

template <Platform P>
void post_to_mailbox(Stream& stream, const std::uint32_t* source, int words) {
  for_each<P>(stream, words, CopyWords{source, reinterpret_cast<Letter*>(stream.queue().mailbox())});
}

template void post_to_mailbox<compiled_platform>(Stream&, const std::uint32_t*, int);

}  // namespace lanewise::detail
