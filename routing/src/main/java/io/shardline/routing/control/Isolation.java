package io.shardline.routing.control;

import java.util.List;
import org.jspecify.annotations.Nullable;

public enum Isolation {
    READ_UNCOMMITTED,
    READ_COMMITTED,
    REPEATABLE_READ,
    SERIALIZABLE;

    /** Finds a level by a value of its variable: {@code REPEATABLE-READ}, or its number from 0. */
    public static @Nullable Isolation ofVariable(String value) {
        List<Isolation> levels = List.of(values());
        for (Isolation level : levels) {
            if (level.variableValue().equalsIgnoreCase(value)
                    || value.equals(Integer.toString(levels.indexOf(level)))) {
                return level;
            }
        }
        return null;
    }

    public String variableValue() {
        return name().replace('_', '-');
    }

    public String keywords() {
        return name().replace('_', ' ');
    }
}
