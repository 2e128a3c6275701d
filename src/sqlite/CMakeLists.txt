keepsake_add_part(sqlite sqlite_database.cpp)
target_link_libraries(keepsake_sqlite PRIVATE SQLite::SQLite3)
