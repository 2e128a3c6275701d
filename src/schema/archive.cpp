#include "base/problems.hpp"
#include "base/source_name.hpp"
#include "base/text.hpp"
#include "format/packed/frame.hpp"
#include "layout/archive_codec.hpp"

#include <keepsake/archive.hpp>
#include <keepsake/file.hpp>
#include <keepsake/text.hpp>

#include <algorithm>
#include <cstring>

namespace keepsake {
namespace {

using namespace detail;

Result<void> check_versions(const ArchiveVersions& known, std::span<const ArchiveVersion> saved) {
    for (const auto& [guid, name, version] : saved) {
        const ArchiveVersion* latest = known.find(guid);
        if (latest == nullptr) {
            return Error{ErrorCode::version_mismatch, concat("the archive has data of ", quote(name), " (",
                                                             guid.to_string(), "), which this program does not know")};
        }
        if (version > latest->version) {
            return Error{ErrorCode::version_mismatch,
                         concat("the archive has ", quote(latest->name), " at version ", version,
                                ", which is newer than this program's version ", latest->version)};
        }
    }
    return {};
}

} // namespace

void Archive::stop(Error error) {
    if (!error_) {
        error.message =
            concat("byte ", loading_ ? position_ : stored_.content.size(), " of the archive: ", error.message);
        error_ = std::move(error);
    }
}

void Archive::fail(std::string_view reason) {
    stop(reject(std::string{reason}));
}

void Archive::use_version(const Guid& guid) {
    static_cast<void>(version(guid));
}

std::int32_t Archive::version(const Guid& guid) {
    const ArchiveVersion* latest = known_->find(guid);
    if (latest == nullptr) {
        fatal("an archive uses a version that is not in its ArchiveVersions", guid.to_string());
    }
    const auto stamp = std::ranges::lower_bound(stored_.versions, guid, {}, &ArchiveVersion::guid);
    if (stamp != stored_.versions.end() && stamp->guid == guid) {
        return stamp->version;
    }
    return loading_ ? before_any : stored_.versions.insert(stamp, *latest)->version;
}

Archive& Archive::block(void* data, std::size_t size) {
    if (!loading_) {
        const ByteView bytes{data, size};
        stored_.content.insert(stored_.content.end(), bytes.begin(), bytes.end());
        return *this;
    }
    if (const std::size_t left = input_.size() - position_; size > left) {
        stop({ErrorCode::malformed, concat("a value of ", size, " bytes is read, and only ", left, " remain")});
    }
    if (ok()) {
        copy_bytes(data, input_.data() + position_, size);
        position_ += size;
    } else if (size != 0) {
        std::memset(data, 0, size);
    }
    return *this;
}

void Archive::flag(bool& value) {
    auto byte = static_cast<std::uint8_t>(!loading_ && value);
    block(&byte, 1);
    if (byte > 1) {
        stop({ErrorCode::malformed, concat("expected a bool, found ", byte)});
    }
    if (loading_) {
        value = byte == 1;
    }
}

Archive& Archive::count(std::size_t& items, std::size_t bytes_each) {
    bytes_each = std::max<std::size_t>(bytes_each, 1);
    if (!loading_) {
        // Not a ByteWriter: each new one would clear kilobytes ahead of itself.
        std::size_t rest = items;
        for (; rest >= 0x80; rest >>= 7) {
            stored_.content.push_back(static_cast<std::byte>(rest | 0x80));
        }
        stored_.content.push_back(static_cast<std::byte>(rest));
        promised_ = std::max(promised_, stored_.content.size() + items * bytes_each);
        return *this;
    }
    ByteReader in{input_.subspan(position_)};
    const std::uint64_t claimed = in.varint();
    if (!in.ok() || claimed > in.left() / bytes_each) {
        stop({ErrorCode::malformed,
              in.ok() ? concat("a count of ", claimed, " is more than the remaining ", in.left(), " bytes can hold")
                      : "expected a count"});
    }
    items = ok() ? static_cast<std::size_t>(claimed) : 0;
    position_ = ok() ? input_.size() - in.left() : position_;
    return *this;
}

bool Archive::descend() {
    if (depth_ >= limits_.max_nesting) {
        stop(nested_too_deep(limits_));
    }
    depth_ += ok() ? 1U : 0U;
    return ok();
}

Result<void> ArchiveWriter::verdict() const {
    if (ok() && promised_ > stored_.content.size()) {
        return reject("the archive counts items that take fewer bytes than a reader would ask of them");
    }
    return ok() ? Result<void>{} : *error_;
}

Result<void> ArchiveWriter::finish(Bytes& out) const {
    if (Result<void> sound = verdict(); !sound) {
        out.clear();
        return sound;
    }
    const auto write = [&](ByteWriter& file) {
        write_archive_versions(stored_.versions, file);
        file.expect(file.size() + stored_.content.size() + sizeof(std::uint64_t));
        file.put_bytes(stored_.content);
    };
    return write_whole_frame(FileKind::archive, write, compress_, limits_, out);
}

Result<void> ArchiveWriter::finish_file(const std::filesystem::path& path) const {
    Bytes bytes;
    const Result<void> finished = finish(bytes);
    return finished ? write_file(path, bytes) : at_place(path_text(path), finished.error());
}

Result<StoredArchive> ArchiveWriter::release() && {
    const Result<void> sound = verdict();
    return sound ? Result<StoredArchive>{std::move(stored_)} : sound.error();
}

Result<ArchiveReader> ArchiveReader::adopt(const ArchiveVersions& versions, StoredArchive stored,
                                           const DecodeOptions& options) {
    if (const Result<void> known = check_versions(versions, stored.versions); !known) {
        return at_place(options.source, known.error());
    }
    ArchiveReader reader{versions, options};
    reader.stored_ = std::move(stored);
    reader.input_ = reader.stored_.content;
    return reader;
}

Result<ArchiveReader> ArchiveReader::open(const ArchiveVersions& versions, ByteView bytes,
                                          const DecodeOptions& options) {
    StoredArchive stored;
    const Result<ByteView> content = read_whole_frame(FileKind::archive, bytes, options.limits, stored.content);
    if (!content) {
        return at_place(options.source, content.error());
    }
    ByteReader in{*content};
    stored.versions = read_archive_versions(in);
    if (!in.ok()) {
        return at_place(options.source, {ErrorCode::malformed, "the archive's versions are not valid"});
    }
    Result<ArchiveReader> reader = adopt(versions, std::move(stored), options);
    if (reader) {
        reader->input_ = in.bytes(in.left());
    }
    return reader;
}

Result<ArchiveReader> ArchiveReader::open_file(const ArchiveVersions& versions, const std::filesystem::path& path,
                                               const DecodeOptions& options) {
    Result<Bytes> bytes = read_file(path, options.limits);
    if (!bytes) {
        return bytes.error();
    }
    Result<ArchiveReader> reader = open(versions, *bytes, named_after(path, options));
    if (reader && reader->stored_.content.empty()) {
        reader->stored_.content = std::move(*bytes);
    }
    return reader;
}

Result<void> ArchiveReader::finish() const {
    if (ok() && position_ != input_.size()) {
        return at_place(source_, {ErrorCode::malformed, concat("the archive has ", input_.size() - position_,
                                                               " bytes left after its last value")});
    }
    return ok() ? Result<void>{} : at_place(source_, *error_);
}

} // namespace keepsake
