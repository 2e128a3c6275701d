#pragma once

#include <keepsake/detail/make_binding.hpp>
#include <keepsake/value.hpp>

#include <type_traits>

namespace keepsake::detail {

/// A class that a pointer to a base class may hold.
struct DerivedDescription {
    const Binding* binding = nullptr;
    const void* (*from_base)(const void* base) = nullptr;
    /// Null for a stand-in.
    void* (*to_base)(void* object) = nullptr;
    /// A new object, as itself and as its base.
    void* (*create)(void*& base, const Factories* factories) = nullptr;
};

template <class Base, class Derived>
DerivedDescription describe_derived() {
    return {
        .binding = binding_of<Derived>,
        .from_base = [](const void* base) -> const void* {
            return static_cast<const Derived*>(static_cast<const Base*>(base));
        },
        .to_base = [](void* object) -> void* { return static_cast<Base*>(static_cast<Derived*>(object)); },
        .create = [](void*& base, const Factories* factories) -> void* {
            auto* object = new Derived(make_blank<Derived>(factories));
            base = static_cast<Base*>(object);
            return object;
        },
    };
}

/// What a save had of an object whose class the schema lacks. It is a member of the object that stands in for that one.
class CarriedObject {
public:
    /// `base` is the stand-in's.
    explicit CarriedObject(const void* base);
    CarriedObject(const CarriedObject&) = delete;
    CarriedObject& operator=(const CarriedObject&) = delete;
    ~CarriedObject();

    /// Null unless the object is a stand-in.
    [[nodiscard]] static const Value* of(const void* base) noexcept;

    Value value;

private:
    const void* base_;
};

/// To the library a stand-in is the Value that it carries. Without a binding if the class cannot be derived from.
template <class Base, class StandIn>
DerivedDescription describe_stand_in() {
    if constexpr (std::is_final_v<StandIn> || std::is_abstract_v<StandIn> ||
                  !std::is_default_constructible_v<StandIn>) {
        return {};
    } else {
        struct Carrier final : StandIn {
            CarriedObject carried_object{static_cast<const Base*>(this)};
        };
        return {
            .binding = binding_of<Value>,
            .from_base = [](const void* base) -> const void* { return CarriedObject::of(base); },
            .create = [](void*& base, const Factories*) -> void* {
                auto* object = new Carrier();
                base = static_cast<Base*>(object);
                return &object->carried_object.value;
            },
        };
    }
}

} // namespace keepsake::detail
