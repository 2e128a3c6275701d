#include "format/delta/splice_record.hpp"

#include "base/byte_edits.hpp"
#include "delta/held_fields.hpp"
#include "format/packed/header.hpp"

#include <algorithm>

namespace keepsake::detail {

namespace {

constexpr std::string_view splices_key = "splices";

void write_splice(const Splice& splice, ByteWriter& out) {
    write_type(*splice.type, out);
    out.put(splice.field.role.has_value());
    if (splice.field.role) {
        out.put_varint(bits_of(splice.field.id) + 1);
        out.put_varint(splice.field.path.size());
        for (const std::string& key : splice.field.path) {
            out.put_string(key);
        }
    } else {
        out.put_string(splice.field.name);
    }
    for (const Splice::Way* way : {&splice.after, &splice.before}) {
        out.put(way->checksum);
        out.put_string(way->edits);
    }
}

std::optional<Splice> read_splice(ByteReader& in, const Limits& limits) {
    // No field is this large, and no sum of two such sizes overflows.
    constexpr std::uint64_t beyond_any_size = std::uint64_t{1} << 48;
    Splice splice{.field = {}, .type = read_type(in, limits), .limits = limits};
    if (!splice.type) {
        return std::nullopt;
    }
    FieldKey& field = splice.field;
    if (in.get<std::uint8_t>() != 0) {
        field = {splice.type->role, splice.type->name, Id{in.varint() - 1}};
        for (std::size_t left = in.count(); left != 0 && field.path.size() <= limits.max_nesting; --left) {
            field.path.emplace_back(in.string().text());
        }
    } else {
        field.name = in.string().text();
    }
    bool is_sound = field.role != Role::property && (field.role == Role::component) == (field.id != no_id) &&
                    field.role.has_value() != field.path.empty() && field.path.size() <= limits.max_nesting &&
                    layout_of(splice) != nullptr;
    for (Splice::Way* way : {&splice.after, &splice.before}) {
        *way = {in.get<std::uint64_t>(), to_bytes(in.string())};
        is_sound = is_sound && edits_fit(way->edits, beyond_any_size);
    }
    return is_sound && in.ok() ? std::optional{std::move(splice)} : std::nullopt;
}

} // namespace

DeltaData with_splice_record(DeltaData delta) {
    Bytes record;
    {
        ByteWriter out{record};
        for (const Splice& splice : std::exchange(delta.splices, {})) {
            write_splice(splice, out);
        }
    }
    delta.values.push_back({Section::scene, std::string{splices_key}, std::move(record)});
    return delta;
}

void take_splice_record(DeltaData& delta, Problems& problems) {
    const auto change = std::ranges::find_if(delta.values, [](const ValueChange& one) {
        return one.section == Section::scene && one.key == splices_key && one.after &&
               one.after->get_if<Bytes>() != nullptr;
    });
    if (change == delta.values.end()) {
        return;
    }
    for (ByteReader in{*change->after->get_if<Bytes>()}; in.left() != 0;) {
        std::optional<Splice> splice = read_splice(in, problems.limits());
        if (!splice || (!delta.splices.empty() && splice->field <= delta.splices.back().field)) {
            problems.stop({ErrorCode::malformed, "it is not valid"},
                          {.subject = "scene", .path = {change->key, delta.splices.size()}});
            return;
        }
        delta.splices.push_back(std::move(*splice));
    }
    delta.values.erase(change);
}

} // namespace keepsake::detail
