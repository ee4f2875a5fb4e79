/** A worker thread of a batch. Its arguments are the flags that Node was started with. */

import { cachePath, loadBundle } from "./load";

void loadBundle(cachePath("full", process.argv)).bundle.serveBatch();
