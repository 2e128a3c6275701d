#include "schema/object_references.hpp"

#include <entt/entity/entity.hpp>

#include <algorithm>

namespace keepsake::detail {

namespace {

using Goes = FunctionRef<bool(entt::entity, ReferenceSeat)>;

void cut_in(const Codec& codec, void* object, ReferenceSeat seat, Goes goes);

void for_each_element(const Codec& codec, const void* container, ElementVisitor visit) {
    if (codec.binding->view == nullptr) {
        return codec.binding->for_each(container, visit);
    }
    const void* first = nullptr;
    for (std::size_t i = 0, count = codec.binding->view(container, first); i < count; ++i) {
        visit(offset_by(first, i * codec.parts.front()->binding->size), nullptr);
    }
}

void cut_in_entities(const Codec& codec, void* container, Goes goes) {
    std::vector<entt::entity> kept;
    bool has_any_gone = false;
    for_each_element(codec, container, [&](const void* element, const void*) {
        const auto target = as<entt::entity>(element);
        target != entt::null&& goes(target, ReferenceSeat::content) ? void(has_any_gone = true)
                                                                    : kept.push_back(target);
    });
    if (!has_any_gone) {
        return;
    }
    if (codec.binding->resize != nullptr) {
        std::ranges::copy(kept, static_cast<entt::entity*>(codec.binding->resize(container, kept.size(), nullptr)));
        return;
    }
    codec.binding->clear(container);
    for (const entt::entity target : kept) {
        codec.binding->add(
            container,
            [&](void* element, void*) {
                as<entt::entity>(element) = target;
                return true;
            },
            nullptr);
    }
}

void cut_in_container(const Codec& codec, void* container, Goes goes) {
    if (codec.shape != Shape::map && codec.parts.front()->shape == Shape::entity) {
        return cut_in_entities(codec, container, goes);
    }
    // A key cannot change in place.
    for_each_element(codec, container, [&](const void* element, const void* mapped) {
        if (codec.shape != Shape::set) {
            cut_in(*codec.parts.back(), const_cast<void*>(mapped != nullptr ? mapped : element), ReferenceSeat::content,
                   goes);
        }
    });
}

void cut_in(const Codec& codec, void* object, ReferenceSeat seat, Goes goes) {
    if ((codec.layout->content & has_references) == 0) {
        return;
    }
    const Binding& binding = *codec.binding;
    std::size_t index = 0;
    switch (codec.shape) {
    case Shape::entity:
        if (auto& target = as<entt::entity>(object); target != entt::null && goes(target, seat)) {
            target = entt::null;
        }
        return;
    case Shape::described:
        for (const Step& step : codec.steps) {
            if (step.codec != nullptr && step.accessor == nullptr) {
                cut_in(*step.codec, offset_by(object, step.offset), seat, goes);
            }
        }
        return;
    case Shape::array:
        for (; index < binding.length; ++index) {
            cut_in(*codec.parts.front(), offset_by(object, index * codec.parts.front()->binding->size),
                   ReferenceSeat::content, goes);
        }
        return;
    case Shape::tuple:
        for (; index < codec.parts.size(); ++index) {
            cut_in(*codec.parts[index], binding.hold(object, index, nullptr), seat, goes);
        }
        return;
    case Shape::optional:
    case Shape::variant:
        if (const void* content = binding.held(object, index)) {
            cut_in(*codec.parts[index], const_cast<void*>(content), ReferenceSeat::content, goes);
        }
        return;
    case Shape::list:
    case Shape::set:
    case Shape::map:
        return cut_in_container(codec, object, goes);
    default:
        // What a pointer leads to may be shared with those that stay.
        return;
    }
}

} // namespace

void cut_references(const Codec& codec, void* object, Goes goes) {
    cut_in(codec, object, ReferenceSeat::field, goes);
}

} // namespace keepsake::detail
