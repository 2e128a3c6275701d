#pragma once

/// @file
/// A schema as a JSON file, to check that a new build still loads old saves. See docs/schema-check.md.

#include <keepsake/bytes.hpp>
#include <keepsake/format.hpp>
#include <keepsake/fwd.hpp>
#include <keepsake/result.hpp>
#include <keepsake/validate.hpp>
#include <keepsake/value.hpp>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keepsake {

namespace detail {
struct SchemaModel;
} // namespace detail

/// A schema without the game's code: what a game commits, so that tools can check its next schema and its saves.
/// Immutable and cheap to copy, so any threads may share it.
class SchemaFile {
public:
    /// Fixes the schema. The getters and converters of fields run on default-made objects, to give the defaults.
    /// It fails only on types that are nested beyond the file's bounds.
    static Result<SchemaFile> of(const Schema& schema);
    /// Reads and checks what to_json() wrote. The bytes need not outlive the call.
    static Result<SchemaFile> open(ByteView json, const DecodeOptions& options = {});
    /// As open(), for a file.
    static Result<SchemaFile> open_file(const std::filesystem::path& path, const DecodeOptions& options = {});

    /// The same schema gives the same text, in whatever order its types were described.
    [[nodiscard]] std::string to_json() const;
    /// Writes that text atomically.
    Result<void> save_file(const std::filesystem::path& path) const;

    /// All of it, in the shape that docs/schema-check.md specifies.
    [[nodiscard]] const Value& content() const noexcept;
    /// The fields of a default-made struct, by its name or a former one. Null if there is no such type.
    [[nodiscard]] Value defaults(std::string_view type) const;

private:
    friend struct detail::SchemaModel;
    explicit SchemaFile(std::shared_ptr<const detail::SchemaModel> model) noexcept : model_{std::move(model)} {}

    std::shared_ptr<const detail::SchemaModel> model_;
};

/// Lists every way in which `after` could not load what `before` saved or could still load.
/// It trusts a migration to do its job. An error means that an old save would be refused, or that some of its data
/// would no longer arrive; a warning, that old values may change, or that only the game can tell whether they load.
/// Each message names the place, the change and its remedy.
ValidationReport check_schema(const SchemaFile& before, const SchemaFile& after);

/// Checks a scene or plain data as a load would, but for what takes the game's code: converters, validators and the
/// content of archives. Data that needs a migration gets a warning in place of a check.
ValidationReport validate(ByteView bytes, const SchemaFile& schema, const DecodeOptions& options = {});

} // namespace keepsake
