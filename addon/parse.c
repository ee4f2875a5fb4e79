// tree-sitter's runtime, and one way to run it: parse bytes, and stop at the first token that does not fit.
// The runtime's own error recovery can take quadratic time and gives different trees for the same text after
// different edits, so its result is never used. This file reads the runtime's private structures, which is why
// package.json pins its version.

#define ts_malloc arena_malloc
#define ts_calloc arena_calloc
#define ts_realloc arena_realloc
#define ts_free arena_free

// No tree leaves the thread that made it, so reference counts need no atomic instructions.
#define TREE_SITTER_ATOMIC_H_
#define atomic_load(count) (*(count))
#define atomic_inc(count) (++*(count))
#define atomic_dec(count) (--*(count))

#include "get_changed_ranges.c"
#include "language.c"
#include "lexer.c"
#include "node.c"
#include "stack.c"
#include "subtree.c"
#include "tree.c"
#include "tree_cursor.c"
#include "wasm_store.c"

// The parser pauses its stack exactly when it meets a token for which it has no action.
static void record_failure(TSParser *parser, StackVersion version, Subtree token);
#define ts_stack_pause(stack, version, token) \
  (record_failure(self, version, token), ts_stack_pause(stack, version, token))
#include "parser.c"
#undef ts_stack_pause

// A stack entry takes 240 bytes, so unclosed brackets must be stopped before they take gigabytes.
#define MAX_STACK_DEPTH 1000000
#define BYTES_BETWEEN_DEPTH_CHECKS (1 << 18)

typedef enum { PARSED, UNEXPECTED_TOKEN, TOO_DEEP } Outcome;

typedef struct {
  const uint8_t *bytes;
  uint32_t length;
} Text;

typedef struct {
  int32_t symbol, start, end;
} Piece;

typedef struct {
  TSParser *parser;
  // A tree that will be edited needs the balancing that follows parsing.
  bool needs_balancing;
  uint32_t next_depth_check;
  Outcome outcome;
  // After a failure: the parser's state, then the token followed by the stack from the top down, without comments.
  TSStateId state;
  Array(Piece) pieces;
} Parse;

static Piece piece_ending_at(Subtree subtree, uint32_t end) {
  return (Piece){ts_subtree_symbol(subtree), end - ts_subtree_size(subtree).bytes, end};
}

static void record_failure(TSParser *parser, StackVersion version, Subtree token) {
  Parse *parse = parser->parse_options.payload;
  if (parse->outcome != PARSED) return;
  const StackNode *node = parser->stack->heads.contents[version].node;
  parse->outcome = UNEXPECTED_TOKEN;
  parse->state = node->state;
  array_push(&parse->pieces, piece_ending_at(token, node->position.bytes + ts_subtree_total_bytes(token)));
  for (; node->link_count > 0; node = node->links[0].node) {
    Subtree subtree = node->links[0].subtree;
    if (!ts_subtree_extra(subtree)) array_push(&parse->pieces, piece_ending_at(subtree, node->position.bytes));
  }
}

static uint32_t stack_depth(const Stack *stack) {
  uint32_t depth = 0;
  for (const StackNode *node = stack->heads.contents[0].node; node->link_count > 0; node = node->links[0].node) depth++;
  return depth;
}

static bool should_stop(TSParseState *state) {
  Parse *parse = state->payload;
  if (parse->outcome != PARSED) return true;
  if (parse->parser->finished_tree.ptr) return !parse->needs_balancing;
  uint32_t offset = state->current_byte_offset;
  if (offset < parse->next_depth_check) return false;
  parse->next_depth_check = offset + BYTES_BETWEEN_DEPTH_CHECKS;
  if (stack_depth(parse->parser->stack) <= MAX_STACK_DEPTH) return false;
  parse->outcome = TOO_DEEP;
  array_push(&parse->pieces, ((Piece){ts_builtin_sym_error, offset, offset}));
  return true;
}

static const char *read_text(void *payload, uint32_t offset, TSPoint point, uint32_t *length) {
  const Text *text = payload;
  if (offset > text->length) offset = text->length;
  *length = text->length - offset;
  return (const char *)text->bytes + offset;
}

// Every byte is a character, since only comments and strings hold any beyond ASCII. The lexer skips a leading
// byte order mark by itself, and would take NUL for the end of the text.
static uint32_t decode_byte(const uint8_t *bytes, uint32_t length, int32_t *character) {
  *character = bytes[0] ? bytes[0] : 0x80;
  if (bytes[0] != 0xEF || length < 3 || bytes[1] != 0xBB || bytes[2] != 0xBF) return 1;
  *character = BYTE_ORDER_MARK;
  return 3;
}

// Gives no tree after a failure, and may leave an unbalanced one in `parse->parser->finished_tree` instead.
static TSTree *run_parser(Parse *parse, const TSLanguage *language, const TSTree *old_tree, Text text) {
  parse->parser = ts_parser_new();
  parse->next_depth_check = BYTES_BETWEEN_DEPTH_CHECKS;
  ts_parser_set_language(parse->parser, language);
  TSInput input = {.payload = &text, .read = read_text, .encoding = TSInputEncodingCustom, .decode = decode_byte};
  TSParseOptions options = {.payload = parse, .progress_callback = should_stop};
  TSTree *tree = ts_parser_parse_with_options(parse->parser, old_tree, input, options);
  if (parse->outcome == PARSED) return tree;
  ts_tree_delete(tree);
  return NULL;
}

// The root of a tree that lasts until the arena closes. It means nothing after a failure.
static Subtree parse_in_arena(Parse *parse, const TSLanguage *language, Text text) {
  TSTree *tree = run_parser(parse, language, NULL, text);
  return tree ? tree->root : parse->parser->finished_tree;
}
