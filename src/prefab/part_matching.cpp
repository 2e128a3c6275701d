#include "prefab/part_matching.hpp"

#include "base/text.hpp"

namespace keepsake::detail {

namespace {

class PartMatcher {
public:
    PartMatcher(const PrefabBase& then, const PrefabBase& now) : then_{then.parts()}, base_{now}, now_{now.parts()} {
        for (std::size_t index = 0; index < now_.size(); ++index) {
            by_file_id_.emplace(now_[index].file_id, index);
        }
        by_file_id_.erase(no_id);
    }

    PartMatches run() {
        pair_up(0, 0);
        pair_all([&](const BasePart& part) { return base_.find(part.guid); });
        pair_all([&](const BasePart& part) {
            // A file that a program writes may number its entities anew, so an id alone does not beat a key.
            const std::size_t same_id = with_file_id(part);
            return same_id != nowhere && now_[same_id].name == part.name &&
                           now_[same_id].parent == matches_[part.parent].index
                       ? same_id
                       : with_key(part);
        });
        pair_all([&](const BasePart& part) { return with_file_id(part); });
        pair_by_names();
        return std::move(matches_);
    }

private:
    void pair_up(std::size_t old_part, std::size_t new_part, bool is_ambiguous = false) {
        if (new_part != nowhere && !is_taken_[new_part]) {
            is_taken_[new_part] = true;
            matches_[old_part] = {new_part, is_ambiguous};
        }
    }

    void pair_all(FunctionRef<std::size_t(const BasePart&)> find) {
        for (std::size_t index = 1; index < then_.size(); ++index) {
            if (matches_[index].index == nowhere) {
                pair_up(index, find(then_[index]));
            }
        }
    }

    [[nodiscard]] std::size_t with_file_id(const BasePart& part) const {
        const auto found = by_file_id_.find(part.file_id);
        return found != by_file_id_.end() ? found->second : nowhere;
    }

    /// A key that was made anew from the names counts only if they mean the same as they did.
    [[nodiscard]] std::size_t with_key(const BasePart& part) const {
        const std::size_t index = base_.find_key(part.key);
        if (index == nowhere || index == 0 || now_[index].namesakes != part.namesakes) {
            return nowhere;
        }
        const std::size_t parent = now_[index].parent;
        return now_[parent].key != then_[part.parent].key || matches_[part.parent].index == parent ? index : nowhere;
    }

    void pair_by_names() {
        using Families = std::map<std::pair<std::size_t, std::string_view>, std::vector<std::size_t>>;
        Families old_parts;
        Families new_parts;
        for (std::size_t index = 1; index < then_.size(); ++index) {
            if (matches_[index].index == nowhere) {
                old_parts[{then_[index].parent, then_[index].name}].push_back(index);
            }
        }
        for (std::size_t index = 1; index < now_.size(); ++index) {
            if (!is_taken_[index]) {
                new_parts[{now_[index].parent, now_[index].name}].push_back(index);
            }
        }
        // Parents come first.
        for (const auto& [family, olds] : old_parts) {
            const std::vector<std::size_t>& news = new_parts[{matches_[family.first].index, family.second}];
            for (std::size_t i = 0; i < std::min(olds.size(), news.size()); ++i) {
                pair_up(olds[i], news[i], olds.size() != news.size());
            }
        }
    }

    const std::vector<BasePart>& then_;
    const PrefabBase& base_;
    const std::vector<BasePart>& now_;
    std::map<Id, std::size_t> by_file_id_;
    PartMatches matches_ = PartMatches(then_.size());
    std::vector<bool> is_taken_ = std::vector<bool>(now_.size());
};

} // namespace

PartMatches match_parts(const PrefabBase& then, const PrefabBase& now) {
    return PartMatcher{then, now}.run();
}

std::string path_below(std::string_view parent, std::string_view name, std::size_t number) {
    std::string path = concat(parent, parent.empty() ? "" : "/");
    // So that no name can pass for two, or for the second of another.
    for (const char c : name) {
        path.append(c == '/' || c == '#' || c == '\\' ? 1 : 0, '\\').push_back(c);
    }
    return number > 1 || name.empty() ? concat(path, "#", number) : path;
}

PathEnd split_path(std::string_view path) {
    PathEnd end;
    std::size_t last_slash = 0;
    bool in_number = false;
    for (std::size_t at = 0; at < path.size(); ++at) {
        if (path[at] == '/') {
            last_slash = at;
            end.name.clear();
            in_number = false;
        } else if (in_number = in_number || path[at] == '#'; !in_number) {
            at += path[at] == '\\' && at + 1 < path.size() ? 1U : 0U;
            end.name.push_back(path[at]);
        }
    }
    end.parent = path.substr(0, last_slash);
    return end;
}

} // namespace keepsake::detail
