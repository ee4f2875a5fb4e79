// A parse on one of Node's pool threads, which settles a promise with rows of its own.

typedef struct {
  const TSLanguage *language;
  Text text;
  const int32_t *roles;
  // NULL unless the text has parsed.
  Row *rows;
  napi_async_work work;
  napi_deferred deferred;
} BackgroundParse;

static void background_run(napi_env env, void *data) {
  BackgroundParse *self = data;
  Parse parse = {0};
  arena_open();
  Subtree root = parse_in_arena(&parse, self->language, self->text);
  if (parse.outcome == PARSED) {
    self->rows = allocated(malloc(max_row_count(root) * sizeof(Row)));
    flatten(root, self->text, self->roles, (Unfolded){0}, self->rows);
  }
  arena_close();
  arena_destroy(NULL);
}

static void free_rows(napi_env env, void *rows, void *hint) {
  free(rows);
}

static void background_finish(napi_env env, napi_status status, void *data) {
  BackgroundParse *self = data;
  napi_value result;
  napi_get_undefined(env, &result);
  if (self->rows) {
    size_t bytes = ((Header *)self->rows)->row_count * sizeof(Row);
    napi_create_external_arraybuffer(env, self->rows, bytes, free_rows, NULL, &result);
  }
  napi_resolve_deferred(env, self->deferred, result);
  napi_delete_async_work(env, self->work);
  free(self);
}

static napi_value background_start(napi_env env, BackgroundParse request) {
  BackgroundParse *self = allocated(malloc(sizeof request));
  *self = request;
  napi_value name, promise = NULL;
  napi_create_string_latin1(env, "sysyc:parse", NAPI_AUTO_LENGTH, &name);
  napi_create_promise(env, &self->deferred, &promise);
  napi_create_async_work(env, NULL, name, background_run, background_finish, self, &self->work);
  napi_queue_async_work(env, self->work);
  return promise;
}
