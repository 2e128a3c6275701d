#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace keepsake::detail {

struct Binding;

/// Stands in for the default constructor that a type lacks.
class Factory {
public:
    Factory() = default;
    Factory(const Factory&) = delete;
    Factory& operator=(const Factory&) = delete;
    virtual ~Factory() = default;

    /// With `new`.
    [[nodiscard]] virtual void* create() const = 0;
};

template <class T>
class FactoryOf : public Factory {
public:
    [[nodiscard]] virtual T make() const = 0;
    [[nodiscard]] void* create() const final { return new T(make()); }
};

template <class T, class Make>
class CallingFactory final : public FactoryOf<T> {
public:
    explicit CallingFactory(Make function) : function_{std::move(function)} {}
    [[nodiscard]] T make() const override { return function_(); }

private:
    Make function_;
};

/// Those of one schema.
class Factories {
public:
    void add(const Binding* type, std::shared_ptr<const Factory> factory);
    /// Null if the type has none.
    [[nodiscard]] const Factory* find(const Binding* type) const noexcept;
    /// Whether make_blank can make one.
    [[nodiscard]] bool can_make(const Binding* type) const noexcept;

private:
    std::vector<std::pair<const Binding*, std::shared_ptr<const Factory>>> all_;
};

/// For a type that `new T[count]` cannot make.
struct BlankOps {
    std::size_t size = 0;
    std::size_t alignment = 0;
    void (*construct)(void* place, const Factories* factories) = nullptr;
    void (*destroy)(void* object) = nullptr;
};

/// Objects side by side. `ops` must outlive them.
[[nodiscard]] void* make_blanks(const BlankOps& ops, std::size_t count, const Factories* factories);
void free_blanks(void* first);

} // namespace keepsake::detail
