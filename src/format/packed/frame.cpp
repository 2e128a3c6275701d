#include "format/packed/frame.hpp"

#include "base/checksum.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "base/unwind.hpp"
#include "format/detect.hpp"
#include "format/packed/compression.hpp"
#include "format/packed/packed.hpp"

#include <array>

namespace keepsake::detail {
namespace {

constexpr std::size_t size_offset = 12;
constexpr std::size_t checksum_size = sizeof(std::uint64_t);

} // namespace

std::string describe(FileKind kind) {
    constexpr std::array names{"a scene", "plain data", "an archive", "a delta", "a replay"};
    const auto number = static_cast<std::size_t>(kind);
    return number - 1 < names.size() ? names[number - 1] : concat("packed content of kind ", number);
}

Error wrong_kind(FileKind expected, FileKind found) {
    return {ErrorCode::wrong_kind, concat("expected ", describe(expected), ", found ", describe(found))};
}

void begin_frame(FileKind kind, ByteWriter& out, std::uint16_t format_version) {
    out.put_bytes(packed_magic);
    out.put(format_version);
    out.put(kind);
    out.put(std::uint32_t{0});
}

void end_frame(ByteWriter& out) {
    store_unaligned(out.since(size_offset).data(), static_cast<std::uint32_t>(out.size() - preamble_size));
    out.put(checksum(out.since(0)));
}

std::uint64_t frame_size(ByteView start) noexcept {
    return start.size() < preamble_size
               ? preamble_size
               : preamble_size + load_unaligned<std::uint32_t>(start.data() + size_offset) + checksum_size;
}

Result<Frame> read_frame(ByteView file) {
    ByteReader in{file};
    const bool has_magic = in.bytes(packed_magic.size()).text() == packed_magic;
    Frame frame{in.get<std::uint16_t>(), in.get<FileKind>(), {}};
    if (in.ok() && !has_magic) {
        return Error{ErrorCode::damaged, "the packed file's first bytes are damaged; was it copied as text?"};
    }
    const std::uint16_t newest = !in.ok() || frame.kind == FileKind::scene || frame.kind == FileKind::replay
                                     ? newest_packed_format_version
                                     : packed_format_version;
    if (frame.format_version > newest) {
        return Error{ErrorCode::newer_format,
                     concat("packed format version ", frame.format_version,
                            " is newer than this program, which reads up to version ", newest)};
    }
    frame.block = in.bytes(in.get<std::uint32_t>());
    const ByteView summed = in.since(file.data());
    const auto expected = in.get<std::uint64_t>();
    const bool has_sections = frame.kind <= FileKind::plain_data;
    if (!in.ok()) {
        return Error{ErrorCode::damaged, concat("the packed file is cut short: it ends ",
                                                has_sections ? "inside its header, " : "", "at byte ", file.size())};
    }
    if (checksum(summed) != expected) {
        return Error{ErrorCode::damaged,
                     concat("the packed file is damaged: ", has_sections ? "its header" : "it", " fails the checksum")};
    }
    if (frame.format_version == 0) {
        return Error{ErrorCode::malformed, "there is no packed format version 0"};
    }
    return frame;
}

Result<void> write_whole_frame(FileKind kind, FunctionRef<void(ByteWriter&)> write_content, bool compress,
                               const Limits& limits, Bytes& out, std::uint16_t format_version) {
    Result<void> verdict;
    const auto write = [&] {
        ByteWriter file{out};
        begin_frame(kind, file, format_version);
        file.put(compress ? Compression::zstd : Compression::none);
        const std::size_t start = file.size();
        write_content(file);
        if (compress) {
            Bytes content = to_bytes(file.since(start));
            verdict = content.size() > limits.max_decompressed_bytes ? content_too_large(limits) : verdict;
            file.truncate(start);
            file.put_varint(content.size());
            compress_section(std::move(content), {}, 0, file);
        }
        end_frame(file);
    };
    on_exception(write, [&] { out.clear(); });
    if (out.size() > limits.max_input_bytes) {
        verdict = too_large(describe(kind), limits);
    } else if (out.size() > UINT32_MAX) {
        verdict = Error{ErrorCode::limit_exceeded, concat(describe(kind), " holds at most 4 GiB")};
    }
    if (!verdict) {
        out.clear();
    }
    return verdict;
}

Result<ByteView> read_whole_frame(FileKind kind, ByteView file, const Limits& limits, Bytes& unpacked) {
    if (file.size() > limits.max_input_bytes) {
        return too_large({}, limits);
    }
    if (const Result<Format> format = detect_format(file, kind); !format || *format != Format::packed) {
        return format ? Error{ErrorCode::wrong_kind,
                              concat("expected ", describe(kind), ", found a ", to_string(*format), " document")}
                      : format.error();
    }
    const Result<Frame> frame = read_frame(file);
    if (!frame || frame->kind != kind) {
        return frame ? wrong_kind(kind, frame->kind) : frame.error();
    }
    if (frame_size(file) != file.size()) {
        return Error{ErrorCode::damaged,
                     concat("the packed file has ", file.size() - frame_size(file), " bytes after its end")};
    }
    ByteReader in{frame->block};
    const auto compression = in.get<Compression>();
    const SectionEntry entry{.size = compression == Compression::zstd ? in.varint() : 0};
    if (!in.ok() || compression > Compression::zstd) {
        return Error{ErrorCode::malformed, "the header is not valid"};
    }
    if (compression == Compression::none) {
        return in.bytes(in.left());
    }
    Result<Bytes> content = entry.size > limits.max_decompressed_bytes
                                ? content_too_large(limits)
                                : decompress_section(in.bytes(in.left()), entry, 0);
    return content ? Result<ByteView>{unpacked = std::move(*content)} : content.error();
}

} // namespace keepsake::detail
