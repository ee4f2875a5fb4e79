// The Node-API face of the parser; src/syntax/addon.ts is its only caller and documents each function.
// Everything is one translation unit, so that the C compiler can inline the runtime's small functions.

#include <node_api.h>

#include "arena.c"
#include "parse.c"

#include "flatten.c"
#include "kept-tree.c"

#include "background.c"

const TSLanguage *tree_sitter_sysy(void);
const TSLanguage *tree_sitter_sysy_c(void);

// Roughly what a kept tree weighs, so that the garbage collector hurries for documents that nobody closed.
#define TREE_BYTES_PER_SOURCE_BYTE 30
#define INTEGERS_PER_ROW (sizeof(Row) / sizeof(int32_t))

#define READ_ARGUMENTS(count)    \
  napi_value arguments[count];   \
  size_t argument_count = count; \
  napi_get_cb_info(env, info, &argument_count, arguments, NULL, NULL)

static int32_t integer_of(napi_env env, napi_value value) {
  int32_t integer = 0;
  napi_get_value_int32(env, value, &integer);
  return integer;
}

static const TSLanguage *language_of(napi_env env, napi_value grammar) {
  return integer_of(env, grammar) == 0 ? tree_sitter_sysy() : tree_sitter_sysy_c();
}

// Gives NULL for anything but a typed array, and never for an empty one.
static void *elements_of(napi_env env, napi_value array, size_t *count) {
  static int32_t nothing;
  void *elements = NULL;
  if (napi_get_typedarray_info(env, array, NULL, count, &elements, NULL, NULL) != napi_ok) return NULL;
  return elements ? elements : &nothing;
}

static Text text_of(napi_env env, napi_value bytes) {
  size_t length = 0;
  const uint8_t *elements = elements_of(env, bytes, &length);
  return (Text){elements, length};
}

static KeptTree *kept_tree_of(napi_env env, napi_value handle) {
  void *kept = NULL;
  napi_get_value_external(env, handle, &kept);
  return kept;
}

// The caller's array if it has room, otherwise a new one put in its place. NULL means that an exception is pending.
static Row *rows_in(napi_env env, napi_value *array, size_t row_count) {
  size_t room = 0;
  void *rows = elements_of(env, *array, &room);
  if (room >= row_count * INTEGERS_PER_ROW) return rows;
  row_count += row_count / 4;
  napi_value buffer;
  if (napi_create_arraybuffer(env, row_count * sizeof(Row), &rows, &buffer) != napi_ok) return NULL;
  napi_status status = napi_create_typedarray(env, napi_int32_array, row_count * INTEGERS_PER_ROW, buffer, 0, array);
  return status == napi_ok ? rows : NULL;
}

static napi_value tree_rows(napi_env env, Subtree root, Text text, napi_value roles, Unfolded unfolded,
                            napi_value array) {
  Row *rows = rows_in(env, &array, max_row_count(root));
  if (rows) flatten(root, text, elements_of(env, roles, NULL), unfolded, rows);
  return array;
}

static napi_value failure_rows(napi_env env, Parse *parse, napi_value array) {
  Row *rows = rows_in(env, &array, parse->pieces.size + 1);
  if (rows) flatten_failure(parse, rows);
  array_delete(&parse->pieces);
  return array;
}

static napi_value parse_once(napi_env env, napi_callback_info info) {
  READ_ARGUMENTS(4);
  Text text = text_of(env, arguments[1]);
  Parse parse = {0};
  arena_open();
  Subtree root = parse_in_arena(&parse, language_of(env, arguments[0]), text);
  napi_value rows = parse.outcome == PARSED ? tree_rows(env, root, text, arguments[2], (Unfolded){0}, arguments[3])
                                            : failure_rows(env, &parse, arguments[3]);
  arena_close();
  return rows;
}

static napi_value parse_in_background(napi_env env, napi_callback_info info) {
  READ_ARGUMENTS(3);
  BackgroundParse request = {
      .language = language_of(env, arguments[0]),
      .text = text_of(env, arguments[1]),
      .roles = elements_of(env, arguments[2], NULL),
  };
  return background_start(env, request);
}

static void report_growth(napi_env env, int64_t source_bytes) {
  int64_t total;
  napi_adjust_external_memory(env, source_bytes * TREE_BYTES_PER_SOURCE_BYTE, &total);
}

static void release_kept_tree(napi_env env, KeptTree *kept) {
  report_growth(env, -(int64_t)kept->text.length);
  kept_tree_clear(kept);
}

static void finalize_kept_tree(napi_env env, void *kept, void *hint) {
  // The collector may run while a parse has the arena open, but this tree never lived there.
  bool was_open = arena.is_open;
  arena.is_open = false;
  release_kept_tree(env, kept);
  free(kept);
  arena.is_open = was_open;
}

static napi_value open_tree(napi_env env, napi_callback_info info) {
  READ_ARGUMENTS(1);
  KeptTree *kept = allocated(calloc(1, sizeof(KeptTree)));
  kept->language = language_of(env, arguments[0]);
  napi_value handle = NULL;
  napi_create_external(env, kept, finalize_kept_tree, NULL, &handle);
  return handle;
}

static napi_value update_tree(napi_env env, napi_callback_info info) {
  READ_ARGUMENTS(3);
  KeptTree *kept = kept_tree_of(env, arguments[0]);
  int64_t old_length = kept->text.length;
  Parse parse = {0};
  kept_tree_update(kept, text_of(env, arguments[1]), &parse);
  report_growth(env, kept->text.length - old_length);
  return parse.outcome == PARSED ? NULL : failure_rows(env, &parse, arguments[2]);
}

static napi_value flatten_tree(napi_env env, napi_callback_info info) {
  READ_ARGUMENTS(4);
  KeptTree *kept = kept_tree_of(env, arguments[0]);
  if (!kept->tree) {
    napi_throw_error(env, NULL, "there is no tree to flatten");
    return NULL;
  }
  Unfolded unfolded = {0};
  unfolded.bounds = elements_of(env, arguments[1], &unfolded.count);
  return tree_rows(env, kept->tree->root, kept->text, arguments[2], unfolded, arguments[3]);
}

static napi_value close_tree(napi_env env, napi_callback_info info) {
  READ_ARGUMENTS(1);
  release_kept_tree(env, kept_tree_of(env, arguments[0]));
  return NULL;
}

static void append_name(napi_env env, napi_value list, uint32_t index, const TSLanguage *language, TSSymbol symbol) {
  napi_value name;
  napi_create_string_latin1(env, ts_language_symbol_name(language, symbol), NAPI_AUTO_LENGTH, &name);
  napi_set_element(env, list, index, name);
}

static napi_value symbol_names(napi_env env, napi_callback_info info) {
  READ_ARGUMENTS(1);
  const TSLanguage *language = language_of(env, arguments[0]);
  napi_value names;
  napi_create_array(env, &names);
  for (TSSymbol symbol = 0; symbol < language->symbol_count; symbol++) {
    append_name(env, names, symbol, language, symbol);
  }
  return names;
}

static napi_value expected_symbols(napi_env env, napi_callback_info info) {
  READ_ARGUMENTS(2);
  const TSLanguage *language = language_of(env, arguments[0]);
  TSLookaheadIterator *iterator = ts_lookahead_iterator_new(language, integer_of(env, arguments[1]));
  napi_value names;
  napi_create_array(env, &names);
  for (uint32_t count = 0; iterator && ts_lookahead_iterator_next(iterator); count++) {
    append_name(env, names, count, language, ts_lookahead_iterator_current_symbol(iterator));
  }
  ts_lookahead_iterator_delete(iterator);
  return names;
}

static napi_value language(napi_env env, napi_callback_info info) {
  // The tag by which the `tree-sitter` package knows a language.
  static const napi_type_tag LANGUAGE_TAG = {0x8AF2E5212AD58ABF, 0xD5006CAD83ABBA16};
  READ_ARGUMENTS(1);
  napi_value external = NULL;
  napi_create_external(env, (void *)language_of(env, arguments[0]), NULL, NULL, &external);
  napi_type_tag_object(env, external, &LANGUAGE_TAG);
  return external;
}

NAPI_MODULE_INIT() {
  napi_property_descriptor functions[] = {
      {.utf8name = "parse", .method = parse_once},
      {.utf8name = "parseInBackground", .method = parse_in_background},
      {.utf8name = "openTree", .method = open_tree},
      {.utf8name = "updateTree", .method = update_tree},
      {.utf8name = "flattenTree", .method = flatten_tree},
      {.utf8name = "closeTree", .method = close_tree},
      {.utf8name = "symbolNames", .method = symbol_names},
      {.utf8name = "expectedSymbols", .method = expected_symbols},
      {.utf8name = "language", .method = language},
  };
  napi_define_properties(env, exports, sizeof functions / sizeof functions[0], functions);
  // A hook is identified by its argument, and one environment may load this file more than once.
  napi_remove_env_cleanup_hook(env, arena_destroy, NULL);
  napi_add_env_cleanup_hook(env, arena_destroy, NULL);
  return exports;
}
