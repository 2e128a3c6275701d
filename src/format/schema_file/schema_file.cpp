#include "base/file.hpp"
#include "base/source_name.hpp"
#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "format/decode.hpp"
#include "format/detect.hpp"
#include "format/schema_file/read.hpp"

#include <keepsake/schema_file.hpp>

#include <algorithm>

namespace keepsake {
namespace {

using namespace detail;

/// JSON with one line for each field and enum value, so that a change to one is a change to one line.
void write_text(const Value& value, std::size_t depth, std::string& out) {
    constexpr std::size_t levels = 4; // The file, its types, one type and its fields.
    const auto* object = value.get_if<Value::Object>();
    const auto* array = value.get_if<Value::Array>();
    if (array != nullptr) {
        out += '[';
        for (const Value& element : *array) {
            out += &element == array->data() ? "" : ", ";
            write_text(element, levels, out);
        }
        out += ']';
        return;
    }
    const auto is_ordinary = [](const Value::Object::Member& member) {
        return is_utf8(member.first) && member.first != "__type" && member.first != "__entityRef";
    };
    if (object == nullptr || object->empty() || !std::ranges::all_of(*object, is_ordinary)) {
        out += to_json(value);
        return;
    }
    const auto new_line = [&](std::size_t indent) { return concat("\n", std::string(2 * indent, ' ')); };
    std::string_view lead = "{";
    for (const auto& [key, member] : *object) {
        out += concat(lead, depth < levels ? new_line(depth + 1) : lead == "," ? " " : "", to_json(key), ": ");
        write_text(member, depth + 1, out);
        lead = ",";
    }
    out += concat(depth < levels ? new_line(depth) : "", "}");
}

/// `decoded` has the locator, if the content came from text.
Result<std::shared_ptr<const SchemaModel>> build(Value content, const Decoded& decoded, Problems& problems) {
    auto model = std::make_shared<SchemaModel>();
    model->content = std::move(content);
    if (std::optional<Fault> fault = problems.failed() ? std::nullopt : read_schema(*model)) {
        Place place{.offset = 0};
        if (!fault->path.empty()) {
            place.subject = *std::get_if<std::string>(&fault->path.front());
            place.offset = decoded.locator ? decoded.locator->follow(0, {place.subject}) : nowhere;
            place.path.assign(fault->path.begin() + 1, fault->path.end());
        }
        problems.stop(std::move(fault->error), std::move(place));
    }
    if (problems.failed()) {
        return decoded.messages(problems).errors.front();
    }
    return model;
}

} // namespace

Result<SchemaFile> SchemaModel::file_of(Value content) {
    Problems problems{{}};
    const auto model = build(std::move(content), {}, problems);
    return model ? Result<SchemaFile>{SchemaFile{*model}} : model.error();
}

Result<SchemaFile> SchemaFile::open(ByteView json, const DecodeOptions& options) {
    if (json.size() > options.limits.max_input_bytes) {
        return too_large(options.source, options.limits);
    }
    Problems problems{{.source = options.source, .strict = options.strict, .limits = options.limits}};
    Decoded decoded{Format::json, {}, {}, {}};
    Value content;
    if (detect_format(json, FileKind::scene).value_or(Format::packed) == Format::json) {
        constexpr std::size_t levels_around_a_default = 5;
        content = read_document(json, levels_around_a_default, decoded, problems);
    } else {
        problems.stop({ErrorCode::wrong_kind,
                       concat("expected a schema file, found ", json.empty()         ? "an empty file"
                                                                : looks_packed(json) ? "a packed save"
                                                                                     : "data that is no JSON object")});
    }
    const auto model = build(std::move(content), decoded, problems);
    return model ? Result<SchemaFile>{SchemaFile{*model}} : model.error();
}

Result<SchemaFile> SchemaFile::open_file(const std::filesystem::path& path, const DecodeOptions& options) {
    const Result<Bytes> json = read_file(path, options.limits);
    return json ? open(*json, named_after(path, options)) : json.error();
}

std::string SchemaFile::to_json() const {
    std::string text;
    write_text(content(), 0, text);
    return text + "\n";
}

Result<void> SchemaFile::save_file(const std::filesystem::path& path) const {
    return write_file(path, to_json());
}

const Value& SchemaFile::content() const noexcept {
    return model_->content;
}

Value SchemaFile::defaults(std::string_view type) const {
    const TableTypePtr known = Catalog::find(model_->catalog.plain_data, type);
    if (!known) {
        return {};
    }
    Value values = Value::Object{};
    for (const Field& field : known->layout->fields) {
        if (const Value* value = content()["types"][known->name]["fields"][field.key].find("default")) {
            values[field.key] = *value;
        }
    }
    return values;
}

} // namespace keepsake
