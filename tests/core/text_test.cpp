#include "kaon/core/text/text.hpp"

#include "kaon/core/schedule.hpp"
#include "kaon/core/startup/placement.hpp"
#include "kaon/core/text/scientific.hpp"
#include "kaon/core/text/xml.hpp"
#include "support/errors.hpp"

namespace kaon::detail {
namespace {

TEST(CoreText, ReadsNumbersAsPeopleWriteThem) {
  for (const char* word : {"1500", "+1500.", "1.5e3", "1.5E+03", "1.5D+03", ".15d4", "1.5+003"}) {
    EXPECT_EQ(parse_real(word), 1500) << word;
  }
  EXPECT_EQ(parse_real("-1.5-103"), -1.5e-103);
  for (const char* word : {"", "+", "+-1", "1.5x", "1-200", "1e", "0x10", "1.2.3", "1e999"}) {
    EXPECT_FALSE(parse_real(word)) << word;
  }
  EXPECT_EQ(parse_integer("+42"), 42);
  EXPECT_FALSE(parse_integer("4.5"));
}

TEST(CoreText, SkipsCommentsAndCountsLines) {
  Tokenizer words("# title\r\n\r\n 1,\t2.5 # note\r\n3 nan", "points.txt", "#");
  ASSERT_TRUE(words.next_line());
  EXPECT_EQ(words.line(), 3);
  EXPECT_EQ(words.words_left(), 2);
  EXPECT_EQ(words.integer("n"), 1);
  EXPECT_REFUSED(words.expect_end_of_line(), "points.txt, line 3: unexpected '2.5'");
  EXPECT_EQ(words.finite_real("x"), 2.5);
  EXPECT_REFUSED(words.word("y"), "the line ends where y should be");
  ASSERT_TRUE(words.next_line());
  EXPECT_EQ(words.integer("n"), 3);
  EXPECT_REFUSED(words.finite_real("x"), "line 4: x should be a finite number, not 'nan'");
  EXPECT_FALSE(words.next_line());
}

TEST(CoreText, CountsEveryKindOfLineEnd) {
  const std::string_view text = "1 # a\r2\r\n\n4\r";
  for (Tokenizer words(text, "", "#"); words.next_line();) EXPECT_EQ(words.integer("n"), words.line());
  EXPECT_EQ(count_lines(text), 4);
}

TEST(CoreText, QuotesKeepControlBytesOutOfMessages) { EXPECT_EQ(quote("a\x1b[0m\n"), "'a?[0m?'"); }

TEST(CoreText, QuotesNeverEndWithinACharacter) {
  const std::string start(59, 'a');
  EXPECT_EQ(quote(start + "é"), "'" + start + "?...'");
}

TEST(CoreXml, AnyBytesBecomeText) {
  EXPECT_EQ(xml_text("a & <b> ]]>\r\n\r"), "a &amp; &lt;b&gt; ]]&gt;\n\n");
  EXPECT_EQ(xml_text("é → 😀"), "é → 😀");
  EXPECT_EQ(xml_text("\x1b \xe9 \xc0\xaf \xed\xa0\x80 \xef\xbf\xbf \xe2\x82"), "? ? ? ? ? ?");
  EXPECT_EQ(xml_text(std::string_view("a\0b", 3)), "a?b");
  EXPECT_EQ(xml_text(""), "");
}

TEST(CoreXml, AnAttributeKeepsItsQuotesAndLineEnds) {
  EXPECT_EQ(xml_attribute("\"a\" & <b\n\x1b"), "&quot;a&quot; &amp; &lt;b&#10;?");
  EXPECT_EQ(xml_attribute(""), "");
}

TEST(CoreSchedule, IsSetByLabel) {
  Schedules schedules;
  schedules.set("kaon::a::b:chunk=64");
  schedules.set("kaon::a::b:overlap=off");
  schedules.set("mistyped:team=2");
  EXPECT_EQ(schedules.for_kernel("kaon::a::b").chunk, 64);
  EXPECT_FALSE(schedules.for_kernel("kaon::a::b").overlap);
  EXPECT_TRUE(schedules.for_kernel("kaon::other").overlap);
  EXPECT_EQ(schedules.unused_labels(), std::vector<std::string>{"mistyped"});
  EXPECT_REFUSED(schedules.set("kaon::a:size=1"), "team, vector, chunk and overlap");
  EXPECT_REFUSED(schedules.set("kaon::a:team=0"), "from 1 to");
  EXPECT_REFUSED(schedules.set("team=1"), "LABEL:KEY=VALUE");
}

TEST(CorePlacement, FormatsRunsOfCores) { EXPECT_EQ(format_cores({0, 1, 2, 5, 7, 8}), "0-2,5,7-8"); }

TEST(CoreText, ScientificNumbersAreThoseOfPrintf) {
  for (int exponent = -14; exponent < 16; ++exponent) {
    for (const double mantissa : {1.0, -1.0, 0.99999999999999, 9.9999999999, 1.23456789012341, -7.7e-1, 0.0}) {
      const double value = mantissa * std::pow(10.0, exponent);
      std::string text;
      append_scientific<12>(value, text);
      append_scientific<7>(value, text);
      EXPECT_EQ(text, fmt::format("{0:.12e}{0:.7e}", value));
    }
  }
}

}  // namespace
}  // namespace kaon::detail
