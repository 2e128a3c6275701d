#include "schema.hpp"

namespace bench {

const ks::Schema games_schema = [] {
    ks::Schema schema = describe_components();
    schema.component<LevelKey>("LevelKey").field<&LevelKey::key>("key");
    schema.runtime<Mesh>();
    return schema;
}();

} // namespace bench
