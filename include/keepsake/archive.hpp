#pragma once

/// @file
/// Binary archives: compact, versioned bulk data such as terrain, in a field or a file. See docs/archives.md.

#include <keepsake/archive_versions.hpp>
#include <keepsake/containers.hpp>
#include <keepsake/detail/make_binding.hpp>
#include <keepsake/format.hpp>
#include <keepsake/limits.hpp>
#include <keepsake/result.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace keepsake {

namespace detail {
template <class T>
concept BlockNumber =
    (std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8) || std::is_same_v<T, std::byte>;

template <class T>
concept BlockVector = std::is_same_v<T, std::string> || (is_a<T, std::vector> && BlockNumber<typename T::value_type>);

template <class T>
struct ArchiveConverter;
} // namespace detail

/// A sequence of values without names, for bulk data. One `void serialize(Archive&, T&)`, beside T, both reads and
/// writes it: `archive << value`.
///
/// The first failure sticks: after it, numbers and counts read as zero. One thread at a time may use an archive.
class Archive {
public:
    /// What version() gives for an archive from before the subsystem stamped any.
    static constexpr std::int32_t before_any = -1;

    /// True in a reader, for what `serialize` must do in one direction only.
    [[nodiscard]] bool loading() const noexcept { return loading_; }
    /// False from the first failure on. A loop that the data steers should test it.
    [[nodiscard]] bool ok() const noexcept { return !error_; }
    /// Refuses the data, as a validator does.
    void fail(std::string_view reason);

    /// When writing, stamps the archive with the subsystem's latest version. The guid must be registered.
    void use_version(const Guid& guid);
    /// The archive's version of the subsystem. When writing that is the latest, and it is stamped.
    [[nodiscard]] std::int32_t version(const Guid& guid);

    /// Numbers, bool, enums, std::string, Guid, arrays, pair, tuple, optional, containers, and types with `serialize`.
    template <class T>
    Archive& operator<<(T& value);
    /// Items whose count both sides know. Numbers take one copy.
    template <class T, std::size_t Extent>
    Archive& operator<<(std::span<T, Extent> items) {
        static_assert(!std::is_const_v<T>, "The same code reads, so the items cannot be const");
        elements(items.data(), items.size());
        return *this;
    }
    /// A count of items that take at least `bytes_each`. A read refuses one that the remaining bytes cannot hold, so
    /// it is safe to allocate by.
    Archive& count(std::size_t& items, std::size_t bytes_each = 1);

protected:
    /// For ArchiveReader and ArchiveWriter. `known` must outlive the archive.
    Archive(const ArchiveVersions& known, const Limits& limits, bool is_loading) noexcept
        : known_{&known}, limits_{limits}, loading_{is_loading} {}
    // No copies, or a serialize() that lacks its `&` would write into one.
    Archive(Archive&&) noexcept = default;
    Archive& operator=(Archive&&) noexcept = default;
    ~Archive() = default;

private:
    friend class ArchiveReader;
    friend class ArchiveWriter;

    Archive& block(void* data, std::size_t size);
    void flag(bool& value);
    void stop(Error error);
    [[nodiscard]] bool descend();
    template <class T>
    void elements(T* first, std::size_t size);
    template <class T>
    void structure(T& value);
    template <class Traits, class T>
    void write_container(T& container);
    template <class Traits, class T>
    void read_container(T& container);

    const ArchiveVersions* known_;
    Limits limits_;
    bool loading_;
    detail::StoredArchive stored_;
    /// When reading.
    ByteView input_;
    std::size_t position_ = 0;
    /// When writing: the size that the counts so far have promised.
    std::size_t promised_ = 0;
    std::size_t depth_ = 0;
    std::optional<Error> error_;
};

/// How an archive file is written.
struct ArchiveOptions {
    /// Compresses the content with zstd.
    bool compress = false;
    /// Checked on writing too, so that a reader with the same limits accepts the result.
    Limits limits = {};
};

/// Gathers values in memory. A failure on the way is reported by finish().
class ArchiveWriter : public Archive {
public:
    /// `versions` must outlive the writer.
    explicit ArchiveWriter(const ArchiveVersions& versions, const ArchiveOptions& options = {}) noexcept
        : Archive{versions, options.limits, false}, compress_{options.compress} {}
    /// A temporary would not outlive the writer.
    explicit ArchiveWriter(const ArchiveVersions&&, const ArchiveOptions& = {}) = delete;

    /// Writing changes nothing, so the value may be const or a temporary.
    template <class T>
    ArchiveWriter& operator<<(const T& value) {
        static_cast<Archive&>(*this) << const_cast<T&>(value);
        return *this;
    }
    /// Writes the items, which may be const, without their count.
    template <class T, std::size_t Extent>
    ArchiveWriter& operator<<(std::span<T, Extent> items) {
        elements(const_cast<std::remove_const_t<T>*>(items.data()), items.size());
        return *this;
    }

    /// Replaces the content of `out` with an archive file of what was written. On failure `out` is empty.
    Result<void> finish(Bytes& out) const;
    /// Writes that file atomically.
    Result<void> finish_file(const std::filesystem::path& path) const;

private:
    template <class>
    friend struct detail::ArchiveConverter;

    Result<detail::StoredArchive> release() &&;
    [[nodiscard]] Result<void> verdict() const;

    bool compress_;
};

/// Reads values in the order that they were written. Ask finish() before using them.
class ArchiveReader : public Archive {
public:
    /// Verifies the checksum, and refuses a newer version or an unknown subsystem by name.
    /// `versions` and `bytes` must outlive the reader.
    static Result<ArchiveReader> open(const ArchiveVersions& versions, ByteView bytes,
                                      const DecodeOptions& options = {});
    /// As open(), but the reader owns the file's content.
    static Result<ArchiveReader> open_file(const ArchiveVersions& versions, const std::filesystem::path& path,
                                           const DecodeOptions& options = {});

    ArchiveReader(ArchiveReader&&) noexcept = default;
    ArchiveReader& operator=(ArchiveReader&&) noexcept = default;

    /// The first failure, or an error if bytes are left over. Trust no value before this has passed.
    Result<void> finish() const;

    /// Reads all that is left as one value, and finishes. On failure `value` is unchanged.
    template <class T>
    Result<void> read_whole(T& value) {
        const std::unique_ptr<T> fresh = std::make_unique<T>();
        *this << *fresh;
        Result<void> finished = finish();
        if (finished) {
            value = std::move(*fresh);
        }
        return finished;
    }

private:
    template <class>
    friend struct detail::ArchiveConverter;

    static Result<ArchiveReader> adopt(const ArchiveVersions& versions, detail::StoredArchive stored,
                                       const DecodeOptions& options = {});
    ArchiveReader(const ArchiveVersions& versions, const DecodeOptions& options)
        : Archive{versions, options.limits, true}, source_{options.source} {}

    std::string source_;
};

/// An archive file of one value.
template <class T>
Result<void> save_archive(const ArchiveVersions& versions, const T& value, Bytes& out,
                          const ArchiveOptions& options = {}) {
    return (ArchiveWriter{versions, options} << value).finish(out);
}

/// Writes an archive file of one value, atomically.
template <class T>
Result<void> save_archive_file(const ArchiveVersions& versions, const T& value, const std::filesystem::path& path,
                               const ArchiveOptions& options = {}) {
    return (ArchiveWriter{versions, options} << value).finish_file(path);
}

/// Reads what save_archive() wrote. On failure `value` is unchanged.
template <class T>
Result<void> load_archive(const ArchiveVersions& versions, T& value, ByteView bytes,
                          const DecodeOptions& options = {}) {
    Result<ArchiveReader> reader = ArchiveReader::open(versions, bytes, options);
    return reader ? reader->read_whole(value) : reader.error();
}

/// Reads what save_archive_file() wrote. On failure `value` is unchanged.
template <class T>
Result<void> load_archive_file(const ArchiveVersions& versions, T& value, const std::filesystem::path& path,
                               const DecodeOptions& options = {}) {
    Result<ArchiveReader> reader = ArchiveReader::open_file(versions, path, options);
    return reader ? reader->read_whole(value) : reader.error();
}

template <class T>
Archive& Archive::operator<<(T& value) {
    static_assert(!std::is_const_v<T>, "The same code reads, so the value cannot be const");
    static_assert(!std::is_same_v<T, entt::entity>, "Loads cannot remap an entity inside an archive; use its Guid");
    if constexpr (std::is_same_v<T, bool>) {
        flag(value);
    } else if constexpr (detail::BlockNumber<T> || std::is_enum_v<T> || std::is_same_v<T, Guid>) {
        block(&value, sizeof value);
    } else if constexpr (std::is_array_v<T> || detail::is_std_array<T>) {
        elements(std::data(value), std::size(value));

    } else if constexpr (detail::BlockVector<T>) {
        std::size_t size = value.size();
        count(size, sizeof(typename T::value_type));
        if (loading_) {
            value.resize(size);
        }
        elements(value.data(), size);
    } else if (descend()) {
        structure(value);
        --depth_;
    }
    return *this;
}

template <class T>
void Archive::elements(T* first, std::size_t size) {
    if constexpr (detail::BlockNumber<T>) {
        block(first, size * sizeof(T));
    } else {
        for (T& element : std::span{first, size}) {
            *this << element;
        }
    }
}

template <class T>
void Archive::structure(T& value) {
    if constexpr (requires { serialize(*this, value); }) {
        static_assert(std::is_void_v<decltype(serialize(*this, value))>, "serialize refuses with Archive::fail");
        serialize(*this, value);
    } else if constexpr (detail::is_a<T, std::pair> || detail::is_a<T, std::tuple>) {
        std::apply([this](auto&... members) { (*this << ... << members); }, value);
    } else if constexpr (detail::is_a<T, std::optional>) {
        bool filled = value.has_value();
        flag(filled);
        if (filled) {
            *this << (loading_ ? value.emplace() : *value);
        } else if (loading_) {
            value.reset();
        }
    } else {
        using Traits = detail::TraitsOf<T>;
        static_assert(!std::is_void_v<Traits>, "Declare `void serialize(keepsake::Archive&, T&)` in T's namespace");
        loading_ ? read_container<Traits>(value) : write_container<Traits>(value);
    }
}

template <class Traits, class T>
void Archive::write_container(T& container) {
    std::size_t size = 0;
    Traits::for_each(container, [&](const auto&...) { ++size; });
    count(size);
    Traits::for_each(container,
                     [this]<class... Parts>(const Parts&... parts) { (*this << ... << const_cast<Parts&>(parts)); });
}

template <class Traits, class T>
void Archive::read_container(T& container) {
    const auto add = [&](auto... parts) {
        if ((*this << ... << parts).ok() && !Traits::add(container, std::move(parts)...)) {
            fail("an element comes twice, or its container refused it");
        }
    };
    std::size_t size = 0;
    count(size);
    for (Traits::clear(container); size != 0 && ok(); --size) {
        if constexpr (requires { typename Traits::Mapped; }) {
            add(typename Traits::Key{}, typename Traits::Mapped{});
        } else {
            add(typename Traits::Element{});
        }
    }
}

namespace detail {

/// The converter of an `archived` field.
template <class T>
struct ArchiveConverter {
    using Stored = StoredArchive;

    const ArchiveVersions* versions = nullptr;

    Result<Stored> to(const T& value) const {
        ArchiveWriter writer{*versions};
        writer << value;
        return std::move(writer).release();
    }

    Result<T> from(Stored stored) const {
        Result<ArchiveReader> reader = ArchiveReader::adopt(*versions, std::move(stored));
        T value{};
        const Result<void> read = reader ? reader->read_whole(value) : reader.error();
        return read ? Result<T>{std::move(value)} : read.error();
    }
};

} // namespace detail
} // namespace keepsake
