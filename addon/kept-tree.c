// A tree that is kept between parses, with the text that it stands for. Each new text is compared with that one, so
// callers describe no edits, and a text that fails to parse leaves the last good tree in place.

typedef struct {
  const TSLanguage *language;
  TSTree *tree;
  Text text;
} KeptTree;

#define COMPARED_AT_ONCE 256

static uint32_t common_prefix(const uint8_t *left, const uint8_t *right, uint32_t limit) {
  uint32_t size = 0, step = COMPARED_AT_ONCE;
  while (size + step <= limit && !memcmp(left + size, right + size, step)) size += step;
  while (size < limit && left[size] == right[size]) size++;
  return size;
}

static uint32_t common_suffix(const uint8_t *left_end, const uint8_t *right_end, uint32_t limit) {
  uint32_t size = 0, step = COMPARED_AT_ONCE;
  while (size + step <= limit && !memcmp(left_end - size - step, right_end - size - step, step)) size += step;
  while (size < limit && *(left_end - size - 1) == *(right_end - size - 1)) size++;
  return size;
}

static TSPoint point_after(TSPoint point, const uint8_t *from, const uint8_t *to) {
  for (const uint8_t *newline; (newline = memchr(from, '\n', to - from)); from = newline + 1) {
    point = (TSPoint){point.row + 1, 0};
  }
  return (TSPoint){point.row, point.column + (uint32_t)(to - from)};
}

static TSInputEdit edit_between(Text old, Text new) {
  uint32_t shorter = old.length < new.length ? old.length : new.length;
  uint32_t start = common_prefix(old.bytes, new.bytes, shorter);
  uint32_t suffix = common_suffix(old.bytes + old.length, new.bytes + new.length, shorter - start);
  TSInputEdit edit = {.start_byte = start, .old_end_byte = old.length - suffix, .new_end_byte = new.length - suffix};
  edit.start_point = point_after((TSPoint){0, 0}, old.bytes, old.bytes + start);
  edit.old_end_point = point_after(edit.start_point, old.bytes + start, old.bytes + edit.old_end_byte);
  edit.new_end_point = point_after(edit.start_point, new.bytes + start, new.bytes + edit.new_end_byte);
  return edit;
}

static void kept_tree_clear(KeptTree *self) {
  ts_tree_delete(self->tree);
  ts_free((void *)self->text.bytes);
  *self = (KeptTree){.language = self->language};
}

static void kept_tree_update(KeptTree *self, Text text, Parse *parse) {
  TSTree *edited = NULL;
  if (self->tree) {
    TSInputEdit edit = edit_between(self->text, text);
    edited = ts_tree_copy(self->tree);
    ts_tree_edit(edited, &edit);
  }
  parse->needs_balancing = true;
  TSTree *tree = run_parser(parse, self->language, edited, text);
  ts_parser_delete(parse->parser);
  ts_tree_delete(edited);
  if (!tree) return;
  kept_tree_clear(self);
  self->tree = tree;
  self->text = (Text){memcpy(ts_malloc(text.length), text.bytes, text.length), text.length};
}
