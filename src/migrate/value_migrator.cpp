#include "migrate/value_migrator.hpp"

#include "base/text.hpp"
#include "layout/flags.hpp"
#include "layout/forms.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace keepsake {
namespace detail {
namespace {

constexpr std::string_view version_key = "__version";

/// Takes one type's name off the front of `text`. With `same_sort`, an integer does not pass for a float.
bool take_name(const Layout& layout, std::string_view& text, bool same_sort) {
    if (form_of(layout) == Form::shared) {
        return take_name(inner_layout(layout), text, same_sort);
    }
    const std::string_view word = text.substr(0, text.find_first_of("<,>"));
    text.remove_prefix(word.size());
    if (!layout.name.empty()) {
        return word == layout.name || contains(layout.former_names, word);
    }
    if (is_number(layout.kind)) {
        for (auto kind = Kind::int8; is_number(kind); kind = static_cast<Kind>(static_cast<int>(kind) + 1)) {
            if (word == type_name({.kind = kind})) {
                return !same_sort || is_integer(kind) == is_integer(layout.kind);
            }
        }
        return false;
    }
    const std::string today = type_name(layout);
    const auto take = [&](std::string_view start) {
        const bool found = text.starts_with(start);
        text.remove_prefix(found ? start.size() : 0);
        return found;
    };
    bool same = word == today.substr(0, today.find('<'));
    for (const Field& part : layout.fields) {
        same = same && take(&part == layout.fields.data() ? "<" : ",") && take_name(*part.layout, text, same_sort);
    }
    return same && (layout.kind != Kind::array || take(concat(",", layout.length))) &&
           (layout.fields.empty() || take(">"));
}

/// A type that holds itself is listed among its nested types once DocumentEntity::migrate has moved its root on.
std::uint32_t nested_version(const TableType& saved, std::string_view type) {
    const auto listed = saved.nested.find(type);
    return listed != saved.nested.end() ? listed->second : saved.version_of(type);
}

/// False if it is retired.
bool migrate_name(const Layout& layout, std::string& name) {
    for (const Enumerator& enumerator : layout.enumerators) {
        if (contains(enumerator.former_names, name)) {
            name = enumerator.name;
        }
    }
    return !contains(layout.dropped_keys, name);
}

bool migrate_enum(const Layout& layout, Value& value) {
    auto* name = value.get_if<std::string>();
    if (!layout.is_flags) {
        return name == nullptr || migrate_name(layout, *name);
    }
    if (auto* list = value.get_if<Value::Array>()) {
        std::ranges::for_each(*list, [&](Value& item) { migrate_enum(layout, item); });
    } else if (name != nullptr) {
        std::string kept;
        for (const std::string_view part : split_flags(*name)) {
            if (std::string flag{part}; migrate_name(layout, flag)) {
                kept += concat("|", flag);
            }
        }
        *name = kept.erase(0, 1);
    }
    return true;
}

/// Keeps the elements for which `keep(element, index)` is true.
template <class Elements, class Keep>
void keep_elements(Elements& elements, Keep keep) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < elements.size(); ++i) {
        if (keep(elements[i], i)) {
            std::swap(elements[kept++], elements[i]);
        }
    }
    elements.resize(kept);
}

} // namespace

const Field* find_alternative(const Layout& variant, std::string_view name) {
    if (const Field* same = variant.find_field(name)) {
        return same;
    }
    for (const bool same_sort : {true, false}) {
        const auto fits = [&](const Field& alternative) {
            std::string_view text = name;
            return contains(alternative.layout->former_names, name) ||
                   (take_name(*alternative.layout, text, same_sort) && text.empty());
        };
        if (std::ranges::count_if(variant.fields, fits) == 1) {
            return &*std::ranges::find_if(variant.fields, fits);
        }
    }
    return nullptr;
}

void MigrationLog::note(std::string_view type, const Migration& migration) {
    const auto index = static_cast<std::size_t>(std::ranges::find(migrations_, &migration) - migrations_.begin());
    if (index == runs_.size()) {
        migrations_.push_back(&migration);
        runs_.push_back({std::string{type}, migration.from, migration.to});
    }
    ++runs_[index].count;
}

Result<void> run_migrations(const MigrationPath& path, std::string_view name, Value& value, const TableType& saved,
                            MigrationLog& log) {
    for (const Migration* step : path) {
        if (const Result<void> done = step->on_value(value, SavedVersions{saved}); !done) {
            return Error{done.error().code, concat("the migration of ", name, " from version ", step->from, " to ",
                                                   step->to, " failed: ", done.error().message)};
        }
        log.note(name, *step);
        if (value.get_if<Value::Object>() == nullptr) {
            return reject(
                concat("the migration of ", name, " from version ", step->from, " to ", step->to, " left no object"));
        }
    }
    return {};
}

bool ValueMigrator::migrate_row(const Layout& layout, Value& row) {
    usable_ = true;
    if (row.is_null()) {
        row = Value::Object{};
    }
    migrate_struct(layout, row, versions_->version);
    return usable_;
}

bool ValueMigrator::migrate(const Layout& layout, Value& value) {
    if ((layout.content & (visits_all_ ? has_past | has_structs : has_past)) == 0) {
        return true;
    }
    switch (layout.kind) {
    case Kind::structure:
        migrate_struct(layout, value, saved_version(layout, value));
        return true;
    case Kind::enumeration:
        return migrate_enum(layout, value);
    case Kind::optional:
        if (!is_wrapped_null(value) && !migrate(layout.element(), value)) {
            value = {};
        }
        return true;
    case Kind::map:
        migrate_map(layout, value);
        return true;
    case Kind::variant:
        switch (form_of(layout)) {
        case Form::open_enum:
            return migrate_enum(inner_layout(layout), value);
        case Form::shared:
            return migrate_shared(inner_layout(layout), value);
        default:
            return migrate_variant(layout, value);
        }
    default:
        return migrate_sequence(layout, value);
    }
}

std::uint32_t ValueMigrator::saved_version(const Layout& layout, Value& value) const {
    if (const Value* mark = value.find(version_key); mark != nullptr && mark->as<std::uint32_t>()) {
        return *value.take(version_key).as<std::uint32_t>();
    }
    std::uint32_t version = nested_version(*versions_, layout.name);
    for (const std::string& name : layout.former_names) {
        version = std::max(version, nested_version(*versions_, name));
    }
    return version;
}

void ValueMigrator::report(Error error, ValueToRow::Severity severity, std::string_view topic) const {
    Fault fault{std::move(error)};
    fault.path = trail_.path();
    report_(std::move(fault), severity, topic);
}

bool ValueMigrator::run_steps(const Layout& layout, Value& value, std::uint32_t version) {
    auto known = paths_.find({&layout, version});
    if (known == paths_.end()) {
        known = paths_
                    .emplace(std::pair{&layout, version},
                             find_path(layout.migrations, layout.name, version, layout.version))
                    .first;
    }
    const Result<MigrationPath>& path = known->second;
    if (path && !path->front()->on_value) {
        report({ErrorCode::version_mismatch,
                concat(layout.name, " at version ", version, " is not checked: it takes the game's migration")},
               ValueToRow::Severity::warning, layout.name);
        return false;
    }
    const Result<void> done = path ? run_migrations(*path, layout.name, value, *versions_, log_) : path.error();
    if (!done) {
        report(done.error(), ValueToRow::Severity::error, {});
    }
    visits_all_ = true;
    return done.has_value();
}

void ValueMigrator::rename_keys(const Field& field, Value& object) {
    for (const std::string& former : field.former_keys) {
        if (!object.contains(former)) {
            continue;
        }
        Value member = object.take(former);
        if (!object.contains(field.key)) {
            object[field.key] = std::move(member);
        } else if (object[field.key] != member) {
            report({ErrorCode::ambiguous, concat("it has both ", quote(field.key), " and that field's former key ",
                                                 quote(former), ", which is dropped")},
                   ValueToRow::Severity::warning, former);
        }
    }
}

void ValueMigrator::migrate_struct(const Layout& layout, Value& value, std::uint32_t version) {
    // What is no object is for the ValueToRow to report; the game's migrations never see it.
    if (value.get_if<Value::Object>() == nullptr) {
        return;
    }
    if (version != layout.version && !run_steps(layout, value, version)) {
        usable_ = false;
        return;
    }
    const bool outer = std::exchange(migrated_, migrated_ || version != layout.version);
    // `data["health"] = data.take("hp")` leaves a null where the save lacks the field.
    const bool drops_nulls = migrated_ && std::ranges::any_of(*value.get_if<Value::Object>(), [](const auto& member) {
                                 return member.second.is_null();
                             });
    for (const Field& field : layout.fields) {
        if (drops_nulls || !field.former_keys.empty() || (field.layout->content & (has_past | has_structs)) != 0) {
            migrate_field(field, value, drops_nulls);
        }
    }
    migrated_ = outer;
}

void ValueMigrator::migrate_field(const Field& field, Value& object, bool drops_nulls) {
    rename_keys(field, object);
    Value* member = object.find(field.key);
    if (member == nullptr) {
        return;
    }
    const Trail::Step step{trail_, field.key};
    if ((drops_nulls && member->is_null() && !field.layout->is_nullable()) || !migrate(*field.layout, *member)) {
        object.erase(field.key);
    }
}

bool ValueMigrator::migrate_sequence(const Layout& layout, Value& value) {
    auto* set = value.get_if<Value::Set>();
    Value::Array* elements = set != nullptr ? &set->elements : value.get_if<Value::Array>();
    const bool is_tuple = layout.kind == Kind::tuple;
    if (elements == nullptr || (is_tuple && elements->size() != layout.fields.size())) {
        return true;
    }
    const std::size_t before = elements->size();
    std::set<std::string> names;
    keep_elements(*elements, [&](Value& element, std::size_t index) {
        const Trail::Step step{trail_, index};
        const bool stays = migrate(*layout.fields[is_tuple ? index : 0].layout, element);
        // Two values of an enum may have become one.
        const auto* name = layout.kind == Kind::set ? element.get_if<std::string>() : nullptr;
        return stays && (name == nullptr || names.insert(*name).second);
    });
    return elements->size() == before || layout.kind == Kind::list || layout.kind == Kind::set;
}

void ValueMigrator::migrate_map(const Layout& layout, Value& value) {
    if (auto* object = value.get_if<Value::Object>()) {
        Value::Map map;
        for (auto& [key, mapped] : *object) {
            map.entries.emplace_back(key, std::move(mapped));
        }
        value = std::move(map);
    }
    const auto entry = [&](Value& key, Value& mapped, std::size_t index) {
        const Trail::Step step{trail_, index};
        return migrate(layout.element(), key) && migrate(layout.mapped(), mapped);
    };
    if (auto* map = value.get_if<Value::Map>()) {
        keep_elements(map->entries,
                      [&](auto& pair, std::size_t index) { return entry(pair.first, pair.second, index); });
    } else if (auto* pairs = value.get_if<Value::Array>()) {
        keep_elements(*pairs, [&](Value& pair, std::size_t index) {
            return pair.kind() != Value::Kind::array || pair.size() != 2 || entry(pair[0], pair[1], index);
        });
    }
}

bool ValueMigrator::migrate_variant(const Layout& layout, Value& value) {
    Value* type = value.find("type");
    auto* name = type != nullptr ? type->get_if<std::string>() : nullptr;
    if (name == nullptr) {
        return true;
    }
    const Field* alternative = find_alternative(layout, *name);
    const bool is_open = form_of(layout) == Form::open_base;
    if (alternative == nullptr || (is_open && alternative == &layout.fields.back())) {
        const bool is_retired = contains(layout.dropped_keys, *name);
        // The saves to come will have other versions than it has.
        if (is_open && !value.contains(carried_versions_key)) {
            Value& versions = value[carried_versions_key] = Value::Object{};
            for (const auto& [nested, version] : versions_->nested) {
                versions[nested] = version;
            }
        }
        return !is_retired;
    }
    *name = alternative->key;
    const Trail::Step step{trail_, "value"};
    if (std::as_const(value)[carried_versions_key].kind() != Value::Kind::object) {
        return migrate(*alternative->layout, value["value"]);
    }
    TableType carried{versions_->role, versions_->name, versions_->version, {}, versions_->layout, {}, {}};
    const Value versions = value.take(carried_versions_key);
    for (const auto& [nested, version] : *versions.get_if<Value::Object>()) {
        carried.nested.emplace(nested, version.as<std::uint32_t>().value_or(1));
    }
    const TableType* outer = std::exchange(versions_, &carried);
    visits_all_ = true;
    const bool stays = migrate(*alternative->layout, value["value"]);
    versions_ = outer;
    return stays;
}

bool ValueMigrator::migrate_shared(const Layout& content, Value& value) {
    if (!value.contains(shared_key)) {
        return migrate(content, value);
    }
    const bool has_content = !only_names_shared(value);
    const auto migrate_object = [&](Value& object) {
        if (Value* held = object.find(shared_content_key)) {
            return migrate(content, *held);
        }
        if (!object.contains(shared_key)) {
            return migrate(content, object);
        }
        // The game's migrations see the object alone.
        Value key = object.take(shared_key);
        const bool stays = migrate(content, object);
        const bool is_whole = object.kind() != Value::Kind::object || object.empty();
        object =
            is_whole ? Value{Value::Object{{std::string{shared_content_key}, std::move(object)}}} : std::move(object);
        object[shared_key] = std::move(key);
        return stays;
    };
    Value more = value.take(more_shared_key);
    if (auto* others = more.get_if<Value::Array>()) {
        const Trail::Step list{trail_, more_shared_key};
        keep_elements(*others, [&](Value& other, std::size_t index) {
            const Trail::Step step{trail_, index};
            return migrate_object(other);
        });
    }
    const bool stays = !has_content || migrate_object(value);
    if (more.is_null()) {
        return stays;
    }
    // Other pointers may lead to the rest.
    value = stays ? std::move(value) : Value{Value::Object{{std::string{shared_key}, value[shared_key]}}};
    value[more_shared_key] = std::move(more);
    return true;
}

} // namespace detail

std::uint32_t SavedVersions::of(std::string_view type) const {
    return detail::nested_version(saved_, type);
}

Value at_version(std::uint32_t version, Value::Object fields) {
    fields[detail::version_key] = version;
    return fields;
}

} // namespace keepsake
