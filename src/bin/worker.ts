/** A worker thread of a batch. */

import { cachePath, loadBundle } from "./load";

void loadBundle(cachePath("full")).bundle.serveBatch();
