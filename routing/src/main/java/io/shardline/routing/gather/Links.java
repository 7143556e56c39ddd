package io.shardline.routing.gather;

import java.util.List;

/** What one input can learn from the others. */
record Links(List<KeyPath> paths, List<Partner> partners) {
    static final Links NONE = new Links(List.of(), List.of());
}
