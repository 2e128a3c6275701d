#include "schema/codec_builder.hpp"

#include "base/number.hpp"
#include "base/text.hpp"
#include "layout/flags.hpp"
#include "layout/forms.hpp"
#include "schema/members.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace keepsake::detail {
namespace {

Kind number_kind(const Binding& binding) {
    if (binding.number == NumberKind::floating) {
        return binding.size == sizeof(float) ? Kind::float32 : Kind::float64;
    }
    const Kind narrowest = binding.number == NumberKind::signed_integer ? Kind::int8 : Kind::uint8;
    return static_cast<Kind>(static_cast<int>(narrowest) + std::countr_zero(binding.size));
}

Kind kind_of(const Binding& binding) {
    using enum Kind;
    // In the order of Shape.
    constexpr std::array kinds{boolean, int64,       string,    bytes,   guid,    entity, value, duration,
                               date,    enumeration, structure, none,    array,   tuple,  list,  set,
                               map,     optional,    optional,  variant, archive, value};
    if (binding.repeats_keys) {
        return list;
    }
    return binding.shape == Shape::number ? number_kind(binding) : kinds[static_cast<std::size_t>(binding.shape)];
}

/// The bounds as numbers of the field's own type, so that `range(0, 0.1)` admits 0.1f.
std::optional<Range> fit_range(SchemaState& schema, const Range& range, const Layout& field, const std::string& user) {
    const Layout* numbers = &field;
    while (!numbers->fields.empty() &&
           (numbers->kind == Kind::optional || numbers->kind == Kind::array || numbers->kind == Kind::list)) {
        numbers = &numbers->element();
    }
    if (!schema.expect(is_number(numbers->kind), "a range needs a number, or an optional, array or list of numbers",
                       user) ||
        !schema.expect(std::is_lteq(compare_numbers(range.min, range.max)), "a range's minimum is above its maximum",
                       user)) {
        return std::nullopt;
    }
    return with_number_type(numbers->kind, [&]<class T>(T) {
        const auto fit = [&](const Value& bound) {
            const Result<T> fitted = bound.as<T>();
            schema.expect(fitted || fitted.error().code == ErrorCode::out_of_range, "an integer's range has a fraction",
                          user);
            return fitted.value_or(*bound.as<double>() < 0 ? std::numeric_limits<T>::lowest()
                                                           : std::numeric_limits<T>::max());
        };
        return Range{fit(range.min), fit(range.max), range.clamp};
    });
}

bool can_be_quantised(const Layout& layout) {
    const bool opens = layout.kind == Kind::structure || layout.kind == Kind::tuple ||
                       (layout.kind == Kind::array && layout.length <= longest_opened_array);
    return layout.kind == Kind::float32 || layout.kind == Kind::float64 ||
           (opens &&
            std::ranges::any_of(layout.fields, [](const Field& field) { return can_be_quantised(*field.layout); }));
}

void name_alternatives(SchemaState& schema, Layout& variant, const std::string& user) {
    for (Field& alternative : variant.fields) {
        std::string name = type_name(*alternative.layout);
        schema.expect(variant.find_field(name) == nullptr, concat("two alternatives would be saved as ", name), user);
        schema.expect(is_name(name), "an alternative's type is too involved to name; wrap it in a described struct",
                      user);
        alternative.key = std::move(name);
    }
}

void append_step(std::vector<Step>& steps, Step step) {
    Step* last = steps.empty() ? nullptr : &steps.back();
    if (last != nullptr && last->codec == nullptr && step.codec == nullptr &&
        last->offset + last->size == step.offset) {
        last->size += step.size;
    } else {
        steps.push_back(std::move(step));
    }
}

} // namespace

CodecBuilder::CodecBuilder(SchemaState& schema, std::deque<Codec>& codecs, LayoutSet& layouts)
    : schema_{schema}, codecs_{codecs}, layouts_{layouts} {}

const TypeDescription* CodecBuilder::described(const Binding* binding) const {
    return schema_.definition_of(binding);
}

bool CodecBuilder::expect_saveable(const Binding* binding, const std::string& user) {
    if (const TypeDescription* type = described(binding)) {
        return type->role != TypeRole::base ||
               schema_.expect(false, concat(user, " holds the base class ", type->name, " by value"),
                              "use a unique_ptr or shared_ptr");
    }
    if (binding->obstacle != nullptr) {
        return schema_.expect(false,
                              concat(user, " needs the type ", binding->cpp_name(), ", which ", binding->obstacle),
                              "mark it keepsake::unsaved, or use Schema::convert or stored_as");
    }
    return (binding->shape != Shape::described && binding->shape != Shape::enumeration) ||
           schema_.expect(false, concat(user, " needs the type ", binding->cpp_name(), ", which is not described"),
                          binding->shape == Shape::enumeration ? "use Schema::enumeration"
                          : binding->cpp_name().starts_with("glm::")
                              ? "include <keepsake/glm.hpp>"
                              : "use Schema::type or Schema::convert, or mark it keepsake::unsaved");
}

void CodecBuilder::expect_makeable(const Binding* binding, const std::string& user) {
    // A struct has been told of already, and so has a type that cannot be saved at all.
    const TypeDescription* type = described(binding);
    if (!schema_.factories.can_make(binding) &&
        (type != nullptr ? type->arrays == nullptr : binding->shape != Shape::described)) {
        schema_.expect(false,
                       concat(user, " holds the type ", binding->cpp_name(), ", which has no default constructor"),
                       "give it keepsake::made_by");
    }
}

Codec& CodecBuilder::add_codec(const Binding* binding, Shape shape, const Layout& layout) {
    Codec& codec = codecs_.emplace_back();
    codec.shape = shape;
    codec.binding = binding;
    codec.layout = &layout;
    codec.factories = &schema_.factories;
    return codec;
}

bool CodecBuilder::leads_to_shared_pointer(const Binding* binding) const {
    return described(binding) == nullptr &&
           (binding->share != nullptr ||
            std::ranges::any_of(binding->parts, [&](const Binding* part) { return leads_to_shared_pointer(part); }));
}

Layout& CodecBuilder::add_form_part(Kind kind) {
    Layout& layout = layouts_.add();
    layout.kind = kind;
    form_parts_.push_back(&layout);
    return layout;
}

const Codec& CodecBuilder::codec_for(const TypeDescription& type) {
    if (type.defines_type) {
        return codec_for(type.binding, type.name);
    }
    Layout& layout = layouts_.add();
    Codec& codec = add_codec(type.binding, Shape::described, layout);
    build_struct(codec, layout, type);
    schema_.expect(LayoutSet::measure(layout), "a type is too large to save", type.name);
    return codec;
}

const Codec& CodecBuilder::codec_for(const Binding* binding, const std::string& user, bool shares) {
    // Another module has a binding of its own for the type.
    const TypeDescription* type = described(binding);
    binding = type != nullptr ? type->binding : binding;
    shares = shares && leads_to_shared_pointer(binding);
    if (const auto known = built_.find({binding, shares}); known != built_.end()) {
        return *known->second;
    }
    if (!expect_saveable(binding, user)) {
        // It lets the search for mistakes go on. No two have one name, which a variant would take for another mistake.
        Layout& layout = layouts_.add() = {.kind = Kind::int8, .name = concat("?", codecs_.size())};
        LayoutSet::measure(layout);
        return add_codec(binding, Shape::nothing, layout);
    }
    if (type != nullptr && type->role == TypeRole::converted) {
        return converted(*type, user);
    }
    Layout& layout = layouts_.add();
    // A description wins over a container's shape.
    Codec& codec =
        add_codec(binding, type != nullptr && type->arrays != nullptr ? Shape::described : binding->shape, layout);
    built_.emplace(std::pair{binding, shares}, &codec);
    build(codec, layout, user, shares);
    schema_.expect(LayoutSet::measure(layout), "a type is too large to save", user);
    return codec;
}

const Codec& CodecBuilder::converted(const TypeDescription& type, const std::string& user) {
    const FieldDescription& whole = type.fields.front();
    const Shape shape = type.binding->shape;
    // The library's own types have fields of these.
    const bool is_basic = (shape < Shape::duration && shape != Shape::bytes) || is_built_in(user);
    if (!schema_.expect(!is_basic, "the library needs this type as it is; convert single fields with stored_as",
                        type.name) ||
        !schema_.expect(std::ranges::count(converting_, &type) < 2, "converters lead in a circle", type.name)) {
        return codec_for(binding_of<std::monostate>, user);
    }
    converting_.push_back(&type);
    const Codec& stored = codec_for(whole.binding, user);
    converting_.pop_back();
    // The stored form may hold the type itself.
    Codec*& codec = built_[{type.binding, false}];
    if (codec == nullptr) {
        codec = &add_codec(type.binding, Shape::converted, *stored.layout);
        codec->converter = whole.accessor.get();
        codec->parts.push_back(&stored);
    }
    return *codec;
}

void CodecBuilder::build(Codec& codec, Layout& layout, const std::string& user, bool shares) {
    const Binding& binding = *codec.binding;
    if (codec.shape == Shape::described) {
        build_struct(codec, layout, *described(&binding));
        return;
    }
    layout.kind = kind_of(binding);
    layout.length = binding.length;
    layout.tick_numerator = binding.tick_numerator;
    layout.tick_denominator = binding.tick_denominator;
    if (layout.kind == Kind::duration || layout.kind == Kind::date || layout.kind == Kind::enumeration) {
        layout.number = number_kind(binding);
    }
    if (layout.kind == Kind::enumeration) {
        return build_enum(codec, layout, *described(&binding));
    }
    if (layout.kind == Kind::archive) {
        layout.archive_versions.assign(schema_.archive_versions.all().begin(), schema_.archive_versions.all().end());
    }
    if (codec.shape == Shape::pointer) {
        return build_pointer(codec, layout, user, shares);
    }
    // The entries of a multimap are a list of pairs, which has the same bytes as a map.
    const bool lists_pairs = binding.repeats_keys && binding.shape == Shape::map;
    Layout& parts = lists_pairs ? add_form_part(Kind::tuple) : layout;
    for (const Binding* part : binding.parts) {
        add_part(codec, parts, part, user, shares);
        if (layout.kind != Kind::array && layout.kind != Kind::tuple) {
            expect_makeable(part, user);
        }
    }
    if (lists_pairs) {
        LayoutSet::measure(parts);
        layout.fields.push_back({"", &parts});
    }
    if (layout.kind == Kind::variant) {
        name_alternatives(schema_, layout, user);
        layout.dropped_keys = schema_.retired;
    }
}

void CodecBuilder::build_enum(Codec& codec, Layout& layout, const TypeDescription& type) {
    layout.name = type.name;
    layout.former_names = type.former_names;
    layout.dropped_keys = type.retired;
    layout.is_flags = type.is_flags;
    for (const auto& [bits, name, former_names] : type.enumerators) {
        // Through the stored type, because a char's sign depends on the platform.
        ByteReader stored{{&bits, sizeof bits}};
        layout.enumerators.push_back({read_enum_bits(layout, stored), name, former_names});
        schema_.expect(!type.is_flags || is_flag_name(name),
                       "a flag's name must not be a number, have a | or have a space at an end",
                       concat(type.name, ".", name));
    }
    if (type.is_open && schema_.expect(!type.is_flags, "an enum cannot be both open and flags", type.name)) {
        open_enum(codec, layout);
    }
}

void CodecBuilder::open_enum(Codec& codec, Layout& layout) {
    Layout& closed = layouts_.add() = std::exchange(layout, {});
    LayoutSet::measure(closed);
    make_open_enum(layout, closed, [this](Kind kind) -> Layout& { return add_form_part(kind); });
    codec.spare_values = &SpareValues::of(codec.binding, closed.number);
}

void CodecBuilder::build_pointer(Codec& codec, Layout& layout, const std::string& user, bool shares) {
    const Binding* target = codec.binding->parts.front();
    codec.is_shared = shares && codec.binding->share != nullptr;
    schema_.expect(codec.is_shared || codec.binding->held != nullptr, "a weak_ptr needs keepsake::shared", user);
    if (const TypeDescription* base = described(target); base != nullptr && base->role == TypeRole::base) {
        build_derived(codec, layout, *base);
    } else {
        const bool would_slice = !schema_.expect(
            !target->is_polymorphic, "a pointer to a class with virtual functions needs Schema::base", user);
        add_part(codec, layout, would_slice ? binding_of<std::monostate> : target, user, shares);
        expect_makeable(target, user);
    }
    if (codec.is_shared) {
        layout.fields.front().layout =
            &make_shared_form(layout.element(), [this](Kind kind) -> Layout& { return add_form_part(kind); });
    }
}

void CodecBuilder::add_part(Codec& codec, Layout& layout, const Binding* part, const std::string& user, bool shares) {
    codec.parts.push_back(&codec_for(part, user, shares));
    layout.fields.push_back({"", codec.parts.back()->layout});
}

void CodecBuilder::build_struct(Codec& codec, Layout& layout, const TypeDescription& type) {
    codec.type = &type;
    layout.kind = Kind::structure;
    layout.name = type.name;
    layout.version = type.version;
    layout.former_names = type.former_names;
    layout.migrations = schema_.migrations_of(type.name);
    layout.dropped_keys = type.retired;

    // Offsets are taken from a real object, which is right for every kind of inheritance.
    const Objects sample = make_objects(type, schema_.factories.can_make(type.binding) ? 1 : 0);
    for (const FieldDescription& field : type.fields) {
        if (field.binding == nullptr) {
            layout.dropped_keys.push_back(field.key);
            std::ranges::copy(field.former_keys, std::back_inserter(layout.dropped_keys));
            continue;
        }
        const std::string user = concat(type.name, ".", field.key);
        schema_.expect(!field.is_shared || leads_to_shared_pointer(field.binding),
                       "keepsake::shared needs a shared_ptr or weak_ptr, or a container of them", user);
        Step step{.codec = &codec_for(field.binding, user, field.is_shared),
                  .accessor = field.accessor.get(),
                  .path = {field.key}};
        if (field.locate != nullptr && sample) {
            step.offset = place_of(field.locate, 0, sample.get()).offset;
        }
        layout.fields.push_back({.key = field.key, .layout = step.codec->layout, .former_keys = field.former_keys});
        if (field.range) {
            layout.fields.back().range = fit_range(schema_, *field.range, *step.codec->layout, user);
        }
        if (field.step) {
            schema_.expect(*field.step > 0 && std::isfinite(*field.step), "a quantised field's step must be above 0",
                           user);
            schema_.expect(
                can_be_quantised(*step.codec->layout),
                "keepsake::quantised needs a float or a double, or a struct or an array of up to 16 that holds them",
                user);
            layout.fields.back().step = *field.step;
        }
        codec.fields.push_back(std::move(step));
    }
}

void CodecBuilder::build_derived(Codec& codec, Layout& layout, const TypeDescription& base) {
    schema_.expect(!base.derived.empty() || base.is_open, "a base class has no derived classes", base.name);
    codec.type = &base;
    Layout& variant = layouts_.add();
    variant.kind = Kind::variant;
    variant.name = base.name;
    layout.fields.push_back({"", &variant});
    for (const DerivedDescription& derived : base.derived) {
        add_part(codec, variant, derived.binding, base.name, false);
    }
    name_alternatives(schema_, variant, base.name);
    if (base.is_open && schema_.expect(base.stand_in.binding != nullptr,
                                       "an open base class needs a stand-in that has a default constructor and is "
                                       "neither abstract nor final: name one with open<StandIn>()",
                                       base.name)) {
        codec.parts.push_back(&codec_for(base.stand_in.binding, base.name));
        variant.fields.push_back({std::string{unknown_alternative}, codec.parts.back()->layout});
    }
    variant.dropped_keys = schema_.retired;
}

void CodecBuilder::plan_steps(Codec& codec) {
    if (!planned_.insert(&codec).second) {
        return;
    }
    const auto planned = [this](const Codec* part) -> const Codec& {
        auto& editable = const_cast<Codec&>(*part); // All are this builder's own.
        plan_steps(editable);
        return editable;
    };
    switch (codec.shape) {
    case Shape::boolean:
    case Shape::number:
    case Shape::guid:
    case Shape::duration:
    case Shape::date:
    case Shape::enumeration:
        codec.plain = codec.spare_values == nullptr;
        return;
    case Shape::array:
        codec.plain = planned(codec.parts.front()).plain;
        return;
    case Shape::described:
        break;
    default:
        return;
    }

    for (const Step& field : codec.fields) {
        if (field.accessor != nullptr) {
            append_step(codec.steps, field);
            continue;
        }
        const Codec& part = planned(field.codec);
        if (part.plain) {
            append_step(codec.steps, {.offset = field.offset, .size = part.binding->size});
        } else if (part.shape == Shape::described && !part.steps.empty() && part.type->validators.empty()) {
            for (Step step : part.steps) {
                step.offset += field.offset;
                ++step.opened;
                step.path.insert(step.path.begin(), field.path.front());
                append_step(codec.steps, std::move(step));
            }
        } else {
            append_step(codec.steps, field);
        }
    }
    codec.only_runs = !codec.steps.empty() && codec.type->validators.empty() &&
                      std::ranges::none_of(codec.steps, [](const Step& step) { return step.codec != nullptr; });
    codec.plain = codec.only_runs && codec.steps.size() == 1 && codec.steps.front().size == codec.binding->size;
}

void CodecBuilder::finish() {
    if (!schema_.mistakes.empty()) {
        return;
    }
    // Their content may have been unfinished when they were made.
    for (Layout* part : form_parts_) {
        schema_.expect(LayoutSet::measure(*part), "a shared type is too large to save");
    }
    layouts_.finish();
    for (Codec& codec : codecs_) {
        plan_steps(codec);
    }
    for (Codec& codec : codecs_) {
        codec.is_vector_of_runs = codec.shape == Shape::list && codec.binding->view != nullptr &&
                                  (codec.parts.front()->plain || codec.parts.front()->only_runs);
        codec.is_vector_of_strings =
            codec.shape == Shape::list && codec.binding->view != nullptr && codec.parts.front()->shape == Shape::string;
    }
}

} // namespace keepsake::detail
