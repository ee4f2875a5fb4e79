/** A worker thread of a batch. */

import { loadBundle } from "./load";

void loadBundle("full").bundle.serveBatch();
