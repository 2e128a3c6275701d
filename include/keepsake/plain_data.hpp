#pragma once

/// @file
/// One struct or one Value in a file of its own, without a scene: settings, a profile. A struct needs a description in
/// the schema. A load is all or nothing, and leaves unsaved members as they are.

#include <keepsake/detail/standard_types.hpp>
#include <keepsake/format.hpp>
#include <keepsake/fwd.hpp>
#include <keepsake/migration.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace keepsake {

/// The fields of a file that the struct does not have.
struct UnknownFields {
    /// An object, or null for none.
    Value fields;
    /// Of the nested types in them.
    std::map<std::string, std::uint32_t, std::less<>> versions;
};

/// For save_data and save_data_file.
struct DataSaveOptions {
    /// Unless set: what the extension asks for in save_data_file, and otherwise packed.
    std::optional<Format> format = {};
    /// Indents JSON.
    bool pretty = false;
    /// zstd, for packed only.
    bool compress = false;
    /// What a load reported, to be written back.
    UnknownFields unknown = {};
    /// Fails on any warning.
    bool strict = false;
    /// Data that a load with these would refuse is not saved.
    Limits limits = {};
};

/// What a load that succeeded found.
struct DataLoadReport {
    /// Such as a clamped number or an unknown field.
    std::vector<Warning> warnings;
    /// The file's.
    Format format = Format::packed;
    /// The file's.
    std::uint32_t version = 1;
    /// In the order that they first ran.
    std::vector<MigrationRun> migrations;
    /// Pass them to the next save, or they are lost.
    UnknownFields unknown;
};

namespace detail {

/// A struct by its binding, or a Value by the name of its dictionary. Without a schema it is just a Value.
struct DataKind {
    const Schema* schema = nullptr;
    const Binding* binding = nullptr;
    std::string_view dictionary = {};
};

/// Each has one of `out` and `path`, or of `bytes` and `path`.
Result<SaveReport> save_data(const DataKind& kind, const void* data, Bytes* out, const std::filesystem::path& path,
                             const DataSaveOptions& options);
Result<DataLoadReport> load_data(const DataKind& kind, void* data, const ByteView* bytes,
                                 const std::filesystem::path& path, const DecodeOptions& options);

} // namespace detail

/// Replaces the content of `out`. On failure `out` is empty.
template <class T>
Result<SaveReport> save_data(const Schema& schema, const T& data, Bytes& out, const DataSaveOptions& options = {}) {
    return detail::save_data({&schema, detail::binding_of<T>}, &data, &out, {}, options);
}

/// Saves atomically.
template <class T>
Result<SaveReport> save_data_file(const Schema& schema, const T& data, const std::filesystem::path& path,
                                  const DataSaveOptions& options = {}) {
    return detail::save_data({&schema, detail::binding_of<T>}, &data, nullptr, path, options);
}

/// Takes any format. On failure `data` is unchanged.
template <class T>
Result<DataLoadReport> load_data(const Schema& schema, T& data, ByteView bytes, const DecodeOptions& options = {}) {
    return detail::load_data({&schema, detail::binding_of<T>}, &data, &bytes, {}, options);
}

/// The same from a file. ErrorCode::not_found if there is none.
template <class T>
Result<DataLoadReport> load_data_file(const Schema& schema, T& data, const std::filesystem::path& path,
                                      const DecodeOptions& options = {}) {
    return detail::load_data({&schema, detail::binding_of<T>}, &data, nullptr, path, options);
}

/// An object, with the version and migrations of a Schema::dictionary.
Result<SaveReport> save_data(const Schema& schema, std::string_view dictionary, const Value& data, Bytes& out,
                             const DataSaveOptions& options = {});
/// The same, atomically to a file.
Result<SaveReport> save_data_file(const Schema& schema, std::string_view dictionary, const Value& data,
                                  const std::filesystem::path& path, const DataSaveOptions& options = {});
/// Replaces the object with a migrated one. On failure it is unchanged.
Result<DataLoadReport> load_data(const Schema& schema, std::string_view dictionary, Value& data, ByteView bytes,
                                 const DecodeOptions& options = {});
/// The same from a file.
Result<DataLoadReport> load_data_file(const Schema& schema, std::string_view dictionary, Value& data,
                                      const std::filesystem::path& path, const DecodeOptions& options = {});

/// An object without a schema, saved as the type `Value` at version 1.
Result<SaveReport> save_data(const Value& data, Bytes& out, const DataSaveOptions& options = {});
/// The same, atomically to a file.
Result<SaveReport> save_data_file(const Value& data, const std::filesystem::path& path,
                                  const DataSaveOptions& options = {});
/// Takes any plain data as it is. On failure `data` is unchanged.
Result<DataLoadReport> load_data(Value& data, ByteView bytes, const DecodeOptions& options = {});
/// The same from a file.
Result<DataLoadReport> load_data_file(Value& data, const std::filesystem::path& path,
                                      const DecodeOptions& options = {});

} // namespace keepsake
