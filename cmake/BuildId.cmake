# Writes BuildId.cpp, with a hash of SEED and of the files in SOURCES.

set(id ${SEED})
foreach(source IN LISTS SOURCES)
  file(SHA1 ${source} hash)
  string(SHA1 id ${id}${hash})
endforeach()
file(WRITE BuildId.cpp "namespace cudaleak::project {
extern const char *const BuildId = \"${id}\";
}
")
