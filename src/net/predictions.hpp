#pragma once

#include "net/wire/mirror.hpp"
#include "scene/scene_state.hpp"

namespace keepsake::detail {

/// The components of a replica that the game writes itself. The server's values go to the game instead.
class Predictions {
public:
    using Handler = std::function<void(Entity, const void* value, std::uint64_t last_taken)>;

    explicit Predictions(SceneState& state) noexcept : state_{state} {}

    /// It aborts if the schema has no such component.
    [[nodiscard]] const StoredType& type_of(const Binding* binding) const;
    void add(entt::entity entity, const StoredType& type, Handler handler);
    /// False if there is none.
    bool remove(entt::entity entity, const StoredType& type) { return all_.erase({entity, &type}) != 0; }
    void clear() noexcept { all_.clear(); }

    /// Takes out the updates of those components. That they come or go stays in.
    void spare(DeltaData& delta) const;
    void leave_out(SnapshotData& world) const;
    /// The server's row of a component, predicted or not.
    [[nodiscard]] std::optional<Table> row_in(const Mirror& mirror, entt::entity entity, const StoredType& type) const;
    /// Calls the handlers whose value or count of messages is new.
    Result<void> tell(const Mirror& mirror, std::uint64_t last_taken, const Limits& limits);

private:
    struct Prediction {
        Handler handler;
        /// What it was last told.
        std::optional<std::pair<Bytes, std::uint64_t>> told = {};
    };

    [[nodiscard]] bool is_named(const StoredType& type, std::string_view name) const;
    void drop_rows(Table& table) const;

    SceneState& state_;
    std::map<std::pair<entt::entity, const StoredType*>, Prediction> all_;
};

} // namespace keepsake::detail
