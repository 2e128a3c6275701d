#include "migrate/patch.hpp"

#include <map>
#include <vector>

namespace keepsake::test::plain_data_test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;
using testing::Pair;

KEEPSAKE_EVERY_FORMAT(PlainData);

struct Size {
    int width = 640;
    int height = 480;
};

struct Settings {
    double volume = 1;
    Size window = {};
    std::map<std::string, int> keys = {};
    int session = 0;
};

struct Marker {};

/// Version 1 has the volume in percent, under another key.
Schema old_schema() {
    Schema schema;
    schema.type<Size>("Size", {.version = 2}).field<&Size::width>("width").field<&Size::height>("height");
    schema.type<Settings>("Options")
        .field<&Settings::volume>("percent")
        .field<&Settings::window>("window")
        .field<&Settings::keys>("keys");
    schema.dictionary("Stats");
    return schema;
}

Schema new_schema() {
    Schema schema;
    schema.type<Size>("Size", {.version = 3})
        .field<&Size::width>("width", clamp(320, 4000))
        .field<&Size::height>("height")
        .migrate(2, 3, [](Value& data) { data["height"] = number(data["height"]) + 1; })
        .validate([](const Size& size) { return size.height > 0; });
    schema.type<Settings>("Settings", {.version = 2, .formerly = {"Options"}})
        .field<&Settings::volume>("volume", range(0, 1))
        .field<&Settings::window>("window")
        .field<&Settings::keys>("bindings", formerly("keys"))
        .migrate(1, 2, [](Value& data) { data["volume"] = data.take("percent").as<double>().value() / 100; });
    schema.type<Marker>("Marker");
    schema.dictionary("Profile", {.version = 2, .formerly = {"Stats"}});
    schema.migrations().type("Profile").from(1).to(2).run([](Value& data) {
        data["coins"] = data.take("gold");
        return data["coins"] != -1;
    });
    return schema;
}

const Schema before = old_schema();
const Schema after = new_schema();
const Settings old_settings{25, {800, 599}, {{"jump", 32}}};

DataSaveOptions options_of(const Encoding& encoding) {
    return {.format = encoding.format, .pretty = encoding.pretty, .compress = encoding.compress};
}

/// The arguments are those that save_data takes before its buffer.
template <class... Subject>
Bytes data_of(const Encoding& encoding, const Subject&... subject) {
    Bytes bytes;
    EXPECT_OK(save_data(subject..., bytes, options_of(encoding)));
    return bytes;
}

void expect_migrated(const Settings& settings) {
    EXPECT_EQ(settings.volume, 0.25);
    EXPECT_THAT(settings.window, FieldsAre(800, 600));
    EXPECT_THAT(settings.keys, ElementsAre(Pair("jump", 32)));
}

TEST_P(PlainData, AStructComesBackAndKeepsItsUnsavedMembers) {
    Settings settings{.keys = {{"stale", 1}}, .session = 7};
    Marker marker;

    const auto report =
        load_data(after, settings, data_of(GetParam(), after, Settings{0.1, {800, 600}, {{"jump", 32}}, 3}));

    ASSERT_OK(report);
    EXPECT_THAT(settings, FieldsAre(0.1, FieldsAre(800, 600), ElementsAre(Pair("jump", 32)), 7));
    EXPECT_THAT(*report, FieldsAre(IsEmpty(), format(), 2, IsEmpty(), FieldsAre(Value{}, IsEmpty())));
    EXPECT_OK(load_data(after, marker, data_of(GetParam(), after, marker)));
}

TEST_P(PlainData, IsMigratedFromAnyConversion) {
    for (const Encoding& other : every_encoding) {
        Settings settings;

        const auto report =
            load_data(after, settings, converted(data_of(GetParam(), before, old_settings), other), {.strict = true});

        ASSERT_OK(report);
        expect_migrated(settings);
        EXPECT_EQ(report->version, 1U);
        EXPECT_THAT(report->migrations, ElementsAre(MigrationRun{"Settings", 1, 2, 1}, MigrationRun{"Size", 2, 3, 1}));
    }
}

TEST(PlainDataFile, OfFormatVersion1Loads) {
    for (const std::string extension : {"json", "msgpack", "keep", "zstd.keep"}) {
        Settings settings;
        ASSERT_OK(
            load_data_file(after, settings, KEEPSAKE_TEST_DATA "/format-1/settings." + extension, {.strict = true}));
        expect_migrated(settings);
    }
}

TEST_P(PlainData, AFailedLoadChangesNothing) {
    Settings settings{0.5};
    const auto load = [&](const Settings& old) {
        return load_data(after, settings, data_of(GetParam(), before, old), {.source = "mine"});
    };

    EXPECT_THAT(load({101, {1000, 1}}), fails_with(ErrorCode::out_of_range, "mine", "Options.volume", "1.01"));
    EXPECT_THAT(load({10, {1000, -1}}), fails_with(ErrorCode::rejected, "Settings.window"));
    EXPECT_THAT(load_data(before, settings, data_of(GetParam(), after, Size{})),
                fails_with(ErrorCode::wrong_kind, "expected Options", "Size"));
    EXPECT_THAT(load_data(before, settings.window, data_of(GetParam(), after, Size{})),
                fails_with(ErrorCode::version_mismatch, "Size", "version 3", "version 2"));
    EXPECT_THAT(settings, FieldsAre(0.5, FieldsAre(640, 480), IsEmpty(), 0));
}

TEST_P(PlainData, RangesWarnOnASaveAndClampOnALoad) {
    Bytes bytes;
    Size size;

    const auto written = save_data(after, Size{1, 1}, bytes, options_of(GetParam()));
    const auto read = load_data(after, size, bytes);

    ASSERT_OK(written);
    ASSERT_OK(read);
    EXPECT_THAT(written->warnings, ElementsAre(problem(ErrorCode::out_of_range, "Size.width")));
    EXPECT_THAT(read->warnings, ElementsAre(problem(ErrorCode::clamped, "Size.width")));
    EXPECT_EQ(size.width, 320);
    EXPECT_THAT(load_data(after, size, bytes, {.strict = true}), fails_with(ErrorCode::clamped, "Size.width"));
    EXPECT_THAT(save_data(after, Size{1, 1}, bytes, {.format = format(), .strict = true}),
                fails_with(ErrorCode::out_of_range, "Size.width"));
    EXPECT_THAT(bytes, IsEmpty());
}

TEST_P(PlainData, UnknownFieldsAreReportedAndCanBeWrittenBack) {
    Schema smaller;
    smaller.type<Settings>("Options").field<&Settings::volume>("percent");
    Settings settings;
    const auto report = load_data(smaller, settings, data_of(GetParam(), before, old_settings));
    ASSERT_OK(report);
    DataSaveOptions write_back = options_of(GetParam());
    write_back.unknown = report->unknown;
    Bytes bytes;

    ASSERT_OK(save_data(smaller, settings, bytes, write_back));
    ASSERT_OK(load_data(after, settings, bytes, {.strict = true}));

    EXPECT_THAT(report->warnings,
                ElementsAre(problem(ErrorCode::unknown_field, "window"), problem(ErrorCode::unknown_field, "keys")));
    expect_migrated(settings);
    write_back.unknown.fields = 7;
    EXPECT_THAT(save_data(smaller, settings, bytes, write_back),
                fails_with(ErrorCode::type_mismatch, "unknown fields"));
}

TEST_P(PlainData, ADictionaryHasVersionsAndMigrations) {
    const auto old_stats = [](int gold) {
        return data_of(GetParam(), before, "Stats", Value{Value::Object{{"gold", gold}}});
    };
    Value profile = Value::Object{{"stale", true}};

    const auto report = load_data(after, "Profile", profile, old_stats(12), {.strict = true});
    ASSERT_OK(load_data(after, "Profile", profile, data_of(GetParam(), after, "Profile", profile)));

    ASSERT_OK(report);
    EXPECT_THAT(report->migrations, ElementsAre(MigrationRun{"Profile", 1, 2, 1}));
    EXPECT_THAT(load_data(after, "Profile", profile, old_stats(-1)),
                fails_with(ErrorCode::rejected, "Profile from version 1 to 2"));
    EXPECT_EQ(profile, Value(Value::Object{{"coins", 12}}));
}

TEST_P(PlainData, ABareValueHoldsEveryKindAndReadsAnyType) {
    const Value written = Value::Object{{"entities", Value::Array{nullptr, true, UINT64_MAX, -0.5, "Zoë"}},
                                        {"bytes", Bytes(3)},
                                        {"when", Date{1, 2}},
                                        {"map", Value::Map{{1, Value::Set{"a"}}}},
                                        {"__type", "Map"}};
    Value read;
    Bytes bytes;

    ASSERT_OK(load_data(read, data_of(GetParam(), written), {.strict = true}));
    EXPECT_EQ(read, written);
    ASSERT_OK(load_data(read, data_of(GetParam(), Value{})));
    EXPECT_EQ(read, Value(Value::Object{}));
    ASSERT_OK(load_data(read, data_of(GetParam(), before, old_settings), {.strict = true}));
    EXPECT_EQ(read["window"]["height"], 599);
    EXPECT_THAT(save_data(Value{7}, bytes, options_of(GetParam())),
                fails_with(ErrorCode::type_mismatch, "an object", "7"));
}

TEST_P(PlainData, ReferencesHaveNoSceneAndBecomeNull) {
    Schema schema;
    describe_box<entt::entity>(schema);
    Box<entt::entity> box{entt::entity{3}};
    Bytes bytes;

    const auto report = save_data(schema, box, bytes, options_of(GetParam()));

    ASSERT_OK(report);
    EXPECT_THAT(report->warnings, ElementsAre(problem(ErrorCode::dangling_reference, "Box.value")));
    ASSERT_OK(load_data(schema, box, bytes, {.strict = true}));
    EXPECT_EQ(box.value, entt::entity{entt::null});
}

TEST_P(PlainData, WhatIsSavedAtTheNestingLimitLoads) {
    const Limits limits{.max_nesting = 3};
    Value value;
    value["a"]["b"]["c"] = 1;
    Bytes bytes;

    ASSERT_OK(save_data(value, bytes, {.format = format(), .limits = limits}));
    EXPECT_OK(load_data(value, bytes, {.limits = limits}));
    EXPECT_THAT(load_data(value, bytes, {.limits = {.max_nesting = 2}}),
                fails_with(ErrorCode::limit_exceeded, "max_nesting"));
    EXPECT_THAT(save_data(value, bytes, {.format = format(), .limits = {.max_nesting = 2}}),
                fails_with(ErrorCode::limit_exceeded, "max_nesting"));
}

TEST_P(PlainData, AndScenesAreToldApart) {
    Scene scene{after};
    Settings settings;
    const Bytes bytes = data_of(GetParam(), after, settings);
    Snapshot snapshot;
    ASSERT_OK(decode(bytes, snapshot));

    EXPECT_THAT(scene.load(bytes), fails_with(ErrorCode::wrong_kind, "expected a scene, found plain data"));
    EXPECT_THAT(scene.restore(snapshot), fails_with(ErrorCode::wrong_kind, "expected a scene, found plain data"));
    EXPECT_THAT(load_data(after, settings, save(scene)),
                fails_with(ErrorCode::wrong_kind, "expected plain data, found a scene"));
    ASSERT_OK(scene.capture_into(snapshot));
    EXPECT_OK(scene.restore(snapshot));
}

TEST_P(PlainData, IsInspectedAndValidated) {
    const Bytes loud = data_of(GetParam(), before, Settings{200, {1, 1}});

    const auto info = inspect(data_of(GetParam(), after, Settings{}));
    const ValidationReport report = validate(loud, after);

    ASSERT_OK(info);
    EXPECT_EQ(std::tie(info->format, info->data_type, info->scene_version, info->entity_count),
              std::tuple(format(), "Settings", 2U, 0U));
    EXPECT_TRUE(validate(loud).ok());
    EXPECT_TRUE(validate(data_of(GetParam(), before, old_settings), after).ok());
    EXPECT_TRUE(validate(data_of(GetParam(), Value{}), after).ok());
    EXPECT_THAT(report.errors, ElementsAre(problem(ErrorCode::out_of_range, "volume")));
    EXPECT_THAT(report.warnings, ElementsAre(problem(ErrorCode::clamped, "window.width")));
    EXPECT_THAT(validate(loud, Schema{}).errors, ElementsAre(problem(ErrorCode::unknown_type, "Options")));
}

TEST_P(PlainData, ACutFileIsAnErrorAndSoIsAFlippedBitInPacked) {
    const Bytes bytes = data_of(GetParam(), before, old_settings);
    Settings settings;

    for (std::size_t size = 0; size < bytes.size() - (GetParam().pretty ? 1 : 0); ++size) {
        EXPECT_FALSE(load_data(after, settings, {bytes.data(), size})) << size;
        EXPECT_FALSE(validate({bytes.data(), size}, after).ok()) << size;
    }
    for (std::size_t bit = 0; format() == Format::packed && bit < bytes.size() * 8; ++bit) {
        Bytes flipped = bytes;
        flipped[bit / 8] ^= std::byte{1} << (bit % 8);
        EXPECT_FALSE(load_data(after, settings, flipped)) << bit;
    }
}

TEST(PlainDataFile, GoesByItsExtensionAndIsNamedInMessages) {
    const TempFolder folder;
    Size size;
    Value value;

    ASSERT_OK(save_data_file(after, size, folder / "size.json"));
    ASSERT_OK(save_data_file(after, "Profile", value, folder / "profile.msgpack"));
    ASSERT_OK(save_data_file(value, folder / "value.cfg"));
    write_text(folder / "edited.json",
               "{\"type\": \"Size\", \"version\": 3, // mine\n \"data\": {\"width\": \"wide\"}}");

    EXPECT_EQ(read_text(folder / "size.json"), R"({"type":"Size","version":3,"data":{"width":640,"height":480}})");
    EXPECT_EQ(load_data_file(after, "Profile", value, folder / "profile.msgpack")->format, Format::msgpack);
    EXPECT_EQ(load_data_file(value, folder / "value.cfg")->format, Format::packed);
    EXPECT_EQ(inspect_file(folder / "value.cfg")->data_type, "Value");
    EXPECT_THAT(load_data_file(after, size, folder / "edited.json"),
                fails_with(ErrorCode::type_mismatch, "edited.json:2:20", "Size.width"));
    EXPECT_THAT(load_data_file(after, size, folder / "absent.json"), fails_with(ErrorCode::not_found, "absent.json"));
    EXPECT_THAT(save_data_file(after, size, folder / "size.json", {.compress = true}),
                fails_with(ErrorCode::invalid_argument, "packed"));
    EXPECT_OK(load_data_file(after, size, folder / "size.json"));
}

TEST(PlainDataDocument, SaysWhatIsWrongWithItsFrame) {
    Value value;

    EXPECT_THAT(load_data(value, R"({"width": 1})"),
                fails_with(ErrorCode::wrong_kind, "plain data", R"("type" and "data")"));
    EXPECT_THAT(load_data(value, R"({"type": 1, "data": {}})"), fails_with(ErrorCode::type_mismatch, "type"));
    EXPECT_THAT(load_data(value, R"({"type": "A", "version": "x", "data": {}})"),
                fails_with(ErrorCode::type_mismatch, "version"));
    EXPECT_THAT(load_data(value, R"({"type": "A", "types": {"B": -1}, "data": {}})"),
                fails_with(ErrorCode::type_mismatch, "types"));
    EXPECT_THAT(load_data(value, R"({"type": "A", "data": []})"),
                fails_with(ErrorCode::type_mismatch, "data", "an object"));
    EXPECT_THAT(load_data(value, R"({"type": "A", "data": {"a": 1, "a": 2}})"),
                fails_with(ErrorCode::duplicate, "\"a\""));
    EXPECT_THAT(load_data(value, R"({"type": "A", "Version": 2, "data": {}})")->warnings,
                ElementsAre(problem(ErrorCode::unknown_field, "Version", "\"version\"")));
}

TEST(FromJson, ReadsWhatToJsonWrites) {
    const Value all = Value::Array{nullptr,
                                   INT64_MIN,
                                   UINT64_MAX,
                                   HUGE_VAL,
                                   "a\n",
                                   Bytes(2),
                                   Date{1, 2},
                                   Id{7},
                                   Value::Map{{1, Value::Set{2}}},
                                   Value::Object{{"__type", 1}}};

    EXPECT_EQ(from_json(to_json(all, true)).value(), all);
    for (const Value& each : *all.get_if<Value::Array>()) {
        EXPECT_EQ(from_json(to_json(each)).value(), each);
    }
}

TEST(FromJson, IsLenientAndPlacesErrors) {
    EXPECT_EQ(from_json("\xef\xbb\xbf[1, /* two */ 2,] // done").value(), Value(Value::Array{1, 2}));
    EXPECT_THAT(from_json("[1,\n ?]", {.source = "typed"}), fails_with(ErrorCode::malformed, "typed:2:2"));
    EXPECT_THAT(from_json("1 2"), fails_with(ErrorCode::malformed, "1:3"));
    EXPECT_THAT(from_json(""), fails_with(ErrorCode::malformed));
    EXPECT_THAT(from_json(std::string(100'000, '[')), fails_with(ErrorCode::limit_exceeded, "max_nesting"));
    EXPECT_THAT(from_json("[1]", {.limits = {.max_input_bytes = 2}}),
                fails_with(ErrorCode::limit_exceeded, "max_input_bytes"));
}

TEST(PlainDataDeathTest, MistakesAbort) {
    EXPECT_DEATH_IF_SUPPORTED(data_of({}, before, Marker{}), "described struct.*Marker");
    EXPECT_DEATH_IF_SUPPORTED(data_of({}, before, "Size", Value{}), "no such dictionary.*Size");
}

} // namespace

} // namespace keepsake::test::plain_data_test
