#include "fuzz/promises.hpp"
#include "fuzz/targets.hpp"

#include <keepsake/file.hpp>
#include <keepsake/salvage.hpp>
#include <keepsake/seal.hpp>
#include <keepsake/slots.hpp>

#include <algorithm>

namespace keepsake::test::fuzz {

namespace {

/// That of the sealed samples. Null in a build without the seal.
std::shared_ptr<const Sealer> sample_sealer() {
#ifdef KEEPSAKE_FUZZ_SEAL
    static const auto sealer =
        make_sealer(SealKey::parse("000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f").value());
    return sealer;
#else
    return nullptr;
#endif
}

void salvage_and_restore(ByteView input, Format format) {
    Snapshot rest;
    const Result<SalvageReport> report = salvage(input, rest, {.limits = limits});
    if (!report) {
        return expect_readable(report.error());
    }
    std::ranges::for_each(report->warnings, expect_readable);
    for (const LostSection& section : report->lost) {
        expect_readable(reject(section.message));
    }
    Snapshot whole;
    expect(!decode(input, whole, {.limits = limits}) || report->lost.empty(), "a sound save loses nothing");
    expect_survives(rest, format);
}

void use_as_slot(ByteView input, const std::shared_ptr<const Sealer>& sealer) {
    MemoryStorage storage;
    SaveSlots slots{storage, {.sealer = sealer}};
    LiveGame game;
    expect_ok(slots.save("slot", game.scene), "a slot saves");
    expect_ok(storage.write("slot", input, {.backups = 1}), "any bytes can be stored");
    for (const SlotInfo& slot : expect_ok(slots.list({limits}), "a slot can be listed, whatever it holds")) {
        const std::optional<Thumbnail>& picture = slot.thumbnail;
        expect(!picture || picture->pixels.size() == std::uint64_t{4} * picture->width * picture->height,
               "a thumbnail has the pixels that it claims");
    }
    if (const Result<SlotLoadReport> loaded = slots.load("slot", game.scene, {.limits = limits}, {.fall_back = true});
        !loaded) {
        game.expect_unchanged(loaded.error());
    }
    expect_ok(slots.save("slot", game.scene), "a slot saves over anything");
}

} // namespace

void read_slot(ByteView input) {
    const std::shared_ptr<const Sealer> sealer = is_sealed(input) ? sample_sealer() : nullptr;
    Choices choose{input};
    const Format format = choose.format();
    if (choose.below(2) == 0) {
        return use_as_slot(input, sealer);
    }
    const Result<Bytes> unsealed = sealer ? sealer->unseal_unverified(input) : Bytes{input.begin(), input.end()};
    unsealed ? salvage_and_restore(*unsealed, format) : expect_readable(unsealed.error());
}

std::vector<Bytes> slot_seeds() {
    std::vector<Bytes> seeds;
    for (const char* name : {"1/slot.keep", "1/slot.signed.keep", "1/slot.encrypted.keep", "2/slot.keep"}) {
        seeds.push_back(read_file(std::string{KEEPSAKE_TEST_DATA "/format-"} + name).value());
    }
    for (const Format format : formats) {
        MemoryStorage storage;
        SaveSlots{storage}
            .save("slot", LiveGame{}.scene,
                  {.title = "Mill", .metadata = Value::Object{{"minutes", 9}}, .thumbnail = Thumbnail{1, 2, Bytes(8)}},
                  {.format = format})
            .value();
        const Bytes save = storage.read("slot", 0, {}).value().bytes;
        seeds.insert(seeds.end(), {save, Bytes{save.begin(), save.end() - 41}});
    }
    return seeds;
}

} // namespace keepsake::test::fuzz
