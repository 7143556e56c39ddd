package io.shardline.routing.schema;

import java.util.List;

/** A stored procedure or function, as the default shard has it. */
public record Routine(Kind kind, String name, String body, String sqlMode, List<Mode> parameters) {
    public enum Kind {
        PROCEDURE,
        FUNCTION
    }

    public enum Mode {
        IN,
        OUT,
        INOUT
    }

    public Routine {
        parameters = List.copyOf(parameters);
    }
}
