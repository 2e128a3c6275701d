#pragma once

#include "schema/codec.hpp"
#include "schema/schema_state.hpp"

#include <deque>
#include <map>
#include <set>

namespace keepsake::detail {

/// Turns bindings and descriptions into codecs and layouts. Aborts on a mistake in a description.
class CodecBuilder {
public:
    CodecBuilder(const SchemaState& schema, std::deque<Codec>& codecs, LayoutSet& layouts);

    /// `user` names the field that needs it, for messages. With `shares` its shared pointers keep their identity.
    const Codec& codec_for(const Binding* binding, const std::string& user, bool shares = false);
    /// Call once, after the last codec_for.
    void finish();

private:
    [[nodiscard]] const TypeDescription* described(const Binding* binding) const;
    const TypeDescription& require_described(const Binding* binding, const std::string& user) const;

    [[nodiscard]] bool leads_to_shared_pointer(const Binding* binding) const;

    void build(Codec& codec, Layout& layout, const std::string& user, bool shares);
    void open_enum(Codec& codec, Layout& layout);
    void build_pointer(Codec& codec, Layout& layout, const std::string& user, bool shares);
    Layout& add_form_part(Kind kind);
    void build_struct(Codec& codec, Layout& layout, const TypeDescription& type);
    void build_derived(Codec& codec, Layout& layout, const TypeDescription& base);
    void add_part(Codec& codec, Layout& layout, const Binding* part, const std::string& user, bool shares);
    void plan_steps(Codec& codec);

    const SchemaState& schema_;
    std::deque<Codec>& codecs_;
    LayoutSet& layouts_;
    std::map<const Binding*, const TypeDescription*> described_;
    std::map<std::pair<const Binding*, bool>, Codec*> built_;
    std::vector<Layout*> form_parts_;
    std::set<const Codec*> planned_;
};

} // namespace keepsake::detail
