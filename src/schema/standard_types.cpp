#include "base/text.hpp"

#include <keepsake/detail/standard_types.hpp>

namespace keepsake::detail {

Error converter_lacks_scene() {
    return {ErrorCode::invalid_argument, "its converter takes a scene, and there is none here: plain data has none, "
                                         "and prefabs have the one that Prefabs was made with"};
}

std::string text_of_path(const std::filesystem::path& path) {
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
}

std::filesystem::path path_of_text(const std::string& text) {
    return std::u8string{text.begin(), text.end()};
}

std::string glm_name(std::string_view kind, const Binding& number) {
    const bool is_real = number.number == NumberKind::floating;
    return concat("glm.", kind,
                  number.shape == Shape::boolean            ? "_bool"
                  : is_real && number.size == sizeof(float) ? ""
                  : is_real                                 ? "_double"
                            : concat(number.number == NumberKind::signed_integer ? "_int" : "_uint", number.size * 8));
}

Result<void> read_bits(std::string_view text, std::size_t count, FunctionRef<void(std::size_t)> set) {
    if (text.find_first_not_of("01") != std::string_view::npos) {
        return Error{ErrorCode::type_mismatch, concat("expected ones and zeros, found ", quote(text))};
    }
    for (std::size_t at = text.find('1'); at != std::string_view::npos; at = text.find('1', at + 1)) {
        const std::size_t bit = text.size() - 1 - at;
        if (bit >= count) {
            return Error{ErrorCode::out_of_range, concat("bit ", bit, " is set, and the bitset has only ", count)};
        }
        set(bit);
    }
    return {};
}

} // namespace keepsake::detail
