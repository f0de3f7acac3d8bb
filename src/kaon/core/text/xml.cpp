#include "kaon/core/text/xml.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "kaon/core/text/text.hpp"
#include "kaon/core/text/unicode.hpp"

namespace kaon::detail {
namespace {

bool is_forbidden_in_xml(char32_t code) {
  return (code < ' ' && code != '\t' && code != '\n' && code != '\r') || code == 0xfffe || code == 0xffff;
}

/// pugixml would write the forbidden characters as references such as &#27;, which other parsers refuse.
std::string with_xml_characters(std::string_view bytes) {
  std::u32string codes = utf8::utf8to32(valid_utf8(bytes));
  std::ranges::replace_if(codes, is_forbidden_in_xml, U'?');
  return utf8::utf32to8(codes);
}

std::string markup_of(const pugi::xml_node& node) {
  std::ostringstream markup;
  node.print(markup, "", pugi::format_raw);
  return markup.str();
}

std::string content_as(pugi::xml_node_type type, std::string_view bytes) {
  const bool ends_line = bytes.ends_with('\n') || bytes.ends_with('\r');
  const std::string lines = fmt::format("{}{}", fmt::join(lines_of(bytes), "\n"), ends_line ? "\n" : "");
  pugi::xml_document document;
  pugi::xml_node text = document.append_child(type);
  text.set_value(with_xml_characters(lines).c_str());
  return markup_of(text);
}

}  // namespace

std::string xml_text(std::string_view bytes) { return content_as(pugi::node_pcdata, bytes); }

std::string xml_verbatim(std::string_view bytes) { return content_as(pugi::node_cdata, bytes); }

std::string xml_attribute(std::string_view bytes) {
  pugi::xml_document document;
  pugi::xml_node element = document.append_child("a");
  element.append_attribute("b").set_value(with_xml_characters(bytes).c_str());
  // pugixml prints an attribute only with its element.
  const std::string markup = markup_of(element);
  const std::size_t begin = markup.find('"') + 1;
  return markup.substr(begin, markup.rfind('"') - begin);
}

}  // namespace kaon::detail
