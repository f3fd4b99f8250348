/* The three functions by which an ICD loader finds the driver. All else goes through handles. */
#include "shim.h"

#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED int32_t clIcdGetPlatformIDsKHR(uint32_t capacity, void *platforms, uint32_t *count) {
  return entry_clGetPlatformIDs(capacity, platforms, count);
}

EXPORTED int32_t clGetPlatformInfo(uint64_t platform, uint32_t name, uint64_t capacity, void *value,
                                   size_t *size) {
  return entry_clGetPlatformInfo(platform, name, capacity, value, size);
}

EXPORTED entry_point clGetExtensionFunctionAddress(const char *name) {
  return find_extension_function(name);
}

entry_point find_extension_function(const char *name) {
  if (!name) return NULL;
  for (const struct named_entry_point *entry = extension_functions; entry->name; entry++) {
    if (strcmp(entry->name, name) == 0) return entry->function;
  }
  return NULL;
}

entry_point find_platform_extension_function(void *platform, const char *name) {
  return platform ? find_extension_function(name) : NULL;
}
