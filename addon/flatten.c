// Turns a tree into rows of integers, parents before children. src/syntax/tree.ts reads them, and says through a
// table of roles what to do with each grammar symbol, so nothing here knows the language.

// A role is one of these, plus a value shifted left by ROLE_BITS.
typedef enum {
  ROLE_SKIP,      // no row; its children go to its parent
  ROLE_NODE,      // a row whose kind is the value
  ROLE_NAME,      // a row whose payload is equal for equal text
  ROLE_NUMBER,    // a row whose payload is its value if it is a short decimal integer, otherwise -1
  ROLE_TAG,       // no row; adds the value to its parent's tag and marks its own position there
  ROLE_WRAPPER,   // no row; adds the value to the tag of its only child
  ROLE_FOLDABLE,  // a node that may be left as a childless row of FOLDED_KIND
} Role;
#define ROLE_BITS 8
#define TAG_SHIFT 8
#define FOLDED_KIND 1

typedef struct {
  int32_t kind_and_tag, start, end;
  int32_t payload;  // the first child, unless the role says otherwise
  int32_t next;     // the next sibling
  int32_t mark;
} Row;

// Row 0 holds no node, so that 0 can mean "none".
typedef struct {
  int32_t outcome, row_count, name_count, state;
} Header;

// Ascending pairs of start and end offsets. Foldable nodes that start outside them are folded, unless there is no list.
typedef struct {
  const int32_t *bounds;
  size_t count;
} Unfolded;

typedef struct {
  uint32_t hash, row;
} NameSlot;

typedef struct {
  const Subtree *next, *end;
  uint32_t row;  // the row that takes these children
} Frame;

typedef struct {
  Text text;
  Row *rows;
  uint32_t row_count;
  NameSlot *names;
  uint32_t name_count, name_capacity;
} Flattener;

static void grow_names(Flattener *self) {
  uint32_t capacity = self->name_capacity ? self->name_capacity * 4 : 256;
  NameSlot *names = ts_calloc(capacity, sizeof(NameSlot));
  for (uint32_t old = 0; old < self->name_capacity; old++) {
    if (!self->names[old].row) continue;
    uint32_t slot = self->names[old].hash & (capacity - 1);
    while (names[slot].row) slot = (slot + 1) & (capacity - 1);
    names[slot] = self->names[old];
  }
  ts_free(self->names);
  self->names = names;
  self->name_capacity = capacity;
}

static int32_t intern_name(Flattener *self, uint32_t row) {
  if (self->name_count * 2 >= self->name_capacity) grow_names(self);
  const uint8_t *name = self->text.bytes + self->rows[row].start;
  int32_t length = self->rows[row].end - self->rows[row].start;
  uint32_t hash = 2166136261u;  // FNV-1a
  for (int32_t i = 0; i < length; i++) hash = (hash ^ name[i]) * 16777619u;
  uint32_t mask = self->name_capacity - 1, slot = hash & mask;
  for (; self->names[slot].row; slot = (slot + 1) & mask) {
    if (self->names[slot].hash != hash) continue;
    const Row *first = &self->rows[self->names[slot].row];
    bool is_same = first->end - first->start == length && !memcmp(self->text.bytes + first->start, name, length);
    if (is_same) return first->payload;
  }
  self->names[slot] = (NameSlot){hash, row};
  return self->name_count++;
}

static int32_t short_decimal(const uint8_t *digits, uint32_t length) {
  if (length > 9 || (length > 1 && digits[0] == '0')) return -1;
  int32_t value = 0;
  for (uint32_t i = 0; i < length; i++) {
    if (digits[i] < '0' || digits[i] > '9') return -1;
    value = value * 10 + (digits[i] - '0');
  }
  return value;
}

static bool stays_folded(Unfolded *unfolded, int32_t start) {
  if (!unfolded->bounds) return false;
  while (unfolded->count >= 2 && unfolded->bounds[1] <= start) unfolded->bounds += 2, unfolded->count -= 2;
  return unfolded->count < 2 || start < unfolded->bounds[0];
}

static size_t max_row_count(Subtree root) {
  return (size_t)ts_subtree_visible_descendant_count(root) + 2;
}

// Walks with its own stack, because a long sum is a tree as deep as it has terms.
static void flatten(Subtree root, Text text, const int32_t *roles, Unfolded unfolded, Row *rows) {
  Flattener self = {.text = text, .rows = rows, .row_count = 1};
  Array(Frame) frames = array_new();
  Frame frame = {&root, &root + 1, 0};
  uint32_t offset = 0, parent = 0, previous = 0;
  int32_t wrapper_tag = 0;
  for (;;) {
    if (frame.next == frame.end) {
      if (frames.size == 0) break;
      uint32_t finished = frame.row;
      frame = array_pop(&frames);
      if (finished != frame.row) previous = finished, parent = frame.row;
      continue;
    }
    Subtree subtree = *frame.next++;
    Role role = roles[ts_subtree_symbol(subtree)] & ((1 << ROLE_BITS) - 1);
    int32_t value = roles[ts_subtree_symbol(subtree)] >> ROLE_BITS;
    int32_t start = offset + ts_subtree_padding(subtree).bytes, end = start + ts_subtree_size(subtree).bytes;
    uint32_t child_count = ts_subtree_child_count(subtree);

    if (role == ROLE_TAG) {
      rows[parent].kind_and_tag |= value << TAG_SHIFT;
      rows[parent].mark = start;
    } else if (role == ROLE_WRAPPER) {
      wrapper_tag |= value << TAG_SHIFT;
    } else if (role != ROLE_SKIP) {
      uint32_t row = self.row_count++;
      rows[row] = (Row){.kind_and_tag = value | wrapper_tag, .start = start, .end = end, .mark = start};
      wrapper_tag = 0;
      if (role == ROLE_NAME) rows[row].payload = intern_name(&self, row);
      if (role == ROLE_NUMBER) rows[row].payload = short_decimal(text.bytes + start, end - start);
      if (role == ROLE_FOLDABLE && stays_folded(&unfolded, start)) {
        rows[row].kind_and_tag = FOLDED_KIND;
        child_count = 0;
      }
      *(previous ? &rows[previous].next : &rows[parent].payload) = row;
      if (child_count > 0) parent = row, previous = 0;
      else previous = row;
    }

    if (child_count == 0) {
      offset = end;
    } else {
      array_push(&frames, frame);
      const Subtree *children = ts_subtree_children(subtree);
      frame = (Frame){children, children + child_count, parent};
    }
  }
  *(Header *)rows = (Header){PARSED, self.row_count, self.name_count, 0};
  array_delete(&frames);
  ts_free(self.names);
}

static void flatten_failure(const Parse *parse, Row *rows) {
  *(Header *)rows = (Header){parse->outcome, parse->pieces.size + 1, 0, parse->state};
  for (uint32_t i = 0; i < parse->pieces.size; i++) {
    Piece piece = parse->pieces.contents[i];
    rows[i + 1] = (Row){.kind_and_tag = piece.symbol, .start = piece.start, .end = piece.end};
  }
}
