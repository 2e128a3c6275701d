#include "format/packed/intact_sections.hpp"

#include "base/text.hpp"
#include "format/detect.hpp"
#include "format/packed/header.hpp"
#include "format/packed/mend_frame.hpp"
#include "format/packed/packed.hpp"
#include "snapshot/row_check.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace keepsake::detail {

namespace {

class SectionSalvager {
public:
    SectionSalvager(ByteView file, const Limits& limits, SalvageReport& report)
        : file_{to_bytes(file)}, limits_{limits}, report_{report} {}

    Result<SnapshotData> run() {
        Result<void> read = read_header();
        read = read ? read_sections() : read;
        if (!read) {
            return read.error();
        }
        if (has_lost_entities_) {
            gather_entities();
        }
        std::ranges::for_each(world_.tables, &Table::own);
        world_.name = std::move(header_.name);
        world_.scene_version = header_.scene_version;
        world_.time = header_.time;
        world_.metadata = std::move(header_.metadata);
        return std::move(world_);
    }

private:
    void warn(std::string message) { report_.warnings.push_back({ErrorCode::damaged, std::move(message)}); }

    /// The frame as it stands, if it is all there.
    [[nodiscard]] std::optional<Frame> unverified_frame() const {
        ByteReader in{file_};
        in.bytes(packed_magic.size());
        const Frame frame{in.get<std::uint16_t>(), in.get<FileKind>(), in.bytes(in.get<std::uint32_t>())};
        const bool is_known = frame.format_version != 0 && frame.format_version <= newest_packed_format_version;
        return in.ok() && is_known ? std::optional{frame} : std::nullopt;
    }

    Result<void> read_header() {
        Result<Frame> frame = read_frame(file_);
        const std::uint64_t budget = std::min(limits_.max_decompressed_bytes, std::uint64_t{1} << 31) * 4;
        if (const std::optional<std::size_t> at = frame ? std::nullopt : mend_frame(file_, budget)) {
            warn(concat("byte ", *at, " of the header was damaged, and has been put right by the header's checksum"));
            frame = read_frame(file_);
        }
        const std::optional<Frame> found = frame ? *frame : unverified_frame();
        Result<PackedHeader> header = found ? decode_header_block(*found, limits_, FileKind::scene) : frame.error();
        if (!header && !frame && frame.error().code == ErrorCode::damaged) {
            return Error{ErrorCode::damaged, frame.error().message + ", and without the header no section can be read"};
        }
        if (!header) {
            return frame ? header.error() : frame.error();
        }
        header_ = std::move(*header);
        if (!frame) {
            warn("the header fails its checksum, so nothing vouches for the names, versions and metadata in it; "
                 "each section that was taken has passed its own");
        }
        rest_ = ByteReader{file_};
        rest_.bytes(frame_size(file_));
        read_thumbnail(frame.has_value());
        return {};
    }

    /// As many as the file has left.
    ByteView take(std::uint64_t count) { return rest_.bytes(std::min<std::uint64_t>(count, rest_.left())); }

    void read_thumbnail(bool is_header_sound) {
        Result<void> read = read_pixels(take(header_.pixels_size), header_);
        if (!is_header_sound && header_.format_version != thumbnail_format_version &&
            thumbnail_pixels(header_.metadata) != nullptr) {
            read = Error{ErrorCode::damaged, "it is a part of the damaged header"};
        }
        if (!read) {
            header_.metadata[slot_key].erase("thumbnail");
            report_.lost.push_back({"thumbnail", 0, "the thumbnail is lost: " + read.error().message});
        }
    }

    Result<void> read_section(std::size_t index) {
        const SectionEntry& entry = header_.sections[index];
        const ByteView stored = take(entry.stored_size);
        if (stored.size() != entry.stored_size) {
            return Error{ErrorCode::damaged, "the packed file is cut short"};
        }
        const std::uint64_t unpacked = entry.compression != Compression::none ? entry.size : 0;
        if (unpacked > allowed_) {
            return content_too_large(limits_);
        }
        allowed_ -= unpacked;
        return read_packed_section(stored, header_, index, world_, limits_, expansion_);
    }

    Result<void> read_sections() {
        world_.is_plain_data = header_.is_plain_data;
        for (std::size_t index = 0; index < header_.sections.size(); ++index) {
            const Result<void> read = read_section(index);
            if (read) {
                continue;
            }
            // Such a section may well be intact. And plain data is nothing without its one table.
            if (read.error().code == ErrorCode::limit_exceeded ||
                (world_.is_plain_data && index >= sections_before_tables)) {
                return read;
            }
            lose(index, read.error());
        }
        if (rest_.left() != 0) {
            warn(concat("the packed file has ", rest_.left(), " bytes after its end"));
        }
        return {};
    }

    void lose(std::size_t index, const Error& cause) {
        const std::string_view name = section_name(header_, index);
        const std::uint32_t count = index != 0 ? header_.sections[index].ids : 0;
        if (index == 0) {
            has_lost_entities_ = true;
        } else if (index == 1) {
            world_.data = world_.unknown_keys = {};
        }
        const std::string rows = count == 0 ? "" : concat(", with ", count, count == 1 ? " row" : " rows");
        report_.lost.push_back(
            {std::string{name}, count, concat("section ", quote(name), " is lost", rows, ": ", cause.message)});
    }

    /// Every row names its entity, so only those without a row are gone. So is what gave them their handles.
    void gather_entities() {
        std::vector<Id> ids;
        for (Table& table : world_.tables) {
            table.gaps.clear();
            table.ids.for_each([&](std::size_t, Id id) { ids.push_back(id); });
        }
        if (const Table* parents = world_.find(Property::parent)) {
            for (std::size_t row = 0; row < parents->size(); ++row) {
                ids.push_back(ByteReader{parents->row(row)}.get<Id>());
            }
        }
        std::erase(ids, no_id);
        std::ranges::sort(ids);
        ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
        world_.handles = {};
        world_.entities = {};
        for (const Id id : ids) {
            world_.entities.push_back(id);
        }
        const std::size_t saved = std::max<std::size_t>(header_.sections.front().ids, ids.size());
        LostSection& loss = *std::ranges::find(report_.lost, section_name(header_, 0), &LostSection::name);
        loss.count = saved - ids.size();
        loss.message += concat("; ", ids.size(), " of ", saved, " entities were found by their rows");
    }

    Bytes file_;
    const Limits& limits_;
    SalvageReport& report_;
    PackedHeader header_;
    ByteReader rest_{{}};
    std::uint64_t allowed_ = limits_.max_decompressed_bytes;
    Expansion expansion_;
    SnapshotData world_;
    bool has_lost_entities_ = false;
};

} // namespace

bool may_be_packed(ByteView start) noexcept {
    const std::string_view text = start.text().substr(0, packed_magic.size());
    return looks_packed(start) ||
           std::inner_product(text.begin(), text.end(), packed_magic.begin(), 0, std::plus{}, std::equal_to{}) >= 7;
}

Result<SnapshotData> read_intact_sections(ByteView file, const Limits& limits, SalvageReport& report) {
    return SectionSalvager{file, limits, report}.run();
}

} // namespace keepsake::detail
