#pragma once

/// @file
/// Saves a type through the cereal `serialize`, or `save` and `load`, that it has already. It needs cereal's headers
/// and exceptions. As with any archive, include it before CEREAL_REGISTER_TYPE.

#include <keepsake/detail/cereal_archives.hpp>
#include <keepsake/schema.hpp>
#include <keepsake/text.hpp>

namespace keepsake {
namespace detail {

template <class T>
struct CerealConverter {
    using Stored = HandleValue;

    static Result<Stored> to(const T& value) {
        try {
            cereal_archives::Out out;
            out(value);
            out.serializeDeferments();
            return Stored{out.take()};
        } catch (const cereal::Exception& refusal) {
            return reject(printable(refusal.what()));
        }
    }

    static Result<void> into(Stored stored, T& value) {
        try {
            cereal_archives::In in{std::move(stored.value)};
            in(value);
            in.serializeDeferments();
            return {};
        } catch (const cereal::Exception& refusal) {
            return reject(printable(refusal.what()));
        }
    }
};

struct ByCereal {
    template <class T>
    static CerealConverter<T> converter() {
        return {};
    }
};

} // namespace detail

/// An option of TypeBuilder::field and TypeBuilder::whole. The function must be a template on its archive, and visible
/// here. Files hold what it writes as readable values, and each entt::entity in it is remapped. Its class versions work
/// as ever. A member that it asks for and a save lacks fails the load.
inline constexpr detail::ByCereal by_cereal{};

} // namespace keepsake
