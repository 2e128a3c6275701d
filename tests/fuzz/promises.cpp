#include "fuzz/promises.hpp"

#include <keepsake/checksum.hpp>

#include <algorithm>

namespace keepsake::test::fuzz {
namespace {

Snapshot decoded(ByteView save) {
    Snapshot snapshot;
    expect_ok(decode(save, snapshot), "what was written decodes");
    return snapshot;
}

} // namespace

LiveGame::LiveGame() {
    populate(scene);
    remember();
}

/// A packed snapshot also shows the handles, the order of the pools and the free list.
Bytes LiveGame::fingerprint() const {
    Bytes bytes;
    expect_ok(encode(expect_ok(scene.capture(), "the scene can be captured"), bytes), "the scene's snapshot encodes");
    return bytes;
}

void LiveGame::expect_unchanged(const Error& refusal) const {
    expect_readable(refusal);
    expect(fingerprint() == before_, "a failure leaves the scene unchanged", refusal.message);
}

void LiveGame::expect_survives(Format format) const {
    Bytes first;
    const SaveReport report = expect_ok(scene.save(first, {.format = format}), "what was taken in saves");
    Scene other{game_schema()};
    other.use_prefabs(game_prefabs());
    Result<LoadReport> loaded = other.load(first);
    if (shows_unchecked_key(loaded, format)) {
        return expect_survives(Format::packed);
    }
    expect_ok(std::move(loaded), "what was saved loads");
    Bytes second;
    expect_ok(other.save(second, {.format = format}), "what was loaded saves again");
    if (first != second && report.warnings.empty()) {
        // A load may tidy the list of overrides: data that is there counts as overridden without being listed.
        const std::string difference = first_difference(decoded(first), decoded(second)).value_or("");
        // And to a scene without a level the file is one, so from then on its saves say what that level overrides.
        const bool gains_record =
            difference.starts_with("~ sceneData.ks.Level.instances: ") && difference.find(" -> ") == std::string::npos;
        expect(difference.empty() || difference.find("ks.Prefab.overrides") != std::string::npos || gains_record,
               "a save loads to equal content", difference);
    }
}

Snapshot through_json(const Scene& scene) {
    Bytes json;
    encode(scene.capture().value(), json, {.format = Format::json}).value();
    return decoded(json);
}

void expect_readable(const Error& error) {
    const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7f; };
    expect(!error.message.empty() && std::ranges::none_of(error.message, is_control), "an error is one line of text",
           error.message);
}

void expect_equal(const Snapshot& left, const Snapshot& right, std::string_view promise) {
    const std::optional<std::string> difference = first_difference(left, right);
    expect(!difference, promise, difference.value_or(""));
}

void expect_survives(const Snapshot& snapshot, Format format) {
    Bytes bytes;
    const SaveReport report = expect_ok(encode(snapshot, bytes, {.format = format}), "what was decoded encodes");
    Snapshot again;
    Result<DecodeReport> read = decode(bytes, again);
    if (shows_unchecked_key(read, format)) {
        return expect_survives(snapshot, Format::packed);
    }
    expect_ok(std::move(read), "what was encoded decodes");
    if (report.warnings.empty()) {
        expect_equal(snapshot, again, "a snapshot decodes to equal content, unless there was a warning");
    }
}

} // namespace keepsake::test::fuzz
