#include "net/interest/feed.hpp"

namespace keepsake::detail {

std::optional<NetworkMessage> Feed::advance(std::span<const Id> urgent, FunctionRef<bool()> is_checked) {
    const bool is_first = !has_begun();
    if (is_first) {
        interest_ = survey_->interest_of(view_);
        groups_ = ViewRule::is_by_group(view_) ? &survey_->groups() : nullptr;
        last_ = survey_->now();
    }
    Turn turn;
    turn.entries.reserve(std::min<std::size_t>(survey_->world().news().size(), 128));
    settle_view(turn, is_first);
    is_first ? void() : add_news(turn);
    budget_.is_idle() ? void() : apply_budget(urgent, turn);
    if (is_first || turn.entries.empty()) {
        return std::nullopt;
    }
    add_referrers(turn);

    Bytes body;
    body.reserve(16 * turn.entries.size());
    EntryWriter writer{body};
    EntryEncoder encoder{survey_->world(), known_, turn.crossings, client_, writer};
    for (const Entry& entry : turn.entries) {
        encoder.write(entry);
        entry.kind == Entry::Kind::leave ? known_.recycle(entry.index) : void();
    }
    if (writer.bytes().empty()) {
        return std::nullopt;
    }
    const auto lead = static_cast<std::uint8_t>(update_lead | with_changes | (is_checked() ? with_check : 0));
    const UpdateHeader header{.lead = lead, .sequence = ++sequence_, .moment = since_last()};
    last_ = survey_->now();
    return assemble(header, {}, writer, false);
}

void Feed::settle_view(Turn& turn, bool is_first) {
    const SentWorld& world = survey_->world();
    for (const auto& [slot, id] : world.removed()) {
        if (budget_.release(slot); known_.contains(slot)) {
            turn.entries.push_back({known_.erase(slot), slot, Entry::Kind::leave});
            cross(id, has_left, turn);
        }
    }
    std::vector<Slot> suspects;
    const auto reconsider_all = [&](std::span<const Slot> slots) {
        std::ranges::for_each(slots, [&](Slot slot) { reconsider(slot, turn); });
    };
    if (const Roll* owned = groups_ != nullptr ? survey_->ownership().owned_by(client_) : nullptr) {
        owned_.advance(*owned, world, *groups_, suspects);
    }
    is_first ? interest_->list(suspects) : reconsider_all(interest_->suspects());
    reconsider_all(suspects);
    if (groups_ != nullptr) {
        reconsider_all(is_first ? survey_->shown().leaders() : survey_->newly_shown());
        reconsider_all(groups_->regrouped());
    }
}

void Feed::reconsider(Slot slot, Turn& turn) {
    if (!survey_->world().has_entity(slot)) {
        return;
    }
    if (groups_ == nullptr) {
        return want(slot, interest_->wants(slot, false), turn);
    }
    const Slot leader = groups_->leader_of(slot);
    const bool is_held = holds(leader);
    const bool is_wanted = interest_->wants(leader, is_held) || owned_.has(leader) || survey_->shown().has(leader);
    if (is_wanted != is_held) {
        groups_->walk(leader, [&](Slot member) { return want(member, is_wanted, turn), true; });
    } else if (slot != leader) {
        want(slot, is_wanted, turn);
    }
}

void Feed::want(Slot slot, bool is_wanted, Turn& turn) {
    const SentWorld& world = survey_->world();
    if (is_wanted == holds(slot)) {
        return;
    }
    if (is_wanted && !budget_.is_idle()) {
        budget_.wait_to_enter(slot, world.tick());
    } else if (is_wanted) {
        turn.entries.push_back({known_.insert(slot), slot, Entry::Kind::enter});
        cross(world.id_of(slot), has_entered, turn);
    } else if (budget_.release(slot); known_.contains(slot)) {
        turn.entries.push_back({known_.erase(slot), slot, Entry::Kind::leave});
        cross(world.id_of(slot), has_left, turn);
    }
}

void Feed::cross(Id id, Crossing way, Turn& turn) {
    const std::uint64_t before = turn.crossings.find(bits_of(id));
    turn.crossings.set(bits_of(id), before != NumberMap::absent ? before | way : std::uint64_t{way});
    turn.crossed.push_back(id);
}

void Feed::add_news(Turn& turn) const {
    const SentWorld& world = survey_->world();
    const auto add = [&](EntityIndex index, Slot slot) {
        if (turn.crossed.empty() || !turn.crossings.contains(bits_of(world.id_of(slot)))) {
            turn.entries.push_back({index, slot});
            world.expect(slot);
        }
    };
    // Looking one up takes as long as passing over some.
    if (const std::span<const Slot> slots = known_.slots(); slots.size() < 8 * world.news().size()) {
        for (EntityIndex index = 0; index < slots.size(); ++index) {
            slots[index] != no_slot&& world.has_news(slots[index]) ? add(index, slots[index]) : void();
        }
        return;
    }
    for (const SentWorld::News& news : world.news()) {
        const EntityIndex index = known_.find(news.slot);
        index != KnownEntities::absent ? add(index, news.slot) : void();
    }
}

void Feed::apply_budget(std::span<const Id> urgent, Turn& turn) {
    const SentWorld& world = survey_->world();
    std::vector<Slot> slots;
    std::ranges::transform(urgent, std::back_inserter(slots), [&](Id id) { return world.slot_of(id); });
    std::ranges::sort(slots);
    budget_.choose({world, survey_->groups(), *interest_, known_, client_, slots}, turn.entries);
    for (Entry& entry : turn.entries) {
        if (entry.kind == Entry::Kind::enter) {
            entry.index = known_.insert(entry.slot);
            cross(world.id_of(entry.slot), has_entered, turn);
        } else if (entry.kind == Entry::Kind::news) {
            entry.index = known_.find(entry.slot);
        }
    }
}

void Feed::add_referrers(Turn& turn) {
    std::vector<Entry>& entries = turn.entries;
    const auto unsorted = std::ranges::is_sorted_until(entries.rbegin(), entries.rend(), std::greater{}, &Entry::index);
    // Those that enter or leave are few, and the news mostly follow them in order.
    std::sort(entries.begin(), unsorted.base(),
              [](const Entry& left, const Entry& right) { return left.index < right.index; });
    std::ranges::inplace_merge(entries, unsorted.base(), {}, &Entry::index);

    std::vector<EntityIndex> referrers;
    for (const Id id : turn.crossed) {
        survey_->world().for_each_referrer(id, [&](Slot slot) {
            const EntityIndex index = known_.find(slot);
            index != KnownEntities::absent ? referrers.push_back(index) : void();
        });
    }
    std::ranges::sort(referrers);
    referrers.erase(std::unique(referrers.begin(), referrers.end()), referrers.end());
    const auto count = static_cast<std::ptrdiff_t>(entries.size());
    for (const EntityIndex index : referrers) {
        const auto end = entries.begin() + count;
        if (const auto found = std::ranges::lower_bound(entries.begin(), end, index, {}, &Entry::index);
            found != end && found->index == index) {
            found->is_referrer = true;
        } else {
            const Slot slot = known_.slots()[index];
            entries.push_back({index, slot, Entry::Kind::news, true, budget_.release(slot)});
        }
    }
    std::ranges::inplace_merge(entries, entries.begin() + count, {}, &Entry::index);
}

Moment Feed::since_last() const noexcept {
    return {survey_->now().tick - last_.tick, survey_->now().milliseconds - last_.milliseconds};
}

std::vector<Id> Feed::known_ids() const {
    std::vector<Id> ids;
    for (const Slot slot : known_.slots()) {
        slot != no_slot&& slot != scene_slot ? ids.push_back(survey_->world().id_of(slot)) : void();
    }
    std::ranges::sort(ids);
    return ids;
}

NetworkMessage Feed::snapshot() {
    budget_.release_changes();
    const Crossings none;
    Bytes body;
    EntryWriter writer{body};
    EntryEncoder encoder{survey_->world(), known_, none, client_, writer};
    for (EntityIndex index = 0; index < known_.slots().size(); ++index) {
        const Slot slot = known_.slots()[index];
        slot != no_slot ? encoder.write_whole(index, slot) : void();
    }
    Bytes version;
    ByteWriter{version}.put_varint(survey_->world().state().schema.scene_version());
    return assemble({.lead = snapshot_lead, .sequence = sequence_, .moment = since_last(), .base = last_}, version,
                    writer, true);
}

NetworkMessage Feed::idle_update() const {
    Bytes bytes;
    {
        ByteWriter out{bytes};
        UpdateHeader{.sequence = sequence_, .moment = since_last()}.write(out);
    }
    return {std::move(bytes), false};
}

NetworkMessage Feed::assemble(UpdateHeader header, ByteView start, const EntryWriter& entries, bool is_whole) {
    std::vector<TypeIndex> types;
    defined_.resize(std::max(defined_.size(), entries.types().size()));
    for (TypeIndex type = agreed_type_count; type < (is_whole ? defined_ : entries.types()).size(); ++type) {
        const bool is_used = type < entries.types().size() && entries.types()[type];
        if (is_whole ? is_used || defined_[type] : is_used && !defined_[type]) {
            types.push_back(type);
            defined_[type] = true;
        }
    }
    if (!types.empty()) {
        header.lead |= with_types;
    }
    Bytes bytes;
    {
        ByteWriter out{bytes};
        out.expect(entries.bytes().size() + 20);
        header.write(out);
        out.put_bytes(start);
        types.empty() ? void() : out.put_varint(types.size());
        for (const TypeIndex type : types) {
            out.put_varint(type);
            write_wire_type(survey_->world().types()[type].wire, out);
        }
        out.put_bytes(entries.bytes());
    }
    return {std::move(bytes), false};
}

} // namespace keepsake::detail
