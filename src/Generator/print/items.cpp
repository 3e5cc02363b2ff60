#include <fmt/format.h>

#include <lanewise/Generator/print/dialect.hpp>
#include <lanewise/Generator/print/items.hpp>
#include <lanewise/Sorting/order.hpp>

namespace lanewise::generator::detail {
namespace {

using Expressions = std::vector<std::string>;

constexpr std::string_view plain_comparator =
    "#define COMP(i, j) { const Item a = x[i], b = x[j]; x[i] = $lesser; x[j] = $greater; }\n";

constexpr std::string_view multiplying_comparator = R"(
// On NVIDIA GPUs comparisons share one pipe while the multiplier stands idle, so two comparators in three take the
// greater item as a + b - least. The grid's depth keeps the compiler from turning that back into additions.
#define ONE $one
#define OTHER(a, b, least) (least * (ONE ^ 0xFFFFFFFEu) + (a * ONE + b))
#define MULT(i, j) { const Item a = x[i], b = x[j], least = $lesser; x[i] = least; x[j] = $other; }
)";

std::string word_of(std::string_view vector, int size, int index) {
  return size == 1 ? std::string{vector} : fmt::format("{}.{}", vector, "xyzw"[index]);
}

/// A key or value in memory has its low word first.
Expressions stored_words(std::string_view name, int size) {
  Expressions words;
  for (int i = size - 1; i >= 0; --i) words.push_back(word_of(name, size, i));
  return words;
}

class ItemPrinter {
 public:
  explicit ItemPrinter(const Shape& shape)
      : shape_{shape},
        dialect_{dialect_of(shape.target)},
        key_size_{bytes_of(shape.key) / 4},
        value_size_{bytes_of(shape.value) / 4} {}

  [[nodiscard]] Words words() const {
    const bool single = shape_.item_words() == 1;
    // NVIDIA's Vulkan compiler surrounds such a move with copies.
    const bool moves_by_multiplying = shape_.multiplies() && shape_.target != Target::glsl;
    return {{"key_type", type(key_size_)},
            {"value_type", type(value_size_)},
            {"item_type", type(shape_.vector_words())},
            {"padding", item(Expressions(shape_.item_words(), "0xFFFFFFFFu"))},
            {"has_values", value_size_ > 0 ? "true" : "false"},
            {"stored_value", value_size_ > 0 ? "values[index]" : "0u"},
            {"item_of", item_of()},
            {"key_of", key_of()},
            {"value_of", value_of()},
            {"before", before()},
            {"lesser", single ? "min(a, b)" : "pick(before(b, a), b, a)"},
            {"greater", single ? "max(a, b)" : "pick(before(b, a), a, b)"},
            {"comparators", fmt::format("{}{}", plain_comparator, shape_.multiplies() ? multiplying_comparator : "")},
            {"other", each_word("OTHER(a{0}, b{0}, least{0})")},
            {"taken", moves_by_multiplying ? each_word("other{0} * ONE") : "other"},
            {"shuffled", each_word("SHUFFLE_XOR(item{0}, mask)")}};
  }

 private:
  [[nodiscard]] std::string type(int size) const {
    return size <= 1 ? "uint" : substitute(dialect_.vector, {{"size", std::to_string(size)}});
  }

  [[nodiscard]] std::string vector(const Expressions& words) const {
    if (words.size() == 1) return words.front();
    return fmt::format("{}({})", substitute(dialect_.make_vector, {{"size", std::to_string(words.size())}}),
                       fmt::join(words, ", "));
  }

  [[nodiscard]] std::string item(Expressions words) const {
    words.resize(shape_.vector_words(), "0u");
    return vector(words);
  }

  [[nodiscard]] std::string word(std::string_view name, int index) const {
    return word_of(name, shape_.item_words(), index);
  }

  [[nodiscard]] std::string each_word(std::string_view pattern) const {
    Expressions words;
    for (int i = 0; i < shape_.item_words(); ++i) words.push_back(fmt::format(fmt::runtime(pattern), word("", i)));
    return item(words);
  }

  /// Compares from the least significant words up.
  [[nodiscard]] std::string before() const {
    std::string text;
    const int part_size = dialect_.join.empty() ? 1 : 2;
    for (int end = shape_.item_words(); end > 0; end -= part_size) {
      const auto part = [&](std::string_view name) {
        if (std::min(end, part_size) == 1) return word(name, end - 1);
        return substitute(dialect_.join, {{"high", word(name, end - 2)}, {"low", word(name, end - 1)}});
      };
      if (shape_.item_words() <= part_size) return fmt::format("return {} < {};", part("a"), part("b"));
      text += fmt::format(fmt::runtime(text.empty() ? "bool less = {0} < {1};\n"
                                                    : "{{ const bool below = {0} < {1}, tied = {0} == {1}; "
                                                      "less = tied && less; less = below || less; }}\n"),
                          part("a"), part("b"));
    }
    return text + "return less;";
  }

  /// The library's KeyCodec, word by word. Both ways invert the same bits, given the key's sign.
  [[nodiscard]] std::string recode(Expressions& words, bool encoding) const {
    const bool floating = shape_.key == KeyType::f32 || shape_.key == KeyType::f64;
    const bool is_signed = shape_.key != KeyType::u32 && shape_.key != KeyType::u64;
    const auto codec = lanewise::detail::KeyCodec<std::uint64_t>::of(is_signed, floating, shape_.descending);
    const bool sign_flipped = !encoding && (codec.flip & codec.sign) != 0;
    const std::string sign =
        fmt::format("const uint negative = 0u - ({}{} >> 31);\n", sign_flipped ? "~" : "", words[0]);
    for (int i = 0; i < key_size_; ++i) {
      const auto part = [&](std::uint64_t bits) { return static_cast<std::uint32_t>(bits >> (32 - 32 * i)); };
      if (part(codec.flip) != 0) words[i] += fmt::format(" ^ 0x{:08X}u", part(codec.flip));
      if (floating) words[i] += fmt::format(" ^ (negative & 0x{:08X}u)", part(codec.negative_flip));
    }
    return floating ? sign : "";
  }

  [[nodiscard]] std::string item_of() const {
    Expressions words = stored_words("key", key_size_);
    const std::string text = recode(words, true);
    for (const std::string& value : stored_words("value", value_size_)) words.push_back(value);
    return fmt::format("{}return {};", text, item(words));
  }

  [[nodiscard]] Expressions part_of_item(int first, int size) const {
    Expressions words;
    for (int i = first; i < first + size; ++i) words.push_back(word("item", i));
    return words;
  }

  [[nodiscard]] std::string key_of() const {
    Expressions words = part_of_item(0, key_size_);
    const std::string text = recode(words, false);
    return fmt::format("{}return {};", text, vector({words.rbegin(), words.rend()}));
  }

  [[nodiscard]] std::string value_of() const {
    const Expressions words = part_of_item(key_size_, value_size_);
    return words.empty() ? "0u" : vector({words.rbegin(), words.rend()});
  }

  const Shape& shape_;
  const Dialect& dialect_;
  int key_size_;
  int value_size_;
};

}  // namespace

Words item_words(const Shape& shape) { return ItemPrinter{shape}.words(); }

}  // namespace lanewise::generator::detail
