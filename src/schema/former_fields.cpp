#include "schema/former_fields.hpp"

#include "schema/codec.hpp"
#include "schema/members.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

/// Its owner is the member itself.
class WrittenBlank final : public Accessor {
public:
    WrittenBlank(std::shared_ptr<const void> blank, const Binding* binding)
        : blank_{std::move(blank)}, binding_{binding} {}

    Result<void> read(const void* /*member*/, const ConverterScenes& /*scenes*/,
                      FunctionRef<void(const void*)> use) const override {
        use(blank_.get());
        return {};
    }
    Result<void> write(void* member, const ConverterScenes& /*scenes*/, FunctionRef<bool(void*)> fill) const override {
        fill(member);
        return {};
    }
    bool move(void* to, void* from) const override {
        binding_->move(to, from);
        return true;
    }
    [[nodiscard]] bool copies_through_setter() const override { return false; }

private:
    std::shared_ptr<const void> blank_;
    const Binding* binding_;
};

} // namespace

void blank_engine_fields(const SchemaState& schema, TypeDescription& type) {
    const bool has_links =
        schema.hierarchy && schema.hierarchy->fill && schema.hierarchy->fallback.pool_id == type.pool_id;
    const bool has_id = schema.identity && schema.identity->fallback.pool_id == type.pool_id;
    if (type.role != TypeRole::component || !(has_links || has_id)) {
        return;
    }
    const auto blank = std::make_shared<Objects>(make_objects(type, 1));
    if (has_links) {
        schema.hierarchy->fill({}, blank->get(), entt::null, {});
    }
    if (has_id) {
        schema.identity->fill(blank->get(), {});
    }
    const std::vector<MemberPlace> kept = engine_members(schema, type, blank->get());
    for (FieldDescription& field : type.fields) {
        if (field.binding == nullptr || field.cloning.locate == nullptr ||
            std::ranges::count(kept, place_of(field.cloning.locate, field.size, blank->get())) == 0) {
            continue;
        }
        type.reads_engine_members = true;
        if (field.accessor == nullptr) {
            field.accessor = std::make_shared<WrittenBlank>(
                std::shared_ptr<const void>{blank, field.locate(blank->get())}, field.binding);
        }
    }
}

} // namespace keepsake::detail
