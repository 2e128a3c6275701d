#include "operations/plain_data.hpp"

#include "base/file.hpp"
#include "base/source_name.hpp"
#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "format/decode.hpp"
#include "format/encode.hpp"
#include "layout/value_codec.hpp"
#include "migrate/fit.hpp"
#include "schema/object_reader.hpp"
#include "schema/object_writer.hpp"
#include "snapshot/ranges.hpp"
#include "snapshot/references.hpp"
#include "snapshot/row_value.hpp"

#include <keepsake/file.hpp>
#include <keepsake/plain_data.hpp>

namespace keepsake {
namespace detail {
namespace {

/// The type of a Value that is saved without a schema.
constexpr std::string_view bare_value = "Value";

struct Target {
    /// Null for a Value without a schema.
    TableTypePtr type;
    /// Null for a Value.
    const Codec* codec = nullptr;
};

Target target_of(const DataKind& kind) {
    if (kind.schema == nullptr) {
        return {};
    }
    const CompiledSchema& schema = CompiledSchema::of(*kind.schema);
    if (kind.binding == nullptr) {
        const TableTypePtr type = Catalog::find(schema.catalog().plain_data, kind.dictionary);
        require(type && type->is_dynamic(), "the schema has no such dictionary", kind.dictionary);
        return {type};
    }
    const Codec* codec = schema.codec_of(kind.binding);
    require(codec != nullptr, "plain data must be a described struct; use Schema::type", kind.binding->cpp_name());
    return {Catalog::find(schema.catalog().plain_data, codec->type->name), codec};
}

std::optional<Fault> write_dictionary(const Value& value, const Limits& limits, TableBuilder& builder) {
    if (!value.is_null() && value.kind() != Value::Kind::object) {
        return Fault{mismatch("an object", value)};
    }
    std::optional<Fault> fault = find_unloadable(value, limits.max_nesting, limits);
    if (!fault) {
        value.is_null() ? encode_value(Value::Object{}, builder.out()) : encode_value(value, builder.out());
    }
    return fault;
}

std::optional<Fault> write_struct(const Codec& codec, const void* data, const Value& unknown, const Limits& limits,
                                  TableBuilder& builder) {
    const auto id_of = [](entt::entity handle) { return Id{entt::to_integral(handle)}; };
    SharedKeys shared;
    if (ObjectWriter writer{builder.out(), id_of, shared, limits};
        !codec.layout->is_tag() && !writer.write(codec, data)) {
        return writer.fault();
    }
    if (!unknown.is_null() && unknown.kind() != Value::Kind::object) {
        return Fault{mismatch("an object of unknown fields", unknown)};
    }
    std::optional<Fault> fault = find_unloadable(unknown, limits.max_nesting, limits);
    if (!fault && !unknown.empty()) {
        builder.add_unknown_fields(encode_value(unknown));
    }
    return fault;
}

Table capture_plain_data(const Target& target, const void* data, const UnknownFields& unknown, Problems& problems) {
    TableBuilder builder{target.type ? target.type : make_dynamic_type(Role::resource, std::string{bare_value}, 1, {})};
    if (std::optional<Fault> fault = target.codec != nullptr
                                         ? write_struct(*target.codec, data, unknown.fields, problems.limits(), builder)
                                         : write_dictionary(as<Value>(data), problems.limits(), builder)) {
        problems.stop(std::move(fault->error), {.subject = builder.type().name, .path = std::move(fault->path)});
    } else {
        builder.end_row(no_id);
    }
    Table table = builder.finish();
    table.stands_alone = true;
    table.unknown_versions = table.unknown_fields.empty() ? NestedVersions{} : unknown.versions;
    return table;
}

/// Fits the snapshot's table to the target. For a struct, returns it with the saved values.
Objects build_plain_data(SnapshotData& world, const Target& target, MigrationLog& log, Problems& problems,
                         bool is_kept = true) {
    Table& table = world.tables.front();
    if (target.type && table.type->name != target.type->name &&
        !contains(target.type->layout->former_names, table.type->name)) {
        problems.stop({ErrorCode::wrong_kind, concat("expected ", target.type->name, ", found plain data of the type ",
                                                     quote(table.type->name))});
    } else if (target.type) {
        fit_table(table, target.type, true, log, problems);
    }
    drop_dangling(world, {}, problems);
    if (target.codec == nullptr || problems.failed()) {
        return {nullptr, nullptr};
    }
    Objects fresh = make_objects(*target.codec->type, 1);
    const auto no_entity = [](Id) { return entt::entity{entt::null}; };
    SharedArrival shared{nullptr};
    ObjectReader reader{no_entity, shared, {.partial = table.partial}};
    if (!reader.read_row(*target.codec, table.row(0), fresh.get())) {
        problems.fail(reader.fault().error, table.place(0, reader.fault().path));
    } else if (std::optional<Warning> warning = reader.take_warning()) {
        problems.warn(std::move(*warning), table.place(0));
    }
    if (is_kept && !problems.failed()) {
        shared.commit();
    }
    return fresh;
}

} // namespace

void check_plain_data(SnapshotData& world, const CompiledSchema& schema, Problems& problems) {
    if (problems.failed()) {
        return;
    }
    const std::string& name = world.tables.front().type->name;
    const TableTypePtr type = Catalog::find(schema.catalog().plain_data, name);
    if (!type && name == bare_value) {
        return;
    }
    if (!type) {
        problems.fail(
            {ErrorCode::unknown_type, concat("the schema has no type ", quote(name), " for this plain data")});
        return;
    }
    MigrationLog log;
    static_cast<void>(build_plain_data(world, {type, schema.codec_of(*type->layout)}, log, problems, false));
}

Result<SaveReport> save_data(const DataKind& kind, const void* data, Bytes* out, const std::filesystem::path& path,
                             const DataSaveOptions& options) {
    const std::string target = path_text(path);
    Problems problems{{.source = target, .strict = options.strict, .limits = options.limits}};
    SnapshotData world;
    world.is_plain_data = true;
    world.may_dangle = true;
    world.tables.push_back(capture_plain_data(target_of(kind), data, options.unknown, problems));
    if (!problems.failed()) {
        drop_dangling(world, {}, problems);
        warn_of_ranges(world.tables.front(), problems);
    }
    const Format format = options.format.value_or(format_for_path(path).value_or(Format::packed));
    Bytes bytes;
    Result<SaveReport> report =
        write_save(world, {format, options.pretty, options.compress, options.strict, options.limits}, problems,
                   out != nullptr ? *out : bytes);
    const Result<void> written = report && out == nullptr ? write_file(path, bytes) : Result<void>{};
    return written ? std::move(report) : written.error();
}

Result<DataLoadReport> load_data(const DataKind& kind, void* data, const ByteView* bytes,
                                 const std::filesystem::path& path, const DecodeOptions& options) {
    const Target target = target_of(kind);
    const Result<Bytes> file = bytes == nullptr ? read_file(path, options.limits) : Bytes{};
    if (!file) {
        return file.error();
    }
    const std::string source = named_after(path, options).source;
    Problems problems{{.source = source, .strict = options.strict, .limits = options.limits}};
    Decoded decoded = read_save(bytes != nullptr ? *bytes : *file,
                                {.accepts_plain_data = true, .expected = FileKind::plain_data}, problems);
    if (!problems.failed() && !decoded.world.is_plain_data) {
        problems.replace_all(wrong_kind(FileKind::plain_data, FileKind::scene));
    }
    if (problems.failed()) {
        return decoded.messages(problems).errors.front();
    }

    const Table& table = decoded.world.tables.front();
    const std::uint32_t version = table.type->version;
    MigrationLog log;
    const Objects fresh = build_plain_data(decoded.world, target, log, problems);
    Problems::Messages messages = decoded.messages(problems);
    if (problems.failed()) {
        return std::move(messages.errors.front());
    }
    DataLoadReport report{std::move(messages.warnings), decoded.format, version, log.runs(), {}};
    if (target.codec == nullptr) {
        as<Value>(data) = row_value(table, 0);
    } else {
        move_described(*target.codec, data, fresh.get());
        report.unknown = {decode_value(table.unknown_fields_of(0)), table.unknown_versions};
    }
    return report;
}

} // namespace detail

Result<SaveReport> save_data(const Schema& schema, std::string_view dictionary, const Value& data, Bytes& out,
                             const DataSaveOptions& options) {
    return detail::save_data({&schema, nullptr, dictionary}, &data, &out, {}, options);
}

Result<SaveReport> save_data_file(const Schema& schema, std::string_view dictionary, const Value& data,
                                  const std::filesystem::path& path, const DataSaveOptions& options) {
    return detail::save_data({&schema, nullptr, dictionary}, &data, nullptr, path, options);
}

Result<DataLoadReport> load_data(const Schema& schema, std::string_view dictionary, Value& data, ByteView bytes,
                                 const DecodeOptions& options) {
    return detail::load_data({&schema, nullptr, dictionary}, &data, &bytes, {}, options);
}

Result<DataLoadReport> load_data_file(const Schema& schema, std::string_view dictionary, Value& data,
                                      const std::filesystem::path& path, const DecodeOptions& options) {
    return detail::load_data({&schema, nullptr, dictionary}, &data, nullptr, path, options);
}

Result<SaveReport> save_data(const Value& data, Bytes& out, const DataSaveOptions& options) {
    return detail::save_data({}, &data, &out, {}, options);
}

Result<SaveReport> save_data_file(const Value& data, const std::filesystem::path& path,
                                  const DataSaveOptions& options) {
    return detail::save_data({}, &data, nullptr, path, options);
}

Result<DataLoadReport> load_data(Value& data, ByteView bytes, const DecodeOptions& options) {
    return detail::load_data({}, &data, &bytes, {}, options);
}

Result<DataLoadReport> load_data_file(Value& data, const std::filesystem::path& path, const DecodeOptions& options) {
    return detail::load_data({}, &data, nullptr, path, options);
}

} // namespace keepsake
