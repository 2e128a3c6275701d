#pragma once

/// @file
/// Describes glm's vectors, matrices and quaternions, of every size and number type, as far as the schema uses them.
/// Include it wherever types are described. A description of the game's own wins over these.
///
/// Their fields are `x`, `y`, `z` and `w`; a matrix has `column0` to `column3`, and a dual quaternion `real` and
/// `dual`.

#include <keepsake/schema.hpp>

#include <glm/fwd.hpp>

/// @cond
namespace glm {
template <typename T, qualifier Q>
struct tdualquat; // NOLINT(readability-identifier-naming)
} // namespace glm
/// @endcond

namespace keepsake::detail {

template <class T, class Part, auto Reach>
FieldDescription glm_field(std::string key) {
    return member_field(std::move(key), binding_of<Part>, clone_binding_of<Part>,
                        [](const void* owner) -> const void* { return &Reach(as<T>(owner)); });
}

template <class T>
void describe_glm(TypeDescription& type, std::string_view kind, std::vector<FieldDescription> fields) {
    type.name = glm_name(kind, *binding_of<typename T::value_type>);
    type.binding = binding_of<T>;
    type.cloning = clone_binding_of<T>;
    type.arrays = &array_ops<T>;
    type.fields = std::move(fields);
}

template <class T, glm::length_t Index>
const auto& glm_part(const T& whole) {
    return whole[Index];
}

template <glm::length_t Length, class Number, glm::qualifier Q>
struct DefaultDescription<glm::vec<Length, Number, Q>> {
    static void describe(TypeDescription& type) {
        using T = glm::vec<Length, Number, Q>;
        [&]<glm::length_t... I>(std::integer_sequence<glm::length_t, I...>) {
            describe_glm<T>(type, "vec" + std::to_string(Length),
                            {glm_field<T, Number, glm_part<T, I>>({"xyzw"[I]})...});
        }(std::make_integer_sequence<glm::length_t, Length>{});
    }
};

template <glm::length_t Columns, glm::length_t Rows, class Number, glm::qualifier Q>
struct DefaultDescription<glm::mat<Columns, Rows, Number, Q>> {
    static void describe(TypeDescription& type) {
        using T = glm::mat<Columns, Rows, Number, Q>;
        [&]<glm::length_t... I>(std::integer_sequence<glm::length_t, I...>) {
            describe_glm<T>(type, "mat" + std::to_string(Columns) + "x" + std::to_string(Rows),
                            {glm_field<T, typename T::col_type, glm_part<T, I>>("column" + std::to_string(I))...});
        }(std::make_integer_sequence<glm::length_t, Columns>{});
    }
};

template <class Number, glm::qualifier Q>
struct DefaultDescription<glm::qua<Number, Q>> {
    using T = glm::qua<Number, Q>;

    // By name, because glm has put w first or last from one version to the next.
    static const Number& x(const T& whole) { return whole.x; }
    static const Number& y(const T& whole) { return whole.y; }
    static const Number& z(const T& whole) { return whole.z; }
    static const Number& w(const T& whole) { return whole.w; }

    static void describe(TypeDescription& type) {
        describe_glm<T>(type, "quat",
                        {glm_field<T, Number, x>("x"), glm_field<T, Number, y>("y"), glm_field<T, Number, z>("z"),
                         glm_field<T, Number, w>("w")});
    }
};

template <class Number, glm::qualifier Q>
struct DefaultDescription<glm::tdualquat<Number, Q>> {
    static void describe(TypeDescription& type) {
        using T = glm::tdualquat<Number, Q>;
        using Part = glm::qua<Number, Q>;
        describe_glm<T>(type, "dualquat",
                        {glm_field<T, Part, glm_part<T, 0>>("real"), glm_field<T, Part, glm_part<T, 1>>("dual")});
    }
};

} // namespace keepsake::detail
