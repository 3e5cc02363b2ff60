#include <algorithm>
#include <cctype>

#include <lanewise/Generator/print/substitute.hpp>

namespace lanewise::generator::detail {
namespace {

bool ends_word(unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }

}  // namespace

std::string substitute(std::string_view text, const Words& words) {
  std::string out;
  for (std::size_t mark = text.find('$'); mark != std::string_view::npos; mark = text.find('$')) {
    out += text.substr(0, mark);
    text.remove_prefix(mark + 1);
    const std::string_view word{text.begin(), std::ranges::find_if(text, ends_word)};
    text.remove_prefix(word.size());
    const std::string replacement = substitute(words.at(word), words);

    const std::size_t line = out.rfind('\n') + 1;
    const std::size_t indent = std::min(out.find_first_not_of(' ', line), out.size()) - line;
    if (replacement.empty() && text.starts_with('\n') && line + indent == out.size()) {
      out.resize(line);
      text.remove_prefix(1);
    } else if (replacement.empty() && text.starts_with(' ')) {
      text.remove_prefix(1);
    }
    for (const char letter : replacement) {
      out += letter;
      if (letter == '\n') out.append(indent, ' ');
    }
  }
  return out.append(text);
}

}  // namespace lanewise::generator::detail
