// Text from a model stays text in a spreadsheet and in a page.
#include "gpssc/runtime/report/Html.h"
#include "gpssc/runtime/report/Report.h"

#include <gtest/gtest.h>

namespace gpssc::rt {
namespace {

TEST(Escaping, CsvFieldsAreNeverFormulas) {
  EXPECT_EQ(csvField("QT$Line"), "QT$Line");
  EXPECT_EQ(csvField("a=b"), "a=b");
  EXPECT_EQ(csvField("say \"a,b\""), "\"say \"\"a,b\"\"\"");
  for (const std::string start : {"=", "+", "-", "@", "\t"})
    EXPECT_EQ(csvField(start + "A1"), "'" + start + "A1");
  EXPECT_EQ(csvField("=SUM(1,2)"), "\"'=SUM(1,2)\"");
}

TEST(Escaping, HtmlIsValidUtf8WithNoMarkup) {
  EXPECT_EQ(escapeHtml("<a href='x'>\"&"), "&lt;a href=&#39;x&#39;&gt;&quot;&amp;");
  EXPECT_EQ(escapeHtml("час\t\U0001F600\n"), "час\t\U0001F600\n");
  // A stray lead byte takes nothing with it.
  EXPECT_EQ(escapeHtml("\xE9<\xD1"), "\uFFFD&lt;\uFFFD");
  // An overlong '<', a surrogate, and two controls.
  EXPECT_EQ(escapeHtml("\xC0\xBC"), "\uFFFD\uFFFD");
  EXPECT_EQ(escapeHtml("\xED\xA0\x80"), "\uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(escapeHtml("\x1B\xC2\x85"), "\uFFFD\uFFFD");
}

} // namespace
} // namespace gpssc::rt
