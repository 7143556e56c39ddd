package io.shardline.routing.term;

import io.shardline.routing.model.Span;
import io.shardline.routing.rewrite.ShardSql;
import java.util.List;

/** A piece of shard SQL. It refers to the client's text by position, so it serves every execution of a shape. */
@FunctionalInterface
public interface Fragment {
    void write(ShardSql sql);

    static Fragment text(String text) {
        return sql -> sql.text(text);
    }

    static Fragment copy(Span span) {
        return sql -> sql.copy(span);
    }

    static Fragment join(String separator, List<Fragment> parts) {
        Fragment[] all = parts.toArray(Fragment[]::new);
        return sql -> {
            for (int i = 0; i < all.length; i++) {
                all[i].write(i == 0 ? sql : sql.text(separator));
            }
        };
    }

    /** Nothing if there are no parts. */
    static Fragment clause(String keyword, String separator, List<Fragment> parts) {
        return parts.isEmpty() ? sql -> {} : join(separator, parts).between(keyword, "");
    }

    default Fragment between(String before, String after) {
        return sql -> {
            write(sql.text(before));
            sql.text(after);
        };
    }
}
