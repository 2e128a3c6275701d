#pragma once

#include "schema/codec.hpp"
#include "schema/schema_state.hpp"

#include <deque>
#include <map>
#include <set>

namespace keepsake::detail {

/// Turns bindings and descriptions into codecs and layouts. It notes the mistakes that it finds in the schema, and goes
/// on.
class CodecBuilder {
public:
    CodecBuilder(SchemaState& schema, std::deque<Codec>& codecs, LayoutSet& layouts);

    /// `user` names the field that needs it, for messages. With `shares` its shared pointers keep their identity.
    const Codec& codec_for(const Binding* binding, const std::string& user, bool shares = false);
    /// Of a component, resource or struct, whether or not it defines its C++ type.
    const Codec& codec_for(const TypeDescription& type);
    /// Call once, after the last codec_for.
    void finish();

private:
    [[nodiscard]] const TypeDescription* described(const Binding* binding) const;
    /// False, with a mistake, if there is no way to save it.
    bool expect_saveable(const Binding* binding, const std::string& user);
    void expect_makeable(const Binding* binding, const std::string& user);
    Codec& add_codec(const Binding* binding, Shape shape, const Layout& layout);
    const Codec& converted(const TypeDescription& type, const std::string& user);
    void build_enum(Codec& codec, Layout& layout, const TypeDescription& type);

    [[nodiscard]] bool leads_to_shared_pointer(const Binding* binding) const;

    void build(Codec& codec, Layout& layout, const std::string& user, bool shares);
    void open_enum(Codec& codec, Layout& layout);
    void build_pointer(Codec& codec, Layout& layout, const std::string& user, bool shares);
    Layout& add_form_part(Kind kind);
    void build_struct(Codec& codec, Layout& layout, const TypeDescription& type);
    void build_derived(Codec& codec, Layout& layout, const TypeDescription& base);
    void add_part(Codec& codec, Layout& layout, const Binding* part, const std::string& user, bool shares);
    void plan_steps(Codec& codec);

    SchemaState& schema_;
    std::deque<Codec>& codecs_;
    LayoutSet& layouts_;
    /// The converters whose stored forms are being built.
    std::vector<const TypeDescription*> converting_;
    std::map<std::pair<const Binding*, bool>, Codec*> built_;
    std::vector<Layout*> form_parts_;
    std::set<const Codec*> planned_;
};

} // namespace keepsake::detail
