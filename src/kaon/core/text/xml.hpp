#pragma once

// Users' text in XML files. Markup is escaped. What XML 1.0 cannot hold even when escaped, namely most control
// characters and bytes that are not UTF-8, becomes '?'.

#include <string>
#include <string_view>

namespace kaon::detail {

/// For the content of an element. Every kind of line end becomes LF.
std::string xml_text(std::string_view bytes);

/// The same as CDATA, for readers that take the text as it stands and know no escapes.
std::string xml_verbatim(std::string_view bytes);
/// For the value of an attribute, which the caller puts between double quotes.
std::string xml_attribute(std::string_view bytes);

}  // namespace kaon::detail
