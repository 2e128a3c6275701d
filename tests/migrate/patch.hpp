#pragma once

#include "support/support.hpp"

#include <optional>
#include <string>
#include <utility>

namespace keepsake::test {

/// One game before and after a patch. Describe both, then save with the first and load with the second.
class Patch {
public:
    explicit Patch(const Encoding& encoding) : encoding_{encoding} {}

    Schema before;
    Schema after;

    /// An old save of one entity, Hero.
    template <class... Components>
    [[nodiscard]] Bytes save(Components... components) const {
        Scene old{before};
        [[maybe_unused]] const Entity entity = old.create("Hero");
        (entity.add<Components>(std::move(components)), ...);
        return saved(old, encoding_.save_options());
    }

    /// The patched game's world.
    [[nodiscard]] Scene& scene() { return scene_ ? *scene_ : scene_.emplace(after); }
    Result<LoadReport> load(ByteView bytes, const LoadOptions& options = {}) { return scene().load(bytes, options); }
    /// Fails on any warning.
    Result<LoadReport> load_strictly(ByteView bytes) { return load(bytes, {.strict = true}); }

    template <class T>
    [[nodiscard]] T& hero() {
        return scene().find("Hero").get<T>();
    }
    [[nodiscard]] std::string json() { return saved_json(scene()); }

private:
    Encoding encoding_;
    std::optional<Scene> scene_;
};

template <class T>
struct Box {
    T value{};
};

/// The component Box, of the one field `value`.
template <class T>
TypeBuilder<Box<T>> describe_box(Schema& schema, const TypeOptions& options = {}) {
    return schema.component<Box<T>>("Box", options).template field<&Box<T>::value>("value");
}

/// A Value that must be an int.
[[nodiscard]] inline int number(const Value& value) {
    return value.as<int>().value();
}

} // namespace keepsake::test
