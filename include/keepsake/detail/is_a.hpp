#pragma once

namespace keepsake::detail {

/// Whether T is an instance of the template.
template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_a<Template<Args...>, Template> = true;

} // namespace keepsake::detail
