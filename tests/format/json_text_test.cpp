// Numbers and Unicode in JSON, where the libraries that read them take more than JSON does, or check less.

#include "format/sample.hpp"
#include "support/support.hpp"

#include <cmath>

namespace keepsake::test::json_text_test {
namespace {

std::string little_endian(std::u16string_view text) {
    return {reinterpret_cast<const char*>(text.data()), text.size() * 2};
}

TEST(JsonText, NumbersOutsideTheGrammarAreRefused) {
    LiveScene live;
    for (const std::string number :
         {"01", "-01", "00.5", ".5", "-.5", "1.", "1.e3", "1e", "1e+", "+1", "-", "inf", "-inf", "nan", "0x10"}) {
        for (const std::string field : {R"("f32":)", R"("f64":)", R"("i32":)"}) {
            EXPECT_EQ(live.refusal(sample_document(field + number)).code, ErrorCode::malformed) << field << number;
        }
        EXPECT_THAT(from_json(number), fails_with(ErrorCode::malformed)) << number;
    }
}

TEST(JsonText, NumberTooSmallIsZeroWithItsSign) {
    const Sample sample = loaded_sample(sample_document(R"("f32":-1e-60,"f64":1e-99999999999)"));

    EXPECT_EQ(sample.f32, 0);
    EXPECT_TRUE(std::signbit(sample.f32));
    EXPECT_EQ(sample.f64, 0);
    EXPECT_FALSE(std::signbit(sample.f64));
}

TEST(JsonText, HalfASurrogatePairInAnEscapeIsRefused) {
    for (const std::string escapes :
         {R"(\ud83d)", R"(\ud83dx)", R"(\ud83d\u0041)", R"(\ud83d\ud83d\udc1f)", R"(\udc1f)", R"(\udc1f\ud83d)"}) {
        EXPECT_THAT(from_json("\"a" + escapes + "\""),
                    fails_with(ErrorCode::malformed, ":1:3:", escapes.substr(0, 6) + " is half of a surrogate pair"));
    }
}

TEST(JsonText, HalfACharacterOfUtf16IsRefusedWithItsByte) {
    const auto expect_half_at = [](const std::string& bytes, const std::string& place) {
        EXPECT_THAT(from_json(bytes), fails_with(ErrorCode::malformed, place, "half a character")) << printable(bytes);
    };
    expect_half_at(little_endian(u"\ufeff\xdc1f"), "byte 2:");
    expect_half_at(little_endian(u"\ufeff\xd83d"), "byte 2:");
    expect_half_at(little_endian(u"\ufeff\"\xd83d"), "byte 4:");
    expect_half_at(little_endian(u"\ufeff\"\xd83d\""), "byte 4:");
    expect_half_at(little_endian(u"\ufeff\"\xdc1f\""), "byte 4:");
    expect_half_at(little_endian(u"\ufeff\"\xd83d\xdc1f\xdc1f\""), "byte 8:");
    expect_half_at(little_endian(u"\ufeff12") + "3", "byte 6:");
}

TEST(JsonText, ByteThatIsNotUtf8IsRefusedWithItsColumn) {
    EXPECT_THAT(from_json("\"é\\n勇\xe5\x8b\""), fails_with(ErrorCode::malformed, ":1:6:", "\\xe5 is not UTF-8"));
}

} // namespace
} // namespace keepsake::test::json_text_test
