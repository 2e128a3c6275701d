#pragma once

/// @file
/// Dear ImGui panels for a scene. Link keepsake::inspector; see docs/inspector.md.

#include <keepsake/entity.hpp>
#include <keepsake/error.hpp>
#include <keepsake/fwd.hpp>
#include <keepsake/schema_file.hpp>
#include <keepsake/slots.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace keepsake {

namespace detail {
class InspectorHost;
} // namespace detail

// Qt defines `slots` as a macro.
#pragma push_macro("slots")
#undef slots

/// The panels that an inspector adds, and how it calls back into the game.
struct InspectorOptions {
    /// Adds the history panel, and must outlive the inspector. Each edit becomes a labelled step; a drag is one step.
    History* history = nullptr;
    /// Adds the scrubber, and must outlive the inspector.
    Timeline* timeline = nullptr;
    /// Adds the slot browser, and must outlive the inspector.
    SaveSlots* slots = nullptr;
    /// Describes the types that the scene's schema lacks.
    std::optional<SchemaFile> schema_file = {};
    /// Nothing changes the scene or the slots.
    bool read_only = false;
    /// Gives a guid to each entity that the inspector creates.
    bool assign_guids = false;
    /// Returns an ImTextureID as a pointer, or null. Without it the slots have no pictures.
    std::function<void*(const Thumbnail&)> make_texture = {};
    /// Frees what make_texture returned. The destructor calls it too, so the renderer must outlive the inspector.
    std::function<void(void*)> free_texture = {};
    /// After the inspector changed the scene: by an edit, an undo, a seek or a load.
    std::function<void()> on_change = {};
    /// After it loaded a slot, and before on_change.
    std::function<void(const SlotLoadReport&)> on_load = {};
    /// The title, metadata and thumbnail of a save that it is about to make.
    std::function<SlotSaveOptions()> describe_save = {};

    /// Sets `slots`, for code in which that word is Qt's macro.
    void set_slots(SaveSlots* value) noexcept { slots = value; }
};

#pragma pop_macro("slots")

/// Dear ImGui panels that show and edit a scene.
///
/// The scene must outlive it, and it is used on the scene's thread. Between calls the game may do anything to the
/// scene. Only the functions that draw need an ImGui frame. They abort if the game's Dear ImGui is not the
/// one that the inspector was built with.
class Inspector {
public:
    /// Starts with nothing selected. It needs no ImGui context yet.
    explicit Inspector(Scene& scene, InspectorOptions options = {});
    /// `other` may then only be assigned to or destroyed.
    Inspector(Inspector&& other) noexcept;
    /// Ends this inspector as the destructor does, and takes over `other`.
    Inspector& operator=(Inspector&& other) noexcept;
    /// Frees its textures. A value that is still being typed is dropped.
    ~Inspector();

    /// One window with all the panels that have something to show. With `open` it has a close button, which also
    /// resumes the timeline.
    void draw(bool* open = nullptr);

    // Each fills the current ImGui window or child.

    /// The tree of entities, with its search.
    void draw_entities();
    /// The name and components of the selected entity.
    void draw_properties();
    /// The scene's name, data, resources and metadata.
    void draw_scene_data();
    /// The history's steps. A click undoes or redoes up to one.
    void draw_history();
    /// The timeline's scrubber, two lines high.
    void draw_timeline();
    /// The slot browser, which saves, loads and deletes.
    void draw_slots();

    /// The entity whose properties are shown, which was selected last; null while it is not there. It is held by id, so
    /// an undo or a load may bring it back.
    [[nodiscard]] Entity selected() const;
    /// Selects the entity, and unfolds and scrolls the tree to it. A null entity selects nothing.
    void select(Entity entity);
    /// All the selected entities that are there, in the order in which they were selected.
    [[nodiscard]] std::vector<Entity> selection() const;
    /// Selects these and no others, and shows the last as select() does. Null and dead ones are passed over.
    void set_selection(std::span<const Entity> entities);

    // What the buttons do, for a host's menus and keys. With nothing to act on, they do nothing.

    /// Creates a root, which becomes the selection.
    void create_entity();
    /// Clones the selection with its descendants, and selects the clones. References among them follow the clones.
    void clone_selected();
    /// Destroys the selection with its descendants.
    void destroy_selected();
    /// Takes back the history's last step.
    void undo();
    /// Repeats the step that was last undone.
    void redo();
    /// Holds the timeline at its last tick. Without a recorded tick there is no pause.
    void pause();
    /// Ends the pause. The game goes on from the tick that is shown.
    void resume();
    /// Gives the keyboard to the tree's search when that is next drawn.
    void focus_search();
    /// Gives the keyboard to the selected entity's name when that is next drawn.
    void focus_name();

    /// Completes what the user is in the midst of: a value that is being typed, or a scrub. Call it before a save.
    void finish_edit();
    /// The host changed the world wholesale: drops what is being typed, resumes, and reads everything anew.
    void refresh();
    /// Lists the slots anew. Call it after the host wrote or removed one.
    void refresh_slots();

    /// The timeline is held at a tick, so the game should neither step nor record.
    [[nodiscard]] bool paused() const;
    /// That tick, while paused. After the pause the game records from the tick after it.
    [[nodiscard]] std::optional<std::uint64_t> paused_tick() const;
    /// Why the last edit was refused. The panels show it too.
    [[nodiscard]] const std::optional<Error>& error() const;

private:
    friend class detail::InspectorHost;
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace keepsake
