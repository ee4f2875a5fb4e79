// tree-sitter's allocator. While this thread's arena is open, memory comes from a bump pointer and is given back all
// at once, so a tree that is flattened and dropped is never walked to free it. Otherwise it comes from malloc.

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Enough for the tree of all but the largest programs. The first chunk is kept from one parse to the next, and its
// pages cost nothing until they are touched.
#define CHUNK_BYTES ((size_t)8 << 20)

typedef struct Chunk {
  struct Chunk *previous;
  size_t bytes[];
} Chunk;

typedef struct {
  bool is_open;
  char *next;
  char *end;
  Chunk *newest;
} Arena;

static _Thread_local Arena arena;

static void *allocated(void *memory) {
  if (!memory) {
    fputs("sysyc: out of memory while parsing\n", stderr);
    abort();
  }
  return memory;
}

static void arena_add_chunk(size_t size) {
  Chunk *chunk = allocated(malloc(sizeof(Chunk) + size));
  chunk->previous = arena.newest;
  arena.newest = chunk;
  arena.next = (char *)chunk->bytes;
  arena.end = arena.next + size;
}

static void arena_open(void) {
  if (!arena.newest) arena_add_chunk(CHUNK_BYTES);
  arena.is_open = true;
}

static void arena_close(void) {
  while (arena.newest->previous) {
    Chunk *chunk = arena.newest;
    arena.newest = chunk->previous;
    free(chunk);
  }
  arena.next = (char *)arena.newest->bytes;
  arena.end = arena.next + CHUNK_BYTES;
  arena.is_open = false;
}

// For when the thread's JavaScript environment ends, or it has none.
static void arena_destroy(void *unused) {
  free(arena.newest);
  arena = (Arena){0};
}

// Each block starts with its size, which is all that growing it needs.
static inline void *arena_malloc(size_t size) {
  if (!arena.is_open) return allocated(malloc(size ? size : 1));
  size_t needed = sizeof(size_t) + (size + 7) / 8 * 8;
  if (needed > (size_t)(arena.end - arena.next)) arena_add_chunk(needed + CHUNK_BYTES);
  size_t *block = (size_t *)arena.next;
  arena.next += needed;
  block[0] = size;
  return block + 1;
}

static inline void *arena_calloc(size_t count, size_t size) {
  return memset(arena_malloc(count * size), 0, count * size);
}

static void *arena_realloc(void *old, size_t size) {
  if (!arena.is_open) return allocated(realloc(old, size ? size : 1));
  if (!old) return arena_malloc(size);
  size_t old_size = ((size_t *)old)[-1];
  return size <= old_size ? old : memcpy(arena_malloc(size), old, old_size);
}

static inline void arena_free(void *block) {
  if (!arena.is_open) free(block);
}
