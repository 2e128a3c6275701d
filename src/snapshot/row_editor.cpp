#include "snapshot/row_editor.hpp"

#include "base/guid_tools.hpp"
#include "layout/archive_codec.hpp"
#include "layout/forms.hpp"
#include "layout/value_codec.hpp"

#include <utility>

namespace keepsake::detail {
namespace {

void visit_sites(const Layout& layout, Site site, Content wanted, FunctionRef<void(const Site&)> visit) {
    if ((layout.content & wanted) == 0 && site.range == nullptr) {
        return;
    }
    if (layout.fields.empty()) {
        site.kind = layout.kind;
        visit(site);
    } else if (layout.kind == Kind::array) {
        for (std::size_t i = 0; i < layout.length; ++i, site.offset += layout.element().fixed_size) {
            visit_sites(layout.element(), site, wanted, visit);
        }
    } else {
        for (const Field& field : layout.fields) {
            site.range = wanted == has_ranges && field.range ? &*field.range : nullptr;
            visit_sites(*field.layout, site, wanted, visit);
            site.offset += field.layout->fixed_size;
        }
    }
}

} // namespace

void for_each_site(const Layout& layout, Content wanted, FunctionRef<void(const Site&)> visit) {
    visit_sites(layout, {}, wanted, visit);
}

RowEditor::RowEditor(unsigned interest) noexcept
    : interest_{(interest & (has_references | has_guids | has_shared)) != 0 ? interest | has_values : interest} {}

bool RowEditor::concerns(const Table& table) const noexcept {
    const unsigned content = table.type->layout->content | (table.unknown_fields.empty() ? 0U : has_values);
    return (content & interest_) != 0 && !table.type->is(Property::parent);
}

Place RowEditor::place() const {
    Place place = table_ != nullptr ? table_->place(row_) : base_;
    for (PathStep& step : trail_.path()) {
        place.path.push_back(std::move(step));
    }
    return place;
}

void RowEditor::edit(Table& table) {
    if (!concerns(table)) {
        return;
    }
    table_ = &table;
    is_carried_ = table.type->is_dynamic();
    if ((table.type->layout->content & interest_) != 0) {
        Bytes rows;
        {
            ByteWriter out{rows};
            out.expect(table.rows().size());
            out_ = &out;
            in_ = ByteReader{table.rows()};
            for (row_ = 0; row_ < table.size(); ++row_) {
                copy(*table.type->layout, nullptr);
                if (!table.ends.empty()) {
                    table.ends[row_] = out.size();
                }
            }
        }
        table.owned = std::move(rows);
        table.borrowed = {};
    }
    if ((interest_ & has_values) != 0) {
        is_carried_ = true;
        for (UnknownRowFields& unknown : table.unknown_fields) {
            row_ = unknown.row;
            Value fields = decode_value(unknown.fields);
            visit(fields);
            unknown.fields = encode_value(fields);
        }
    }
    table_ = nullptr;
    out_ = nullptr;
}

void RowEditor::edit(Value& value, const Place& place) {
    base_ = place;
    is_carried_ = false;
    visit(value);
}

void RowEditor::edit_carried(Value& value) {
    base_ = {};
    is_carried_ = true;
    visit(value);
}

Id RowEditor::follow(Id id) {
    const Id target = id == no_id ? no_id : edit_reference(id);
    lost_reference_ = lost_reference_ || (target == no_id && id != no_id);
    return target;
}

bool RowEditor::survives_as_key(FunctionRef<void()> edit_key) {
    const bool outer = std::exchange(lost_reference_, false);
    ++key_depth_;
    edit_key();
    --key_depth_;
    // An entry that is dropped from inside a key has changed that key too.
    const bool lost = lost_reference_;
    lost_reference_ = outer || lost;
    return !lost;
}

void RowEditor::copy(const Layout& layout, const Range* range) {
    const bool is_whole = layout.fixed_size != 0 && !(table_->partial && (layout.content & has_structs) != 0);
    if (is_whole && (layout.content & interest_) == 0 && range == nullptr) {
        out_->put_bytes(in_.bytes(layout.fixed_size));
        return;
    }
    switch (layout.kind) {
    case Kind::entity:
        out_->put(follow(in_.get<Id>()));
        return;
    case Kind::guid:
        out_->put(edit_guid(in_.get<Guid>()));
        return;
    case Kind::string:
    case Kind::bytes:
        out_->put_string(in_.string());
        return;
    case Kind::archive: {
        const std::byte* start = in_.position();
        skip_archive(layout, in_);
        out_->put_bytes(in_.since(start));
        return;
    }
    case Kind::value:
        copy_value();
        return;
    case Kind::structure:
    case Kind::tuple:
        copy_fields(layout);
        return;
    case Kind::optional:
    case Kind::variant: {
        const auto choice = static_cast<std::size_t>(in_.varint());
        out_->put_varint(choice);
        if ((layout.content & has_shared) != 0 && form_of(layout) == Form::shared) {
            copy_shared(inner_layout(layout));
        } else if (layout.kind == Kind::variant) {
            const Trail::Step step{trail_, "value"};
            const bool outer = std::exchange(is_carried_, layout.fields[choice].key == unknown_alternative);
            copy(*layout.fields[choice].layout, nullptr);
            is_carried_ = outer;
        } else if (choice != 0) {
            copy(layout.element(), range);
        }
        return;
    }
    case Kind::array:
    case Kind::list:
    case Kind::set:
    case Kind::map:
        copy_entries(layout, range);
        return;
    default:
        out_->put_bytes(in_.bytes(layout.fixed_size));
        edit_number(*range, layout.kind, out_->since(out_->size() - layout.fixed_size));
    }
}

void RowEditor::copy_fields(const Layout& layout) {
    if (layout.is_tag()) {
        out_->put_bytes(in_.bytes(1));
    }
    const bool is_struct = layout.kind == Kind::structure;
    for (std::size_t i = 0; i < layout.fields.size(); ++i) {
        const Field& field = layout.fields[i];
        if (is_struct && table_->partial) {
            const auto present = in_.get<std::uint8_t>();
            out_->put(present);
            if (present == 0) {
                continue;
            }
        }
        const Trail::Step step{trail_, is_struct ? PathStepView{field.key} : PathStepView{i}};
        copy(*field.layout, (interest_ & has_ranges) != 0 && field.range ? &*field.range : nullptr);
    }
}

void RowEditor::copy_entries(const Layout& layout, const Range* range) {
    const std::size_t count = layout.kind == Kind::array ? layout.length : in_.count();
    const std::size_t count_at = out_->size();
    if (layout.kind != Kind::array) {
        out_->put_varint(count);
    }
    const bool has_keys = layout.kind == Kind::set || layout.kind == Kind::map;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const Trail::Step step{trail_, i};
        const std::size_t entry_at = out_->size();
        bool keep = true;
        if (has_keys) {
            keep = survives_as_key([&] { copy(layout.element(), nullptr); });
        } else {
            copy(layout.element(), range);
        }
        if (layout.kind == Kind::map) {
            copy(layout.mapped(), nullptr);
        }
        if (keep) {
            ++kept;
        } else {
            out_->truncate(entry_at);
        }
    }
    if (kept != count) {
        out_->replace_varint(count_at, kept);
    }
}

void RowEditor::copy_shared(const Layout& content) {
    const auto copy_key = [&] {
        const auto key = in_.get<std::uint64_t>();
        out_->put(key != 0 ? edit_shared_key(key) : key);
    };
    copy_key();
    const std::size_t count = in_.count();
    out_->put_varint(count);
    ++shared_depth_;
    for (std::size_t i = 0; i < count; ++i) {
        copy_key();
        copy(content, nullptr);
    }
    --shared_depth_;
}

void RowEditor::copy_value() {
    const std::byte* start = in_.position();
    const bool any_reference = skip_value(in_, SIZE_MAX).has_references;
    if ((interest_ & has_guids) == 0 && !(any_reference && (interest_ & has_references) != 0) &&
        !((interest_ & has_shared) != 0 && may_name_shared(in_.since(start)))) {
        out_->put_bytes(in_.since(start));
        return;
    }
    Value value = decode_value(in_.since(start));
    visit(value);
    encode_value(value, *out_);
}

void RowEditor::visit_object(Value& object) {
    const std::uint64_t key = (interest_ & has_shared) != 0 && is_carried_ ? key_of_shared(object) : 0;
    if (key != 0) {
        object[shared_key] = edit_shared_key(key);
        edit_shared_value(object, key);
        ++shared_depth_;
    }
    for (auto& [name, member] : *object.get_if<Value::Object>()) {
        const Trail::Step step{trail_, name};
        visit(member);
    }
    shared_depth_ -= key != 0 ? 1 : 0;
}

void RowEditor::visit(Value& value) {
    const auto keep_if = [&](auto& entries, auto keep) {
        std::size_t kept = 0;
        for (std::size_t i = 0; i < entries.size(); ++i) {
            const Trail::Step step{trail_, i};
            if (keep(entries[i])) {
                std::swap(entries[kept++], entries[i]);
            }
        }
        entries.resize(kept);
    };
    if (const auto* id = value.get_if<Id>()) {
        value = follow(*id);
    } else if (const auto* text = value.get_if<std::string>()) {
        const std::optional<Guid> guid = (interest_ & has_guids) != 0 ? parse_uuid(*text) : std::nullopt;
        if (const Guid edited = guid ? edit_guid(*guid) : Guid{}; guid && edited != *guid) {
            value = edited.to_string();
        }
    } else if (value.kind() == Value::Kind::object) {
        visit_object(value);
    } else if (auto* array = value.get_if<Value::Array>()) {
        for (std::size_t i = 0; i < array->size(); ++i) {
            const Trail::Step step{trail_, i};
            visit((*array)[i]);
        }
    } else if (auto* set = value.get_if<Value::Set>()) {
        keep_if(set->elements, [&](Value& element) { return survives_as_key([&] { visit(element); }); });
        check_keys(value);
    } else if (auto* map = value.get_if<Value::Map>()) {
        keep_if(map->entries, [&](std::pair<Value, Value>& entry) {
            const bool keep = survives_as_key([&] { visit(entry.first); });
            visit(entry.second);
            return keep;
        });
        check_keys(value);
    }
}

} // namespace keepsake::detail
