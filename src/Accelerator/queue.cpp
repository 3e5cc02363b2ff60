#include <algorithm>
#include <string>
#include <utility>

#include <lanewise/Accelerator/error.hpp>
#include <lanewise/Accelerator/queue.hpp>

namespace lanewise::detail {

Allocation Queue::allocate(std::size_t bytes) {
  if (bytes == 0) return {};
  // An overcommitting kernel would grant more than the machine has, and kill the process when it is touched.
  const bool fits = bytes <= device_.memory_bytes && allocated_bytes() + bytes <= device_.memory_bytes;
  Allocation memory = fits ? try_allocate(bytes) : Allocation{};
  if (!memory) throw OutOfMemory{bytes, device_.name};
  usage_->peak = std::max(usage_->peak, usage_->bytes += bytes);
  std::byte* const data = memory.get();
  return {data, [owner = std::move(memory), usage = usage_, bytes](std::byte*) { usage->bytes -= bytes; }};
}

std::byte* Queue::scratch(std::size_t bytes) {
  if (bytes > scratch_bytes_) {
    // A little headroom when it grows, so that slowly rising sizes seldom allocate.
    const std::size_t size = scratch_ ? bytes + bytes / 32 : bytes;
    scratch_ = {};
    scratch_bytes_ = 0;
    scratch_ = allocate(size);
    scratch_bytes_ = size;
  }
  if ((captured_scratch.empty() || captured_scratch.back() != scratch_) && capturing()) {
    captured_scratch.push_back(scratch_);
  }
  return scratch_.get();
}

std::byte* Queue::mailbox() {
  if (!mailbox_) mailbox_ = allocate_mapped(mailbox_bytes);
  return mailbox_.get();
}

int* Queue::fault_flag(std::string_view message) {
  constexpr std::size_t most_messages = 64;
  if (!fault_flags_) fault_flags_ = allocate_mapped(most_messages * sizeof(int));
  auto* const flags = reinterpret_cast<int*>(fault_flags_.get());
  const std::size_t slot = std::find(fault_messages_.begin(), fault_messages_.end(), message) - fault_messages_.begin();
  if (slot == fault_messages_.size()) {
    if (slot == most_messages) throw Error{"registering a kernel's error message: too many on one stream"};
    fault_messages_.push_back(message);
    flags[slot] = 0;
  }
  return flags + slot;
}

void Queue::throw_faults() {
  auto* const flags = reinterpret_cast<int*>(fault_flags_.get());
  std::string messages;
  for (std::size_t slot = 0; slot < fault_messages_.size(); ++slot) {
    if (std::exchange(flags[slot], 0) != 0) messages.append(messages.empty() ? "" : "; ").append(fault_messages_[slot]);
  }
  if (!messages.empty()) throw InvalidInput{messages};
}

}  // namespace lanewise::detail
