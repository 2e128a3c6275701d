#include "scene/capture/capture.hpp"

#include "base/text.hpp"
#include "base/unwind.hpp"
#include "base/value_tools.hpp"
#include "layout/value_codec.hpp"
#include "scene/capture/parents.hpp"
#include "scene/engine_sync.hpp"
#include "schema/object_writer.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

/// The first `size` places of a pool, less those that are not saved.
class SavedRange {
public:
    SavedRange(const entt::sparse_set& pool, std::size_t size, const entt::sparse_set& left_out)
        : pool_{pool}, size_{size} {
        if (pool.contiguous() && left_out.size() < size / 8) {
            for (const entt::entity entity : left_out) {
                if (pool.contains(entity)) {
                    gaps_.push_back({pool.index(entity), bits_of(entity)});
                }
            }
            std::ranges::sort(gaps_, {}, &Gap::position);
            return;
        }
        for (std::size_t position = 0; position < size; ++position) {
            if (const entt::entity entity = pool[position]; entity == entt::tombstone || left_out.contains(entity)) {
                gaps_.push_back({position, bits_of(entity)});
            }
        }
    }

    [[nodiscard]] const std::vector<Gap>& gaps() const noexcept { return gaps_; }

    /// Calls `visit(first, count)` for each stretch without a gap that lies within one page.
    template <class Visit>
    void for_each_run(std::size_t page_size, Visit visit) const {
        std::size_t first = 0;
        for (std::size_t gap = 0; gap <= gaps_.size(); ++gap) {
            const auto end = gap < gaps_.size() ? static_cast<std::size_t>(gaps_[gap].position) : size_;
            while (first < end) {
                const std::size_t count = std::min(end - first, page_size - first % page_size);
                visit(first, count);
                first += count;
            }
            ++first;
        }
    }

    void write_ids(const IdTable& ids, const CaptureRequest& request, IdColumn& column) const {
        constexpr std::size_t width = sizeof(entt::entity);
        // Gaps at either end, as that of a camera older than all, still leave one stretch.
        std::size_t runs = 0;
        for_each_run(SIZE_MAX, [&](std::size_t, std::size_t) { ++runs; });
        if (runs != 1) {
            column.clear();
        }
        for_each_run(SIZE_MAX, [&](std::size_t first, std::size_t count) {
            const ByteView handles{pool_.data() + first, count * width};
            runs != 1            ? column.append(handles, width)
            : request.may_borrow ? column.borrow(handles, width)
                                 : column.assign(handles, width);
        });
        // The writer would search all the column for them.
        constexpr std::size_t few_aliases = 16;
        if (request.may_borrow && !request.to_compare && !ids.empty() && ids.map()->size() <= few_aliases) {
            put_aliases(*ids.map(), column);
        } else {
            column.set_aliases(ids.map());
        }
    }

    /// `nowhere` for an entity that is not in the range.
    [[nodiscard]] std::size_t row_of(entt::entity entity) const {
        if (!pool_.contains(entity)) {
            return nowhere;
        }
        const std::size_t position = pool_.index(entity);
        const auto gap = std::ranges::lower_bound(gaps_, position, {}, &Gap::position);
        return gap != gaps_.end() && gap->position == position
                   ? nowhere
                   : position - static_cast<std::size_t>(gap - gaps_.begin());
    }

private:
    /// A handle has another id if it has an alias, or if an alias has taken its value.
    void put_aliases(const AliasMap& aliases, IdColumn& column) const {
        for (const Alias& alias : aliases.list()) {
            for (const std::uint64_t number : {alias.handle, bits_of(alias.id)}) {
                if (const std::size_t row = row_of(as_handle(number));
                    row < column.size() && bits_of(aliases.id_of(number)) != number) {
                    column.set(row, aliases.id_of(number));
                }
            }
        }
    }

    const entt::sparse_set& pool_;
    std::size_t size_;
    std::vector<Gap> gaps_;
};

class Capturer {
public:
    Capturer(const SceneState& state, const CaptureRequest& request, SnapshotData& world, Problems& problems)
        : state_{state}, request_{request}, world_{world}, problems_{problems} {}

    void capture() {
        capture_entities();
        capture_values();
        for (const StoredType& type : state_.schema.types()) {
            if (problems_.failed()) {
                break;
            }
            if (type.table->role == Role::resource) {
                capture_resource(type);
            } else if (type.table->role == Role::property || is_built_in(type.table->name) ||
                       is_listed(request_.components, type.table->name)) {
                capture_pool(type);
            }
        }
        Table& parents = next_table(nullptr);
        capture_parents(state_.registry(), state_.ids, request_.left_out, parents);
        world_.tables.resize(used_ - (parents.size() == 0 ? 1 : 0));
        state_.unknown.write_components(
            world_, request_.left_out, [&](std::string_view name) { return is_listed(request_.components, name); },
            *this);
        state_.unknown.write_resources(world_);
    }

    void capture_only(std::span<const StoredType* const> types) {
        for (const StoredType* type : types) {
            capture_pool(*type);
        }
        world_.tables.resize(used_);
    }

    Id operator()(entt::entity handle) const { return state_.ids.id_of(handle); }

private:
    /// A world has the same tables from one capture to the next, so each finds its memory where it left it.
    Table& next_table(TableTypePtr type) {
        if (used_ == world_.tables.size()) {
            world_.tables.emplace_back();
        }
        Table& table = world_.tables[used_++];
        table.recycle(std::move(type));
        return table;
    }

    void capture_entities() {
        const EntityPool entities{state_.registry()};
        const SavedRange range{entities.all(), entities.alive().size(), request_.left_out};
        range.write_ids(state_.ids, request_, world_.entities);

        HandleState& handles = world_.handles;
        if (!request_.exact) {
            handles = {};
            return;
        }
        handles.slot_bits = slot_bits;
        handles.gaps = range.gaps();
        handles.free_list.assign({entities.dead().data(), entities.dead().size_bytes()}, sizeof(entt::entity));
        handles.aliases.clear();
        handles.alias_map = state_.ids.map();
    }

    void capture_values() {
        world_.is_plain_data = false;
        world_.name = state_.values.name;
        world_.scene_version = state_.schema.scene_version();
        world_.time.reset();
        world_.metadata = checked(state_.values.metadata, "metadata");
        world_.data = request_.scene_data ? checked(state_.values.data, "sceneData") : Value{};
        world_.unknown_keys = state_.values.unknown_keys;
        world_.trusted = true;
        world_.lineage = state_.lineage;
        world_.shorthand = nullptr;
        world_.record = state_.shared_record ? state_.shared_record() : nullptr;
        world_.may_dangle = true;
        world_.data_origin = nowhere;
    }

    Value checked(const Value& object, const char* subject) {
        if (std::optional<Fault> fault = find_unloadable_object(object, problems_.limits())) {
            problems_.fail(std::move(fault->error), {.subject = subject, .path = std::move(fault->path)});
            return {};
        }
        return object;
    }

    void capture_resource(const StoredType& type) {
        if (world_.data.contains(type.table->name)) {
            problems_.fail({ErrorCode::duplicate, "a resource has the same name"},
                           {.subject = "sceneData", .path = {type.table->name}});
        }
        const void* resource = request_.scene_data ? state_.resource_of(type) : nullptr;
        if (resource == nullptr) {
            return;
        }
        Table& table = next_table(type.table);
        table.ids.clear();
        table.ids.push_back(no_id);
        ByteWriter out{table.owned};
        ObjectWriter writer{out, *this, state_.shared, problems_.limits()};
        if (!type.table->layout->is_tag()) {
            write_objects(writer, type, resource, 1, table, 0);
        }
        state_.unknown.write_fields(type, table, [](entt::entity) { return nowhere; });
    }

    /// The packed writer takes a component's rows as one block, and a RowEditor walks them from the start.
    [[nodiscard]] bool needs_ends(const Table& table) const {
        return !table.has_fixed_rows() && !(request_.may_borrow && !request_.to_compare && !request_.needs_row_ends &&
                                            table.type->role == Role::component);
    }

    /// `row` is that of the first object.
    void write_objects(ObjectWriter& writer, const StoredType& type, const void* first, std::size_t count, Table& table,
                       std::size_t row) {
        const std::size_t written =
            writer.write_rows(*type.codec, first, count, needs_ends(table) ? &table.ends : nullptr);
        if (written != count) {
            problems_.fail(writer.fault().error, table.place(row + written, writer.fault().path));
        }
    }

    void capture_pool(const StoredType& type) {
        const entt::sparse_set* pool = state_.pool_of(type);
        if (pool == nullptr || pool->empty()) {
            return;
        }
        const SavedRange range{*pool, pool->size(), request_.left_out};
        if (range.gaps().size() == pool->size() && !request_.exact) {
            return;
        }
        const bool is_short = state_.short_form != nullptr && &state_.short_form->type() == &type;
        Table& table = next_table(is_short ? state_.short_form->row_type() : type.table);
        range.write_ids(state_.ids, request_, table.ids);
        if (request_.exact) {
            table.gaps = range.gaps();
        }
        is_short ? write_short_rows(*state_.short_form, *pool, range, table) : write_rows(type, *pool, range, table);
        state_.unknown.write_fields(type, table, [&](entt::entity entity) { return range.row_of(entity); });
    }

    void write_short_rows(ShortForm& form, const entt::sparse_set& pool, const SavedRange& range, Table& table) {
        const TypeDescription& type = *form.type().description;
        ByteWriter out{table.owned};
        out.expect(table.size() * table.type->row_size());
        range.for_each_run(type.pool->page_size, [&](std::size_t first, std::size_t count) {
            form.write_rows(component_at(type, pool, first), count, state_.ids,
                            out.claim(count * table.type->row_size()));
        });
        world_.shorthand = form.shorthand();
    }

    void write_rows(const StoredType& type, const entt::sparse_set& pool, const SavedRange& range, Table& table) {
        ByteWriter out{table.owned};
        const Layout& layout = *type.table->layout;
        if (layout.is_tag()) {
            return;
        }
        const Codec& codec = *type.codec;
        const PoolOps& ops = *type.description->pool;
        const std::size_t stride = codec.binding->size;
        const bool in_runs = (codec.plain || codec.only_runs) && layout.fixed_depth <= problems_.limits().max_nesting;
        const bool borrows =
            in_runs && codec.plain && request_.may_borrow &&
            (request_.to_compare || (type.table->role == Role::component && (layout.content & has_ranges) == 0));
        if (!borrows) {
            out.expect(table.size() * (type.table->has_fixed_rows() ? layout.fixed_size : stride));
            table.ends.reserve(needs_ends(table) ? table.size() : 0);
        }

        ObjectWriter writer{out, *this, state_.shared, problems_.limits(), state_.ids.empty()};
        std::size_t row = 0;
        // A type without payload has no pages, but may still have fields behind getters.
        const Objects blank = make_objects(*type.description, ops.page_size == 0 ? 1 : 0);
        range.for_each_run(std::max<std::size_t>(ops.page_size, 1), [&](std::size_t first, std::size_t count) {
            const void* objects = blank ? blank.get() : component_at(*type.description, pool, first);
            if (borrows) {
                table.pages.emplace_back(objects, count * stride);
                table.page_ends.push_back(row + count);
            } else if (in_runs) {
                writer.write_runs(codec, objects, count);
            } else if (!problems_.failed()) {
                write_objects(writer, type, objects, count, table, row);
            }
            if (row == 0 && !table.has_fixed_rows() && count < table.size()) {
                // The first rows hint at the rest, and growing later would copy them all. They may mislead, though.
                out.expect(table.size() * std::min(out.size() / count * 9 / 8, stride * 8));
            }
            row += count;
        });
    }

    const SceneState& state_;
    const CaptureRequest& request_;
    SnapshotData& world_;
    Problems& problems_;
    std::size_t used_ = 0;
};

} // namespace

void capture_world(const SceneState& state, const CaptureRequest& request, SnapshotData& world, Problems& problems) {
    require(!state.committing, "a listener or hook must not save or capture during a load");
    // The mirror is no part of the world that the game can see.
    EngineSync engine{SceneState::of(state.scene)};
    engine.take_ids();
    if (const entt::entity in_cycle = engine.take_links(); in_cycle != entt::null) {
        problems.warn({ErrorCode::cycle, "it is its own ancestor, so it is saved as a root"},
                      {.entity = state.ids.id_of(in_cycle)});
    }
    Capturer{state, request, world, problems}.capture();
}

void capture_pools(const SceneState& state, std::span<const StoredType* const> types, const entt::sparse_set& left_out,
                   SnapshotData& world, Problems& problems) {
    const CaptureRequest request{.left_out = left_out, .exact = false, .may_borrow = true, .to_compare = true};
    Capturer{state, request, world, problems}.capture_only(types);
}

} // namespace keepsake::detail

namespace keepsake {

Result<Snapshot> Scene::capture(const CaptureOptions& options) const {
    Snapshot snapshot;
    const Result<void> captured = capture_into(snapshot, options);
    return captured ? Result<Snapshot>{std::move(snapshot)} : captured.error();
}

Result<void> Scene::capture_into(Snapshot& snapshot, const CaptureOptions& options) const {
    using namespace detail;
    Problems problems{{.limits = options.limits}};
    SnapshotData& world = SnapshotAccess::overwrite(snapshot);
    const auto capture = [&] {
        capture_world(*state_, {.left_out = state_->transients()}, world, problems);
        return problems.failed() ? Result<void>{word_problems(problems, world).errors.front()} : Result<void>{};
    };
    Result<void> captured = on_exception(capture, [&] { snapshot = {}; });
    if (!captured) {
        snapshot = {};
    }
    return captured;
}

} // namespace keepsake
