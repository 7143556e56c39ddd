package io.shardline.routing.schema;

import java.util.List;

/** A stored procedure or function, as the default shard has it. */
public record Routine(Kind kind, String name, String body, String sqlMode, List<Parameter> parameters) {
    public enum Kind {
        PROCEDURE,
        FUNCTION
    }

    public enum Mode {
        IN,
        OUT,
        INOUT
    }

    public record Parameter(String name, Mode mode) {}

    public Routine {
        parameters = List.copyOf(parameters);
    }
}
