#pragma once

/// @file
/// Smooth movement on a client that gets only a few updates a second.

#include <keepsake/replication.hpp>
#include <keepsake/scene.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <numbers>
#include <optional>
#include <type_traits>
#include <unordered_map>
#include <vector>

namespace keepsake {

/// For an Interpolator.
struct InterpolatorOptions {
    /// How far it draws behind the server. Two of the server's intervals leave room for one update that is late.
    std::chrono::milliseconds delay{200};
};

namespace detail {

/// The server's time, less a delay, as it passes on a client. All is in seconds.
class PlaybackClock {
public:
    explicit PlaybackClock(double delay) noexcept : delay_{delay} {}

    /// `heard` is the time of an update that has come since the last call. False if the time has begun anew.
    bool advance(float dt, std::optional<double> heard) noexcept;
    [[nodiscard]] double now() const noexcept { return now_; }

private:
    double delay_;
    double now_ = 0;
    double error_ = 0;
    std::optional<double> latest_;
};

} // namespace detail

/// Gives components as they were a moment ago, between two of the server's updates. It never writes to the scene.
/// The client must outlive it, and stay where it is. In protocol 1, which has no times, it gives the latest values.
template <std::copyable Component>
class Interpolator {
public:
    /// It has no fields yet.
    explicit Interpolator(const ReplicationClient& client, const InterpolatorOptions& options = {})
        : client_{&client}, clock_{std::chrono::duration<double>{options.delay}.count()} {}

    /// A member that moves in a straight line: a float, or a vector that has `+`, `-` and `*`.
    template <auto Member>
    Interpolator& field() {
        return field<Member>([]<class T>(const T& from, const T& to, float share) {
            if constexpr (std::is_arithmetic_v<T>) {
                return static_cast<T>(std::lerp(static_cast<double>(from), static_cast<double>(to), double{share}));
            } else {
                return from + (to - from) * share;
            }
        });
    }

    /// A member that `blend(from, to, share)` takes from one value to the next, as a slerp does a quaternion.
    /// It needs `==`.
    template <auto Member, class Blend>
    Interpolator& field(Blend blend) {
        fields_.push_back({[](const Component& left, const Component& right) { return left.*Member == right.*Member; },
                           [blend](Component& out, const Component& from, const Component& to, float share) {
                               out.*Member = share <= 0 ? from.*Member : blend(from.*Member, to.*Member, share);
                           }});
        return *this;
    }

    /// An angle, which takes the shorter way round. For degrees, the turn is 360.
    template <auto Member>
    Interpolator& angle(double turn = 2 * std::numbers::pi) {
        return field<Member>([turn]<class T>(const T& from, const T& to, float share) {
            const auto start = static_cast<double>(from);
            return static_cast<T>(start + std::remainder(static_cast<double>(to) - start, turn) * double{share});
        });
    }

    /// Call it each frame, after the client has received.
    void update(float dt) {
        const double time = std::chrono::duration<double>{client_->server_time()}.count();
        const bool has_news = std::exchange(tick_, client_->server_tick()) != client_->server_tick();
        if (!clock_.advance(dt, has_news ? std::optional{time} : std::nullopt)) {
            tracks_.clear();
        }
        if (client_->protocol() == 1 || tick_ == 0) {
            return tracks_.clear();
        }
        // In each frame, since a replica also changes between updates, as when it is mended.
        const entt::registry& registry = client_->scene().registry();
        std::erase_if(tracks_, [&](const auto& track) {
            return !registry.valid(track.first) || !registry.all_of<Replicated, Component>(track.first);
        });
        for (const entt::entity entity : registry.view<const Replicated, const Component>()) {
            add_sample(tracks_[entity], {time, registry.get<Component>(entity)});
        }
    }

    /// The entity's component, which it must have, with the chosen fields as they are to be drawn now. An entity of
    /// the client's own comes back as it is.
    [[nodiscard]] Component get(Entity entity) const {
        Component drawn = entity.get<Component>();
        const auto track = tracks_.find(entity.handle());
        if (track == tracks_.end()) {
            return drawn;
        }
        const std::vector<Sample>& samples = track->second;
        const auto next = std::ranges::upper_bound(samples, clock_.now(), {}, &Sample::time);
        const Sample& from = next == samples.begin() ? *next : next[-1];
        const Sample& to = next == samples.end() ? from : *next;
        const double share = &from == &to ? 0 : (clock_.now() - from.time) / (to.time - from.time);
        for (const Field& chosen : fields_) {
            chosen.blend(drawn, from.value, to.value, static_cast<float>(share));
        }
        return drawn;
    }

    /// The entity is at once where it is now, as after a teleport.
    void snap(Entity entity) { tracks_.erase(entity.handle()); }

private:
    /// One of the chosen members.
    struct Field {
        bool (*is_same)(const Component&, const Component&);
        std::function<void(Component&, const Component&, const Component&, float)> blend;
    };
    /// A value, and the server's time of it in seconds.
    struct Sample {
        double time;
        Component value;
    };

    void add_sample(std::vector<Sample>& samples, Sample sample) const {
        const auto is_same = [&](const Field& chosen) { return chosen.is_same(samples.back().value, sample.value); };
        if (!samples.empty() && std::ranges::all_of(fields_, is_same)) {
            return;
        }
        // It has been at rest, and must not be drawn as if it had been on its way all that time.
        if (const double start = (std::min)(clock_.now(), sample.time);
            !samples.empty() && samples.back().time < start) {
            samples.back().time = start;
        }
        const auto next = std::ranges::upper_bound(samples, clock_.now(), {}, &Sample::time);
        samples.erase(samples.begin(), next == samples.begin() ? next : next - 1);
        samples.push_back(std::move(sample));
    }

    const ReplicationClient* client_;
    detail::PlaybackClock clock_;
    std::uint64_t tick_ = 0;
    std::vector<Field> fields_;
    std::unordered_map<entt::entity, std::vector<Sample>> tracks_;
};

} // namespace keepsake
