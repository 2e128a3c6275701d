#pragma once

#include "base/path.hpp"

#include <keepsake/detail/function_ref.hpp>
#include <keepsake/error.hpp>
#include <keepsake/id.hpp>
#include <keepsake/limits.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// `base` has what every floor needs: values, text, numbers, bytes, files and tasks. Work that can go wrong in many
// places reports to one Problems, which words the messages once the call is over.

namespace keepsake::detail {

inline constexpr std::size_t nowhere = SIZE_MAX;

struct Place {
    /// In the input; `path` leads on from there.
    std::size_t offset = nowhere;
    Id entity = no_id;
    /// What `path` starts from: a component type, or a key such as `sceneData`.
    std::string subject = {};
    Path path = {};
};

/// Turns offsets into what people look for in a document.
class Locator {
public:
    Locator() = default;
    Locator(const Locator&) = delete;
    Locator& operator=(const Locator&) = delete;
    virtual ~Locator() = default;

    /// As far along the path as the document goes.
    [[nodiscard]] virtual std::size_t follow(std::size_t offset, const Path& path) = 0;
    /// Such as `village.json:41:9`.
    [[nodiscard]] virtual std::string describe(std::string_view source, std::size_t offset) = 0;
};

[[nodiscard]] Error nested_too_deep(const Limits& limits);
[[nodiscard]] Error hierarchy_too_deep(const Limits& limits);

/// Gathers the errors and warnings of one call. Messages are put together last, when the names of entities are known.
class Problems {
public:
    struct Options {
        std::string_view source = {};
        bool strict = false;
        /// Goes on after an error, to find them all.
        bool thorough = false;
        Limits limits = {};
    };

    struct Messages {
        std::vector<Error> errors;
        std::vector<Warning> warnings;
    };

    explicit Problems(const Options& options) : options_{options} {}

    [[nodiscard]] const Limits& limits() const noexcept { return options_.limits; }
    [[nodiscard]] bool failed() const noexcept { return error_count_ != 0; }
    [[nodiscard]] std::size_t error_count() const noexcept { return error_count_; }
    /// Whether looking on would be in vain.
    [[nodiscard]] bool stopped() const noexcept { return stopped_; }

    void fail(Error error, Place place = {});
    /// An error after which nothing more can be checked.
    void stop(Error error, Place place = {});
    /// An error that makes all earlier problems moot, and stops.
    void replace_all(Error error);
    void warn(Warning warning, Place place = {});
    /// Lists the first of a topic, with the count of the others.
    void warn_once(std::string_view topic, Warning warning, Place place = {}, std::size_t times = 1);

    /// For a reader that knows entities by position until it has seen every id.
    void rename_entities(FunctionRef<Id(Id)> rename);

    /// `name_of` gives an entity's name, or nothing. `locator` may be null.
    [[nodiscard]] Messages finish(FunctionRef<std::string_view(Id)> name_of, Locator* locator) const;

private:
    struct Entry {
        Error error;
        Place place;
        std::size_t times = 1;
    };

    struct List {
        std::vector<Entry> entries;
        std::size_t unlisted = 0;
    };

    bool add(List& list, Entry entry) const;
    [[nodiscard]] std::vector<Error> word(const List& list, FunctionRef<std::string_view(Id)> name_of,
                                          Locator* locator) const;

    Options options_;
    List errors_;
    List warnings_;
    std::map<std::string, std::size_t, std::less<>> topics_;
    std::size_t error_count_ = 0;
    bool stopped_ = false;
};

} // namespace keepsake::detail
