#pragma once

#include "position.hpp"

#include <keepsake/scene.hpp>
#include <keepsake/tracker.hpp>

#include <imgui.h>

#include <optional>
#include <unordered_map>
#include <vector>

namespace editor {

/// What an entity's components say of its place and looks.
struct Looks {
    std::optional<Position> position;
    /// Zero if there is none.
    Point size;
    double radius = 0;
    ImU32 colour = 0;
    bool is_active = true;
    bool is_instance = false;
    std::vector<ks::Id> references;
};

/// Of `{"r", "g", "b"}` in one of the fields, up to 1 or to 255, made light enough to see. Zero if there is none, or a
/// mere white tint.
ImU32 colour_among(const ks::Value& fields);

/// An entity that has a position.
struct Marker {
    static constexpr std::size_t none = SIZE_MAX;

    ks::Entity entity;
    ks::Id id = ks::no_id;
    const Looks* looks = nullptr;
    Point world;
    /// The nearest marker above it in the hierarchy.
    std::size_t parent = none;
};

/// Where a scene's entities are. After an edit it reads only the entities that changed.
class Map {
public:
    /// The scene, and the host that it is read through, must outlive it.
    Map(const ks::Scene& scene, const ks::detail::InspectorHost& host, std::optional<ks::SchemaFile> schema);

    void invalidate() { stale_ = true; }
    /// For a change that is not in the scene, such as a prefab's.
    void invalidate_all();
    /// Markers last until the next call.
    void update();

    [[nodiscard]] const std::vector<Marker>& markers() const { return markers_; }
    /// Marker::none if the entity has no position.
    [[nodiscard]] std::size_t index_of(ks::Id id) const;
    /// The range of the markers of the entity and all below it.
    [[nodiscard]] std::pair<std::size_t, std::size_t> markers_of(ks::Id id) const;
    /// Without a schema's word, a type is taken for whole numbers unless the scene has a fraction in one.
    [[nodiscard]] bool takes_fractions(const Position& position) const;

    /// Whether a child's position is an offset from its parent's. The first update that finds a child guesses it.
    [[nodiscard]] bool children_are_offsets() const { return are_offsets_.value_or(true); }
    [[nodiscard]] std::optional<bool> offsets_if_known() const { return are_offsets_; }
    void set_children_are_offsets(bool are_offsets);

private:
    struct Entry {
        Looks looks;
        std::size_t first = 0;
        std::size_t end = 0;
    };

    void add(ks::Entity entity, std::size_t above);

    const ks::Scene& scene_;
    const ks::detail::InspectorHost& host_;
    std::optional<ks::SchemaFile> schema_;
    ks::Tracker tracker_;
    std::unordered_map<ks::Id, Entry> entries_;
    std::vector<Marker> markers_;
    std::optional<bool> are_offsets_;
    bool stale_ = true;
    bool all_stale_ = false;
};

} // namespace editor
