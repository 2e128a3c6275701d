#include "format/schema_file/read.hpp"

#include "base/date_tools.hpp"
#include "base/number.hpp"
#include "format/schema_file/bounds.hpp"
#include "format/schema_file/schema_node.hpp"
#include "layout/forms.hpp"
#include "snapshot/value_to_row.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace keepsake::detail {

namespace {

/// Containers inside each other in one field's type. A value of a recursive type passes through them at every level.
constexpr std::size_t max_containers = 32;
/// Of one type's migrations, and of archive subsystems. The work on either grows with the square of their count.
constexpr std::size_t max_entries = 4096;

void limit_entries(const SchemaNode& list) {
    list.require(list.value().size() <= max_entries, concat("there are more than ", max_entries),
                 ErrorCode::limit_exceeded);
}

/// Names of which none may come twice, whether it is current, former or retired.
class Scope {
public:
    std::string claim(std::string name, const SchemaNode& place) {
        if (!is_name(name) || name == "__type" || name == "__entityRef" || name == "__version") {
            place.require(false, concat(quote(name), " cannot be a name"));
        } else if (!taken_.insert(name).second) {
            place.require(false, concat("the name ", quote(name), " is used twice"), ErrorCode::duplicate);
        }
        return name;
    }

    std::vector<std::string> claim_all(const SchemaNode& list) {
        std::vector<std::string> names;
        list.each_element([&](const SchemaNode& name) { names.push_back(claim(name.text(), name)); });
        return names;
    }

private:
    std::set<std::string> taken_;
};

std::vector<Migration> read_migrations(const SchemaNode& list, std::uint32_t version) {
    limit_entries(list);
    std::vector<Migration> migrations;
    std::set<std::pair<std::uint32_t, std::uint32_t>> seen;
    list.each_element([&](const SchemaNode& step) {
        step.expect_pair("[from, to]");
        const auto from = step[0].at_least(1U);
        const auto to = step[1].at_least(1U);
        step.require(from < to && to <= version, "a migration leads to a later version, and not past the current one");
        step.require(seen.emplace(from, to).second, "the migration comes twice", ErrorCode::duplicate);
        migrations.push_back({from, to});
    });
    return migrations;
}

Kind read_number_kind(const SchemaNode& name, bool may_be_real) {
    const Kind kind = simple_kind(name.text()).value_or(Kind::none);
    return name.expect(may_be_real ? is_number(kind) : is_integer(kind),
                       may_be_real ? "a type of number" : "a type of integer")
               ? kind
               : Kind::int64;
}

void read_duration(const SchemaNode& type, Layout& layout) {
    const bool is_date = layout.kind == Kind::date;
    layout.number = read_number_kind(type[kind_name(layout.kind)], !is_date);
    const SchemaNode tick = type["tick"];
    tick.expect_pair("[numerator, denominator]");
    const std::int64_t up = layout.tick_numerator = tick[0].at_least(std::int64_t{1});
    const std::int64_t down = layout.tick_denominator = tick[1].at_least(std::int64_t{1});
    tick.require(std::gcd(up, down) == 1, "the fraction is not in its lowest terms");
    tick.require(!is_date || down == 1 || (up == 1 && nanoseconds_per_second % down == 0),
                 "a date's tick is whole seconds, or whole nanoseconds that divide a second");
}

Range read_range(const SchemaNode& bounds, const Layout& field, bool clamp) {
    const Layout* numbers = &field;
    while (numbers->kind == Kind::optional || numbers->kind == Kind::array || numbers->kind == Kind::list) {
        numbers = &numbers->element();
    }
    bounds.require(is_number(numbers->kind), "a range needs a number, or an optional, array or list of numbers");
    bounds.expect_pair("[min, max]");
    return with_number_type(numbers->kind, [&]<class T>(T) {
        const auto bound = [&](const SchemaNode& node) {
            const Result<T> number = node.value().as<T>();
            node.expect(number.has_value(), concat("a number that fits ", kind_name(numbers->kind)));
            return number.value_or(0);
        };
        const T min = bound(bounds[0]);
        const T max = bound(bounds[1]);
        bounds.require(min <= max, "the minimum must be at most the maximum");
        return Range{min, max, clamp};
    });
}

void check_default(const SchemaNode& value, const Layout& layout) {
    const auto report = [&](Fault fault, ValueToRow::Severity /*severity*/, std::string_view /*topic*/) {
        SchemaNode place = value;
        for (const PathStep& step : fault.path) {
            place = std::visit([&](const auto& key) { return place[key]; }, step);
        }
        place.fail(std::move(fault.error));
    };
    Bytes unused;
    ByteWriter out{unused};
    ValueToRow{out, {}, report}.write(layout, value.value());
}

class SchemaReader {
public:
    SchemaReader(SchemaModel& model, SchemaNode root) : model_{model}, root_{std::move(root)} {}

    void read() {
        read_header();
        read_archives(root_["archives"]);
        root_["retired"].each_member([&](const std::string& name, const SchemaNode& type) {
            type.expect_keys({"migrations"});
            model_.catalog.retired.emplace(type_names_.claim(name, type),
                                           read_migrations(type["migrations"], UINT32_MAX));
        });
        // Types refer to each other in any order, so each step is taken for all before the next.
        each_type(&SchemaReader::declare);
        each_type(&SchemaReader::define);
        for (const auto& [layout, place] : parts_) {
            check(place, place.ok() ? bounds_.measure(*layout) : Result<void>{});
        }
        if (root_.ok()) {
            layouts_->finish();
        }
        each_type(&SchemaReader::publish);
    }

private:
    static bool check(const SchemaNode& place, const Result<void>& result) {
        if (!result) {
            place.fail(result.error());
        }
        return place.ok();
    }

    void each_type(void (SchemaReader::*step)(const std::string&, const SchemaNode&)) {
        root_["types"].each_member([&](const std::string& name, const SchemaNode& type) { (this->*step)(name, type); });
    }

    void read_header() {
        root_.require(root_.has(schema_file_key),
                      concat("expected a schema file, found JSON without the key ", quote(schema_file_key)),
                      ErrorCode::wrong_kind);
        const SchemaNode format = root_[schema_file_key];
        const auto version = format.at_least(1U);
        format.require(version <= schema_file_version,
                       concat("the schema file has format version ", version, ", and this release reads up to version ",
                              schema_file_version),
                       ErrorCode::newer_format);
        root_.expect_keys({schema_file_key, "scene", "types", "retired", "archives"});
        const SchemaNode scene = root_["scene"];
        scene.expect_keys({"version", "migrations"});
        model_.catalog.scene_version = scene["version"].at_least(1U);
        model_.catalog.scene_migrations = read_migrations(scene["migrations"], model_.catalog.scene_version);
    }

    void read_archives(const SchemaNode& archives) {
        limit_entries(archives);
        std::map<Guid, ArchiveVersion> sorted;
        archives.each_member([&](const std::string& key, const SchemaNode& entry) {
            entry.expect_keys({"name", "version"});
            const ArchiveVersion read{Guid::parse(key).value_or({}), Scope{}.claim(entry["name"].text(), entry["name"]),
                                      entry["version"].at_least(0)};
            entry.require(static_cast<bool>(read.guid), concat(quote(key), " is no guid"));
            entry.require(sorted.emplace(read.guid, read).second, "the guid comes twice", ErrorCode::duplicate);
        });
        for (auto entry = sorted.begin(); entry != sorted.end() && archives.ok(); ++entry) {
            model_.archives.add(entry->first, entry->second.name, entry->second.version);
        }
    }

    Layout& add(Kind kind, const SchemaNode& place) {
        Layout& layout = layouts_->add();
        layout.kind = kind;
        parts_.emplace_back(&layout, place);
        return layout;
    }

    void declare(const std::string& name, const SchemaNode& type) {
        type.expect(type.value().kind() == Value::Kind::object, "an object");
        const std::string role = type["role"].text();
        Layout& layout = add(Kind::structure, type);
        if (role == "enum") {
            layout.kind = Kind::enumeration;
            type.expect_keys({"role", "number", "formerly", "retired", "values", "open", "flags"});
        } else if (role == "base") {
            layout.kind = Kind::variant;
            type.expect_keys({"role", "derived", "open"});
        } else if (role == "dictionary") {
            layout.kind = Kind::value;
            type.expect_keys({"role", "version", "formerly", "migrations"});
        } else {
            type["role"].expect(role == "component" || role == "resource" || role == "struct",
                                R"("component", "resource", "struct", "dictionary", "enum" or "base")");
            type.expect_keys({"role", "version", "formerly", "migrations", "retired", "unsaved", "fields"});
        }
        layout.name = type_names_.claim(name, type);
        layout.former_names = type_names_.claim_all(type["formerly"]);
        if (layout.kind == Kind::structure || layout.kind == Kind::value) {
            layout.version = type["version"].at_least(1U);
            layout.migrations = read_migrations(type["migrations"], layout.version);
        }
        declared_.emplace(name, &layout);
    }

    static bool is_set(const SchemaNode& type, std::string_view key) {
        if (type.has(key)) {
            type[key].expect(type.value()[key].kind() == Value::Kind::boolean, "true or false");
        }
        return type.value()[key] == true;
    }

    static bool is_open(const SchemaNode& type) { return is_set(type, "open"); }

    void define(const std::string& name, const SchemaNode& type) {
        Layout& layout = *declared_.find(name)->second;
        Scope names;
        layout.dropped_keys = names.claim_all(type["retired"]);
        if (layout.kind == Kind::structure) {
            const std::vector<std::string>& unsaved = model_.unsaved[&layout] = names.claim_all(type["unsaved"]);
            layout.dropped_keys.insert(layout.dropped_keys.end(), unsaved.begin(), unsaved.end());
            type["fields"].each_member([&](const std::string& key, const SchemaNode& field) {
                layout.fields.push_back(read_field(key, field, names));
            });
        } else if (layout.kind == Kind::enumeration) {
            read_values(type, layout, names);
            layout.is_flags = is_set(type, "flags");
            type.require(!layout.is_flags || !is_open(type), "an enum cannot be both open and flags");
            if (is_open(type)) {
                const Layout& closed = add(Kind::enumeration, type) = std::exchange(layout, {});
                make_open_enum(layout, closed, [&](Kind kind) -> Layout& { return add(kind, type); });
            }
        } else if (layout.kind == Kind::variant) {
            if (type.has("derived") || !is_open(type)) {
                read_parts(type["derived"], layout, max_containers);
            }
            if (is_open(type)) {
                layout.fields.push_back({std::string{unknown_alternative}, &add(Kind::value, type)});
            }
        }
    }

    Field read_field(const std::string& key, const SchemaNode& node, Scope& names) {
        node.expect_keys({"type", "default", "range", "clamp", "formerly"});
        Field field{.key = names.claim(key, node),
                    .layout = &read_type(node["type"], max_containers),
                    .former_keys = names.claim_all(node["formerly"])};
        const bool clamps = node.has("clamp");
        if (node.require(!clamps || !node.has("range"), "a field has a range or a clamp, not both") &&
            (clamps || node.has("range"))) {
            field.range = read_range(node[clamps ? "clamp" : "range"], *field.layout, clamps);
        }
        return field;
    }

    static void read_values(const SchemaNode& type, Layout& layout, Scope& names) {
        layout.number = read_number_kind(type["number"], false);
        type["values"].each_member([&](const std::string& name, const SchemaNode& value) {
            value.expect_keys({"number", "formerly"});
            const std::uint64_t bits = with_number_type(layout.number, [&]<class T>(T) {
                const Result<T> number = value.value()["number"].as<T>();
                value["number"].expect(number.has_value(), concat("a number that fits ", kind_name(layout.number)));
                return static_cast<std::uint64_t>(number.value_or(0));
            });
            layout.enumerators.push_back({bits, names.claim(name, value), names.claim_all(value["formerly"])});
        });
    }

    const Layout& find_declared(const SchemaNode& name) {
        const auto found = declared_.find(name.text());
        if (found == declared_.end() || found->second->kind == Kind::value) {
            name.require(false,
                         concat("there is no type ", quote(name.text()), " for a field",
                                suggestion(name.text(), declared_,
                                           [](const auto& known) { return std::string_view{known.first}; })),
                         ErrorCode::unknown_type);
            return dynamic_layout();
        }
        return *found->second;
    }

    static bool has_level_left(const SchemaNode& type, std::size_t levels) {
        return type.require(levels != 0, concat("containers are nested more than ", max_containers, " deep"),
                            ErrorCode::limit_exceeded);
    }

    /// After a fault the layout is of no use.
    const Layout& read_type(const SchemaNode& type, std::size_t levels) {
        if (const auto* name = type.value().get_if<std::string>()) {
            const std::optional<Kind> kind = simple_kind(*name);
            return kind ? add(*kind, type) : find_declared(type);
        }
        if (type.has("named")) {
            type.expect_keys({"named"});
            return find_declared(type["named"]);
        }
        if (type.has("shared") && has_level_left(type, levels)) {
            type.expect_keys({"shared"});
            return make_shared_form(read_type(type["shared"], levels - 1),
                                    [&](Kind kind) -> Layout& { return add(kind, type); });
        }
        using enum Kind;
        for (const Kind kind : {duration, date, array, tuple, list, set, map, optional, variant}) {
            if (type.has(kind_name(kind)) && has_level_left(type, levels)) {
                Layout& layout = add(kind, type);
                read_details(type, layout, levels - 1);
                return layout;
            }
        }
        type.expect(false, R"(a type, such as "int32" or {"list": "string"})");
        return dynamic_layout();
    }

    void read_details(const SchemaNode& type, Layout& layout, std::size_t levels) {
        const std::string kind = kind_name(layout.kind);
        switch (layout.kind) {
        case Kind::duration:
        case Kind::date:
            type.expect_keys({kind, "tick"});
            read_duration(type, layout);
            return;
        case Kind::array:
            type.expect_keys({kind, "length"});
            layout.length = type["length"].at_least(std::size_t{1});
            layout.fields.push_back({"", &read_type(type[kind], levels)});
            return;
        case Kind::map:
            type[kind].expect_pair("[key, value]");
            [[fallthrough]];
        case Kind::tuple:
        case Kind::variant:
            type.expect_keys({kind});
            read_parts(type[kind], layout, levels);
            return;
        default:
            type.expect_keys({kind});
            layout.fields.push_back({"", &read_type(type[kind], levels)});
        }
    }

    void read_parts(const SchemaNode& list, Layout& layout, std::size_t levels) {
        list.expect(!list.value().empty(), "an array of types");
        Scope alternatives;
        list.each_element([&](const SchemaNode& node) {
            const Layout& part = read_type(node, levels);
            node.expect(layout.name.empty() || part.kind == Kind::structure, "a struct");
            const bool has_key = layout.kind == Kind::variant && node.ok();
            layout.fields.push_back({has_key ? alternatives.claim(type_name(part), node) : "", &part});
        });
        if (layout.kind == Kind::variant) {
            // Every variant has a copy of these, so their product needs a bound.
            constexpr std::size_t most_copies = std::size_t{1} << 20;
            retired_copies_ += model_.catalog.retired.size();
            if (list.require(retired_copies_ <= most_copies, "there are too many variants and retired types",
                             ErrorCode::limit_exceeded)) {
                for (const auto& retired : model_.catalog.retired) {
                    layout.dropped_keys.push_back(retired.first);
                }
            }
        }
    }

    void publish(const std::string& name, const SchemaNode& type) {
        const Layout& layout = *declared_.find(name)->second;
        if (layout.kind == Kind::enumeration || layout.kind == Kind::variant || !check(type, bounds_.admit(layout))) {
            return;
        }
        for (const Field& field : layout.fields) {
            if (const SchemaNode node = type["fields"][field.key]; node.has("default")) {
                check_default(node["default"], *field.layout);
            }
        }
        Catalog& catalog = model_.catalog;
        const TableTypePtr data = make_table_type(Role::resource, name, layout.version, layout, layouts_);
        Catalog::add(catalog.plain_data, data);
        if (const std::string role = type["role"].text(); role == "resource") {
            Catalog::add(catalog.resources, data);
        } else if (role == "component") {
            Catalog::add(catalog.components, make_table_type(Role::component, name, layout.version, layout, layouts_));
        }
    }

    SchemaModel& model_;
    SchemaNode root_;
    std::shared_ptr<LayoutSet> layouts_ = std::make_shared<LayoutSet>();
    std::vector<std::pair<const Layout*, SchemaNode>> parts_;
    std::map<std::string, Layout*, std::less<>> declared_;
    Scope type_names_;
    LayoutBounds bounds_;
    std::size_t retired_copies_ = 0;
};

} // namespace

std::optional<Fault> read_schema(SchemaModel& model) {
    std::optional<Fault> fault;
    SchemaReader{model, {model.content, fault}}.read();
    return fault;
}

} // namespace keepsake::detail
