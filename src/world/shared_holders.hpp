#pragma once

#include "delta/reference_finder.hpp"
#include "scene/scene_state.hpp"

namespace keepsake::detail {

/// The live shared objects that could hold a reference. No component need lead to one: the game may keep it while its
/// holders are away, and a load then takes it as it is.
class SharedHolders {
public:
    explicit SharedHolders(SceneState& state);

    void for_each_reference(FunctionRef<void(Id)> visit) const;
    /// Changes those in which the finder finds any. False if a converter has refused.
    bool rewrite(const ReferenceFinder& finder, FunctionRef<Id(Id)> new_id) const;

private:
    /// Side by side. Of other shared objects, a row has only the keys.
    struct OfClass {
        std::vector<SharedObject> objects;
        Table rows;
    };

    [[nodiscard]] bool write_row(const Pointee& object, ByteWriter& out) const;
    bool bring_to(const Pointee& object, ByteView wanted) const;

    SceneState& state_;
    std::map<const Codec*, OfClass> classes_;
};

} // namespace keepsake::detail
