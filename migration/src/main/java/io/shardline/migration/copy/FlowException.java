package io.shardline.migration.copy;

import io.shardline.migration.stream.UnreadableChangeException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Why a flow has stopped, where trying again would not help until someone acts. The message gives cause and remedy. */
public final class FlowException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int DUPLICATES_SHOWN = 20;

    private final transient List<String> duplicates;

    FlowException(String message, @Nullable Throwable cause) {
        super(message, cause);
        this.duplicates = List.of();
    }

    FlowException(List<String> duplicates) {
        super("the source has duplicate values of a unique key; change or delete one row of each pair, then resume:"
                + duplicates.stream()
                        .limit(DUPLICATES_SHOWN)
                        .map(pair -> "\n  " + pair)
                        .collect(Collectors.joining())
                + (duplicates.size() > DUPLICATES_SHOWN
                        ? "\n  and at least " + (duplicates.size() - DUPLICATES_SHOWN) + " more"
                        : ""));
        this.duplicates = List.copyOf(duplicates);
    }

    /** Pairs of source rows that a target cannot both hold, one to a line. */
    public List<String> duplicates() {
        return duplicates;
    }

    /** Whether the flow can go on only after {@link Flow#copyAgain}. */
    public boolean needsNewCopy() {
        return getCause() instanceof UnreadableChangeException;
    }
}
