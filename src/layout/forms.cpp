#include "layout/forms.hpp"

namespace keepsake::detail {

namespace {

bool is_keyed_pair(const Layout& layout) noexcept {
    return layout.kind == Kind::tuple && layout.fields.size() == 2 && layout.element().kind == Kind::uint64;
}

} // namespace

Form form_of(const Layout& layout) noexcept {
    if (layout.kind != Kind::variant || layout.fields.empty()) {
        return Form::plain;
    }
    const Layout& last = layout.mapped();
    if (layout.fields.back().key == unknown_alternative) {
        const bool is_enum =
            layout.fields.size() == 2 && layout.element().kind == Kind::enumeration && last.kind == Kind::string;
        return is_enum ? Form::open_enum : last.kind == Kind::value ? Form::open_base : Form::plain;
    }
    const bool is_shared = layout.fields.size() == 1 && layout.fields.back().key == shared_alternative &&
                           is_keyed_pair(last) && last.mapped().kind == Kind::list &&
                           last.mapped().fields.size() == 1 && is_keyed_pair(last.mapped().element());
    return is_shared ? Form::shared : Form::plain;
}

const Layout& inner_layout(const Layout& layout) noexcept {
    switch (form_of(layout)) {
    case Form::open_enum:
        return layout.element();
    case Form::shared:
        return layout.element().mapped().element().mapped();
    default:
        return layout;
    }
}

bool has_members(const Layout& content) noexcept {
    const Form form = form_of(content);
    return (content.kind == Kind::structure && !content.is_tag()) ||
           (content.kind == Kind::variant && (form == Form::plain || form == Form::open_base));
}

bool only_names_shared(const Value& pointer) noexcept {
    return pointer.contains(shared_key) && pointer.size() == (pointer.contains(more_shared_key) ? 2 : 1);
}

std::uint64_t key_of_shared(const Value& object) {
    const Value* key = object.find(shared_key);
    return key != nullptr ? key->as<std::uint64_t>().value_or(0) : 0;
}

void make_open_enum(Layout& open, const Layout& closed, AddLayout add) {
    open.kind = Kind::variant;
    open.name = closed.name;
    open.former_names = closed.former_names;
    open.fields = {{closed.name, &closed}, {std::string{unknown_alternative}, &add(Kind::string)}};
}

const Layout& make_shared_form(const Layout& content, AddLayout add) {
    const auto holding = [&](Kind kind, std::vector<Field> parts) -> const Layout& {
        Layout& layout = add(kind);
        layout.fields = std::move(parts);
        return layout;
    };
    const Layout& key = add(Kind::uint64);
    const Layout& objects = holding(Kind::list, {{"", &holding(Kind::tuple, {{"", &key}, {"", &content}})}});
    return holding(Kind::variant,
                   {{std::string{shared_alternative}, &holding(Kind::tuple, {{"", &key}, {"", &objects}})}});
}

} // namespace keepsake::detail
