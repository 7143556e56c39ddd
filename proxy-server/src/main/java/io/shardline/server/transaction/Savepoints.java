package io.shardline.server.transaction;

import com.google.common.collect.Lists;
import io.shardline.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.List;

/** A transaction's savepoints, oldest first. Servers know them by names of our own, so no client text reaches them. */
final class Savepoints {
    private record Savepoint(String name, String alias) {}

    private final List<Savepoint> live = new ArrayList<>();
    private long created;

    /** Returns the name to give the servers. */
    String add(String name) {
        int earlier = indexOf(name);
        // Reusing the alias makes the servers forget the earlier savepoint too.
        String alias = earlier < 0 ? "s" + created++ : live.remove(earlier).alias();
        live.add(new Savepoint(name, alias));
        return alias;
    }

    /** Forgets the savepoints after this one, and this one too unless {@code keep}. Returns its name on the servers. */
    String truncate(String name, boolean keep) {
        int index = indexOf(name);
        if (index < 0) {
            throw ErrorCode.NO_SUCH_ROUTINE.exception("SAVEPOINT", name);
        }
        String alias = live.get(index).alias();
        live.subList(keep ? index + 1 : index, live.size()).clear();
        return alias;
    }

    List<String> aliases() {
        return Lists.transform(live, Savepoint::alias);
    }

    private int indexOf(String name) {
        for (int i = live.size() - 1; i >= 0; i--) {
            if (live.get(i).name().equalsIgnoreCase(name)) {
                return i;
            }
        }
        return -1;
    }
}
