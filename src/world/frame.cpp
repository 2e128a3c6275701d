#include "world/frame.hpp"

#include "format/encode.hpp"
#include "snapshot/ranges.hpp"
#include "snapshot/references.hpp"
#include "world/region_save.hpp"
#include "world/tables.hpp"

#include <deque>

namespace keepsake::detail {
namespace {

class Cutter {
public:
    Cutter(const WorldFrame& frame, std::span<const RegionNumber> regions)
        : frame_{frame}, residents_{*frame.residents}, places_(residents_.by_slot.size(), unsaved) {
        std::vector<Place> by_region(residents_.regions.size(), elsewhere);
        for (const RegionNumber number : regions) {
            by_region[number] = static_cast<Place>(cuts_.size());
            cuts_.push_back({number, residents_.regions[number].name});
        }
        frame.world->entities.for_each([&](std::size_t, Id id) {
            if (const Resident* resident = residents_.find(frame.ids.handle_of(id))) {
                const Place place =
                    resident->standing == Resident::Standing::member ? by_region[resident->region] : elsewhere;
                places_[slot_of(resident->handle)] = place;
                if (place != elsewhere) {
                    cuts_[place].world.entities.push_back(id);
                }
            }
        });
    }

    Result<std::vector<RegionCut>> run(std::vector<Warning>& warnings) && {
        for (const Table& table : frame_.world->tables) {
            share_out(table);
        }
        for (std::size_t place = 0; place < cuts_.size(); ++place) {
            const std::string source = region_text(cuts_[place].name);
            Problems problems{{.source = source, .limits = frame_.limits}};
            complete(cuts_[place], problems);
            Problems::Messages messages = word_problems(problems, cuts_[place].world);
            if (problems.failed()) {
                return std::move(messages.errors.front());
            }
            std::ranges::move(messages.warnings, std::back_inserter(warnings));
            translate(cuts_[place], static_cast<Place>(place));
        }
        return std::move(cuts_);
    }

private:
    /// Among the cuts.
    using Place = std::uint32_t;
    static constexpr Place unsaved = UINT32_MAX;
    static constexpr Place elsewhere = unsaved - 1;

    [[nodiscard]] Place place_of(Id id) const noexcept {
        const entt::entity handle = frame_.ids.handle_of(id);
        return residents_.find(handle) != nullptr ? places_[slot_of(handle)] : unsaved;
    }

    /// `no_id` for an entity that is dead or is not saved.
    [[nodiscard]] Id stored_id(Id id) const noexcept {
        const entt::entity handle = frame_.ids.handle_of(id);
        if (is_ghost(handle)) {
            return Id{residents_.ghosts.find(bits_of(handle))};
        }
        const Resident* resident = residents_.find(handle);
        return resident != nullptr &&
                       (places_[slot_of(handle)] != unsaved || resident->standing == Resident::Standing::departed)
                   ? resident->id
                   : no_id;
    }

    void share_out(const Table& table) {
        if (table.type->role == Role::resource) {
            if (const auto data = std::ranges::find(cuts_, "", &RegionCut::name);
                data != cuts_.end() && has_scene_data(*data)) {
                data->world.tables.push_back(table);
            }
            return;
        }
        std::deque<std::optional<TableBuilder>> builders(cuts_.size());
        const bool is_parent = table.type->is(Property::parent);
        table.ids.for_each([&](std::size_t row, Id id) {
            if (const Place place = place_of(id);
                place < elsewhere && (!is_parent || place_of(ByteReader{table.row(row)}.get<Id>()) == place)) {
                std::optional<TableBuilder>& builder = builders[place];
                (builder ? *builder : builder.emplace(table.type)).copy_row(table, row);
            }
        });
        for (std::size_t place = 0; place < cuts_.size(); ++place) {
            if (std::optional<TableBuilder>& builder = builders[place]) {
                Table& rows = cuts_[place].world.tables.emplace_back(builder->finish());
                rows.unknown_versions = rows.unknown_fields.empty() ? NestedVersions{} : table.unknown_versions;
            }
        }
    }

    /// A parcel for the region of the scene data has none of it.
    [[nodiscard]] bool has_scene_data(const RegionCut& cut) const {
        return cut.name.empty() && residents_.regions[cut.number].is_loaded;
    }

    /// What a save does, while the ids are still the scene's.
    void complete(RegionCut& cut, Problems& problems) const {
        SnapshotData& world = cut.world;
        const SnapshotData& all = *frame_.world;
        world.scene_version = all.scene_version;
        world.shorthand = all.shorthand;
        if (has_scene_data(cut)) {
            world.name = all.name;
            world.data = all.data;
            world.metadata = all.metadata;
            world.unknown_keys = all.unknown_keys;
        }
        InstanceSave instances = frame_.instances.begin_part(world);
        ReferenceMapper{[this](Id id) { return stored_id(id) != no_id ? id : no_id; }, problems}.edit_all(world);
        // A region has no backup, so what a load would refuse must not be written.
        for (Table& table : world.tables) {
            if (Problems strict{{.strict = true}}; !warn_of_ranges(table, strict)) {
                enforce_ranges(table, problems);
            }
        }
        instances.finish(world, Format::packed, frame_.limits);
        world.shorthand = nullptr;
        const RegionLevel* level = residents_.regions[cut.number].level.get();
        if (const std::vector<Bytes> stages = stages_of(cut, level != nullptr ? level->stage : nullptr);
            level != nullptr || !stages.empty()) {
            write_level_record(world, level != nullptr ? level->keys : LevelKeys{}, *frame_.types, stages);
        }
    }

    /// The region's own is last, since the first to have an instance counts.
    [[nodiscard]] std::vector<Bytes> stages_of(const RegionCut& cut, const StagePtr& own) const {
        StagesByKey brought;
        if (const StagesById& known = *residents_.stages; !known.empty()) {
            const PlacedKeys placed{cut.world};
            for (const auto& [id, key] : placed.entries()) {
                const auto found = std::ranges::lower_bound(known, stored_id(id), {}, &StagesById::value_type::first);
                if (found != known.end() && found->first == stored_id(id) && found->second != own) {
                    brought.emplace(key, found->second);
                }
            }
        }
        std::vector<Bytes> stages;
        for (const auto& [stage, keys] : group_by_stage(brought)) {
            if (Bytes narrowed = stage->narrowed(cut.name, keys, frame_.limits); !narrowed.empty()) {
                stages.push_back(std::move(narrowed));
            }
        }
        if (own) {
            stages.push_back(own->bytes());
        }
        return stages;
    }

    void translate(RegionCut& cut, Place place) const {
        SnapshotData& world = cut.world;
        std::vector<Id> away;
        const auto follow = [&](Id id) {
            const Id stored = stored_id(id);
            if (place_of(id) != place && stored != no_id) {
                away.push_back(stored);
            }
            return stored;
        };
        const auto translated = [this](const IdColumn& ids) {
            std::vector<Id> stored(ids.size());
            ids.for_each([&](std::size_t row, Id id) {
                stored[row] = residents_.by_slot[slot_of(frame_.ids.handle_of(id))].id;
            });
            IdColumn column;
            column.assign({stored.data(), stored.size() * sizeof(Id)}, sizeof(Id));
            return column;
        };
        Problems unheard{{}};
        ReferenceMapper mapper{follow, unheard};
        for (Table& table : world.tables) {
            // The ids in a record are its prefabs' own.
            const bool is_resource = table.type->role == Role::resource;
            if (!(is_resource && is_built_in(table.type->name)) && mapper.concerns(table)) {
                mapper.edit(table);
            }
            map_parents(table, follow);
            if (!is_resource) {
                table.ids = translated(table.ids);
            }
        }
        for (Value* value : {&world.data, &world.metadata, &world.unknown_keys}) {
            mapper.edit(*value, {});
        }
        world.entities = translated(world.entities);

        std::ranges::sort(away);
        away.erase(std::ranges::unique(away).begin(), away.end());
        // A level's twin of a member has the member's id.
        if (!away.empty() && is_of_a_level(away.back())) {
            std::erase_if(away, [members = IdIndex{world.entities}](Id id) { return members.contains(id); });
        }
        add_away(world, away);
    }

    const WorldFrame& frame_;
    const Residents& residents_;
    /// By slot.
    std::vector<Place> places_;
    std::vector<RegionCut> cuts_;
};

} // namespace

bool RegionCut::empty() const noexcept {
    return world.entities.empty() && world.tables.empty() && world.name.empty() && world.data.empty() &&
           world.metadata.empty() && world.unknown_keys.empty();
}

Result<std::vector<RegionCut>> WorldFrame::cut(std::span<const RegionNumber> regions,
                                               std::vector<Warning>& warnings) const {
    return Cutter{*this, regions}.run(warnings);
}

Result<Bytes> WorldFrame::encode(const RegionCut& cut) const {
    const std::string source = region_text(cut.name);
    Problems problems{{.source = source, .limits = limits}};
    Bytes bytes;
    const Result<SaveReport> written =
        cut.empty() ? SaveReport{}
                    : write_save(cut.world, {.format = Format::packed, .limits = limits}, problems, bytes);
    return written ? Result<Bytes>{std::move(bytes)} : written.error();
}

} // namespace keepsake::detail
