package io.shardline.routing.digest;

import io.shardline.routing.lex.Tokens;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What statements that differ only in their values are counted under.
 *
 * @param database the current one
 */
public record Digest(@Nullable String database, String text) {
    private static final int MAX_LENGTH = 1024;

    /** The digest of the first {@code count} tokens. */
    public static Digest of(Tokens statement, int count, @Nullable String database) {
        return count < statement.count()
                ? new Digest(database, StatementText.shape(statement.slice(0, count), MAX_LENGTH) + " ...")
                : new Digest(database, StatementText.shape(statement, MAX_LENGTH));
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Digest that && text.equals(that.text) && Objects.equals(database, that.database);
    }
}
