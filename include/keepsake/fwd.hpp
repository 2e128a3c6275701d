#pragma once

/// @file
/// Forward declarations, for a game's headers that only name Keepsake's types.

#include <cstdint>

namespace keepsake {

enum class Format : std::uint8_t;
enum class Id : std::uint64_t;
enum class Revision : std::uint64_t;

class ByteView;
class Archive;
class ArchiveVersions;
class Delta;
class Document;
class Entity;
class History;
class Prefabs;
class PendingSave;
class SaveSlots;
class Scene;
class Schema;
class Sealer;
class SchemaFile;
class Snapshot;
class Storage;
class Timeline;
class Value;

struct CloneOptions;
struct Date;
struct EditOptions;
struct EditReport;
struct Error;
struct Guid;
struct Limits;
struct LoadOptions;
struct LoadReport;
struct SaveOptions;
struct SaveReport;
struct SlotInfo;
struct Thumbnail;

template <class T>
class Result;

} // namespace keepsake
