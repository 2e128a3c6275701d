#include "migrate/patch.hpp"
#include "migrate/probes.hpp"

#include <deque>
#include <map>
#include <set>
#include <tuple>

namespace keepsake::test::archive_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const ArchiveVersions none;
const ArchiveVersions old_versions = ArchiveVersions{}.add(lighting, "Lighting", four_coefficients);
const ArchiveVersions new_versions = ArchiveVersions{}.add(lighting, "Lighting", nine_coefficients);

template <class T>
Bytes archive_of(const ArchiveVersions& versions, const T& value, const ArchiveOptions& options = {}) {
    Bytes bytes;
    EXPECT_OK(save_archive(versions, value, bytes, options));
    return bytes;
}

enum class Quality : std::uint16_t { low, high = 300 };

struct Chain {
    std::vector<Chain> links;
};

void serialize(Archive& archive, Chain& chain) {
    archive << chain.links;
}

struct Even {
    std::int32_t number = 0;
};

void serialize(Archive& archive, Even& even) {
    archive << even.number;
    if (even.number % 2 != 0) {
        archive.fail("an odd number");
    }
}

struct Nothing {};

void serialize(Archive& /*archive*/, Nothing& /*nothing*/) {}

TEST(Archive, HoldsEveryKindOfValue) {
    const std::tuple written{
        true,
        INT64_MIN,
        0.1F,
        Quality::high,
        std::string{"Zo\0\xff", 4},
        lighting,
        Bytes(300, std::byte{7}),
        std::vector{true, false},
        std::deque<std::string>{"a", ""},
        std::set{3, 1},
        std::map<std::string, std::pair<int, std::optional<double>>>{{"x", {1, 2.5}}, {"y", {2, {}}}},
        std::array<std::vector<std::uint16_t>, 2>{{{1, 2}, {}}}};

    for (const bool compress : {false, true}) {
        std::remove_const_t<decltype(written)> read;
        ASSERT_OK(load_archive(none, read, archive_of(none, written, {.compress = compress})));
        EXPECT_TRUE(read == written);
    }
}

TEST(Archive, IsAPlainSequenceOfValuesInAFile) {
    const TempFolder folder;
    const std::vector<float> heights{1, 2, 3};
    const std::vector<Even> evens{{2}, {4}};
    for (const bool compress : {false, true}) {
        ArchiveWriter writer{new_versions, {.compress = compress}};
        writer.use_version(lighting);
        writer << 7 << std::span{heights} << std::span{evens} << new_bake;
        ASSERT_OK(writer.finish_file(folder / "bake"));

        auto reader = ArchiveReader::open_file(new_versions, folder / "bake");
        ASSERT_OK(reader);
        int first = 0;
        float three[3] = {};
        std::vector<Even> two(2);
        NewBake bake;
        *reader << first << three << std::span{two};
        EXPECT_THAT(reader->finish(), fails_with(ErrorCode::malformed, "bake: ", "bytes left"));
        *reader << bake;

        EXPECT_OK(reader->finish());
        EXPECT_TRUE(reader->loading() && !writer.loading());
        EXPECT_EQ(reader->version(lighting), nine_coefficients);
        EXPECT_EQ(std::tie(first, two[1].number, bake), std::tuple(7, 4, new_bake));
        EXPECT_THAT(three, ElementsAre(1, 2, 3));
    }
    EXPECT_THAT(ArchiveReader::open_file(none, folder / "absent"), fails_with(ErrorCode::not_found, "absent"));
}

TEST(Archive, ProbesGoFromFourCoefficientsToNineAndTheOldBakeLoads) {
    NewBake bake;

    ASSERT_OK(load_archive(new_versions, bake, archive_of(old_versions, old_bake)));
    EXPECT_EQ(bake, widened_bake);
    ASSERT_OK(load_archive(new_versions, bake, archive_of(new_versions, new_bake)));
    EXPECT_EQ(bake, new_bake);
}

TEST(Archive, OfFormatVersion1Loads) {
    for (const std::string name : {"bake.keep", "bake.zstd.keep"}) {
        NewBake bake;
        ASSERT_OK(load_archive_file(new_versions, bake, KEEPSAKE_TEST_DATA "/format-1/" + name));
        EXPECT_EQ(bake, widened_bake);
    }
}

TEST(Archive, AVersionThatWasNeverStampedIsBeforeAny) {
    const Bytes bytes = archive_of(new_versions, 1);

    EXPECT_EQ(ArchiveReader::open(new_versions, bytes)->version(lighting), Archive::before_any);
    EXPECT_OK(ArchiveReader::open(none, bytes));
}

TEST(Archive, NewerAndUnknownSubsystemsAreRefusedByName) {
    const Bytes bytes = archive_of(new_versions, new_bake);

    EXPECT_THAT(ArchiveReader::open(old_versions, bytes, {.source = "sun.bake"}),
                fails_with(ErrorCode::version_mismatch, "sun.bake", "Lighting", "version 1", "version 0"));
    EXPECT_THAT(ArchiveReader::open(none, bytes),
                fails_with(ErrorCode::version_mismatch, "Lighting", lighting.to_string()));
}

TEST(Archive, AnyCutOrFlippedBitIsAnErrorThatChangesNothing) {
    for (const bool compress : {false, true}) {
        Bytes bytes = archive_of(old_versions, old_bake, {.compress = compress});
        NewBake bake = new_bake;
        for (std::size_t size = 0; size < bytes.size(); ++size) {
            EXPECT_FALSE(load_archive(new_versions, bake, {bytes.data(), size})) << size;
        }
        for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
            Bytes flipped = bytes;
            flipped[bit / 8] ^= std::byte{1} << (bit % 8);
            EXPECT_FALSE(load_archive(new_versions, bake, flipped)) << bit;
        }
        bytes.emplace_back();
        EXPECT_THAT(load_archive(new_versions, bake, bytes), fails_with(ErrorCode::damaged, "after its end"));
        EXPECT_EQ(bake, new_bake);
    }
}

TEST(Archive, ReadsAreHeldToTheBytesThatRemain) {
    const Bytes huge_count =
        archive_of(none, std::array<std::uint8_t, 9>{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f});
    std::vector<double> numbers;
    std::deque<std::string> texts;
    std::set<std::uint8_t> distinct;
    std::int64_t wide = 5;
    bool flag = false;

    EXPECT_THAT(load_archive(none, numbers, huge_count),
                fails_with(ErrorCode::malformed, "count of 9223372036854775807"));
    EXPECT_THAT(load_archive(none, texts, huge_count), fails_with(ErrorCode::malformed, "count"));
    EXPECT_THAT(load_archive(none, numbers, archive_of(none, std::vector{1.0F})),
                fails_with(ErrorCode::malformed, "count of 1"));
    EXPECT_THAT(load_archive(none, wide, archive_of(none, 1)), fails_with(ErrorCode::malformed, "8 bytes", "4 remain"));
    EXPECT_THAT(load_archive(none, flag, archive_of(none, std::uint8_t{2})), fails_with(ErrorCode::malformed, "bool"));
    EXPECT_THAT(load_archive(none, distinct, archive_of(none, std::string{"aa"})),
                fails_with(ErrorCode::rejected, "twice"));
    EXPECT_EQ(wide, 5);
}

TEST(Archive, TheFirstFailureSticksAndLaterReadsGiveZeros) {
    const Bytes bytes = archive_of(none, std::tuple{3, 4, std::string{"text"}});
    ArchiveReader reader = ArchiveReader::open(none, bytes).value();
    Even even;
    int next = 9;
    std::string text = "old";

    reader << even << next << text;

    EXPECT_FALSE(reader.ok());
    EXPECT_EQ(std::tie(next, text), std::tuple(0, ""));
    EXPECT_THAT(reader.finish(), fails_with(ErrorCode::rejected, "byte 4", "an odd number"));
}

TEST(Archive, AWriterRefusesWhatAReaderWould) {
    const Chain deep{{{{{}}}}};
    Bytes bytes(1);

    EXPECT_THAT(save_archive(none, Even{1}, bytes), fails_with(ErrorCode::rejected, "an odd number"));
    EXPECT_THAT(bytes, IsEmpty());
    EXPECT_THAT(save_archive(none, std::vector<Nothing>(3), bytes), fails_with(ErrorCode::rejected, "fewer bytes"));
    EXPECT_THAT(save_archive(none, deep, bytes, {.limits = {.max_nesting = 3}}),
                fails_with(ErrorCode::limit_exceeded, "max_nesting"));
    EXPECT_THAT(save_archive(none, Bytes(99), bytes, {.limits = {.max_input_bytes = 99}}),
                fails_with(ErrorCode::limit_exceeded, "max_input_bytes"));
}

TEST(Archive, AReaderKeepsToItsLimits) {
    Chain chain;
    Bytes content;

    // Each byte 1 is a list of one more link.
    std::array<std::uint8_t, 100'000> links{};
    links.fill(1);
    EXPECT_THAT(load_archive(none, chain, archive_of(none, links)),
                fails_with(ErrorCode::limit_exceeded, "max_nesting"));
    EXPECT_THAT(load_archive(none, content, archive_of(none, Bytes(999), {.compress = true}),
                             {.limits = {.max_decompressed_bytes = 500}}),
                fails_with(ErrorCode::limit_exceeded, "max_decompressed_bytes"));
}

TEST(Archive, AndAScenesFilesAreToldApart) {
    const Schema schema;
    Scene scene{schema};
    Value data;

    EXPECT_THAT(scene.load(archive_of(none, 1)),
                fails_with(ErrorCode::wrong_kind, "expected a scene, found an archive"));
    EXPECT_THAT(load_data(data, archive_of(none, 1)),
                fails_with(ErrorCode::wrong_kind, "expected plain data, found an archive"));
    EXPECT_THAT(ArchiveReader::open(none, saved(scene)),
                fails_with(ErrorCode::wrong_kind, "expected an archive, found a scene"));
    EXPECT_THAT(ArchiveReader::open(none, saved_json(scene)),
                fails_with(ErrorCode::wrong_kind, "expected an archive", "json"));
}

TEST(ArchiveDeathTest, MistakesAbort) {
    EXPECT_DEATH(archive_of(none, old_bake), "not in its ArchiveVersions.*6f1c2a9e");
    EXPECT_DEATH(ArchiveVersions{old_versions}.add(lighting, "Sound", 0), "used twice.*Sound");
    EXPECT_DEATH(ArchiveVersions{}.add(lighting, "Sound", -1), "start at 0");
}

KEEPSAKE_EVERY_FORMAT(ArchivedField);

template <class T>
void describe_lighting(Schema& schema, const ArchiveVersions& versions) {
    schema.component<Box<T>>("Light").template field<&Box<T>::value>("bake", archived);
    schema.archive_versions() = versions;
}

TEST_P(ArchivedField, AnOldBakeLoadsFromAnyConversionAndIsSavedAnew) {
    Patch patch{GetParam()};
    describe_lighting<OldBake>(patch.before, old_versions);
    describe_lighting<NewBake>(patch.after, new_versions);

    for (const Encoding& other : every_encoding) {
        ASSERT_OK(patch.load_strictly(converted(patch.save(Box<OldBake>{old_bake}), other)));
        EXPECT_EQ(patch.hero<Box<NewBake>>().value, widened_bake);
    }
    patch.hero<Box<NewBake>>().value = new_bake;
    ASSERT_OK(patch.load_strictly(save(patch.scene())));
    EXPECT_EQ(patch.hero<Box<NewBake>>().value, new_bake);
    EXPECT_THAT(
        patch.json(),
        HasSubstr(
            R"({"bake":{"versions":[{"guid":"6f1c2a9e-3b7d-4c58-9e0a-d41b8f27c365","name":"Lighting","version":1}],"archive":{"__type":"Bytes")"));
}

TEST_P(ArchivedField, ANewerOneIsRefusedWithItsPlace) {
    Patch patch{GetParam()};
    describe_lighting<NewBake>(patch.before, new_versions);
    describe_lighting<OldBake>(patch.after, old_versions);

    EXPECT_THAT(patch.load(patch.save(Box<NewBake>{new_bake})),
                fails_with(ErrorCode::version_mismatch, "Hero", "Light.bake", "Lighting", "newer"));
}

TEST(Archives, CannotBeTakenByValue) {
    EXPECT_FALSE((std::is_constructible_v<Archive, ArchiveWriter&>));
    EXPECT_TRUE(std::is_move_constructible_v<ArchiveWriter>);
}

TEST_P(ArchivedField, KeepsItsOwnVersionsWhileItIsCarried) {
    Patch patch{GetParam()};
    describe_lighting<OldBake>(patch.before, old_versions);
    describe_lighting<NewBake>(patch.after, new_versions);
    const Schema without_the_type;
    Schema without_the_field;
    without_the_field.component<Nothing>("Light");
    without_the_field.archive_versions() = new_versions;

    for (const Schema* between : {&without_the_type, &std::as_const(without_the_field)}) {
        Scene carrier{*between};
        ASSERT_OK(carrier.load(patch.save(Box<OldBake>{old_bake})));
        ASSERT_OK(patch.load_strictly(save(carrier)));
        EXPECT_EQ(patch.hero<Box<NewBake>>().value, widened_bake);
    }
}

TEST_P(ArchivedField, ItsFailuresNameTheField) {
    Patch patch{GetParam()};
    describe_lighting<std::string>(patch.before, none);
    describe_lighting<Even>(patch.after, none);
    const auto with_bake = [](const std::string& bake) {
        return document(R"({"entities": [{"components": [{"type": "Light", "data": {"bake": )" + bake + "}}]}]}");
    };
    Bytes bytes;

    EXPECT_THAT(patch.load(patch.save(Box<std::string>{"a"})),
                fails_with(ErrorCode::malformed, "Light.bake", "2 remain"));
    EXPECT_THAT(patch.load(with_bake("7")), fails_with(ErrorCode::type_mismatch, "Light.bake", "versions"));
    EXPECT_THAT(patch.load(with_bake(R"({"versions": [{}], "archive": {"__type": "Bytes", "value": ""}})")),
                fails_with(ErrorCode::type_mismatch, "Light.bake", "guid"));
    patch.scene().create("Sun").add<Box<Even>>(Even{1});
    EXPECT_THAT(patch.scene().save(bytes, options()),
                fails_with(ErrorCode::rejected, "Sun", "Light.bake", "an odd number"));
}

TEST_P(ArchivedField, IsRestoredAndWorksInPlainData) {
    Patch patch{GetParam()};
    describe_lighting<OldBake>(patch.before, old_versions);
    describe_lighting<NewBake>(patch.after, new_versions);
    Bytes bytes;
    ASSERT_OK(save_data(patch.before, Box<OldBake>{old_bake}, bytes, {.format = format()}));
    ASSERT_OK(load_data(patch.after, patch.scene().create("Hero").add<Box<NewBake>>(), bytes));
    const Snapshot snapshot = patch.scene().capture().value();
    patch.hero<Box<NewBake>>().value = new_bake;

    ASSERT_OK(patch.scene().restore(snapshot));

    EXPECT_EQ(patch.hero<Box<NewBake>>().value, widened_bake);
}

TEST(ArchivedFieldInPacked, TheVersionTableIsNotRepeatedForEachRow) {
    Schema schema;
    describe_lighting<NewBake>(schema, new_versions);
    Scene scene{schema};
    for (int i = 0; i < 100; ++i) {
        scene.create().add<Box<NewBake>>(new_bake);
    }
    const Schema without_the_type;
    Scene carrier{without_the_type};
    ASSERT_OK(carrier.load(saved(scene)));

    for (const Bytes& bytes : {saved(scene), saved(carrier), converted(saved(scene), {})}) {
        const std::string_view text = ByteView{bytes}.text();
        const std::string_view guid = ByteView{lighting.bytes}.text();
        EXPECT_NE(text.find(guid), std::string_view::npos);
        EXPECT_EQ(text.find(guid), text.rfind(guid));
        EXPECT_EQ(text.find("Lighting"), text.rfind("Lighting"));
    }
}

} // namespace

} // namespace keepsake::test::archive_test
