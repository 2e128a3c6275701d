#include "net/unchanged_shared.hpp"

#include "snapshot/id_index.hpp"
#include "snapshot/row_check.hpp"

namespace keepsake::detail {

namespace {

using Copies = std::map<std::uint64_t, SharedKeyAt>;

/// The first copy of each object in the rows of the entities that `wants`, and in the resources.
Copies objects_in(const SnapshotData& world, FunctionRef<bool(Id)> wants) {
    Copies objects;
    for (const Table& table : world.tables) {
        for (std::size_t row = 0; (table.type->layout->content & has_shared) != 0 && row < table.size(); ++row) {
            if (ByteReader in{table.row(row)}; table.type->role == Role::resource || wants(table.ids[row])) {
                for_each_shared_key(*table.type->layout, in, table.partial, [&](const SharedKeyAt& at) {
                    if (at.content != nullptr && !table.partial) {
                        objects.emplace(at.key(), at);
                    }
                });
            }
        }
    }
    return objects;
}

Value same_fields(const Layout& content, ByteReader before, ByteReader after) {
    Value keys;
    const auto compare = [&](const std::string& key, const Layout& layout) {
        const std::byte* old_start = before.position();
        const std::byte* new_start = after.position();
        skip_part(layout, before);
        skip_part(layout, after);
        if (same_bytes(before.since(old_start), after.since(new_start))) {
            keys.push_back(key);
        }
    };
    if (content.kind != Kind::structure) {
        compare({}, content);
        return keys;
    }
    for (const Field& field : content.fields) {
        compare(field.key, *field.layout);
    }
    return keys;
}

} // namespace

Value list_unchanged_shared(const DeltaData& changes, const SnapshotData& before, const SnapshotData& after) {
    IdColumn ids;
    changes.for_each_entity([&](Id id) { ids.push_back(id); });
    const IdIndex changed{ids};
    const Copies sent =
        changes.rows.empty() ? Copies{} : objects_in(after, [&](Id id) { return changed.contains(id); });
    const Copies old = sent.empty() ? Copies{} : objects_in(before, [](Id) { return true; });
    Value list;
    for (const auto& [key, object] : sent) {
        const auto earlier = old.find(key);
        if (earlier == old.end() || earlier->second.content != object.content) {
            continue;
        }
        if (Value fields = same_fields(*object.content, earlier->second.in, object.in); !fields.is_null()) {
            list.push_back(Value::Object{{"key", key}, {"fields", std::move(fields)}});
        }
    }
    return list;
}

Result<SharedFields> read_unchanged_shared(const Value& list) {
    const Error malformed{ErrorCode::malformed, "the list of unchanged fields is not valid"};
    if (!list.is_null() && list.kind() != Value::Kind::array) {
        return malformed;
    }
    SharedFields unchanged;
    for (std::size_t i = 0; i < list.size(); ++i) {
        const Result<std::uint64_t> key = list[i]["key"].as<std::uint64_t>();
        const auto* fields = list[i]["fields"].get_if<Value::Array>();
        if (!key || fields == nullptr) {
            return malformed;
        }
        for (const Value& field : *fields) {
            const auto* text = field.get_if<std::string>();
            if (text == nullptr) {
                return malformed;
            }
            unchanged[*key].push_back(*text);
        }
    }
    return unchanged;
}

} // namespace keepsake::detail
