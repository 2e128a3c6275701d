#include "base/file.hpp"
#include "base/text.hpp"
#include "base/unwind.hpp"
#include "format/delta/delta_formats.hpp"
#include "format/delta/splice_record.hpp"
#include "format/detect.hpp"
#include "format/encode.hpp"
#include "layout/value_codec.hpp"

#include <algorithm>
#include <set>

namespace keepsake {
namespace detail {
namespace {

void check_distinct(const IdColumn& ids, std::string_view what, Problems& problems) {
    const IdIndex index{ids};
    if (!index.repeats().empty()) {
        problems.stop({ErrorCode::duplicate, concat("the delta has ", what, " twice")},
                      {nowhere, ids[index.repeats().front()]});
    }
}

void check_ids(const IdColumn& ids, bool are_entities, Problems& problems) {
    bool sound = true;
    ids.for_each([&](std::size_t, Id id) { sound = sound && (id != no_id) == are_entities; });
    if (!sound) {
        problems.stop({ErrorCode::malformed, concat("the id ", no_id, " is for resources, and for no entity")});
    }
}

/// No row, link or key changes twice, so the order of the changes does not matter.
void check_delta(const DeltaData& delta, Problems& problems) {
    IdColumn linked;
    for (const Link& link : delta.links) {
        linked.push_back(link.child);
    }
    for (const auto& [ids, what] :
         {std::pair{&delta.added, "its addition"}, {&delta.removed, "its removal"}, {&linked, "its parent"}}) {
        check_ids(*ids, true, problems);
        check_distinct(*ids, what, problems);
    }
    const IdIndex removed{delta.removed};
    std::map<std::pair<Role, std::string_view>, std::array<IdColumn, 2>> by_type;
    for (const RowChanges& changes : delta.rows) {
        const TableType& type = changes.type();
        check_ids(changes.after.ids, type.role != Role::resource, problems);
        if (type.role == Role::property &&
            (!find_property_type(type.name) || type.name == property_type(Property::parent)->name)) {
            problems.stop({ErrorCode::malformed, concat("a delta has no property ", quote(type.name))});
        }
        std::array<IdColumn, 2>& ids = by_type[{type.role, type.name}];
        changes.after.ids.for_each([&, is_removal = changes.operation == RowOperation::removed](std::size_t, Id id) {
            ids[is_removal && removed.contains(id) ? 1 : 0].push_back(id);
        });
    }
    for (const auto& [key, lists] : by_type) {
        for (const IdColumn& ids : lists) {
            check_distinct(ids, key.second, problems);
        }
    }
    std::set<std::pair<Section, std::string_view>> keys;
    for (const ValueChange& change : delta.values) {
        const Place place{.subject = std::string{name_of(change.section)}, .path = {change.key}};
        const auto is_sound = [&](const std::optional<Value>& value) {
            return value && (change.key == "name" ? value->as<std::string>().has_value()
                                                  : change.key == "version" && value->as<std::uint32_t>());
        };
        if (!keys.emplace(change.section, change.key).second) {
            problems.stop({ErrorCode::duplicate, "the delta has it twice"}, place);
        } else if (change.section == Section::scene &&
                   !(is_sound(change.after) && (!delta.has_old_values || is_sound(change.before)))) {
            problems.stop({ErrorCode::malformed, "a scene has only a name and a version"}, place);
        }
    }
}

} // namespace

DecodedDelta read_delta(ByteView input, Problems& problems) {
    DecodedDelta read;
    const Limits& limits = problems.limits();
    const Result<Format> format =
        input.size() > limits.max_input_bytes ? too_large({}, limits) : detect_format(input, FileKind::delta);
    read.source.format = format.value_or(Format::packed);
    if (!format) {
        problems.stop(format.error());
    } else if (*format == Format::packed) {
        Bytes unpacked;
        const Result<ByteView> content = read_whole_frame(FileKind::delta, input, limits, unpacked);
        Result<DeltaData> delta = content ? read_packed_delta(*content, limits) : content.error();
        delta ? static_cast<void>(read.delta = std::move(*delta)) : problems.stop(delta.error());
    } else {
        read.delta = read_delta_document(input, read.source, problems);
    }
    if (!problems.failed()) {
        take_splice_record(read.delta, problems);
        check_delta(read.delta, problems);
    }
    return read;
}

} // namespace detail

using namespace detail;

Result<SaveReport> encode(const Delta& delta, Bytes& out, const DeltaEncodeOptions& options) {
    const DeltaData& given = DeltaAccess::data(delta);
    const DeltaData spliced = given.splices.empty() ? DeltaData{} : with_splice_record(given);
    const DeltaData& data = given.splices.empty() ? given : spliced;
    const EncodeOptions common{options.format, options.pretty, options.compress, options.strict, options.limits};
    SaveReport report{data.warnings, data.added.size()};
    if (options.format != Format::packed && std::ranges::any_of(data.rows, &RowChanges::sparse)) {
        report.warnings.push_back(
            {ErrorCode::not_saved,
             "the delta has only the changed fields of some components, and ESEngine would reset the others"});
    }
    if (options.format != Format::packed && !given.splices.empty()) {
        report.warnings.push_back({ErrorCode::not_saved, "the delta has splices, and ESEngine would pass over them"});
    }
    Result<void> verdict = options.strict && !report.warnings.empty() ? report.warnings.front() : check_options(common);
    if (verdict && options.format == Format::packed) {
        verdict = write_whole_frame(
            FileKind::delta, [&](ByteWriter& file) { write_packed_delta(data, options.whole_components, file); },
            options.compress, options.limits, out);
    } else if (verdict) {
        on_exception(
            [&] {
                ByteWriter file{out};
                write_delta_document(data, options, file);
            },
            [&] { out.clear(); });
        verdict = out.size() > options.limits.max_input_bytes ? too_large("the delta", options.limits) : verdict;
    }
    if (!verdict) {
        out.clear();
        return verdict.error();
    }
    report.bytes = out.size();
    return report;
}

Result<DecodeReport> decode(ByteView bytes, Delta& out, const DecodeOptions& options) {
    Problems problems{{.source = options.source, .strict = options.strict, .limits = options.limits}};
    DecodedDelta read = read_delta(bytes, problems);
    Problems::Messages messages = read.source.messages(problems);
    if (problems.failed()) {
        return std::move(messages.errors.front());
    }
    out = DeltaAccess::make(std::move(read.delta));
    return DecodeReport{std::move(messages.warnings), read.source.format};
}

} // namespace keepsake
