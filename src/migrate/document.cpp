#include "migrate/document_state.hpp"

#include <keepsake/document.hpp>

namespace keepsake {

using detail::OpenRows;
using detail::Property;

DocumentEntity::operator bool() const {
    return state_ != nullptr && state_->is_alive(id_);
}

detail::DocumentState& DocumentEntity::live() const {
    detail::require(static_cast<bool>(*this), "the document's entity is null or was destroyed");
    return *state_;
}

std::vector<std::string> DocumentEntity::components() const {
    return live().component_types(id_);
}

bool DocumentEntity::has(std::string_view type) const {
    return live().components(type).find(id_) != nullptr;
}

std::uint32_t DocumentEntity::version(std::string_view type) const {
    const OpenRows::Row* row = live().components(type).find(id_);
    return row != nullptr ? row->type->version : 0;
}

Value& DocumentEntity::get(std::string_view type) const {
    Value* fields = try_get(type);
    detail::require(fields != nullptr, "get() of a component that the document's entity does not have", type);
    return *fields;
}

Value* DocumentEntity::try_get(std::string_view type) const {
    OpenRows& rows = live().components(type);
    OpenRows::Row* row = rows.find(id_);
    return row != nullptr ? &rows.edit(*row) : nullptr;
}

Value& DocumentEntity::add(std::string_view type, std::uint32_t version, Value fields) const {
    detail::DocumentState& state = live();
    return *state.put_component(type, {id_, state.new_type(detail::Role::component, type, version), std::move(fields)})
                .value;
}

bool DocumentEntity::remove(std::string_view type) const {
    return live().components(type).remove(id_);
}

bool DocumentEntity::move(std::string_view type, DocumentEntity to) const {
    OpenRows& rows = to.live().components(type);
    if (!has(type)) {
        return false;
    }
    OpenRows::Row row = *rows.find(id_);
    rows.remove(id_);
    row.id = to.id_;
    state_->put_component(type, std::move(row));
    return true;
}

Result<void> DocumentEntity::migrate(std::string_view type, std::uint32_t version) const {
    OpenRows::Row* row = live().components(type).find(id_);
    return row != nullptr ? state_->migrate(type, *row, version) : Result<void>{};
}

void DocumentEntity::destroy() const {
    live().destroy(id_);
}

std::string DocumentEntity::name() const {
    return live().property(Property::name, id_).as<std::string>().value_or("");
}

void DocumentEntity::set_name(std::string_view name) const {
    live().set_property(Property::name, id_, name.empty() ? Value{} : name);
}

std::int64_t DocumentEntity::tag() const {
    return live().property(Property::tag, id_).as<std::int64_t>().value_or(0);
}

void DocumentEntity::set_tag(std::int64_t tag) const {
    live().set_property(Property::tag, id_, tag == 0 ? Value{} : tag);
}

bool DocumentEntity::active() const {
    return live().property(Property::inactive, id_).is_null();
}

void DocumentEntity::set_active(bool active) const {
    live().set_property(Property::inactive, id_, active ? Value{} : Value::Object{});
}

bool DocumentEntity::enabled() const {
    return live().property(Property::disabled, id_).is_null();
}

void DocumentEntity::set_enabled(bool enabled) const {
    live().set_property(Property::disabled, id_, enabled ? Value{} : Value::Object{});
}

std::int32_t DocumentEntity::update_order() const {
    return live().property(Property::update_order, id_).as<std::int32_t>().value_or(0);
}

void DocumentEntity::set_update_order(std::int32_t order) const {
    live().set_property(Property::update_order, id_, order == 0 ? Value{} : order);
}

Guid DocumentEntity::guid() const {
    return Guid::parse(live().property(Property::guid, id_).as<std::string>().value_or("")).value_or({});
}

void DocumentEntity::set_guid(const Guid& guid) const {
    live().set_property(Property::guid, id_, guid ? guid.to_string() : Value{});
}

DocumentEntity DocumentEntity::parent() const {
    return {state_, live().parent(id_)};
}

std::vector<DocumentEntity> DocumentEntity::children() const {
    std::vector<DocumentEntity> children;
    for (const Id child : live().children(id_)) {
        children.push_back({state_, child});
    }
    return children;
}

bool DocumentEntity::set_parent(DocumentEntity parent, std::size_t index) const {
    for (DocumentEntity above = parent; above != DocumentEntity{}; above = above.parent()) {
        if (above == *this) {
            return false;
        }
        // Only an entity with children can be further up.
        if (above.live().children(id_).empty()) {
            break;
        }
    }
    live().set_parent(id_, parent.id_, index);
    return true;
}

const std::string& Document::name() const noexcept {
    return state_.world().name;
}

void Document::set_name(std::string_view name) {
    state_.world().name = name;
}

Value& Document::data() {
    return state_.data();
}

Value& Document::metadata() {
    return state_.world().metadata;
}

std::uint32_t Document::resource_version(std::string_view name) {
    const detail::TableTypePtr type = state_.resource_type(name);
    return type ? type->version : 0;
}

Value& Document::add_resource(std::string_view name, std::uint32_t version, Value fields) {
    state_.set_resource_type(name, version);
    return data()[name] = std::move(fields);
}

std::vector<DocumentEntity> Document::entities() {
    std::vector<DocumentEntity> all;
    for (const Id id : state_.entities()) {
        all.push_back({&state_, id});
    }
    return all;
}

std::vector<DocumentEntity> Document::with(std::string_view type) {
    std::vector<DocumentEntity> found;
    for (const Id id : state_.components(type).ids()) {
        if (state_.is_alive(id)) {
            found.push_back({&state_, id});
        }
    }
    return found;
}

DocumentEntity Document::find(std::string_view name) {
    return {&state_, state_.find(Property::name, name)};
}

DocumentEntity Document::find(Id id) {
    return {&state_, state_.is_alive(id) ? id : no_id};
}

DocumentEntity Document::find(const Guid& guid) {
    return {&state_, state_.find(Property::guid, guid.to_string())};
}

DocumentEntity Document::create(std::string_view name) {
    const DocumentEntity created{&state_, state_.create()};
    if (!name.empty()) {
        created.set_name(name);
    }
    return created;
}

} // namespace keepsake
