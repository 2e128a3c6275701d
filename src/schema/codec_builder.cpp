#include "schema/codec_builder.hpp"

#include "base/number.hpp"
#include "base/text.hpp"
#include "layout/forms.hpp"

#include <algorithm>
#include <bit>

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
    constexpr std::array kinds{boolean,  int64, string,      bytes,     guid,     entity,  value,
                               duration, date,  enumeration, structure, none,     array,   tuple,
                               list,     set,   map,         optional,  optional, variant, archive};
    return binding.shape == Shape::number ? number_kind(binding) : kinds[static_cast<std::size_t>(binding.shape)];
}

/// The bounds as numbers of the field's own type, so that `range(0, 0.1)` admits 0.1f.
Range fit_range(const Range& range, const Layout& field, const std::string& user) {
    const Layout* numbers = &field;
    while (numbers->kind == Kind::optional || numbers->kind == Kind::array || numbers->kind == Kind::list) {
        numbers = &numbers->element();
    }
    require(is_number(numbers->kind), "a range needs a number, or an optional, array or list of numbers", user);
    require(std::is_lteq(compare_numbers(range.min, range.max)), "a range's minimum is above its maximum", user);
    return with_number_type(numbers->kind, [&]<class T>(T) {
        const auto fit = [&](const Value& bound) {
            const Result<T> fitted = bound.as<T>();
            require(fitted || fitted.error().code == ErrorCode::out_of_range, "an integer's range has a fraction",
                    user);
            return fitted.value_or(*bound.as<double>() < 0 ? std::numeric_limits<T>::lowest()
                                                           : std::numeric_limits<T>::max());
        };
        return Range{fit(range.min), fit(range.max), range.clamp};
    });
}

void name_alternatives(Layout& variant, const std::string& user) {
    for (Field& alternative : variant.fields) {
        std::string name = type_name(*alternative.layout);
        require(variant.find_field(name) == nullptr, concat("two alternatives would be saved as ", name), user);
        require(is_name(name), "an alternative's type is too involved to name; wrap it in a described struct", user);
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

CodecBuilder::CodecBuilder(const SchemaState& schema, std::deque<Codec>& codecs, LayoutSet& layouts)
    : schema_{schema}, codecs_{codecs}, layouts_{layouts} {
    for (const TypeDescription& type : schema.types) {
        if (type.binding != nullptr) {
            described_.emplace(type.binding, &type);
        }
    }
}

const TypeDescription* CodecBuilder::described(const Binding* binding) const {
    const auto found = described_.find(binding);
    return found == described_.end() ? nullptr : found->second;
}

const TypeDescription& CodecBuilder::require_described(const Binding* binding, const std::string& user) const {
    const TypeDescription* type = described(binding);
    if (type == nullptr) {
        fatal(concat(user, " needs the type ", binding->cpp_name(), ", which is not described"),
              binding->shape == Shape::enumeration ? "use Schema::enumeration" : "use Schema::type, or stored_as");
    }
    if (type->role == TypeRole::base) {
        fatal(concat(user, " holds the base class ", type->name, " by value"), "use a unique_ptr or shared_ptr");
    }
    return *type;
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

const Codec& CodecBuilder::codec_for(const Binding* binding, const std::string& user, bool shares) {
    shares = shares && leads_to_shared_pointer(binding);
    if (const auto known = built_.find({binding, shares}); known != built_.end()) {
        return *known->second;
    }
    Codec& codec = codecs_.emplace_back();
    Layout& layout = layouts_.add();
    built_.emplace(std::pair{binding, shares}, &codec);
    codec.binding = binding;
    codec.layout = &layout;
    // A description wins over a container's shape.
    codec.shape =
        binding->shape != Shape::enumeration && described(binding) != nullptr ? Shape::described : binding->shape;
    build(codec, layout, user, shares);
    require(LayoutSet::measure(layout), "a type is too large to save", user);
    return codec;
}

void CodecBuilder::build(Codec& codec, Layout& layout, const std::string& user, bool shares) {
    const Binding& binding = *codec.binding;
    if (codec.shape == Shape::described) {
        build_struct(codec, layout, require_described(&binding, user));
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
        const TypeDescription& type = require_described(&binding, user);
        layout.name = type.name;
        layout.former_names = type.former_names;
        layout.dropped_keys = type.retired;
        for (const auto& [bits, name, former_names] : type.enumerators) {
            // Through the stored type, because a char's sign depends on the platform.
            ByteReader stored{{&bits, sizeof bits}};
            layout.enumerators.push_back({read_enum_bits(layout, stored), name, former_names});
        }
        if (type.is_open) {
            return open_enum(codec, layout);
        }
    }
    if (layout.kind == Kind::archive) {
        layout.archive_versions.assign(schema_.archive_versions.all().begin(), schema_.archive_versions.all().end());
    }
    if (codec.shape == Shape::pointer) {
        return build_pointer(codec, layout, user, shares);
    }
    for (const Binding* part : binding.parts) {
        add_part(codec, layout, part, user, shares);
    }
    if (layout.kind == Kind::variant) {
        name_alternatives(layout, user);
        layout.dropped_keys = schema_.retired;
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
    require(codec.is_shared || codec.binding->held != nullptr, "a weak_ptr needs keepsake::shared", user);
    if (const TypeDescription* base = described(target); base != nullptr && base->role == TypeRole::base) {
        build_derived(codec, layout, *base);
    } else {
        require(!target->is_polymorphic, "a pointer to a class with virtual functions needs Schema::base", user);
        add_part(codec, layout, target, user, shares);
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
    const Objects sample = make_objects(type, 1);
    for (const FieldDescription& field : type.fields) {
        if (field.binding == nullptr) {
            layout.dropped_keys.push_back(field.key);
            std::ranges::copy(field.former_keys, std::back_inserter(layout.dropped_keys));
            continue;
        }
        const std::string user = concat(type.name, ".", field.key);
        require(!field.is_shared || leads_to_shared_pointer(field.binding),
                "keepsake::shared needs a shared_ptr or weak_ptr, or a container of them", user);
        Step step{.codec = &codec_for(field.binding, user, field.is_shared),
                  .accessor = field.accessor.get(),
                  .path = {field.key}};
        if (field.locate != nullptr) {
            step.offset = static_cast<std::size_t>(static_cast<const std::byte*>(field.locate(sample.get())) -
                                                   static_cast<const std::byte*>(sample.get()));
        }
        layout.fields.push_back({.key = field.key, .layout = step.codec->layout, .former_keys = field.former_keys});
        if (field.range) {
            layout.fields.back().range = fit_range(*field.range, *step.codec->layout, user);
        }
        codec.fields.push_back(std::move(step));
    }
}

void CodecBuilder::build_derived(Codec& codec, Layout& layout, const TypeDescription& base) {
    require(!base.derived.empty() || base.is_open, "a base class has no derived classes", base.name);
    codec.type = &base;
    Layout& variant = layouts_.add();
    variant.kind = Kind::variant;
    variant.name = base.name;
    layout.fields.push_back({"", &variant});
    for (const DerivedDescription& derived : base.derived) {
        add_part(codec, variant, derived.binding, base.name, false);
    }
    name_alternatives(variant, base.name);
    if (base.is_open) {
        require(base.stand_in.binding != nullptr,
                "an open base class needs a stand-in that is neither abstract nor final: name one with open<StandIn>()",
                base.name);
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
    // Their content may have been unfinished when they were made.
    for (Layout* part : form_parts_) {
        require(LayoutSet::measure(*part), "a shared type is too large to save");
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
